"""The mapping file, which joins a user's codes to ours, or to another coder's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lessonlens.errors import DataError
from lessonlens.formats.table_file import read_table
from lessonlens.measures.coding import Coding, Event, label_key

COLUMNS = {
    "code": ("from", "your code", "yours", "theirs", "source"),
    "label": ("to", "our code", "ours", "lessonlens", "target"),
    "facet": (),
    "tier": ("subject", "category"),
    "modifier": (),
}
_ANY = ""


@dataclass(frozen=True)
class CodeMap:
    targets: dict[tuple[str, str, str], dict[str, str]]  # by tier, code and modifier: the label in each facet

    def apply(self, coding: Coding) -> Coding:
        """A code without a row stays as it is."""
        return coding.with_events(mapped for event in coding.events for mapped in self._mapped(event))

    def labels_for(self, label: str, facet: str) -> list[str]:
        """For a label in a table's column `facet`. The column `label` takes whatever stands for an action."""
        wanted = (facet, "action") if facet == "label" else (facet,)
        return [event.label for event in self._mapped(Event(0, 0, label, facet)) if event.facet in wanted]

    def _mapped(self, event: Event) -> Iterator[Event]:
        code, tiers = label_key(event.label), (label_key(event.subject), label_key(event.facet))
        tiers_by_rank = [*filter(None, tiers), _ANY]
        keys = [(tier, code, modifier) for modifier in (label_key(event.modifier), _ANY) for tier in tiers_by_rank]
        targets = next((self.targets[key] for key in keys if key in self.targets), {"": event.label})
        # A row without a code speaks of a whole tier.
        moved_to = next((self.targets[key] for tier in tiers if (key := (tier, _ANY, _ANY)) in self.targets), {})
        for facet, label in targets.items():
            if label and (facet or "" not in moved_to):
                facet = facet or next(iter(moved_to), "")
                yield event._replace(label=label, facet=facet or event.facet, subject="" if facet else event.subject)


def read_code_map(path: Path) -> CodeMap:
    table = read_table(path, COLUMNS)
    if not ({"code", "label"} <= set(table.columns) or {"tier", "facet"} <= set(table.columns)):
        raise DataError(f"{path} needs the columns code, for your codes, and label, for what each stands for.")
    targets: dict[tuple[str, str, str], dict[str, str]] = {}
    for row in table.rows:
        tier, code, modifier = (label_key(row.text(column)) for column in ("tier", "code", "modifier"))
        label = row.text("label")
        if not code and (label or not tier):
            raise row.error("the code is missing. Fill it in, or remove the row.")
        earlier = targets.setdefault((tier, code, modifier), {}).setdefault(row.text("facet"), label)
        if label_key(earlier) != label_key(label):
            raise row.error(f"{row.text('code')!r} already stands for {earlier!r}. Keep one row, or name their facets.")
    return CodeMap(targets)
