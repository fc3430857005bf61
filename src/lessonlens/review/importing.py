"""Take a coder's annotation file as corrections."""

import logging
from pathlib import Path

from lessonlens.errors import DataError
from lessonlens.lesson.corrections import MAX_LABEL_LENGTH, SpanLabel, Step
from lessonlens.lesson.corrections_file import change_corrections, read_corrections
from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.coding import Coding
from lessonlens.measures.naming import in_our_facets

log = logging.getLogger(__name__)


def import_corrections(folder: Path, info: LessonInfo, coding: Coding, path: Path) -> None:
    """Add the teacher's spans in `coding`, read from `path`, as one step that can be undone."""
    facets = in_our_facets(coding).by_facet()
    if len(facets) == 1 and facets.keys().isdisjoint(FACETS) and not coding.sheet:  # one tier of a person's own codes
        facets = {"action": list(coding.events)}
    edits = []
    for facet in FACETS:
        for event in sorted(facets.get(facet, [])):  # where two overlap, the later one wins
            if len(event.label) > MAX_LABEL_LENGTH:
                raise DataError(f"{path} has a label of over {MAX_LABEL_LENGTH} characters. Shorten it.")
            if event.end_s > max(event.start_s, info.start_s) and event.start_s < info.end_s:
                span = {"start_s": max(event.start_s, 0), "end_s": event.end_s, "label": event.label}
                edits.append(SpanLabel.model_validate({"facet": facet, **span}))
    if not edits:
        raise DataError(
            f"{path} has no span of {', '.join(FACETS)} within this lesson's {info.start_s:g} to {info.end_s:g} s. "
            "Check that it is this lesson's file, or join its codes to ours with --map."
        )
    step = Step(title=f"Import of {path.name.encode(errors='replace').decode()}", edits=tuple(edits))
    if step in read_corrections(folder).done:  # a second import would paint over what was corrected since
        log.info("%s was imported before, and is not imported again.", path)
        return
    change_corrections(folder, lambda corrections: corrections.add(step))
    log.info("Took %d of the %d events in %s as corrections.", len(edits), len(coding.events), path)
