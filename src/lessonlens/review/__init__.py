"""A local page on which a person watches a lesson, corrects it and teaches the model."""
