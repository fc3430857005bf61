"""The bytes, text, JSON or XML of a file that someone else wrote, within a limit of size."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from lessonlens.errors import DataError

MAX_BYTES = 100 * 2**20  # once unpacked


def read_bytes(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path} cannot be unpacked. Copy it again, or save it without compression.") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read ({error.strerror}). Check the name and the folder.") from error
    refuse_large(path, len(content))
    return content


def refuse_large(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{path} holds over {MAX_BYTES / 2**20:g} MB. Save the part that you need as a smaller file.")


def read_text(path: Path, way_out: str = "Save it again as UTF-8.") -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. {way_out}") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise DataError(f"{path} is not valid JSON at line {error.lineno}: {error.msg}. Export it again.") from error
    except (RecursionError, ValueError) as error:
        raise DataError(f"{path} is nested too deeply, or holds a huge number. Export it again.") from error


def parse_xml(path: Path, content: bytes | str) -> Element:
    try:
        return fromstring(content)
    except DefusedXmlException as error:
        raise DataError(f"{path} declares XML entities, which are never read. Remove its DOCTYPE.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise DataError(f"{path} is not valid XML ({error}). Save it again from the program that made it.") from error


@contextmanager
def laid_out_as(path: Path, kind: str) -> Iterator[None]:
    """Explain a part that is missing, or of the wrong type, in a file that did parse."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DataError(f"{path} cannot be read as {kind}: {cause}. Check it in the program that made it.") from error
