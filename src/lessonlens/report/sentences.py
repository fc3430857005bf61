"""The few plain sentences that open the report. They describe, and never judge."""

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN, YES
from lessonlens.measures.facets import FacetTime
from lessonlens.measures.spans import bouts, lengths
from lessonlens.measures.statistics import Statistics
from lessonlens.measures.students import StudentStatistics
from lessonlens.report.labels import describe
from lessonlens.report.wording import clock, counted, duration, listed, percent


def opening_paragraphs(lesson: Lesson, statistics: Statistics) -> list[str]:
    facets = statistics.teacher
    if lesson.info.duration_s == 0:
        paragraphs = [_photo(facets)]
    else:
        paragraphs = [_actions(lesson, facets["action"]), _setting(facets)]
    if statistics.students:
        paragraphs.append(_class(statistics.students))
    elif lesson.students is not None:
        paragraphs.append(["No class is in view, so nothing is said about students."])
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _photo(facets: dict[str, FacetTime]) -> list[str]:
    seen = {facet: next(iter(time.labels), None) for facet, time in facets.items()}
    phrases = {facet: describe(facet, [label])[label].phrase for facet, label in seen.items() if label is not None}
    if seen["action"] == ABSENT:
        sentences = ["No teacher is in view."]
    elif seen["action"] in (UNCERTAIN, None):
        sentences = ["What the teacher is doing is uncertain."]
    else:
        where = "" if seen["place"] in (UNCERTAIN, None) else f", {phrases['place']}"
        sentences = [f"The teacher is {phrases['action']}{where}."]
    if seen["slides"] not in (UNCERTAIN, None):
        sentences.append("Slides are showing." if seen["slides"] == YES else "No slides are showing.")
    return sentences


def _actions(lesson: Lesson, action: FacetTime) -> list[str]:
    if list(action.labels) == [ABSENT]:
        return ["No teacher was seen."]
    labels = describe("action", action.labels)
    done = [label for label in labels if label not in (ABSENT, UNCERTAIN)]
    sentences = []
    if done:
        first, *others = (f"{labels[label].phrase} ({percent(action.share(label))})" for label in done[:3])
        if others:
            sentences.append(f"The teacher spent the most time {first}, followed by {listed(others)}.")
            runs = bouts(lesson.teacher, "action").assign(length=lengths)
            longest = runs[runs["label"].isin(done)].nlargest(1, "length").iloc[0]
            sentences.append(
                f"The longest unbroken stretch was {duration(longest['length'])} of "
                f"{labels[longest['label']].phrase}, from {clock(longest['start_s'])}."
            )
        else:
            sentences.append(f"The teacher was {labels[done[0]].phrase} {_for_share(action.share(done[0]))}.")
    # Small amounts are left to the charts, unless there is nothing else to say.
    for label, fact in {ABSENT: "The teacher was out of view", UNCERTAIN: "The teacher's action is uncertain"}.items():
        if label in labels and (action.share(label) >= 0.1 or not done):
            sentences.append(f"{fact} {_for_share(action.share(label))}.")
    return sentences


def _setting(facets: dict[str, FacetTime]) -> list[str]:
    place, slides, speech = facets["place"], facets["slides"], facets["speech"]
    places = [
        f"{label.phrase} {_for_share(place.share(key))}"
        for key, label in describe("place", place.labels).items()
        if key not in (ABSENT, UNCERTAIN)
    ]
    sentences = [f"The teacher was {listed(places).replace(' of the time and', ' and')}."] if places else []
    if slides.labels.keys() - {UNCERTAIN}:
        shown = slides.share(YES)
        sentences.append(f"Slides were showing {_for_share(shown)}." if shown else "No slides were seen.")
    if speech.labels:
        heard = speech.share(YES)
        sentences.append(f"Someone was speaking {_for_share(heard)}." if heard else "No speech was heard.")
    else:
        sentences.append("There was no sound to analyse, so speech was not measured.")
    return sentences


def _class(students: StudentStatistics) -> list[str]:
    seen = _seen(students.most_at_once, "student")
    sentences = [f"Up to {seen} at once." if students.looks > 1 else f"{seen}."]
    shares = students.behaviours.shares
    commonest = [
        f"{label.phrase} ({percent(shares[key])})"
        for key, label in describe("behaviour", shares).items()
        if key != UNCERTAIN
    ][:3]
    sentences.append(f"What they did most was {listed(commonest)}." if commonest else "What they did is uncertain.")
    if commonest and shares.get(UNCERTAIN, 0) >= 0.1:
        sentences.append(f"Another {percent(shares[UNCERTAIN])} is uncertain.")
    if students.raised_hands and students.raised_hands.raises:
        sentences.append(f"In all, {_seen(students.raised_hands.raises, 'raised hand')}.")
    return sentences


def _seen(number: int, noun: str) -> str:
    return f"{counted(number, noun)} {'was' if number == 1 else 'were'} seen"


def _for_share(share: float) -> str:
    return "throughout" if percent(share) == "100%" else f"for {percent(share)} of the time"
