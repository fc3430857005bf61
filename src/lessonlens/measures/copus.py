"""COPUS (Smith et al. 2013): which of 25 codes happened in each interval of two minutes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lessonlens.measures.spans import ratio

INTERVAL_S = 120.0
STUDENT, INSTRUCTOR = "student", "instructor"
Mark = int | None  # 1 happened, 0 looked for and did not happen, None not measured


class Code(NamedTuple):
    actor: str  # AnQ, W and O belong to both
    name: str


CODES = (  # in the order of the original sheet
    *(Code(STUDENT, name) for name in ("L", "Ind", "CG", "WG", "OG", "AnQ", "SQ", "WC", "Prd", "SP", "TQ", "W", "O")),
    *(Code(INSTRUCTOR, n) for n in ("Lec", "RtW", "FUp", "PQ", "CQ", "AnQ", "MG", "1o1", "D/V", "Adm", "W", "O")),
)
COLLAPSED = {
    Code(STUDENT, "Receiving"): ("L",),
    Code(STUDENT, "Talking to class"): ("AnQ", "SQ", "WC", "SP"),
    Code(STUDENT, "Working"): ("Ind", "CG", "WG", "OG", "Prd", "TQ"),
    Code(STUDENT, "Other"): ("W", "O"),
    Code(INSTRUCTOR, "Presenting"): ("Lec", "RtW", "D/V"),
    Code(INSTRUCTOR, "Guiding"): ("FUp", "PQ", "CQ", "AnQ", "MG", "1o1"),
    Code(INSTRUCTOR, "Administration"): ("Adm",),
    Code(INSTRUCTOR, "Other"): ("W", "O"),
}
_ACTOR_SPELLINGS = {STUDENT: ("s", "student", "students"), INSTRUCTOR: ("i", "t", "instructor", "teacher")}


@dataclass(frozen=True)
class Interval:
    start_s: float
    end_s: float
    short: bool

    @classmethod
    def of(cls, start_s: float, end_s: float) -> Interval:
        return cls(start_s, end_s, short=round(end_s - start_s, 3) < INTERVAL_S)


@dataclass(frozen=True)
class CodeMarks:
    actor: str
    code: str
    marks: list[Mark]
    share_of_intervals: float | None  # of those that are not blank

    @classmethod
    def of(cls, code: Code, marks: Sequence[Mark]) -> CodeMarks:
        return cls(*code, list(marks), ratio(marks.count(1), len(marks) - marks.count(None)))


@dataclass(frozen=True)
class Copus:
    intervals: list[Interval]
    codes: list[CodeMarks]  # all 25
    collapsed: list[CodeMarks]

    @classmethod
    def of(cls, intervals: Sequence[Interval], marks: Mapping[Code, Sequence[Mark]]) -> Copus:
        """A code that `marks` lacks is blank throughout."""
        full = {code: marks.get(code, [None] * len(intervals)) for code in CODES}
        collapsed = [
            CodeMarks.of(code, [_any(row) for row in zip(*(full[Code(code.actor, m)] for m in members), strict=True)])
            for code, members in COLLAPSED.items()
        ]
        return cls(list(intervals), [CodeMarks.of(code, full[code]) for code in CODES], collapsed)

    def code(self, actor: str, name: str) -> CodeMarks:
        return self.codes[CODES.index(Code(actor, name))]


def codes_called(text: str) -> list[Code]:
    """The codes that a heading or label may mean: none, one, or both actors' AnQ, W or O."""
    return _SPELLINGS.get(_spelling(text), [])


def _any(marks: Sequence[Mark]) -> Mark:
    return 1 if 1 in marks else None if None in marks else 0


def _spelling(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _spellings() -> dict[str, list[Code]]:
    bare: dict[str, list[Code]] = {}
    with_actor = {}
    for code in CODES:
        for name in (_spelling(code.name), *(["ooo"] if code.name == "1o1" else [])):
            bare.setdefault(name, []).append(code)
            for actor in _ACTOR_SPELLINGS[code.actor]:
                with_actor[actor + name] = [code]
                if code.name in ("AnQ", "W", "O"):
                    with_actor[name + actor] = [code]
    return with_actor | bare


_SPELLINGS = _spellings()
