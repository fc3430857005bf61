"""Agreement as lines for a terminal."""

from collections.abc import Iterator, Sequence

from lessonlens.measures.agreement import Agreement, Difference, FacetAgreement
from lessonlens.report.wording import clock, duration, figure

_MOST_DIFFERENCES = 5
_MOST_IN_CONFUSION = 15


def agreement_lines(agreement: Agreement) -> Iterator[str]:
    yield from (f"A: {agreement.a}", f"B: {agreement.b}")
    yield f"Slices of {agreement.slice_s:g} s. Events pair when they start within {agreement.tolerance_s:g} s."
    for name, facet in agreement.facets.items():
        left_out = f", and {duration(facet.one_coder_s)} left out that only one coded" if facet.one_coder_s else ""
        yield from ("", f"{name}: {duration(facet.compared_s)} compared{left_out}".replace("\xa0", " "))
        yield from _codes(facet)
        yield from _confusion(facet)
        longest = longest_differences(facet, _MOST_DIFFERENCES)
        if longest:
            yield from ("", f"  Where they differ, the longest {len(longest)} of {len(facet.differences)}:")
        for each in longest:
            said = (f"only {side}: {', '.join(codes)}" for side, codes in (("A", each.a), ("B", each.b)) if codes)
            yield f"  {clock(each.start_s)} to {clock(each.end_s)}  {'; '.join(said)}"
    mean = "Mean of the facets" if len(agreement.facets) > 1 else "Overall"
    figures = map(figure, (agreement.percent, agreement.kappa, agreement.ac1, agreement.event_f1))
    yield from ("", "{}: percent {}, kappa {}, AC1 {}, event F1 {}".format(mean, *figures))


def longest_differences(facet: FacetAgreement, most: int) -> list[Difference]:
    """In time order."""
    longest = sorted(facet.differences, key=lambda each: each.start_s - each.end_s)[:most]
    return sorted(longest, key=lambda each: each.start_s)


def _codes(facet: FacetAgreement) -> Iterator[str]:
    rows = [["", "percent", "kappa", "AC1", "event F1", "prevalence A", "prevalence B"]]
    for c in facet.codes:
        rows.append([c.code, *map(figure, (c.percent, c.kappa, c.ac1, c.event_f1, c.prevalence_a, c.prevalence_b))])
    whole = map(figure, (facet.percent, facet.kappa, facet.ac1, facet.event_f1))
    return _aligned([*rows, ["all codes" if facet.confusion else "all codes, pooled", *whole, "", ""]])


def _confusion(facet: FacetAgreement) -> Iterator[str]:
    if facet.confusion and facet.differences and len(labels := facet.confusion.labels) <= _MOST_IN_CONFUSION:
        rows = [[label, *map(str, counts)] for label, counts in zip(labels, facet.confusion.counts, strict=True)]
        yield ""
        yield from _aligned([["A down, B across", *(label[:12] for label in labels)], *rows])


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths, strict=True)]).rstrip()
