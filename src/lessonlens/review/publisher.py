"""Keeps the tables and the report up with the corrections, without making any edit wait for them."""

import logging
import threading
from pathlib import Path

from lessonlens.errors import LessonlensError
from lessonlens.publish import write_report

log = logging.getLogger(__name__)

PAUSE_S = 1.5  # in editing, before the files are written


class Publisher:
    def __init__(self, folder: Path) -> None:
        self.error: str | None = None
        self._folder = folder
        self._changes = self._written = 0
        self._timer: threading.Timer | None = None
        self._writing = threading.Lock()

    @property
    def is_behind(self) -> bool:
        return self._written != self._changes

    def schedule(self) -> None:
        self._changes += 1
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(PAUSE_S, self.catch_up)
        self._timer.daemon = True
        self._timer.start()

    def catch_up(self) -> None:
        with self._writing:
            changes = self._changes
            if changes == self._written:
                return
            try:
                write_report(self._folder)
                self._written, self.error = changes, None
            except LessonlensError as error:
                if str(error) != self.error:
                    log.warning("Your corrections are saved, but the tables and the report are behind. %s", error)
                self.error = str(error)
