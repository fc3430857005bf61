"""A coding scheme: its labels, what they mean, and the phrases that stand for them."""

import re
import unicodedata
from collections.abc import Iterable

from lessonlens.learning.samples import Subject
from lessonlens.lesson.settings import Frozen
from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, BEHAVIOURS, PLACES, UNCERTAIN
from lessonlens.recognition.prompts import PHRASES

BUILT_IN = (*ACTIONS, *BEHAVIOURS, *PLACES, ABSENT, UNCERTAIN, "yes", "no")


class Label(Frozen):
    name: str
    description: str = ""
    weight: float | None = None  # in the learning-state score


class Spellings:
    """Makes "Writing" and "writing " one label, spelled as it is known or else as it was first seen."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._by_key = {_key(name): name for name in (*BUILT_IN, *known)}

    def __call__(self, name: str) -> str:
        return self._by_key.setdefault(_key(name), " ".join(name.split()))


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def phrases_for(label: Label, subject: Subject, facet: str) -> list[str]:
    """Captions of a picture that shows the label. A description is better than a name, and several beat one."""
    built_in = PHRASES.get(facet, {}).get(label.name) if subject == "teacher" or facet == "slides" else None
    if built_in and not label.description:
        return [f"a photo of {phrase}." for phrase in built_in]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", label.name).lower()
    meaning = label.description.rstrip(".") or words
    who = "a person" if subject == "frame" else f"a {subject}"
    phrases = [f"a photo of {meaning}.", f"a photo of {who} {meaning}."]
    if subject == "student" and not label.description and label.name in BEHAVIOURS:
        phrases[0] = f"a photo of a student who {BEHAVIOURS[label.name]}."
    return phrases
