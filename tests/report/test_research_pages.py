"""The report's sections for researchers, and the pages of `agree` and `compare`, in Chromium."""

import datetime
import json

from lessons import lesson_of
from playwright.sync_api import expect

from lessonlens import agree, compare, write_report
from lessonlens.publish import save_lesson

ROUND = [(30, "writing"), (30, "<b>bold</b>"), (30, "interacting", "among"), (30, "explaining")]


def test_the_report_and_the_summary_hold_the_three_schemes(page, tmp_path):
    folder = save_lesson(lesson_of(ROUND * 8), tmp_path).folder
    page.goto((folder / "report.html").as_uri())
    expect(page.locator("#copus .copus")).to_be_hidden()
    for name in ("copus", "st", "sequences"):
        page.locator(f"#{name} summary").click()
    expect(page.locator("#copus .cells .marked")).to_have_count(24)
    expect(page.locator("#copus .cells .unmeasured")).to_have_count(8)
    expect(page.locator("#st")).to_contain_text("Rt is 0.67 and Ch is 0.33 at a step of 30 s")
    expect(page.locator("#sequences path.trace")).to_have_count(4)
    expect(page.locator("#sequences svg")).to_contain_text("<b>bold</b>")

    (tmp_path / "settings.toml").write_text("st_step_s = 15")
    write_report(folder, settings=tmp_path / "settings.toml")
    statistics = json.loads((folder / "summary.json").read_text())["statistics"]
    assert (statistics["st"]["n"], statistics["sequences"]["n"]) == (48, 31)
    assert statistics["copus"]["codes"][1]["marks"] == [None] * 8


def test_the_agreement_page_shows_the_confusion_and_the_times(page, tmp_path):
    a, b = lesson_of(ROUND), lesson_of([(70, "writing"), (50, "explaining")])
    for _ in range(2):  # a later run replaces it
        agree(a, b, tier="action", out=tmp_path / "agreement.html")
        a, b = b, a
    page.goto((tmp_path / "agreement.html").as_uri())
    expect(page.locator(".heat tbody tr").nth(1).locator("td")).to_have_text(["·", "30", "10", "30"])
    page.get_by_text("3 differences").click()
    expect(page.locator(".texts tbody tr").first.locator("td")).to_have_text(["0:30", "30 s", "writing", "<b>bold</b>"])


def test_the_comparison_is_in_order_of_name_and_date(page, tmp_path):
    for name, day, teacher, n_spans in [("a", 9, "T2", 1), ("b", 8, "<i>T1", 4), ("c", 2, "T2", 3)]:
        details = {"date": datetime.date(2025, 3, day), "teacher_code": teacher}
        save_lesson(lesson_of(ROUND[:n_spans], name=name, **details), tmp_path / "term")
    compare(tmp_path / "term", tmp_path / "term.html")
    page.goto((tmp_path / "term.html").as_uri())
    expect(page.locator(".lessons tbody th")).to_contain_text(
        ["Teacher <i>T1", "b 8 Mar", "Teacher T2", "c 2 Mar", "a 9 Mar"]
    )
    expect(page.locator("#trends figure").first.locator("circle")).to_have_count(3)
