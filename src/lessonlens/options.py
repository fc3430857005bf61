"""Turn options, as people type them, into settings."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from lessonlens.errors import UsageError
from lessonlens.lesson.settings import Region, Settings, TeacherHint

Time = float | str
Paths = str | Path | Iterable[str | Path]
_NUMBER = r"(\d+(?:[.,]\d*)?|\.\d+)"
_CLOCK = re.compile(rf"(?:(?:(\d+):)?(\d+):)?{_NUMBER}")
_UNITS = re.compile(rf"(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s(?:ec)?)?")


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def parse_time(time: Time) -> float:
    """Seconds from 90, 1:30, 0:01:30 or 1m30s."""
    if not isinstance(time, str):
        return float(time)
    text = "".join(time.lower().split())
    match = _CLOCK.fullmatch(text) or _UNITS.fullmatch(text)
    if not text or not match:
        raise UsageError(f"{time!r} is not a time. Write it as 90, 1:30, 0:01:30 or 1m30s.")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def parse_region(region: str | Sequence[float]) -> Region:
    try:
        x1, y1, x2, y2 = map(float, _fields(region))
        return Region(x1=x1, y1=y1, x2=x2, y2=y2)
    except ValueError:
        raise UsageError(
            f"{region!r} is not a region. Give X1,Y1,X2,Y2 as fractions of the frame from its top left, "
            "with X1 < X2 and Y1 < Y2: 0,0.5,0.25,1 is the left quarter of the lower half."
        ) from None


def parse_hint(hint: str | Sequence[Time]) -> TeacherHint:
    try:
        time, x, y = _fields(hint)
        return TeacherHint(time_s=parse_time(time), x=float(x), y=float(y))
    except ValueError:
        raise UsageError(
            f"{hint!r} is not a time and a point. Give T,X,Y with X and Y as fractions of the frame from its "
            "top left: 1:30,0.4,0.35."
        ) from None


def build_settings(
    base: Settings,
    *,
    start: Time | None = None,
    end: Time | None = None,
    exclude: Iterable[str | Sequence[float]] = (),
    teacher_at: Iterable[str | Sequence[Time]] = (),
    **others: object,
) -> Settings:
    """`base` with the options that were given laid over it. None means not given."""
    given = {
        "from_s": None if start is None else parse_time(start),
        "to_s": None if end is None else parse_time(end),
        "exclude": (*base.exclude, *map(parse_region, exclude)),
        "teacher_at": (*base.teacher_at, *map(parse_hint, teacher_at)),
        **others,
    }
    try:
        return Settings.model_validate(dict(base) | {key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        raise UsageError(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from None


def _fields(value: str | Sequence[Time]) -> Sequence[Time]:
    return re.split(r"[\s,;]+", value.strip(" ()[]")) if isinstance(value, str) else value
