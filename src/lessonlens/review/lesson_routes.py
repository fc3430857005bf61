"""The requests that a lesson's page makes. None of them names a file."""

import os
import shlex
import subprocess
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import Field, NonNegativeInt

from lessonlens.errors import LessonError
from lessonlens.lesson.corrections import Corrections, Facet, Step
from lessonlens.lesson.corrections_file import change_corrections
from lessonlens.lesson.folder import REPORT
from lessonlens.lesson.relearned import save_relearned
from lessonlens.lesson.settings import Frozen, Seconds
from lessonlens.review.jobs import Jobs, Progress
from lessonlens.review.lesson_models import heads_folder
from lessonlens.review.page_data import guesses_data, state_data
from lessonlens.review.publisher import Publisher
from lessonlens.review.server import json_response
from lessonlens.review.spot_sampling import spot_samples
from lessonlens.review.teaching import Teaching, corrected_facets
from lessonlens.review.transcoding import write_playable_copy
from lessonlens.review.workspace import Snapshot, Workspace

BATCH = 10  # questions or samples at a time
Learnable = Literal["action", "place", "behaviour"]


class Change(Frozen):
    revision: int  # that the page last saw
    step: Step | Literal["undo", "redo"]


class Asking(Frozen):
    facet: Learnable
    skipped: Annotated[tuple[NonNegativeInt, ...], Field(max_length=10_000)] = ()


class LessonReview:
    """The state behind one lesson's page. `close` it, so that the folder's files catch up with the last edits."""

    def __init__(self, folder: Path) -> None:
        self._workspace, self._publisher, self._jobs = Workspace(folder), Publisher(folder), Jobs()
        self._teaching = lru_cache(maxsize=1)(Teaching)
        self.routes = APIRouter()
        for get in (self.guesses, self.state, self.video, self.still, self.job, self.samples, self.report):
            self.routes.add_api_route(f"/{get.__name__}", get)
        for post in (self.change, self.start, self.questions):
            self.routes.add_api_route(f"/{post.__name__}", post, methods=["POST"])
        snapshot = self._workspace.snapshot()
        if snapshot.corrections.revision:  # the last review may have been killed before it wrote the files
            self._publisher.schedule()
        if snapshot.analysis.footage.state == "unplayable":
            self.start("copy")

    def close(self) -> None:
        self._jobs.stop()
        self._publisher.catch_up()

    def guesses(self) -> Response:
        return json_response(guesses_data(self._workspace.snapshot()))

    def state(self, known: str = "") -> Response:
        """The corrections are left out if the page has this `version` of them."""
        snapshot = self._workspace.snapshot()
        footage, version = snapshot.analysis.footage, f"{snapshot.corrections.revision}-{id(snapshot.analysis)}"
        return json_response(
            {
                "version": version,
                "corrections": None if known == version else state_data(snapshot),
                "footage": {"state": footage.state, "id": footage.copy.stem, "missing": str(footage.missing or "")},
                "folder": _quoted(self._workspace.folder),
                "jobs": self._jobs.progress(),
                "files": {"behind": self._publisher.is_behind, "error": self._publisher.error},
            }
        )

    def change(self, change: Change) -> Response:
        def changed(corrections: Corrections) -> Corrections:
            if isinstance(change.step, Step):
                return corrections.add(change.step)
            return corrections.undo() if change.step == "undo" else corrections.redo()

        change_corrections(self._workspace.folder, changed, revision=change.revision)
        self._publisher.schedule()
        return self.state()

    def video(self) -> Response:
        if (video := self._workspace.snapshot().analysis.footage.video()) is None:
            raise HTTPException(404)
        return FileResponse(video[0], media_type=video[1])

    def still(self, time: Seconds) -> Response:
        return Response(self._workspace.snapshot().analysis.footage.still(time), media_type="image/jpeg")

    def report(self) -> Response:
        path = self._workspace.folder / REPORT
        if not path.exists():
            self._publisher.schedule()
        self._publisher.catch_up()
        if self._publisher.error:
            raise LessonError(self._publisher.error)
        # The report carries its own policy.
        return HTMLResponse(path.read_bytes(), headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    def samples(self, facet: Facet) -> Response:
        return json_response(spot_samples(self._workspace.snapshot(), facet, BATCH))

    def questions(self, asking: Asking) -> Response:
        """Null while features are missing, which the job `features` computes."""
        snapshot = self._workspace.snapshot()
        return json_response(self._teaching(snapshot.analysis).questions(snapshot, asking.facet, asking.skipped, BATCH))

    def job(self, name: str) -> Response:
        return json_response(self._jobs.outcome(name))

    def start(
        self, name: Literal["copy", "features", "learn", "model", "follow"], facet: Learnable | None = None
    ) -> Response:
        """`features` are those of `facet`, or else of all that has corrections."""
        snapshot = self._workspace.snapshot()
        facets = [facet] if facet else corrected_facets(snapshot)
        teaching = self._teaching(snapshot.analysis)
        jobs: dict[str, tuple[str, Callable[[Progress], object]]] = {
            "copy": ("Making a copy that this browser can play", partial(_copy, snapshot)),
            "features": ("Computing the features that this lesson lacks", partial(teaching.complete_features, facets)),
            "learn": ("Learning from your corrections", lambda _: self._learn(snapshot)),
            "model": ("Saving the model", lambda _: _command_for(teaching.save_model(snapshot))),
            "follow": ("Analysing again, with the teacher that you pointed at", partial(_follow, snapshot)),
        }
        self._jobs.start(name, *jobs[name])
        return self.state()

    def _learn(self, snapshot: Snapshot) -> object:
        relearned, changes = self._teaching(snapshot.analysis).relearn(snapshot)
        save_relearned(self._workspace.folder, relearned, snapshot.analysis.id, snapshot.corrections)
        self._publisher.schedule()
        return changes


def _command_for(model: Path) -> str:
    return f"lessonlens analyze NEXT_LESSON --model {_quoted(model)}"


def _follow(snapshot: Snapshot, progress: Progress) -> None:
    from lessonlens.examining import analyze_again  # loads the models' runtime

    analysis = snapshot.analysis
    analyze_again(analysis.folder, analysis.footage.recording, heads_folder(analysis), progress)


def _copy(snapshot: Snapshot, progress: Progress) -> None:
    footage = snapshot.analysis.footage
    write_playable_copy(footage.recording, footage.info.start_s, footage.info.end_s, footage.copy, progress)


def _quoted(path: Path) -> str:
    """As it is typed in this system's terminal."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(path.absolute())])
