"""Sort footage into the known behaviours and new ones, and estimate how many there are (STNA)."""
