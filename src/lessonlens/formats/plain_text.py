"""Users' text, made fit for any file."""

import re

# XML cannot hold these, and a file name need not be valid Unicode.
_UNWRITABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return writable(" ".join(text.split()))
