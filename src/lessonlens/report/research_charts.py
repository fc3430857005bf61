"""Where the marks of the S-T chart and the transition diagram lie. templates/research_charts.html draws them."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

from lessonlens.measures.sequences import SIGNIFICANT_Z, Sequences, Transition
from lessonlens.measures.st_analysis import STAnalysis

_RING = 150  # the radius on which the diagram's codes lie
_CLEARANCE = 17  # between an arrow and the centre of a code's dot


@dataclass(frozen=True)
class Staircase:
    points: list[tuple[float, float]]  # minutes of T and of S so far
    ticks: list[float]  # for both axes, which share a scale so that the slope can be read


class Arrow(NamedTuple):
    transition: Transition
    start: complex
    bend: complex
    end: complex
    label_at: complex


@dataclass(frozen=True)
class Diagram:
    nodes: dict[str, complex]
    arrows: list[Arrow]


def staircase(st: STAnalysis) -> Staircase:
    points, step = [(0.0, 0.0)], st.step_s / 60
    for sample in st.samples:
        t, s = points[-1]
        points.append((t + step * (sample == "T"), s + step * (sample == "S")))
    return Staircase(points, round_ticks(max(points[-1])))


def round_ticks(largest: float) -> list[float]:
    """From 0 to at least `largest`, in at most five round steps."""
    unit = 10.0 ** math.floor(math.log10(largest / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if round(largest / (unit * factor), 6) <= 5)
    return [round(step * n, 9) for n in range(math.ceil(round(largest / step, 6)) + 1)]


def transition_diagram(sequences: Sequences) -> Diagram:
    """An arrow for each transition that is significantly more common than expected."""
    strong = [each for each in sequences.transitions if each.z is not None and each.z > SIGNIFICANT_Z]
    codes = sequences.codes
    nodes = {code: cmath.rect(_RING, math.tau * (n / len(codes) - 0.25)) for n, code in enumerate(codes)}
    return Diagram(nodes, [_arrow(each, nodes[each.given], nodes[each.target]) for each in strong])


def _arrow(transition: Transition, source: complex, target: complex) -> Arrow:
    # Bent to one side, so that the arrow back does not hide it.
    bend = (source + target) / 2 + (target - source) / abs(target - source) * 34j
    start, end = (at + (bend - at) / abs(bend - at) * _CLEARANCE for at in (source, target))
    return Arrow(transition, start, bend, end, label_at=0.36 * start + 0.48 * bend + 0.16 * end)
