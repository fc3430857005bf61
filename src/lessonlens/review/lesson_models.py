"""The models that analysed a lesson, for work that needs them again."""

from pathlib import Path

import numpy as np

from lessonlens.errors import ModelError, RecordingError
from lessonlens.lesson.tables import BOX
from lessonlens.recognition.heads import SHIPPED, Heads, load_heads
from lessonlens.review.jobs import Progress
from lessonlens.review.samples import SAME_MOMENT_S, TEACHER, Samples
from lessonlens.review.workspace import Analysis


def heads_folder(analysis: Analysis) -> Path:
    """The lesson's own copy of its heads, or else those that ship with lessonlens."""
    return analysis.features.heads if analysis.features.heads.exists() else SHIPPED


def heads_of(analysis: Analysis) -> Heads:
    return load_heads(heads_folder(analysis))


def compute_missing(analysis: Analysis, subjects: list[Samples], progress: Progress) -> None:
    """Describe the rows that have no feature. What is done is kept, so an interrupted run goes on from there."""
    recording = analysis.footage.recording  # before the slow imports, as it may have moved
    from lessonlens.recognition.describing import describe_students, describe_teacher
    from lessonlens.recognition.models import load_models
    from lessonlens.recognition.moment import PICTURE_SIDE

    used = analysis.predicted.info.models
    ids = {role: used[role].id for role in ("encoder", "detector") if role in used and analysis.features.heads.exists()}
    models, moving = load_models(heads_folder(analysis), **ids), analysis.predicted.info.kind == "video"
    done, total = 0, sum(int((samples.record_of < 0).sum()) for samples in subjects)
    for samples in subjects:
        posture = models.posture if samples.subject != TEACHER else None
        width = models.encoder.width + (posture.width if posture else 0)
        if len(samples.records) and samples.records["embedding"].shape[1] != width:
            raise ModelError(f"{analysis.features.folder} is from another encoder. Delete that folder, and try again.")
        described_s = -np.inf
        for _, rows in samples.table[samples.record_of < 0].groupby("time_s"):
            progress(done, total)
            done += len(rows)
            time_s, boxes = rows["time_s"].iloc[0], rows[list(BOX)].to_numpy()
            if samples.subject == TEACHER and moving and time_s - described_s < SAME_MOMENT_S:
                continue
            try:
                picture = recording.frame_at(time_s).rgb(PICTURE_SIDE if samples.subject == TEACHER else None)
            except RecordingError:
                continue  # a damaged moment stays without a feature, and keeps its guess
            pixels = boxes * (picture.shape[1::-1] * 2)
            if samples.subject == TEACHER:
                embeddings = describe_teacher(models, picture, pixels[0], thorough=not moving)[None]
            else:
                embeddings = describe_students(models, picture, pixels)
            analysis.features.keep(samples.subject, time_s, boxes, embeddings)
            described_s = time_s
