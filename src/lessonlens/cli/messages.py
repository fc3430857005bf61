"""What the commands say. Standard output is kept for results that programs read."""

import sys


def say(message: str) -> None:
    """Print one line. A file name may hold line breaks or terminal codes, which stay visible text."""
    print(
        "".join(char if char.isprintable() or char > "\x9f" else repr(char)[1:-1] for char in message), file=sys.stderr
    )
