"""Rebuilds and scores the heads that ship with lessonlens: `python -m training DATA`."""
