"""Bring a coding's names in line with ours, where that takes no guess about what a code means."""

from collections.abc import Iterable, Mapping

from lessonlens.errors import DataError
from lessonlens.lesson.vocabulary import ACTIONS, BEHAVIOURS, PLACES
from lessonlens.measures.coding import VOCABULARIES, Coding, Event, label_key

_TEACHER = ("teacher", "instructor")
_FACET_NAMES = {
    spelling: facet for facet in VOCABULARIES for spelling in (facet, *(f"{who} {facet}" for who in _TEACHER))
}


class Spellings:
    """Makes "Writing" and "writing " one name, spelled as it is known or else as it was first seen."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        ours = (label for labels in VOCABULARIES.values() for label in labels)
        self._by_key = {label_key(name): name for name in (*ours, *known)}

    def __call__(self, name: str) -> str:
        return self._by_key.setdefault(label_key(name), " ".join(name.split()))


def with_labels(coding: Coding) -> Coding:
    """A tier whose annotations are all empty is one code. Any other empty annotation says nothing."""
    named = {event.facet for event in coding.events if event.label}
    events = (e if e.facet in named else e._replace(label=e.facet, facet="") for e in coding.events)
    return coding.with_events(event for event in events if event.label)


def tidied(coding: Coding, spelled: Spellings | None = None) -> Coding:
    """One spelling for each label, and a facet for each subject and category."""
    spelled = spelled or Spellings()
    facets: dict[str, str] = {}

    def facet_of(event: Event) -> str:
        name = " ".join(f"{event.subject} {event.facet}".split())
        key = label_key(event.facet if label_key(event.subject) == label_key(event.facet) else name)
        return _FACET_NAMES.get(key) or facets.setdefault(key, name)

    return coding.with_events(Event(e.start_s, e.end_s, spelled(e.label), facet_of(e)) for e in coding.events)


def in_our_facets(coding: Coding) -> Coding:
    """Call the one tier that holds the most of our actions `action`, and likewise `place`. They may share a tier."""
    for facet, vocabulary in (("place", PLACES), ("action", ACTIONS)):
        tiers = coding.by_facet()
        found = {
            tier: len(vocabulary.keys() & {event.label for event in events})
            for tier, events in tiers.items()
            if tier not in VOCABULARIES and not _is_of_students(tier, {event.label for event in events})
        }
        if facet not in tiers and (best := clear_best(found)) is not None:
            whole = facet == "action" or not any(event.label in ACTIONS for event in tiers[best])
            coding = coding.with_events(
                e._replace(facet=facet) if e.facet == best and (whole or e.label in vocabulary) else e
                for e in coding.events
            )
    return coding


def clear_best(counts: Mapping[str, int]) -> str | None:
    """The name with the highest count, unless that is 0 or a tie."""
    highest = max(counts.values(), default=0)
    best = [name for name, count in counts.items() if count == highest]
    return best[0] if highest and len(best) == 1 else None


def only_tier(coding: Coding, tier: str, where: str) -> Coding:
    """The tier of that name, or the one that stands for that facet of ours. One without a name is called `label`."""
    for named in (coding, in_our_facets(coding)):
        if events := [
            event for event in named.events if label_key(event.facet or "label") == label_key(tier or "label")
        ]:
            return named.with_events(events)
    tiers = ", ".join(repr(facet or "label") for facet in coding.by_facet())
    raise DataError(f"{where} has no tier {tier!r}. Choose among {tiers}.")


def _is_of_students(tier: str, labels: set[str]) -> bool:
    # Teachers and students both write.
    return "student" in tier.casefold() or len(BEHAVIOURS.keys() & labels) > len(ACTIONS.keys() & labels)
