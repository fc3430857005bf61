"""The guesses that relearning gave. They lie beside the predictions, so that relearning can be undone."""

from dataclasses import replace
from pathlib import Path

from lessonlens.lesson.corrections import Corrections, Relearning, Step
from lessonlens.lesson.corrections_file import change_corrections
from lessonlens.lesson.durable import replace_durably
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.store import analysis_id, encode_store, read_store

RELEARNED = "relearned"
ROOM_MODEL = "room-model"  # the folder, and the name, of what was learned once it is saved as a model


def relearning_in_force(folder: Path, corrections: Corrections, analysis: str) -> Relearning | None:
    """The latest one, unless the recording has been analysed differently since."""
    latest = [edit for edit in corrections.edits(Relearning) if edit.analysis == analysis][-1:]
    return next((edit for edit in latest if _path(folder, edit).exists()), None)


def guesses(predicted: Lesson, folder: Path, relearning: Relearning | None) -> Lesson:
    """What the model says, before any correction is laid over it."""
    if relearning is None:
        return predicted
    return replace(read_store(folder / RELEARNED, _path(folder, relearning).name), info=predicted.info, folder=folder)


def save_relearned(folder: Path, relearned: Lesson, analysis: str, learned_from: Corrections) -> Corrections:
    """Raises ConflictError if there are other corrections by now, which the model would seem to have learned from."""
    relearning = Relearning(analysis=analysis, guesses=analysis_id(relearned))

    def add(corrections: Corrections) -> Corrections:
        (folder / RELEARNED).mkdir(exist_ok=True)
        in_use = {_path(folder, edit) for edit in corrections.edits(Relearning)}
        for path in set((folder / RELEARNED).glob("*.npz")) - in_use:
            path.unlink()
        replace_durably(_path(folder, relearning), encode_store(relearned, {}))
        return corrections.add(Step(title="Learn from my corrections", edits=(relearning,)))

    return change_corrections(folder, add, revision=learned_from.revision)


def _path(folder: Path, relearning: Relearning) -> Path:
    return folder / RELEARNED / f"{relearning.guesses}.npz"
