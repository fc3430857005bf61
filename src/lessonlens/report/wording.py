"""How times, shares and lists are written for people."""

from collections.abc import Sequence


def clock(seconds: float) -> str:
    """A moment as a video player shows it: 4:05 or 1:04:05."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{round(seconds, 1):g}\N{NO-BREAK SPACE}s"
    whole_s = round(seconds)
    if whole_s < 600:
        parts = {"min": whole_s // 60, "s": whole_s % 60}
    else:
        hours, minutes = divmod(round(seconds / 60), 60)
        parts = {"h": hours, "min": minutes}
    return " ".join(f"{amount}\N{NO-BREAK SPACE}{unit}" for unit, amount in parts.items() if amount)


def percent(share: float) -> str:
    """Never rounds something to nothing, or nearly all to all."""
    share = round(share, 9)
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def figure(value: float | None, digits: int = 3) -> str:
    return "undefined" if value is None else f"{value:z.{digits}f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
