"""Take one recording through the models, and into its lesson folder."""

import json
import logging
import shutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path

from lessonlens.errors import RecordingError
from lessonlens.learning.choosing import choose_models
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.kept import FEATURES, Features, spooled_features
from lessonlens.lesson.placement import earlier_folder, explaining_write_errors
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Settings, TeacherHint
from lessonlens.lesson.store import read_header
from lessonlens.media import Recording
from lessonlens.options import Paths, as_paths
from lessonlens.perception.devices import choose_device
from lessonlens.publish import replace_analysis, save_lesson, write_report
from lessonlens.recognition.checkpoints import Checkpoints
from lessonlens.recognition.heads import DESCRIPTION, save_heads
from lessonlens.recognition.hints import shows_someone
from lessonlens.recognition.models import PROMPTS, Models, load_models
from lessonlens.recognition.observing import Progress, observe
from lessonlens.unfinished import recipe_key, work_folder

log = logging.getLogger(__name__)

Bar = Callable[[str], AbstractContextManager[Progress]]  # opens a progress bar for a stage of the work


class Examiner:
    """The models and settings of an analysis. The pretrained models are loaded when they are first needed."""

    def __init__(
        self, settings: Settings, model: Paths, encoder: str | None, detector: str | None, device: str = "auto"
    ) -> None:
        self.settings = settings
        heads, self.trained = choose_models(model, students=settings.students)
        self._trained_folders = [str(path.absolute()) for path in as_paths(model) if path != Path(heads or "")]
        # A cluster's workers have another working folder.
        self._heads = heads if heads in (None, PROMPTS) else Path(heads).absolute()
        self._encoder, self._detector, self._device = encoder, detector, device

    @cached_property
    def models(self) -> Models:
        device = choose_device(self._device)
        return load_models(self._heads, encoder=self._encoder, detector=self._detector, device=device)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "models"}

    def examine(
        self,
        recording: Recording,
        name: str,
        bar: Bar,
        pointed_at: tuple[TeacherHint, ...] = (),
        features: Features | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> Lesson:
        """`pointed_at` comes from a review. A point that shows nobody is passed over: no option could take it back."""
        usable = [hint for hint in pointed_at if shows_someone(hint, recording, self.models.detector)]
        settings = self.settings.model_copy(update={"teacher_at": (*self.settings.teacher_at, *usable)})
        models, keep = self.models, features.keep if features else None
        with bar("") as advance:
            lesson = observe(recording, name, settings, models, advance, keep, checkpoints)
        lesson = lesson.with_info(settings=self.settings, pointed_at=pointed_at)
        for trained in self.trained:
            with bar(f": {trained.facet}") as advance:
                lesson = trained.relabel(lesson, recording, advance)
        if features:
            with explaining_write_errors(features.folder):
                save_heads(models.heads, features.heads)
                features.trained.write_text(json.dumps(self._trained_folders))
        return lesson

    def examine_and_save(
        self, recording: Recording, name: str, bar: Bar, out: Path, details: Mapping[str, object], *, again: bool
    ) -> Lesson:
        """Goes on from an interrupted run, and unless asked `again`, keeps a lesson that one has finished."""
        earlier = earlier_folder(out, name, recording.sources)
        pointed_at = read_corrections(earlier).teacher_hints() if earlier else ()
        trained = [Path(folder, DESCRIPTION).read_bytes() for folder in self._trained_folders]
        models = self.models.refs(with_voice=recording.has_sound, with_posture=self.settings.students)
        key = recipe_key(recording.sources, self.settings, pointed_at, models, self.models.device, trained)
        if earlier and not again:
            info = read_header(earlier).info
            if (info.recipe, info.settings) == (key, self.settings):
                log.info("%s was analysed with these options before, so it is kept. --again repeats it.", earlier)
                write_report(earlier, **details)  # type: ignore[arg-type]
                return load_lesson(earlier)
        with work_folder(key) as work:
            features = Features(work / FEATURES)
            lesson = self.examine(recording, name, bar, pointed_at, features, Checkpoints(work))
            with spooled_features(out) as beside, explaining_write_errors(out):
                shutil.copytree(features.folder, beside.folder)
                return save_lesson(lesson.with_info(recipe=key, **details), out, beside.folder)


def analyze_again(folder: Path, recording: Recording, heads: Path, progress: Progress) -> Lesson:
    """Analyse a saved lesson as before, but following the teacher whom a person pointed at in its review."""
    info, kept = read_header(folder).info, Features(folder / FEATURES)
    trained = json.loads(kept.trained.read_bytes()) if kept.trained.exists() else []
    ids = {role: ref.id for role, ref in info.models.items()}
    examiner = Examiner(info.settings, [heads, *trained], ids.get("encoder"), ids.get("detector"))
    pointed_at = read_corrections(folder).teacher_hints()
    for hint in set(pointed_at) - set(info.pointed_at):
        if not shows_someone(hint, recording, examiner.models.detector):
            raise RecordingError(
                f"{info.name} shows nobody where you pointed at {hint.time_s:.0f} s. "
                "Undo that, and point at the teacher's head or chest."
            )
    with spooled_features(folder) as features:
        lesson = examiner.examine(recording, info.name, lambda _: nullcontext(progress), pointed_at, features)
        return replace_analysis(lesson, folder, features.folder)
