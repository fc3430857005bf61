"""The TOML file in which users set the look interval and the score's weights and factors."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lessonlens.errors import UsageError
from lessonlens.lesson.settings import Scoring, Settings
from lessonlens.lesson.vocabulary import BEHAVIOURS

_KEYS = ("score", "student_every_s", "st_step_s", "weights", "factors")
_FACTORS = [name for name in Scoring.model_fields if name != "weights"]


def read_settings(path: Path, base: Settings | None = None, behaviours: Collection[str] = BEHAVIOURS) -> Settings:
    """`base` (the defaults, if None) with what the file sets. `behaviours` are the labels that may get a weight."""
    base = base or Settings()
    try:
        given = _named(tomllib.loads(path.read_text(encoding="utf-8-sig")), _KEYS, "setting")
        weights = _named(given.pop("weights", {}), behaviours, "behaviour")
        factors = _named(given.pop("factors", {}), _FACTORS, "factor")
        scoring = Scoring.model_validate(
            dict(base.scoring) | factors | {"weights": base.scoring.weights | weights}, strict=True
        )
        return Settings.model_validate(dict(base) | given | {"scoring": scoring}, strict=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the settings file's name.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Write each line like `phone = -0.5`.") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = f"{'.'.join(map(str, first['loc']))} = {first['input']!r}: " if first["loc"] else ""
        raise UsageError(f"{path}: {key}{first['msg'].removeprefix('Value error, ')}. Correct it.") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from error


def _named(table: object, names: Collection[str], kind: str) -> dict[str, Any]:
    """The table with its keys spelt as in `names`, whatever their case and with spaces or hyphens for underscores."""
    if not isinstance(table, dict):
        raise ValueError(f"expected a [section] with a line per {kind}, got {table!r}")
    spellings = {_folded(name): name for name in names}
    named = {}
    for key, value in table.items():
        name = key if key in names else spellings.get(_folded(key))
        if name is None:
            raise ValueError(f"unknown {kind} {key!r}. Use one of {', '.join(names)}")
        if name in named:
            raise ValueError(f"the {kind} {name!r} is given twice. Keep one")
        named[name] = value
    return named


def _folded(key: str) -> str:
    return key.strip().casefold().replace(" ", "_").replace("-", "_")
