"""Frames and sound by timestamp."""
