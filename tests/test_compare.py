"""Lessons side by side."""

import datetime

import pandas as pd
import pytest
from lessons import lesson_of, with_looks

from lessonlens import DataError, LessonError, compare, write_report
from lessonlens.lesson.info import ModelRef
from lessonlens.publish import save_lesson


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    out, own_model = tmp_path_factory.mktemp("term"), {"teacher": ModelRef(id="/home/someone/mine", revision="1")}
    lessons = [
        with_looks(lesson_of([(90, "writing"), (30, "walking")], name="late"), [(0, 1, "reading")]),
        lesson_of([(120, "explaining", "front", "no", None)], name="early", date=datetime.date(2025, 3, 1)),
        lesson_of([(60, "=SUM(A1)"), (60, "sum a1")], name="own", models=own_model, class_name="=7b"),
    ]
    for lesson in lessons:
        save_lesson(lesson, out)
    write_report(out / "late", date="2025-04-01", class_name="7b", teacher_code="T1")
    return out


def test_the_table_has_a_row_per_lesson_and_blanks_for_what_was_not_measured(term, tmp_path):
    page, sheet = compare([term, term / "late"], tmp_path / "term.html").files
    table = pd.read_csv(sheet, keep_default_na=False, dtype=str).set_index("lesson")
    assert table["date"].to_dict() == {"early": "2025-03-01", "late": "2025-04-01", "own": ""}
    assert table["class_name"].tolist() == ["", "7b", "'=7b"]
    assert table["action_writing"].tolist() == ["0.0", "0.75", ""]
    assert table["speech_yes"].tolist() == ["", "1.0", "1.0"]
    assert table["students_reading"].tolist() == ["", "1.0", ""]
    assert table.loc["own", ["action_sum_a1", "action_sum_a1_2"]].tolist() == ["0.5", "0.5"]
    assert "someone" not in sheet.read_text() + page.read_text()


def test_a_workbook_holds_the_same_table(term, tmp_path):
    comparison = compare(term, tmp_path / "term.xlsx")
    read = pd.read_excel(tmp_path / "term.xlsx")
    assert list(read) == list(comparison.table)
    assert read.loc[2, "class_name"] == "=7b"


def test_namesakes_are_told_apart_and_a_bad_folder_is_left_out(term, tmp_path):
    other = save_lesson(lesson_of([(5, "writing")], name="late"), tmp_path / "spring").folder
    photo = save_lesson(lesson_of([(0, "writing")], name="photo"), tmp_path).folder
    comparison = compare([term / "late", tmp_path / "gone", other, photo])
    assert comparison.table["lesson"].tolist() == [f"{term.name}/late", "spring/late"]
    assert len(comparison.failures) == 2
    with pytest.raises(LessonError, match="gone is not a lesson folder"):
        compare(tmp_path / "gone")


def test_a_later_run_replaces_the_table_only_while_nobody_has_edited_it(term, tmp_path):
    out = tmp_path / "term.csv"
    compare(term / "late", out)
    compare(term, out)
    out.write_text(edited := out.read_text() + "my note\n")
    with pytest.raises(DataError, match=r"term\.csv exists.*--force"):
        compare(term, out)
    assert out.read_text() == edited
