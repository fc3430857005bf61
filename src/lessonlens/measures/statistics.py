"""All the statistics of a lesson, as summary.json and the report give them."""

from dataclasses import dataclass

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.copus import Copus
from lessonlens.measures.copus_rules import RULES, Rule, lesson_copus
from lessonlens.measures.facets import FacetTime, facet_time
from lessonlens.measures.paper_classes import ClassTime, acr11_times, paper_timeline, tbu13_times
from lessonlens.measures.sequences import Sequences, lesson_sequences
from lessonlens.measures.st_analysis import STAnalysis, lesson_st
from lessonlens.measures.students import StudentStatistics, student_statistics


@dataclass(frozen=True)
class Statistics:
    teacher: dict[str, FacetTime]
    tbu13: list[ClassTime]
    acr11: list[ClassTime]
    students: StudentStatistics | None
    copus: Copus
    copus_rules: list[Rule]
    st: STAnalysis
    sequences: Sequences


def lesson_statistics(lesson: Lesson) -> Statistics:
    timeline = paper_timeline(lesson)
    return Statistics(
        teacher={facet: facet_time(lesson.teacher, facet) for facet in FACETS},
        tbu13=tbu13_times(timeline),
        acr11=acr11_times(timeline),
        students=student_statistics(lesson),
        copus=lesson_copus(lesson),
        copus_rules=list(RULES),
        st=lesson_st(lesson),
        sequences=lesson_sequences(lesson),
    )
