"""One pass over a recording, from its frames and sound to a lesson's tables."""

import math
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile

import numpy as np

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import with_scores
from lessonlens.lesson.settings import Settings
from lessonlens.media import Frame, Gap, Recording
from lessonlens.recognition.camera import Camera
from lessonlens.recognition.describing import Keep
from lessonlens.recognition.hints import resolve_hint
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Moment
from lessonlens.recognition.speech import speech_per_step
from lessonlens.recognition.students import ClassWatch
from lessonlens.recognition.timeline import position_table, teacher_table
from lessonlens.recognition.watching import STRETCH, TICK_S, TeacherWatch

DEAD_TRACK = "The sound track is empty, as if no microphone was on, so speech was not measured."

Progress = Callable[[float, float], None]  # seconds done, and seconds in all


def observe(
    recording: Recording, name: str, settings: Settings, models: Models, progress: Progress, keep: Keep | None = None
) -> Lesson:
    moving = recording.kind == "video"
    start_s = 0.0 if recording.kind == "photo" else settings.from_s
    frames = recording.frames(every_s=TICK_S, start_s=start_s, end_s=settings.to_s)
    end_s = min(recording.duration_s, settings.to_s or math.inf)
    edges = _edges(recording, start_s, end_s)
    keep = keep or (lambda *_: None)
    hints = [resolve_hint(hint, recording, models.detector) for hint in settings.teacher_at]
    teacher = TeacherWatch(models, hints, keep, moving=moving)
    students = ClassWatch(models, teacher, keep, every_s=settings.student_every_s, moving=moving)
    gaps: list[Gap] = []
    size = recording.frame_size
    stopped = threading.Event()
    with ThreadPoolExecutor(1) as listener, closing(_read_ahead(_stretches(frames, gaps, moving=moving))) as stretches:
        sounds = takewhile(lambda _: not stopped.is_set(), recording.sound(start_s=start_s, end_s=settings.to_s))
        speech = listener.submit(speech_per_step, sounds, models.voice, edges) if recording.has_sound else None
        try:
            for moments in stretches:
                teacher.watch(moments)
                if settings.students:
                    students.watch(moments)
                size = moments[0].size
                progress(moments[-1].time_s - start_s, end_s - start_s)
            spoken = speech.result() if speech else np.full(len(edges) - 1, "")
        finally:
            stopped.set()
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
        warnings=(*recording.problems, *_damage_warning(gaps), *([DEAD_TRACK] if speech and not any(spoken) else [])),
    )
    table = teacher_table(teacher.sights, edges, spoken, models.heads, moving=moving)
    positions = position_table(teacher.sights, size, students=settings.students)
    if not settings.students:
        return Lesson(info, table, positions)
    return with_scores(Lesson(info, table, positions, *students.tables()))


def _edges(recording: Recording, start_s: float, end_s: float) -> np.ndarray:
    """The bounds of the steps that each get one frame. The last step also takes what is left over."""
    if recording.kind == "video":
        starts = start_s + TICK_S * np.arange(max(1, math.ceil((end_s - start_s) / TICK_S - 0.5)))
    else:
        taken = [source.start_s for source in recording.sources if start_s <= source.start_s < end_s]
        starts = np.array([start_s, *taken[1:]])
    return np.append(starts, end_s)


def _stretches(frames: Iterable[Frame | Gap], gaps: list[Gap], *, moving: bool) -> Iterator[list[Moment]]:
    """Group the frames so that no cut or gap falls inside a group, and note the gaps."""
    camera = Camera()
    stretch: list[Moment] = []
    room = 1
    for frame in frames:
        if isinstance(frame, Gap):
            gaps.append(frame)
            camera.interrupt()
            continue
        moment = camera.see(frame)
        if stretch and (moment.take != stretch[0].take or len(stretch) == room):
            yield stretch
            room = STRETCH if moment.take == stretch[0].take else STRETCH + 1
            stretch = []
        elif not stretch:
            room = STRETCH + 1  # a take's first stretch has no earlier look to start from
        room = room if moving else 1
        stretch.append(moment)
    if stretch:
        yield stretch


def _read_ahead(stretches: Iterator[list[Moment]]) -> Generator[list[Moment], None, None]:
    """Decode the next stretch while the models work on this one."""
    with ThreadPoolExecutor(1) as decoder:
        upcoming = decoder.submit(lambda: next(stretches, []))
        while stretch := upcoming.result():
            upcoming = decoder.submit(lambda: next(stretches, []))
            yield stretch


def _damage_warning(gaps: list[Gap]) -> tuple[str, ...]:
    if not gaps:
        return ()
    stretches = ", ".join(f"{gap.start_s:.1f} to {gap.end_s:.1f} s" for gap in gaps[:3])
    more = f" and at {len(gaps) - 3} more places" if len(gaps) > 3 else ""
    return (f"The picture is damaged or missing from {stretches}{more}. That time is marked uncertain.",)
