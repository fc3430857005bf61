"""Save an analysis as it runs, so that one that is killed can go on."""

import contextlib
import hashlib
import io
import os
import pickle
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

SAVE_EVERY_S = 2.0
STATE = "state"


class Ledger[T](list[T]):
    """A list that only grows and whose items never change, so that each save need only write what is new."""


class Checkpoints:
    """Saves are pickles, so `folder` must be private to the user.

    Files that others append to under `folder` are cut back to their length at the last save when it is loaded.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saved_at = time.monotonic()
        self._ledgers: list[Ledger[Any]] = []
        self._written: list[tuple[int, int]] = []  # items and bytes of each ledger

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= SAVE_EVERY_S

    def save(self, state: object, outside: Mapping[str, object]) -> None:
        """Objects in `outside`, such as the models, are saved as their names."""
        names = {id(value): name for name, value in outside.items()}
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer)
        pickler.persistent_id = lambda one: self._append(one) if isinstance(one, Ledger) else names.get(id(one))  # type: ignore[method-assign]
        with contextlib.suppress(OSError):  # a full disk costs the chance to resume, and not the analysis
            pickler.dump(state)
            lengths = {str(path.relative_to(self._folder)): path.stat().st_size for path in self._files()}
            draft = self._folder / f"{STATE}.draft"
            draft.write_bytes(_sealed((lengths, buffer.getvalue())))
            draft.replace(self._folder / STATE)
        self._saved_at = time.monotonic()

    def load(self, outside: Mapping[str, object]) -> Any:
        """The last state saved, or None with the folder emptied if there is none or it is damaged."""
        try:
            with (self._folder / STATE).open("rb") as file:
                lengths, state = _unsealed(file)
            if any((self._folder / name).stat().st_size < length for name, length in lengths.items()):
                raise ValueError("a file is shorter than when it was saved")
            self._cut_back(lengths)
            unpickler = pickle.Unpickler(io.BytesIO(state))
            unpickler.persistent_load = lambda name: self._read(name) if isinstance(name, int) else outside[name]  # type: ignore[method-assign]
            return unpickler.load()
        except OSError, ValueError:
            self._ledgers, self._written = [], []
            self._cut_back({})
            return None

    def _files(self) -> Iterator[Path]:
        return (path for path in self._folder.rglob("*") if path.is_file() and path.stem != STATE)

    def _cut_back(self, lengths: Mapping[str, int]) -> None:
        for path in list(self._files()):
            if length := lengths.get(str(path.relative_to(self._folder))):
                os.truncate(path, length)
            else:
                path.unlink()

    def _append(self, ledger: Ledger[Any]) -> int:
        number = next((n for n, known in enumerate(self._ledgers) if known is ledger), len(self._ledgers))
        if number == len(self._ledgers):
            self._ledgers.append(ledger)
            self._written.append((0, 0))
        items, length = self._written[number]
        with (self._folder / f"ledger-{number}").open("ab") as file:
            file.truncate(length)  # an earlier save may have failed half way
            length += file.write(_sealed(ledger[items:]))
        self._written[number] = len(ledger), length
        return number

    def _read(self, number: int) -> Ledger[Any]:
        if number == len(self._ledgers):
            ledger: Ledger[Any] = Ledger()
            with (self._folder / f"ledger-{number}").open("rb") as file:
                while file.peek(1):
                    ledger += _unsealed(file)
                self._written.append((len(ledger), file.tell()))
            self._ledgers.append(ledger)
        return self._ledgers[number]


def _sealed(value: object) -> bytes:
    body = pickle.dumps(value)
    return len(body).to_bytes(4) + hashlib.sha1(body).digest() + body


def _unsealed(file: io.BufferedReader) -> Any:
    head = file.read(24)
    body = file.read(int.from_bytes(head[:4]))
    if hashlib.sha1(body).digest() != head[4:]:
        raise ValueError("damaged")
    return pickle.loads(body)
