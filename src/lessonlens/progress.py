"""Show how long work is going, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

LOG_LINE_EVERY_S = 15


@contextmanager
def progress_bar(label: str, *, shown: bool = True) -> Iterator[Callable[[float, float], None]]:
    """Yield a function that takes the amount done and the total. A log file gets an occasional line, not a bar."""
    console = Console(stderr=True, quiet=not shown)
    draws = console.is_interactive or console.is_jupyter
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not (shown and draws)) as bar:
        task = bar.add_task(label, total=None)
        last_line = time.monotonic()

        def advance(done: float, total: float) -> None:
            nonlocal last_line
            bar.update(task, completed=done, total=total or None)
            if not draws and total and time.monotonic() - last_line > LOG_LINE_EVERY_S:
                console.out(f"{label}: {done / total:.0%}", highlight=False)
                last_line = time.monotonic()

        yield advance
