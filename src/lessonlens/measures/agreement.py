"""How far two coders agree, once their answers lie on the same units of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from lessonlens.measures.agreement_tables import EventMatch, coefficients, match_events, yes_no_table
from lessonlens.measures.spans import runs

NO_CODE = "(no code)"
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Answers:
    """Two coders' answers on one facet. The arrays of flags are (codes, units)."""

    facet: str
    codes: list[str]
    starts_s: NDArray[np.float64]
    ends_s: NDArray[np.float64]
    a: Flags
    b: Flags
    shared: Flags  # both coders answered
    one_coder_s: float  # time that is left out, as only one of them coded it
    intervals: bool = False  # COPUS's, in which any codes may meet


@dataclass(frozen=True)
class CodeAgreement:
    code: str
    units: int
    percent: float
    kappa: float | None
    ac1: float
    prevalence: float  # the mean of the two coders'
    prevalence_a: float
    prevalence_b: float
    event_f1: float | None
    events: EventMatch
    table: list[list[int]]  # both, only A; only B, neither


@dataclass(frozen=True)
class Confusion:
    labels: list[str]
    counts: list[list[int]]  # A's answer by B's


@dataclass(frozen=True)
class Difference:
    start_s: float
    end_s: float
    a: list[str]
    b: list[str]


@dataclass(frozen=True)
class FacetAgreement:
    start_s: float
    end_s: float
    units: int
    compared_s: float
    one_coder_s: float
    percent: float
    kappa: float | None
    ac1: float
    event_f1: float | None
    confusion: Confusion | None  # None when codes overlap; the figures then pool every code's yes-or-no table
    codes: list[CodeAgreement]
    differences: list[Difference]


@dataclass(frozen=True)
class Agreement:
    """The first four are those of the one facet, or the mean over the facets for which they are defined."""

    percent: float
    kappa: float | None
    ac1: float
    event_f1: float | None
    a: str
    b: str
    slice_s: float
    tolerance_s: float
    facets: dict[str, FacetAgreement]
    notes: list[str]


def overall(facets: dict[str, FacetAgreement]) -> tuple[float, float | None, float, float | None]:
    def mean(values: Sequence[float | None]) -> float | None:
        defined = [value for value in values if value is not None]
        return fmean(defined) if defined else None

    each = facets.values()
    percent, ac1 = fmean(f.percent for f in each), fmean(f.ac1 for f in each)
    return percent, mean([f.kappa for f in each]), ac1, mean([f.event_f1 for f in each])


def facet_agreement(answers: Answers, tolerance_s: float) -> FacetAgreement:
    a, b, compared = answers.a & answers.shared, answers.b & answers.shared, answers.shared.any(axis=0)
    # A COPUS code that neither coder marked was still looked for. Any other is no part of this comparison.
    listed = np.flatnonzero((answers.shared if answers.intervals else a | b).any(axis=1))
    codes = [_code_agreement(answers, row, tolerance_s) for row in listed.tolist()]
    confusion = None
    if not answers.intervals and max(a.sum(axis=0).max(), b.sum(axis=0).max()) <= 1:
        confusion = _confusion([code.code for code in codes], a[listed][:, compared], b[listed][:, compared])
    found = coefficients(confusion.counts if confusion else np.sum([code.table for code in codes], axis=0))
    return FacetAgreement(
        start_s=float(answers.starts_s[compared][0]),
        end_s=float(answers.ends_s[compared][-1]),
        units=int(compared.sum()),
        compared_s=round(float((answers.ends_s - answers.starts_s)[compared].sum()), 3),
        one_coder_s=round(answers.one_coder_s, 3),
        percent=found.percent,
        kappa=found.kappa,
        ac1=found.ac1,
        event_f1=sum((code.events for code in codes), EventMatch(0, 0, 0)).f1,
        confusion=confusion,
        codes=codes,
        differences=_differences(answers, a, b),
    )


def _code_agreement(answers: Answers, row: int, tolerance_s: float) -> CodeAgreement:
    shared = answers.shared[row]
    a, b = answers.a[row] & shared, answers.b[row] & shared
    table = yes_no_table(a[shared], b[shared])
    found, in_a, in_b = coefficients(table), float(a[shared].mean()), float(b[shared].mean())
    starts_a, starts_b = (answers.starts_s[runs(flags)[:, 0]].tolist() for flags in (a, b))
    events = match_events(starts_a, starts_b, tolerance_s)
    return CodeAgreement(
        code=answers.codes[row],
        units=int(shared.sum()),
        percent=found.percent,
        kappa=found.kappa,
        ac1=found.ac1,
        prevalence=(in_a + in_b) / 2,
        prevalence_a=in_a,
        prevalence_b=in_b,
        event_f1=events.f1,
        events=events,
        table=table.tolist(),
    )


def _confusion(codes: list[str], a: Flags, b: Flags) -> Confusion:
    answer_a, answer_b = (np.vstack([flags, ~flags.any(axis=0)]).argmax(axis=0) for flags in (a, b))
    n = max(answer_a.max(), answer_b.max()) + 1
    return Confusion(
        [*codes, NO_CODE][:n], np.bincount(answer_a * n + answer_b, minlength=n * n).reshape(n, n).tolist()
    )


def _differences(answers: Answers, a: Flags, b: Flags) -> list[Difference]:
    only_a, only_b = a & ~b, b & ~a
    changes = np.diff(only_a, axis=1).any(axis=0) | np.diff(only_b, axis=1).any(axis=0)
    changes |= ~np.isclose(answers.starts_s[1:], answers.ends_s[:-1], rtol=0)
    edges = np.flatnonzero([True, *changes, True])
    codes = np.array(answers.codes, dtype=object)
    return [
        Difference(
            round(float(answers.starts_s[first]), 3),
            round(float(answers.ends_s[stop - 1]), 3),
            codes[only_a[:, first]].tolist(),
            codes[only_b[:, first]].tolist(),
        )
        for first, stop in pairwise(edges)
        if only_a[:, first].any() or only_b[:, first].any()
    ]
