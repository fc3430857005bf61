"""One pass over a recording, from its frames and sound to a lesson's tables."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import with_scores
from lessonlens.lesson.settings import Settings
from lessonlens.media import Gap, Recording
from lessonlens.recognition.camera import Camera
from lessonlens.recognition.checkpoints import Checkpoints
from lessonlens.recognition.describing import Keep
from lessonlens.recognition.heap import release_free_memory
from lessonlens.recognition.hints import resolve_hint
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import picture_size
from lessonlens.recognition.speech import speech_per_step
from lessonlens.recognition.stretches import stretches
from lessonlens.recognition.students import ClassWatch
from lessonlens.recognition.timeline import position_table, teacher_table
from lessonlens.recognition.watching import TICK_S, TeacherWatch

STRETCHES_PER_RELEASE = 20
DEAD_TRACK = "The sound track is empty, as if no microphone was on, so speech was not measured."

Progress = Callable[[float, float], None]  # seconds done, and seconds in all


@dataclass
class _Pass:
    """All that an analysis knows so far."""

    teacher: TeacherWatch
    students: ClassWatch | None
    camera: Camera = field(default_factory=Camera)
    gaps: list[Gap] = field(default_factory=list)
    speech: np.ndarray | None = None
    step: int = 0  # the first that is still to be seen


def observe(
    recording: Recording,
    name: str,
    settings: Settings,
    models: Models,
    progress: Progress,
    keep: Keep | None = None,
    checkpoints: Checkpoints | None = None,
) -> Lesson:
    """`keep` receives the embeddings. With `checkpoints`, a pass that was interrupted goes on where it stopped."""
    moving = recording.kind == "video"
    start_s, end_s = (0.0, 0.0) if recording.kind == "photo" else recording.part(settings.from_s, settings.to_s)
    edges = _edges(recording, start_s, end_s)
    keep = keep or (lambda *_: None)
    outside = {"models": models, "keep": keep}
    state: _Pass = (checkpoints and checkpoints.load(outside)) or _begin(recording, settings, models, keep)
    frames = recording.frames(every_s=TICK_S, start_s=edges[state.step], end_s=end_s)
    stopped = threading.Event()
    with ThreadPoolExecutor(1) as listener, closing(stretches(frames, state.camera, moving=moving)) as upcoming:
        sounds = takewhile(lambda _: not stopped.is_set(), recording.sound(start_s=start_s, end_s=end_s))
        unheard = recording.has_sound and state.speech is None
        speech = listener.submit(speech_per_step, sounds, models.voice, edges) if unheard else None
        try:
            for count, stretch in enumerate(upcoming):
                if count % STRETCHES_PER_RELEASE == 0:
                    release_free_memory()
                state.gaps += stretch.gaps
                if not stretch.moments:
                    continue
                state.teacher.watch(stretch.moments)
                if state.students:
                    state.students.watch(stretch.moments)
                state.camera = stretch.camera
                state.step = int(np.searchsorted(edges[1:], stretch.moments[-1].time_s, side="right")) + 1
                if checkpoints and checkpoints.due and state.step < len(edges) - 1:
                    state.speech = speech.result() if speech and speech.done() else state.speech
                    checkpoints.save(state, outside)
                progress(stretch.moments[-1].time_s - start_s, end_s - start_s)
            state.speech = speech.result() if speech else state.speech
        finally:
            stopped.set()
    dead_track = [DEAD_TRACK] if state.speech is not None and not any(state.speech) else []
    info = LessonInfo(
        name=name,
        kind=recording.kind,
        sources=recording.sources,
        frame_size=recording.frame_size,
        start_s=start_s,
        end_s=end_s,
        settings=settings,
        models=models.refs(with_voice=recording.has_sound, with_posture=settings.students),
        accuracy=models.heads.description.accuracy,
        warnings=(*recording.problems, *_damage_warning(state.gaps), *dead_track),
    )
    teacher = teacher_table(state.teacher.sights, edges, state.speech, models.heads, moving=moving)
    positions = position_table(state.teacher.sights, picture_size(recording.frame_size), students=settings.students)
    if state.students is None:
        return Lesson(info, teacher, positions)
    return with_scores(Lesson(info, teacher, positions, *state.students.tables()))


def _begin(recording: Recording, settings: Settings, models: Models, keep: Keep) -> _Pass:
    moving = recording.kind == "video"
    hints = [resolve_hint(hint, recording, models.detector) for hint in settings.teacher_at]
    teacher = TeacherWatch(models, hints, keep, moving=moving)
    students = ClassWatch(models, teacher, keep, every_s=settings.student_every_s, moving=moving)
    return _Pass(teacher, students if settings.students else None)


def _edges(recording: Recording, start_s: float, end_s: float) -> np.ndarray:
    """The bounds of the steps that each get one frame. The last step also takes what is left over."""
    if recording.kind == "video":
        starts = start_s + TICK_S * np.arange(max(1, math.ceil((end_s - start_s) / TICK_S - 0.5)))
    else:
        taken = [source.start_s for source in recording.sources if start_s <= source.start_s < end_s]
        starts = np.array([start_s, *taken[1:]])
    return np.append(starts, end_s)


def _damage_warning(gaps: list[Gap]) -> tuple[str, ...]:
    if not gaps:
        return ()
    stretches = ", ".join(f"{gap.start_s:.1f} to {gap.end_s:.1f} s" for gap in gaps[:3])
    more = f" and at {len(gaps) - 3} more places" if len(gaps) > 3 else ""
    return (f"The picture is damaged or missing from {stretches}{more}. That time is marked uncertain.",)
