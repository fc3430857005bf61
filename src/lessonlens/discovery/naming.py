"""What a person decided about a discovery. It is kept per sample, so that it outlives any change of the categories."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lessonlens.discovery.result import Category, Discovery, Excerpt
from lessonlens.errors import UsageError
from lessonlens.learning.labels import Spellings
from lessonlens.lesson.settings import Frozen
from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN

LONGEST_NAME = 80


class Verdict(Frozen):
    excerpt: Excerpt
    name: str | None = None
    rejected: bool = False  # with its whole category
    removed: bool = False  # as a stray


@dataclass(frozen=True)
class Standing:
    """A category as a person has left it."""

    category: Category
    name: str | None
    rejected: bool
    is_new: bool
    kept: Sequence[int]  # its members, without the strays
    unconfirmed: int  # of those, how many a later run has added to a named category

    @property
    def title(self) -> str:
        return self.name or self.category.title


class Naming:
    def __init__(self, discovery: Discovery, verdicts: Iterable[Verdict] = ()) -> None:
        self.discovery = discovery
        self.known = {excerpt.label for excerpt in discovery.excerpts if excerpt.label}
        self._identities = [excerpt.identity for excerpt in discovery.excerpts]
        now = dict(zip(self._identities, discovery.excerpts, strict=True))
        files = {excerpt.fingerprint: excerpt for excerpt in discovery.excerpts}
        self.verdicts: dict[object, Verdict] = {}
        for verdict in verdicts:
            # A sample of an earlier run follows its file, and is blanked wherever that is blanked now.
            old = verdict.excerpt
            file = files.get(old.fingerprint, old)
            moved = {"path": file.path, "exclude": tuple(dict.fromkeys((*old.exclude, *file.exclude)))}
            excerpt = now.get(old.identity, old).model_copy(update=moved)
            self.verdicts[old.identity] = verdict.model_copy(update={"excerpt": excerpt})

    def verdict(self, row: int) -> Verdict | None:
        return self.verdicts.get(self._identities[row])

    def standings(self) -> list[Standing]:
        totals = Counter(map(_decision, self.verdicts.values()))
        return [self._standing(category, totals) for category in self.discovery.categories]

    def _standing(self, category: Category, totals: Counter[str | bool]) -> Standing:
        verdicts = {row: self.verdict(row) for row in category.members}
        kept = [row for row, one in verdicts.items() if not (one and one.removed)]
        votes = Counter(_decision(one) for one in verdicts.values() if one and _decision(one))
        # After another run, a decision stays with a category that it fills, or that holds most of its samples.
        decision, _ = next(
            (vote for vote in votes.most_common(1) if 2 * vote[1] > min(len(verdicts), totals[vote[0]])), (False, 0)
        )
        name = decision if isinstance(decision, str) else None
        unconfirmed = sum(not (one := verdicts[row]) or one.name != name for row in kept) if name else 0
        is_new = name not in self.known if name else category.is_new
        return Standing(category, name, decision is True, is_new, kept, unconfirmed)

    def names_without_a_category(self) -> dict[str, int]:
        """Names from earlier runs that fit no category of this one, and how many examples each still has."""
        in_use = {standing.name for standing in self.standings()}
        return Counter(one.name for one in self.verdicts.values() if one.name and one.name not in in_use)

    def examples(self) -> list[tuple[Excerpt, str]]:
        """What `train` learns from: the known examples, and those that a person has named."""
        labelled = {
            identity: (excerpt, excerpt.label)
            for identity, excerpt in zip(self._identities, self.discovery.excerpts, strict=True)
            if excerpt.label and identity not in self.verdicts
        }
        return [
            *labelled.values(),
            *(
                (one.excerpt, label)
                for one in self.verdicts.values()
                if not one.removed and (label := one.excerpt.label or one.name)
            ),
        ]

    def name(self, category: int, name: str) -> None:
        """An empty name takes the name away. Categories of one name are merged."""
        name = " ".join(name.split())
        names = {one.name for one in self.verdicts.values() if one.name} - {self.standings()[category].name}
        name = Spellings([*self.known, *names])(name)
        if "|" in name or len(name) > LONGEST_NAME or name in (ABSENT, UNCERTAIN):
            raise UsageError(
                f"A name has at most {LONGEST_NAME} characters, holds no |, and is not {ABSENT} or {UNCERTAIN}. "
                "Choose another."
            )
        self._decide(self.discovery.categories[category].members, name=name or None, rejected=False)

    def merge(self, category: int, into: int) -> None:
        target = self.standings()[into]
        if target.name is None and target.is_new:
            self.name(into, target.title)
        self.name(category, target.title)

    def reject(self, category: int, rejected: bool) -> None:
        self._decide(self.discovery.categories[category].members, name=None, rejected=rejected)

    def remove(self, row: int, removed: bool) -> None:
        self._decide([row], removed=removed)

    def _decide(self, rows: Iterable[int], **changes: object) -> None:
        for row in rows:
            verdict = self.verdict(row) or Verdict(excerpt=self.discovery.excerpts[row])
            self.verdicts[self._identities[row]] = verdict.model_copy(update=changes)


def _decision(verdict: Verdict) -> str | bool:
    """The name, True for a rejection, or False."""
    return verdict.name or verdict.rejected
