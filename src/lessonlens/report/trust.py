"""What is known about how often a label is right."""

from lessonlens.lesson.info import Accuracy, LessonInfo, SpotCheck
from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, BEHAVIOURS, UNCERTAIN
from lessonlens.report.wording import counted, listed, percent

FEW_EXAMPLES = 20
_VOCABULARY = {"action": ACTIONS, "behaviour": BEHAVIOURS}


def accuracy_of(info: LessonInfo, facet: str) -> list[Accuracy]:
    return [accuracy for accuracy in info.accuracy if accuracy.facet == facet]


def spot_check_of(info: LessonInfo, facet: str) -> SpotCheck | None:
    return next((check for check in (info.review.spot_checks if info.review else ()) if check.facet == facet), None)


def checked(info: LessonInfo) -> str:
    """What a person confirmed or removed, in words. Empty if nothing."""
    if (review := info.review) is None:
        return ""
    confirmed = [
        f"the {facet} for {percent(seconds / info.duration_s)} of the time"
        for facet, seconds in review.confirmed_s.items()
        if seconds
    ]
    confirmed += [counted(review.confirmed_looks, "look") + " at a student"] if review.confirmed_looks else []
    sentences = {
        f"A person confirmed or corrected {listed(confirmed)}.": confirmed,
        f"Removed as showing no student: {counted(review.removed_seats, 'seat')}.": review.removed_seats,
        f"Kept but not applied, as this analysis found nobody there: {counted(review.unplaced, 'correction')}.": (
            review.unplaced
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def labels_to_account_for(info: LessonInfo, facet: str, seen: list[str]) -> list[str]:
    """Those seen, those tested and, for a built-in model, all the others that it could have answered."""
    tested = [label for accuracy in accuracy_of(info, facet) for label in accuracy.labels]
    labels = [label for label in (*seen, *tested) if label not in (ABSENT, UNCERTAIN)]
    built_in = _VOCABULARY[facet]
    return list(dict.fromkeys([*labels, *(built_in if built_in.keys() >= set(labels) else ())]))


def caveat(info: LessonInfo, facet: str, label: str) -> str | None:
    """A few words to put beside a label whose accuracy is not well known."""
    if label in (ABSENT, UNCERTAIN):
        return None
    examples = {"video": 0, "photos": 0}
    for accuracy in accuracy_of(info, facet):
        examples[accuracy.medium] += accuracy.labels[label].n if label in accuracy.labels else 0
    if not any(examples.values()):
        return "unmeasured"
    # Students are judged from single looks, so photos test them as well as video does.
    if facet == "action" and info.kind == "video" and not examples["video"]:
        return "tested on photos only"
    return "few test examples" if sum(examples.values()) < FEW_EXAMPLES else None
