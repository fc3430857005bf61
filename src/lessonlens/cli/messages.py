"""What the commands say. Standard output is kept for results that programs read."""

import sys


def say(message: str) -> None:
    print(visible(message), file=sys.stderr)


def visible(text: str) -> str:
    """One line. A file name or a label may hold line breaks or terminal codes, which stay visible text."""
    return "".join(char if char.isprintable() or char > "\x9f" else repr(char)[1:-1] for char in text)
