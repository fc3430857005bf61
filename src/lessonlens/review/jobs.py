"""Long work, which runs beside the requests while the page follows its progress."""

import logging
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass

from lessonlens.errors import LessonlensError

log = logging.getLogger(__name__)

Progress = Callable[[float, float], None]  # the amount done, and the total


class _StoppedError(Exception):
    pass


@dataclass
class _Job:
    title: str
    running: bool = True
    progress: float | None = None
    result: object = None
    error: str | None = None


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._threads: list[threading.Thread] = []
        self._lock, self._stopping = threading.Lock(), threading.Event()

    def start(self, name: str, title: str, work: Callable[[Progress], object]) -> None:
        """Does nothing while a job of that name is running."""
        with self._lock:
            if name in self._jobs and self._jobs[name].running:
                return
            self._jobs[name] = job = _Job(title)
            self._threads.append(threading.Thread(target=self._run, args=[job, work], daemon=True))
            self._threads[-1].start()

    def progress(self) -> dict[str, dict[str, object]]:
        """The latest job of each name, without its result."""
        with self._lock:
            return {name: vars(job) | {"result": None} for name, job in self._jobs.items()}

    def outcome(self, name: str) -> dict[str, object] | None:
        return asdict(self._jobs[name]) if name in self._jobs else None

    def stop(self) -> None:
        """End each job when it next reports progress, so that it removes its half-written files."""
        self._stopping.set()
        for thread in self._threads:
            thread.join(timeout=10)

    def _run(self, job: _Job, work: Callable[[Progress], object]) -> None:
        def advance(done: float, total: float) -> None:
            if self._stopping.is_set():
                raise _StoppedError
            job.progress = min(1, done / total) if total else None

        try:
            job.result = work(advance)
        except (LessonlensError, _StoppedError) as error:
            job.error = str(error)
        except Exception as error:
            log.exception("%s failed.", job.title)
            job.error = f"{error!r}. The terminal has the details."
        finally:
            job.running = False
