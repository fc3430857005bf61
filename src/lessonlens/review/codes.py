"""The labels that a person can give, in the order of their keys."""

from itertools import cycle

from lessonlens.lesson.corrections import Corrections, OwnCode, SeatLabel, SpanLabel
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, BEHAVIOUR, BEHAVIOURS, NO, PLACES, UNCERTAIN, YES
from lessonlens.report.labels import describe

_BUILT_IN = {"action": (*ACTIONS,), "place": (*PLACES,), "slides": (YES, NO), "speech": (YES, NO)}
_BUILT_IN[BEHAVIOUR] = (*BEHAVIOURS,)
_ALWAYS = {"action": (ABSENT, UNCERTAIN), BEHAVIOUR: (UNCERTAIN,)}
_MORE_COLOURS = ("#ee7733", "#0077bb", "#ee3377", "#663300", "#66cc33", "#cc3311")  # the report's nine are taken


def model_labels(lesson: Lesson, facet: str) -> list[str]:
    """Those that the lesson's model gives: the built-in ones, unless it has shown others."""
    table = lesson.students if facet == BEHAVIOUR else lesson.teacher
    known = [] if table is None else sorted(table[facet].dropna().unique())
    known += [label for accuracy in lesson.info.accuracy if accuracy.facet == facet for label in accuracy.labels]
    if facet == BEHAVIOUR and lesson.behaviour_probabilities is not None:
        known += list(lesson.behaviour_probabilities)
    own = [label for label in dict.fromkeys(known) if label not in (*_BUILT_IN[facet], ABSENT, UNCERTAIN)]
    mostly_built_in = 2 * len(own) <= len(set(known) - {ABSENT, UNCERTAIN})
    return [label for label in _BUILT_IN[facet] if mostly_built_in or label in known] + own


def codes(facet: str, of_model: list[str], corrections: Corrections) -> list[dict[str, str | None]]:
    """A person's own codes come last, so that adding one never moves a key."""
    used = corrections.edits(SeatLabel) if facet == BEHAVIOUR else corrections.edits(SpanLabel)
    own = [code.label for code in corrections.edits(OwnCode) if code.facet == facet]
    own += [edit.label for edit in used if edit.label and getattr(edit, "facet", BEHAVIOUR) == facet]
    labels = list(dict.fromkeys([*of_model, *_ALWAYS.get(facet, ()), *own]))
    described, more, taken = describe(facet, labels), cycle(_MORE_COLOURS), set[str]()
    listed = []
    for label in labels:
        look = described[label]
        colour = next(more) if look.colour in taken else look.colour
        taken.add(colour)
        listed.append({"label": label, "name": look.name, "colour": colour, "meaning": look.meaning})
    return listed
