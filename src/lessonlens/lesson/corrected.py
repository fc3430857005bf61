"""A lesson as a person left it: the model's guesses, with their corrections over them."""

from dataclasses import replace
from pathlib import Path

from lessonlens.lesson.confirmed import Anchors, Confirmed
from lessonlens.lesson.corrections import Corrections, Relearning
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.lesson.info import Review
from lessonlens.lesson.relabelling import confirmed_students, confirmed_teacher
from lessonlens.lesson.relearned import ROOM_MODEL, guesses, relearning_in_force
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import with_scores
from lessonlens.lesson.spot_check import spot_checks
from lessonlens.lesson.store import analysis_id
from lessonlens.lesson.vocabulary import ABSENT, BEHAVIOUR, FACETS


def with_corrections(predicted: Lesson, folder: Path) -> Lesson:
    """`predicted` with the corrections in `folder`, and with `info.review` if there are any."""
    corrections = read_corrections(folder)
    if not corrections.done:
        return predicted
    relearning = relearning_in_force(folder, corrections, analysis_id(predicted))
    guessed, anchors = guesses(predicted, folder, relearning), Anchors(predicted)
    confirmed = anchors.confirmed(corrections)
    students, probabilities = guessed.students, guessed.behaviour_probabilities
    if students is not None:
        students, probabilities = confirmed_students(students, probabilities, confirmed.behaviours)
        real = ~students["seat"].isin(confirmed.removed_seats)
        students, probabilities = students[real], None if probabilities is None else probabilities[real]
    review = review_of(guessed, anchors, corrections, confirmed, relearning)
    positions = guessed.positions
    corrected = replace(
        guessed,
        info=guessed.info.model_copy(update={"review": review}),
        teacher=confirmed_teacher(guessed.teacher, confirmed),
        positions=positions[confirmed.labels_at("action", positions["time_s"].to_numpy()) != ABSENT],
        students=students,
        behaviour_probabilities=probabilities,
    )
    return with_scores(corrected)


def review_of(
    guessed: Lesson, anchors: Anchors, corrections: Corrections, confirmed: Confirmed, relearning: Relearning | None
) -> Review:
    info, removed = guessed.info, confirmed.removed_seats
    learned_from = anchors.confirmed(corrections.before(relearning)) if relearning else Confirmed()
    if any(role in (*FACETS, BEHAVIOUR) or model.id == ROOM_MODEL for role, model in info.models.items()):
        learned_from = confirmed  # a model of the user's own may have been fitted on this very lesson
    return Review(
        confirmed_s={
            facet: round(sum(max(0, min(end, info.end_s) - max(start, info.start_s)) for start, end, _ in spans), 3)
            for facet, spans in confirmed.spans.items()
        },
        confirmed_looks=sum(anchors.seats[row] not in removed for row in confirmed.behaviours),
        removed_seats=len(removed),
        unplaced=confirmed.unplaced,
        relearned=relearning is not None,
        spot_checks=tuple(spot_checks(guessed, anchors, corrections, learned_from, removed)),
    )
