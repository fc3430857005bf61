"""The review page in Chromium, used as a person would."""

import errno
import os
import re

import pandas as pd
import pytest
from lessons import lesson_of, with_looks
from playwright.sync_api import expect
from recordings import write_photo
from reviews import filmed, positions_for

from lessonlens.lesson import durable
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.lesson.folder import load_lesson
from lessonlens.media import open_recording
from lessonlens.publish import save_lesson

expect.set_options(timeout=60_000)


@pytest.fixture
def show(browser, serve):
    """Opens a tab on which any script error, or any request to another server, fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    faults = []

    def show(folder_or_address):
        address = folder_or_address if isinstance(folder_or_address, str) else serve(folder_or_address)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.goto(address)
        expect(page.locator("#saved")).to_have_text("Saved")
        return page

    yield show
    context.close()
    assert faults == []


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved(page, keys=""):
    press(page, keys)
    expect(page.locator("#saved")).to_have_text("Saved")


def lane(page, facet="action"):
    return page.locator(f".lane[data-facet={facet}] .caption")


def confirmed(folder):
    teacher = load_lesson(folder).teacher
    rows = teacher[teacher["confirmed"] != "none"] if "confirmed" in teacher else teacher[:0]
    return list(rows[["start_s", "end_s", "action"]].itertuples(index=False, name=None))


def report_of(page):
    with page.context.expect_page() as opened:
        page.get_by_text("Open the report").click()
    return opened.value


def test_correct_reload_undo_and_redo(show, folder):
    page = show(folder)
    saved(page, "Enter 3")
    page.reload()
    expect(lane(page)).to_contain_text(["✓ Explaining", "✓ Erasing", "Explaining"])
    expect(page.locator("#subject")).to_contain_text("Confirmed by you")
    press(page, "z")
    expect(lane(page).nth(1)).to_have_text("Writing")
    assert confirmed(folder) == [(0, 10, "explaining")]
    press(page, "Shift+Z")
    expect(lane(page).nth(1)).to_have_text("✓ Erasing")
    saved(page, "Backspace")
    assert confirmed(folder) == [(0, 10, "explaining")]


def test_split_merge_and_move_a_boundary(show, folder):
    page = show(folder)
    saved(page, "Shift+ArrowRight " * 4 + "s 8")
    assert confirmed(folder) == [(4, 10, "bowing")]
    saved(page, "m")
    assert confirmed(folder) == [(4, 20, "bowing")]
    saved(page, "ArrowRight Shift+ArrowRight Shift+ArrowRight [ Shift+ArrowRight Shift+ArrowRight ]")
    assert confirmed(folder) == [(4, 22, "bowing"), (24, 30, "pointing")]

    plot = page.locator(".plot").bounding_box()
    lane(page).last.click()
    page.locator("#chosen .start").hover()
    page.mouse.down()
    page.mouse.move(plot["x"] + plot["width"] * 45 / 60, plot["y"] + 20)
    page.mouse.up()
    expect(page.locator("#toast")).to_contain_text("Boundary moved")
    saved(page)
    assert confirmed(folder)[-1] == (pytest.approx(45, abs=0.1), 50, "writing")


def test_relabel_and_remove_seats_with_a_code_that_stays_text(show, folder):
    page, code = show(folder), "<img src=x onerror=alert(1)>"
    page.locator(".box[data-seat='3']").click()
    press(page, "n")
    page.keyboard.type(code)
    press(page, "Enter")
    expect(page.locator("#palette")).to_contain_text(code)
    saved(page, "q . x . ArrowRight Shift+Digit5")
    expect(page.locator("img[src=x]")).to_have_count(0)
    students = load_lesson(folder).students
    assert 4 not in students["seat"].to_numpy()
    assert students.query("confirmed == 'yes'")[["seat", "behaviour"]].to_numpy().tolist() == [
        [3, code],
        *[[5, "phone"]] * 4,
    ]


def test_answer_the_queue_relearn_and_find_the_change_in_the_files(show, folder):
    page = show(folder)
    press(page, "a")
    for number in range(1, 13):
        expect(page.locator("#subject:visible")).to_contain_text(f"Question {number} ")
        second = int(re.search(r"0:(\d\d)", page.locator("#subject-where").inner_text())[1])
        press(page, "131413"[second // 10])
    press(page, "l")
    expect(page.locator(".changes li")).to_have_text(re.compile("Writing→Erasing"))
    press(page, "j")
    expect(page.locator("#subject")).to_contain_text(re.compile(r"Erasing\s+The model's guess"))

    report = report_of(page)
    expect(report.locator("#shares tr", has_text="Erasing")).to_contain_text("33%")
    expect(report.locator("#trust")).to_contain_text("The model learned from that")
    teacher = pd.read_csv(folder / "teacher.csv")
    assert set(teacher.query("action == 'erasing'")["confirmed"]) == {"action", "none"}
    assert "writing" not in teacher["action"].to_numpy()


def test_the_spot_check_hides_the_model_and_the_report_quotes_it(show, folder):
    page = show(folder)
    press(page, ". c")
    for number in range(1, 31):
        expect(page.locator("#subject:visible")).to_contain_text(f"Sample {number} ")
        if number == 1:
            assert page.locator("body").inner_text().count("Listening") == 1  # on its key
            expect(page.locator("#palette [aria-pressed=true]")).to_have_count(0)
            press(page, "9 z")
            expect(page.locator("#toast")).to_contain_text("Undone")
            expect(page.locator("#subject:visible")).to_contain_text("Sample 1 ")
        press(page, "2" if number % 5 == 0 else "1")
    expect(page.locator("#outcome")).to_contain_text("24 of 30 random moments; the 95% interval is 63% to 90%")
    expect(report_of(page).locator(".spot-check")).to_contain_text("Right in 80% of 30 random moments of this lesson")
    assert "confirmed" not in load_lesson(folder).students


def test_the_video_the_cursor_and_the_lanes_stay_in_step(show, folder):
    page = show(folder)
    lane(page).nth(2).click()
    press(page, "+ + f f Space")
    expect(page.locator("#subject-title")).not_to_have_text("Explaining")
    assert page.locator("video").evaluate("video => video.playbackRate") == 4
    press(page, "Escape")
    shown = page.locator("video").evaluate("video => video.currentTime")
    assert float(page.locator(".plot").get_attribute("aria-valuenow")) == pytest.approx(shown, abs=0.1)
    expect(page.locator(".cursor")).to_be_visible()


def test_a_conflict_with_a_second_tab_is_shown_and_both_changes_can_be_kept(show, folder):
    first = show(folder)
    first.route("**/state?*", lambda route: route.abort())  # it has not heard of the other tab's change yet
    saved(show(first.url), "ArrowRight 3")
    press(first, "8")
    expect(first.get_by_role("alert")).to_contain_text("Not saved: 0:00 to 0:10: Bowing. This lesson was changed")
    assert confirmed(folder) == [(10, 20, "erasing")]
    first.unroute("**/state?*")
    first.get_by_text("Apply mine too").click()
    saved(first)
    assert confirmed(folder) == [(0, 10, "bowing"), (10, 20, "erasing")]


def test_a_failed_save_is_shown_and_kept_until_it_succeeds(show, folder, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page = show(folder)
    with monkeypatch.context() as patch:
        patch.setattr(durable, "write_durably", full_disk)
        press(page, "8 ArrowRight 3")
        expect(page.get_by_role("alert")).to_contain_text("No space left")
        expect(page.locator("#saved")).to_have_text("Not saved")
        expect(lane(page).first).to_have_text("Bowing")
    page.get_by_text("Try again").click()
    saved(page)
    assert confirmed(folder) == [(0, 10, "bowing"), (10, 20, "erasing")]


def test_pointing_at_the_teacher_with_the_keyboard(show, folder):
    page = show(folder)
    saved(page, "ArrowRight g ArrowLeft ArrowLeft Enter")
    expect(page.get_by_role("button", name="Analyse again")).to_be_visible()
    [hint] = read_corrections(folder).teacher_hints()
    assert (hint.time_s, hint.x) == (10, pytest.approx(0.46))


def test_a_moved_recording_is_named_and_correcting_goes_on(show, folder, tmp_path):
    (tmp_path / "lesson.mp4").unlink()
    page = show(folder)
    expect(page.locator("#notices")).to_contain_text(re.compile("no longer at .*lesson.mp4.*--recording"))
    saved(page, "8")
    assert confirmed(folder) == [(0, 10, "bowing")]


def test_a_format_that_browsers_cannot_play_plays_from_a_copy(show, tmp_path):
    lesson = lesson_of([(3, "writing"), (3, "walking")], start_s=4, name="<b>")
    page = show(save_lesson(filmed(lesson, tmp_path / "a.wmv", codec="wmv2"), tmp_path).folder)
    expect(page.locator("h1")).to_have_text("<b>")
    expect(page.locator("video")).to_be_visible()
    press(page, "ArrowRight")
    page.wait_for_function(
        "() => (({ currentTime, readyState }) => currentTime === 3 && readyState > 1)(document.querySelector('video'))"
    )


def test_a_photo_can_be_reviewed(show, tmp_path):
    sources = open_recording([write_photo(tmp_path / "a.png")]).sources
    lesson = lesson_of([(0, "writing")], sources=sources, positions=positions_for(1).assign(time_s=0))
    folder = save_lesson(with_looks(lesson, [(0, 1, "reading")]), tmp_path).folder
    page = show(folder)
    expect(page.locator("#screen img")).to_be_visible()
    saved(page, "4 . 3")
    assert confirmed(folder) == [(0, 0, "pointing")]
    assert load_lesson(folder).students["behaviour"].tolist() == ["writing"]
