"""Open a lesson for review."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lessonlens.errors import UsageError
from lessonlens.lesson.store import STORE, read_header
from lessonlens.publish import set_sources
from lessonlens.review.importing import import_corrections
from lessonlens.review.lesson_routes import LessonReview
from lessonlens.review.relocating import relocated
from lessonlens.review.server import Server

log = logging.getLogger(__name__)


def review_lesson(
    folder: Path | str,
    *,
    port: int = 0,
    browser: bool = True,
    recording: Sequence[Path | str] = (),
    corrections: Path | str | None = None,
    observation: str | None = None,
    mapping: Path | str | None = None,
    fps: float | None = None,
) -> None:
    """Serve the page on which a person corrects the lesson in `folder`, and print its address. Returns on Ctrl+C.

    For a folder that `discover` wrote, it is the page on which they name its categories.
    `port` 0 takes a free one. `recording` is where the recording's files, or their folder, are now if they have moved.
    `corrections` is an annotation file to import first; `observation`, `mapping` and `fps` are as for `read_coding`.
    """
    folder = Path(folder)
    if not (folder / STORE).exists() and _is_discovery(folder):
        if recording or corrections is not None:
            raise UsageError(f"{folder} is a discovery, not a lesson. Leave out --recording and --corrections.")
        from lessonlens.review.discovery_routes import DiscoveryReview  # which a lesson's review need not wait for

        _serve(Server("discovery.html", DiscoveryReview(folder).routes, port=port), browser)
        return
    info = read_header(folder).info
    if recording:
        set_sources(folder, relocated(info.sources, [Path(path) for path in recording]))
    if corrections is not None:
        from lessonlens.formats.reading import read_coding  # most reviews need not wait for the readers to load

        coding = read_coding(corrections, observation=observation, mapping=mapping, fps=fps)
        import_corrections(folder, info, coding, Path(corrections))
    with closing(LessonReview(folder)) as review:
        _serve(Server("lesson.html", review.routes, port=port), browser)


def _is_discovery(folder: Path) -> bool:
    from lessonlens.learning.annotations import DISCOVERY  # loads the models' runtime

    return (folder / DISCOVERY).is_file()


def _serve(server: Server, browser: bool) -> None:
    print(server.address, flush=True)
    log.info("Each change is saved as you make it. Press Ctrl+C here when you are done.")
    server.run(browser=browser)
