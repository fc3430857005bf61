"""Statistics computed from a lesson's tables."""
