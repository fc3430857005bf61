"""The name and colour of each label. Colours are Paul Tol's muted set, and never the only way to tell labels apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, BEHAVIOURS, NO, UNCERTAIN, YES

MUTED = ("#44aa99", "#332288", "#999933", "#ddcc77", "#88ccee", "#882255", "#117733", "#aa4499", "#cc6677")
_DARK, _PALE, _GREY = "#41566b", "#dfe5ea", "#9a9a9a"
_NO_ANSWER = {ABSENT: ("No teacher in view", "#cfcfcf"), UNCERTAIN: ("Uncertain", _GREY)}
_STUDENT_COLOURS = [MUTED[index] for index in (4, 0, 1, 3, 5, 7, 2, 8, 6)]
_STUDENT_NAMES = {"raising_hand": "Raising a hand", "phone": "On a phone", "sleeping": "Head down (sleeping)"}
_BUILT_IN = {
    "action": {action: (action.capitalize(), colour) for action, colour in zip(ACTIONS, cycle(MUTED))},
    "place": {"front": ("At the front", "#8fa9c0"), "among": ("Among the desks", "#a8551f")},
    "slides": {YES: ("Slides showing", _DARK), NO: ("No slides", _PALE)},
    "speech": {YES: ("Someone speaks", _DARK), NO: ("No speech", _PALE)},
    "behaviour": {
        behaviour: (_STUDENT_NAMES.get(behaviour, behaviour.replace("_", " ").capitalize()), colour)
        for behaviour, colour in zip(BEHAVIOURS, cycle(_STUDENT_COLOURS))
    },
}
_MEANINGS = {"action": ACTIONS, "behaviour": BEHAVIOURS}


@dataclass(frozen=True)
class Label:
    name: str
    colour: str
    meaning: str | None
    phrase: str  # as it reads within a sentence


def describe(facet: str, labels: Iterable[str]) -> dict[str, Label]:
    """The labels in the given order, but for a fixed one within pairs and with `absent` and `uncertain` last."""
    known = _BUILT_IN[facet] | _NO_ANSWER
    ordered = sorted(labels, key=lambda label: (label in _NO_ANSWER, label == UNCERTAIN, label in (NO, "among")))
    taken = {known[label][1] for label in ordered if label in known}
    spare = cycle(sorted(MUTED, key=taken.__contains__))
    looks = known | {label: (label, next(spare)) for label in sorted(ordered) if label not in known}
    return {
        label: Label(
            name=looks[label][0],
            colour=looks[label][1],
            meaning=_MEANINGS.get(facet, {}).get(label),
            phrase=known[label][0].lower() if label in known else f"“{label}”",
        )
        for label in ordered
    }
