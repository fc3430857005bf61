"""Compare two codings on the facets and the time that both cover."""

from collections.abc import Iterable, Iterator

from lessonlens.errors import DataError
from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.measures.agreement import Agreement, Answers, facet_agreement, overall
from lessonlens.measures.coding import VOCABULARIES, Coding
from lessonlens.measures.copus import INTERVAL_S
from lessonlens.measures.copus_answers import copus_answers
from lessonlens.measures.naming import Spellings, in_our_facets, tidied
from lessonlens.measures.pairing import paired_facets
from lessonlens.measures.slices import Gaps, Slicing, sliced_answers

MAX_CODES = 200  # in one facet
MAX_FACETS = 200
MAX_SLICES = 500_000


def coder_agreement(a: Coding, b: Coding, slicing: Slicing, tolerance_s: float) -> Agreement:
    """In the intervals of a COPUS sheet, if either is one, and otherwise in slices."""
    spelled, notes = Spellings(), list[str]()
    a, b = tidied(a, spelled), tidied(b, spelled)
    for side, coding in (("A", a), ("B", b)):
        if not (coding.events or (coding.sheet and coding.sheet.intervals)):
            raise DataError(f"{coding.name} holds no events to compare. Check that it is the coded version.")
        if len(coding.by_facet()) > MAX_FACETS:
            raise DataError(f"{coding.name} has over {MAX_FACETS} tiers. Choose one with --tier.")
        if (
            coding.lesson
            and (review := coding.lesson.info.review)
            and (review.relearned or review.confirmed_looks or any(review.confirmed_s.values()))
        ):
            notes.append(f"{side} holds a person's corrections, so this is no test of the model alone.")
    found: Iterable[Answers]
    if sheet := a.sheet or b.sheet:
        on_intervals = copus_answers(a, b, sheet.intervals, slicing)
        found, unit_s = [on_intervals], INTERVAL_S
        if not on_intervals.shared.any():
            raise DataError(
                f"{a.name} and {b.name} have no COPUS code in the same interval. lessonlens needs at least half of an "
                "interval, and its own codes or COPUS's. Join your codes to those with --map, or use --shift."
            )
    else:
        found, unit_s = _facets_answers(a, b, slicing, notes), slicing.slice_s
    facets = {answers.facet: facet_agreement(answers, tolerance_s) for answers in found if answers.shared.any()}
    if not facets:
        covers = " and ".join("{} covers {:g} to {:g} s".format(coding.name, *coding.extent()) for coding in (a, b))
        raise DataError(f"No time was coded by both: {covers}. Check the files, --from and --to, or use --shift.")
    return Agreement(*overall(facets), a.name, b.name, unit_s, tolerance_s, facets, notes)


def _facets_answers(a: Coding, b: Coding, slicing: Slicing, notes: list[str]) -> Iterator[Answers]:
    if len(slicing.numbers(a, b)) > MAX_SLICES:
        raise DataError(
            f"{a.name} and {b.name} span over {MAX_SLICES:,} slices. Use a longer --slice, or --from and --to."
        )
    if VOCABULARIES.keys() & (a.by_facet().keys() | b.by_facet().keys()):
        a, b = in_our_facets(a), in_our_facets(b)
    pairs, events_a, events_b = paired_facets(a, b), a.by_facet(), b.by_facet()
    names, refused = set[str](), []
    for facet_a, facet_b in pairs:
        name = facet_b if facet_b in VOCABULARIES else facet_a or facet_b or "label"
        name = f"{facet_a}, {facet_b}" if name in names else name
        labels_a, labels_b = ({event.label for event in events} for events in (events_a[facet_a], events_b[facet_b]))
        if len(labels_a | labels_b) > MAX_CODES:
            refused.append(
                f"{name!r} has over {MAX_CODES} different labels, so it is taken for free text and left out."
            )
            continue
        sides = (a, events_a[facet_a]), (b, events_b[facet_b])
        answers, gaps = sliced_answers(name, sides, slicing)
        names.add(name)
        if facet_a and facet_b and facet_a.casefold() != facet_b.casefold():
            notes.append(f"A's {facet_a!r} is compared with B's {facet_b!r}.")
        notes += _facet_notes(answers, labels_a, labels_b, gaps)
        yield answers
    notes += refused
    for side, facets, at in (("A", events_a, 0), ("B", events_b, 1)):
        if alone := [facet or "label" for facet in facets if all(facet != pair[at] for pair in pairs)]:
            notes.append(f"Not compared, as only {side} has it: {', '.join(alone)}.")
    if not names:
        has = " and ".join(f"{c.name} has {', '.join(repr(f or 'label') for f in c.by_facet())}" for c in (a, b))
        cause = " ".join(refused) or f"No facet is in both codings: {has}."
        raise DataError(f"{cause} Join their codes with --map, or choose two tiers with --tier.")


def _facet_notes(answers: Answers, labels_a: set[str], labels_b: set[str], gaps: set[Gaps]) -> Iterator[str]:
    name = answers.facet
    if not answers.shared.any():
        yield f"{name}: not compared, as no time was coded by both."
        return
    if "count" in gaps:
        yield f"{name}: a gap between a coder's events counts as an answer. `--gaps skip` leaves gaps out."
    if "skip" in gaps:
        yield f"{name}: a gap between a coder's events is left out. If it means “no code”, use `--gaps count`."
    for side, flags in (("A", answers.a), ("B", answers.b)):
        for start_s in answers.starts_s[(flags & answers.shared).sum(axis=0) > 1][:1]:
            yield f"{name}: {side}'s codes overlap, first at {start_s:g} s, so the figures for all codes are pooled."
    ours = set(VOCABULARIES.get(name, ()))
    foreign = (labels_a ^ labels_b) - ours - {UNCERTAIN}
    if foreign and (ours or labels_a.isdisjoint(labels_b)):
        codes = ", ".join(map(repr, sorted(foreign)))
        yield f"{name}: only one coder uses {codes}. `--map` joins codes that mean the same."
