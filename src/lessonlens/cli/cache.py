"""`lessonlens cache`"""

from typing import Annotated

import typer

from lessonlens.cli.messages import say


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete cached features and unfinished analyses.")] = False,
    models: Annotated[bool, typer.Option("--models", help="With --clear, the prepared models too.")] = False,
) -> None:
    """Show or clear what lessonlens keeps outside the lessons' folders."""
    from lessonlens.perception.store import cache_folder, cache_sizes, clear_cache

    if clear:
        clear_cache(models=models)
    say(str(cache_folder()))
    for part, size in cache_sizes().items():
        say(f"  {part:<12}{size / 1e6:8.0f} MB")
