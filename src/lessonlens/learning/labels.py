"""A coding scheme: its labels, what they mean, and the phrases that stand for them."""

import re

from lessonlens.learning.samples import Subject
from lessonlens.lesson.settings import Frozen
from lessonlens.lesson.vocabulary import BEHAVIOURS
from lessonlens.measures.naming import Spellings as Spellings
from lessonlens.recognition.prompts import PHRASES


class Label(Frozen):
    name: str
    description: str = ""
    weight: float | None = None  # in the learning-state score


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
