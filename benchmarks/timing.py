"""Time a job in a process of its own, once as a command and once through Python."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def measure(*arguments: object) -> Cost:
    """Of Python with these arguments."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *map(str, arguments)], **quiet).pid, 0)
    if status:
        sys.exit(f"This failed: python {' '.join(map(str, arguments))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def as_command(*arguments: object) -> Cost:
    return measure("-m", "lessonlens", *arguments)


def through_python(function: str, *arguments: object, **options: object) -> Cost:
    return measure("-c", f"import lessonlens; lessonlens.{function}(*{list(map(str, arguments))!r}, **{options!r})")


def print_header(*titles: str) -> None:
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
