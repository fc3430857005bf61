import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import AWKWARD_LABELS, lesson_of, timelines

from lessonlens.lesson.csv_file import as_spreadsheet_text, encode_csv


@pytest.mark.parametrize("label", ["=SUM(A1)", "+1", "-x", "@a", "\tx", " =1", "007", "1-2", "1e3", "3/4", "1.0", "'q"])
def test_a_label_that_a_spreadsheet_would_change_is_guarded(label):
    assert as_spreadsheet_text(label) == f"'{label}"


@pytest.mark.parametrize("label", ["writing", "NA", "None", "<b>", "7", "1o1", "a=b", "板书"])
def test_other_labels_are_written_as_they_are(label):
    assert as_spreadsheet_text(label) == label


def test_times_have_milliseconds_and_unmeasured_cells_are_empty():
    table = lesson_of([(1 / 3, "absent", None, "no", None)]).teacher.assign(confidence=float("nan"))
    assert encode_csv(table) == b"start_s,end_s,action,place,slides,speech,confidence\r\n0.0,0.333,absent,,no,,\r\n"


def test_text_beyond_ascii_gets_the_mark_that_excel_needs():
    assert encode_csv(lesson_of([(1, "板书")]).teacher).startswith(b"\xef\xbb\xbfstart_s")


@given(timelines(st.sampled_from(AWKWARD_LABELS) | st.text(st.characters(codec="utf-8", min_codepoint=9), min_size=1)))
def test_a_plain_reader_gets_the_timeline_back(lesson):
    rows = list(csv.DictReader(io.StringIO(encode_csv(lesson.teacher).decode("utf-8-sig"), newline="")))
    assert [row["action"].removeprefix("'") for row in rows] == list(lesson.teacher["action"])
    assert [float(row["end_s"]) for row in rows] == pytest.approx(list(lesson.teacher["end_s"]), abs=5e-4)
    assert [row["start_s"] for row in rows[1:]] == [row["end_s"] for row in rows[:-1]]
