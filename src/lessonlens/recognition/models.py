"""Everything pretrained or fitted that an analysis uses."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonlens.errors import ModelError
from lessonlens.lesson.info import ModelRef
from lessonlens.perception.detector import DEFAULT_DETECTOR, Detector
from lessonlens.perception.encoder import DEFAULT_ENCODER, Encoder
from lessonlens.perception.voice import VoiceDetector
from lessonlens.recognition.heads import SHIPPED, Heads, load_heads
from lessonlens.recognition.posture import Posture
from lessonlens.recognition.prompts import prompt_heads

PROMPTS = "prompts"


@dataclass(frozen=True)
class Models:
    detector: Detector
    encoder: Encoder
    heads: Heads
    device: str = "cpu"

    @cached_property
    def voice(self) -> VoiceDetector:
        return VoiceDetector()

    @cached_property
    def posture(self) -> Posture | None:
        backbone = self.heads.description.backbone
        return Posture(backbone, self.heads["landmarks"], self.device) if backbone else None

    def refs(self, *, with_voice: bool, with_posture: bool) -> dict[str, ModelRef]:
        used = {"detector": self.detector.ref, "encoder": self.encoder.ref, "heads": self.heads.ref}
        if with_voice:
            used["voice"] = self.voice.ref
        if with_posture and self.posture:
            used["posture"] = self.posture.ref
        return used


def load_models(
    model: str | Path | None = None, *, encoder: str | None = None, detector: str | None = None, device: str = "cpu"
) -> Models:
    """Load `model`: a model folder, "prompts", or by default the heads that ship with lessonlens.

    `encoder` and `detector` are Hugging Face ids or folders. Fitted heads only work with their own encoder,
    so `encoder` can be another model for "prompts", and otherwise only a copy of that one in a folder.
    """
    heads = prompt_heads(encoder or DEFAULT_ENCODER) if model == PROMPTS else load_heads(Path(model or SHIPPED))
    needed = heads.description.encoder
    mismatch = ModelError(f"{encoder} is not {needed}, which this model was fitted on. Add --model prompts to use it.")
    if encoder and encoder != needed and not Path(encoder).is_dir():
        raise mismatch
    models = Models(Detector(detector or DEFAULT_DETECTOR, device), Encoder(encoder or needed, device), heads, device)
    if models.encoder.width != heads["slides"].weight.shape[1]:
        raise mismatch
    return models
