"""Which facet of one coding answers the same question as which facet of another."""

from lessonlens.lesson.vocabulary import ABSENT, NO, UNCERTAIN, YES
from lessonlens.measures.coding import VOCABULARIES, Coding, label_key
from lessonlens.measures.naming import clear_best

_TELL_NOTHING = {YES, NO, UNCERTAIN, ABSENT}


def paired_facets(a: Coding, b: Coding) -> list[tuple[str, str]]:
    """By name; failing that, facets that share more codes with each other than with any other."""
    codes_a, codes_b = _codes(a), _codes(b)
    names_b = {label_key(name): name for name in codes_b}
    pairs = [(name, names_b[label_key(name)]) for name in codes_a if label_key(name) in names_b]
    shared = {
        (x, y): len(codes_a[x] & codes_b[y])
        for x in codes_a.keys() - {x for x, _ in pairs}
        for y in codes_b.keys() - {y for _, y in pairs}
        if x not in VOCABULARIES or y not in VOCABULARIES
    }
    if len(codes_a) == len(codes_b) == 1:
        return pairs + list(shared)
    best_a = {x: clear_best({y: shared.get((x, y), 0) for y in codes_b}) for x in codes_a}
    best_b = {y: clear_best({x: shared.get((x, y), 0) for x in codes_a}) for y in codes_b}
    return pairs + [(x, y) for x, y in best_a.items() if y is not None and best_b[y] == x]


def _codes(coding: Coding) -> dict[str, set[str]]:
    return {
        facet: {*(event.label for event in events), *VOCABULARIES.get(facet, ())} - _TELL_NOTHING
        for facet, events in coding.by_facet().items()
    }
