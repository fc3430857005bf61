"""Keep the memory of a long analysis flat."""

import ctypes
import platform

_TRIM = ctypes.CDLL(None).malloc_trim if platform.libc_ver()[0] == "glibc" else None


def release_free_memory() -> None:
    """glibc keeps the holes that large, short-lived buffers leave between a lesson's many small, lasting objects."""
    if _TRIM:
        _TRIM(0)
