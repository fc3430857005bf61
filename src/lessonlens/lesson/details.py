"""The date, class and teacher code: the part of summary.json that people may edit."""

import datetime
import json
from collections.abc import Mapping
from pathlib import Path

from lessonlens.errors import LessonError, UsageError
from lessonlens.lesson.store import refuse_newer_format

SUMMARY = "summary.json"
DETAILS = ("date", "class_name", "teacher_code")


def parse_details(given: Mapping[str, object]) -> dict[str, object]:
    """The details among `given`, as LessonInfo holds them. Blank text clears one. Raises ValueError."""
    return {key: _parse(key, given[key]) for key in DETAILS if key in given}


def given_details(**options: object) -> dict[str, object]:
    """The details that a user gave as options. None means not given."""
    try:
        return parse_details({key: value for key, value in options.items() if value is not None})
    except ValueError as error:
        raise UsageError(f"{error}.") from None


def read_details(folder: Path) -> dict[str, object]:
    """The details in the folder's summary.json; none if that file is missing."""
    path = folder / SUMMARY
    way_out = "Correct it, or delete the file and run `lessonlens report`."
    try:
        summary = json.loads(path.read_bytes(), parse_float=str)  # class 7.10 is not class 7.1
        if not isinstance(summary, dict):
            raise ValueError("it is not a lesson's summary")
        refuse_newer_format(folder, summary.get("format_version"))
        return parse_details(summary)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise LessonError(f"{path} cannot be read: {error.strerror}. Check that you may open it.") from error
    except UnicodeDecodeError as error:
        raise LessonError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise LessonError(f"{path} is not valid JSON at line {error.lineno}: {error.msg}. {way_out}") from error
    except ValueError as error:
        raise LessonError(f"{path}: {error}. {way_out}") from error


def _parse(key: str, value: object) -> object:
    if isinstance(value, list | dict | bool):
        raise ValueError(f"{key} must be text, not {json.dumps(value)}")
    text = "" if value is None else " ".join(str(value).split())
    if key != "date" or not text:
        return text or None
    try:
        return datetime.datetime.fromisoformat(text).date()
    except ValueError:
        raise ValueError(f"the date {text!r} must be a day written as year-month-day, such as 2025-03-14") from None
