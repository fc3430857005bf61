import datetime
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import AWKWARD_LABELS, lesson_of, plausible_lesson, timelines, with_class, with_looks

from lessonlens.errors import LessonError
from lessonlens.lesson import store
from lessonlens.lesson.folder import load_lesson, write_folder
from lessonlens.publish import save_lesson


@pytest.fixture
def folder(tmp_path):
    return save_lesson(lesson_of([(5, "writing")]), tmp_path).folder


def assert_loads_whole(lesson, folder):
    write_folder(folder, lesson, {})
    loaded = load_lesson(folder)
    assert (loaded.info, loaded.folder) == (lesson.info, folder)
    for name in ("teacher", "positions", "students", "behaviour_probabilities"):
        if getattr(lesson, name) is None:
            assert getattr(loaded, name) is None
        else:
            pd.testing.assert_frame_equal(getattr(loaded, name), getattr(lesson, name), check_exact=True)


@given(lesson=timelines(st.sampled_from(AWKWARD_LABELS)))
def test_any_timeline_loads_as_it_was_saved(tmp_path_factory, lesson):
    assert_loads_whole(lesson, tmp_path_factory.mktemp("lesson"))


def test_students_and_positions_load_as_they_were_saved(tmp_path):
    lesson = with_class(plausible_lesson(90, date="2025-03-14"))
    lesson.positions.loc[:1, "student_near"] = [True, False]
    assert_loads_whole(lesson, tmp_path)
    assert_loads_whole(with_looks(lesson, []), tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"), [("missing", "does not exist"), (".", "has no predictions"), ("lesson/teacher.csv", "is a file")]
)
def test_what_is_not_a_lesson_is_called_so(folder, name, cause):
    with pytest.raises(LessonError, match=f"not a lesson folder: it {cause}"):
        load_lesson(folder.parent / name)


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b[:-40], lambda b: b.replace(b"writing", b"wrIting")])
def test_a_damaged_store_is_called_so(folder, spoil):
    path = folder / store.STORE
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(LessonError, match="is damaged"):
        load_lesson(folder)


def test_a_newer_store_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(store, "FORMAT_VERSION", 2)
        write_folder(tmp_path, lesson_of([(5, "writing")]), {})
    with pytest.raises(LessonError, match="newer lessonlens"):
        load_lesson(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_details_typed_into_the_summary_are_read(folder, encoding):
    typed = {"date": " 2025-03-14 ", "class_name": 7, "teacher_code": "Ü\N{NO-BREAK SPACE}1 "}
    (folder / "summary.json").write_text(json.dumps(typed, ensure_ascii=False), encoding=encoding)
    info = load_lesson(folder).info
    assert (info.date, info.class_name, info.teacher_code) == (datetime.date(2025, 3, 14), "7", "Ü 1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"date": "01/02/2025"}', "'01/02/2025' must be a day written as year-month-day"),
        (b'{\n"class_name": 7b}', "not valid JSON at line 2"),
        (b'{"class_name": ["7b"]}', "class_name must be text"),
        (b'{"class_name": "\xdc"}', "not UTF-8"),
        (b"[]", "not a lesson's summary"),
        (b'{"format_version": 2}', "newer lessonlens"),
    ],
)
def test_a_mistake_in_the_summary_is_named(folder, content, message):
    (folder / "summary.json").write_bytes(content)
    with pytest.raises(LessonError, match=message):
        load_lesson(folder)
