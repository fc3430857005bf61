"""The report in Chromium, opened from disk as a teacher would."""

import numpy as np
import pytest
from lessons import AWKWARD_LABELS, lesson_of, plausible_lesson, with_class, with_looks
from PIL import Image
from playwright.sync_api import expect
from recordings import write_video

from lessonlens.lesson.info import Source
from lessonlens.lesson.settings import Region, Settings
from lessonlens.publish import save_lesson

SPANS = [(10, "explaining", "front", "yes"), (20, "writing", "front", "no", "no"), (10, "walking", "among")]
expect.set_options(timeout=15_000)


@pytest.fixture
def show(page, tmp_path):
    return lambda lesson: page.goto((save_lesson(lesson, tmp_path / "out").folder / "report.html").as_uri())


def white_video(path, codec="libvpx"):
    return write_video(path, seconds=20, fps=2, codec=codec, draw=lambda _: np.full((36, 64, 3), 255, "uint8"))


def recorded_in(*paths, **info):
    sources = [Source(path=path, fingerprint="f", start_s=20 * n, duration_s=20) for n, path in enumerate(paths)]
    return lesson_of(SPANS, sources=sources, **info)


def click_timeline(page, fraction, name="teacher"):
    plot = page.locator(f"#{name}-timeline .plot")
    plot.click(position={"x": plot.bounding_box()["width"] * fraction, "y": 20})


def seconds_in_view(page):
    start, _, length, _ = page.locator("#teacher-timeline svg").first.get_attribute("viewBox").split()
    return round(float(start)), round(float(start) + float(length))


def test_the_timeline_reads_out_zooms_and_pans(page, show):
    show(lesson_of(SPANS))
    timeline = page.locator("#teacher-timeline")
    expect(timeline.locator(".row:has(.strip)")).to_have_text(["Action", "Place", "Slides", "Speech"])
    timeline.locator(".plot").hover()
    expect(timeline.locator(".readout")).to_contain_text("Writing · At the front · No slides · No speech")

    timeline.get_by_label("Zoom in").click()
    assert seconds_in_view(page) == (10, 30)
    timeline.locator(".plot").hover()
    page.mouse.down()
    page.mouse.move(0, 500)
    page.mouse.up()
    assert seconds_in_view(page) == (20, 40)
    expect(page.locator("#player")).to_be_hidden()

    page.set_viewport_size({"width": 700, "height": 900})
    timeline.get_by_text("Whole lesson").click()
    assert seconds_in_view(page) == (0, 40)
    timeline.locator(".plot").hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(timeline).to_contain_class("zoomed")
    assert seconds_in_view(page) == (6, 34)


def test_the_timeline_works_from_the_keyboard(page, show):
    show(lesson_of(SPANS, start_s=60))
    plot = page.get_by_role("slider", name="The teacher's timeline")
    for key in ("End", "+", "ArrowLeft"):
        plot.press(key)
    assert seconds_in_view(page) == (80, 100)
    expect(plot).to_have_attribute("aria-valuetext", "1:39 · Walking · Among the desks · No slides · Someone speaks")
    plot.press("Enter")
    expect(page.locator("#player")).to_be_visible()
    plot.press("Escape")
    expect(page.locator("#player")).to_be_hidden()


def test_a_click_plays_that_moment_across_joined_files(page, show, tmp_path):
    show(recorded_in(white_video(tmp_path / "课 #1.webm"), white_video(tmp_path / "übung 50%.webm")))
    video = page.locator("video")
    click_timeline(page, 0.75)
    page.locator("#player").get_by_text("Pause").click()
    assert "bung" in video.evaluate("video => video.currentSrc")
    assert 9.9 < video.evaluate("video => video.currentTime") < 15

    click_timeline(page, 0.49)
    expect(page.locator("#player .readout")).to_have_text("0:21")


def test_an_excluded_region_is_covered_in_the_player(page, show, tmp_path):
    right_half = Settings(exclude=[Region(x1=0.5, y1=0, x2=1, y2=1)])
    show(recorded_in(white_video(tmp_path / "a.webm"), settings=right_half))
    click_timeline(page, 0.1)
    expect(page.locator("#player .readout")).to_have_text("0:05")
    page.locator("#player .picture").screenshot(path=tmp_path / "screen.png")
    screen = np.asarray(Image.open(tmp_path / "screen.png").convert("L").resize((10, 10), Image.Resampling.BOX))
    assert screen[1, 1:5].min() > 245
    assert screen[1, 5:9].max() < 60
    assert not page.locator("video").evaluate("video => video.controls")


def test_a_missing_or_unplayable_recording_is_explained_and_can_be_chosen(page, show, tmp_path):
    show(recorded_in(tmp_path / "gone.webm"))
    click_timeline(page, 0.25)
    expect(page.get_by_role("alert")).to_contain_text("“gone.webm” has moved")
    page.get_by_label("Choose the recording").set_input_files(white_video(tmp_path / "old.wmv", "wmv2"))
    expect(page.get_by_role("alert")).to_contain_text("Convert a copy to MP4")
    page.get_by_label("Choose the recording").set_input_files(white_video(tmp_path / "copy.webm"))
    expect(page.locator("#player .readout")).to_have_text("0:11")


def test_a_time_lapse_shows_the_photo_of_that_moment(page, show, tmp_path):
    for width in (16, 32):
        Image.new("RGB", (width, 9)).save(tmp_path / f"{width}.jpg")
    show(recorded_in(tmp_path / "16.jpg", tmp_path / "32.jpg", kind="time-lapse"))
    click_timeline(page, 0.75)
    expect(page.locator("#player img")).to_have_js_property("naturalWidth", 32)
    expect(page.locator("#player img")).to_be_visible()


def test_the_slider_moves_the_heatmap_through_the_lesson(page, show):
    show(with_looks(lesson_of(SPANS), [(0, 1, "reading"), (0, 2, "phone"), (15, 1, "sleeping"), (30, 3, "writing")]))
    seats, slider = page.locator("#room svg title"), page.get_by_label("Time in the lesson")
    expect(seats).to_have_text(["Seat 1: Reading, +0.50", "Seat 2: On a phone, \N{MINUS SIGN}0.80"])
    colour = page.locator("#room circle").first.get_attribute("fill")
    slider.press("ArrowRight")
    expect(seats).to_have_text(["Seat 1: Head down (sleeping), \N{MINUS SIGN}1.00"])
    assert page.locator("#room circle").get_attribute("fill") != colour
    slider.press("End")
    expect(page.locator("#room .readout")).to_have_text("0:30 · 1 seen · view 2 of 2")
    page.get_by_label("Behaviour", exact=True).check()
    expect(seats).to_have_text(["Seat 3: Writing"])

    click_timeline(page, 0.1, "class")
    expect(page.locator("#class-timeline .readout")).to_contain_text("Reading 50% · On a phone 50% · Students seen 2")


def test_with_the_score_off_the_heatmap_shows_behaviours(page, show):
    show(with_looks(lesson_of([(0, "pointing")], settings=Settings(score=False)), [(0, 1, "reading")]))
    expect(page.locator("#room svg title")).to_have_text(["Seat 1: Reading"])
    expect(page.get_by_label("Time in the lesson")).to_be_hidden()


def test_labels_and_names_stay_text(page, show):
    lesson = lesson_of([(5, label) for label in AWKWARD_LABELS], name="<i>x", class_name="<!--")
    show(with_looks(lesson, [(n, 1, label) for n, label in enumerate(AWKWARD_LABELS)], behaviours=AWKWARD_LABELS))
    expect(page.locator("h1")).to_have_text("<i>x")
    expect(page.locator("#teacher-timeline .row:has(.detail)")).to_have_count(len(AWKWARD_LABELS))
    for place in ("#teacher-timeline .name", "#shares tbody th", "#class-timeline .name", "#room .legend span"):
        texts = "".join(page.locator(place).all_text_contents())
        assert [label for label in AWKWARD_LABELS if label not in texts] == []


def test_nothing_sticks_out_on_a_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    show(with_class(plausible_lesson(7200, shots=3, name="a_very_long_file_name_from_a_camera_20250314_081500")))
    expect(page.locator("#room circle")).to_have_count(24)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
