"""Time `lessonlens review` in Chromium, on a made-up lesson of three hours and 100 seats.

PYTHONPATH=tests python benchmarks/review_speed.py
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from lessons import plausible_lesson, with_class
from playwright.sync_api import Page, sync_playwright
from reviews import command, filmed, save_with_features

HOURS, SEATS, WIDTH = 3, 100, 3118
# From the key going down to the first frame that is drawn after it, and to the server having it on disk.
TIME_EDITS = """() => {
    window.times = [];
    const saved = document.getElementById("saved");
    const original = Event.prototype.stopPropagation;
    Event.prototype.stopPropagation = function () {
        const [start, time] = [this.timeStamp, {}];
        requestAnimationFrame(() => setTimeout(() => (time.shown = performance.now() - start)));
        new MutationObserver((_, observer) => {
            if (saved.textContent !== "Saved") return;
            observer.disconnect();
            time.saved = performance.now() - start;
            times.push(time);
        }).observe(saved, { childList: true });
        original.call(this);
    };
    window.restore = () => (Event.prototype.stopPropagation = original);
}"""


def time_edits(page: Page, name: str, keys: list[str]) -> None:
    page.evaluate(TIME_EDITS)
    for count, key in enumerate(keys, start=1):
        page.keyboard.press(key)
        page.wait_for_function(f"() => times.length === {count} && times.at(-1).shown")
    times = page.evaluate("() => (restore(), times)")
    for stage in ("shown", "saved"):
        took = [entry[stage] for entry in times]
        print(f"{name}, {stage}: median {statistics.median(took):.0f} ms, slowest {max(took):.0f} ms")


def time_until(page: Page, name: str, key: str, selector: str) -> None:
    start = time.perf_counter()
    page.keyboard.press(key)
    page.wait_for_selector(selector)
    print(f"{name}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        lesson = filmed(with_class(plausible_lesson(3600 * HOURS), SEATS), Path(scratch, "lesson.mp4"))
        folder = save_with_features(lesson, Path(scratch), width=WIDTH)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        start = time.perf_counter()
        with command(folder) as (_, address):
            print(f"The command prints its address: {time.perf_counter() - start:.2f} s")
            start = time.perf_counter()
            page.goto(address)
            page.wait_for_selector(".caption")
            page.wait_for_function("() => document.querySelector('video').readyState > 1")
            print(f"The page is usable: {time.perf_counter() - start:.2f} s")
            time_edits(page, "Editing the teacher", ["Enter"] * 18 + ["7", "8"])
            page.keyboard.press(".")
            time_edits(page, "Editing a seat", ["Enter"] * 18 + ["4", "5"])
            time_until(page, "Relearning, the first time", "l", "text=What changed")
            time_until(page, "Relearning again", "l", "text=What changed")
            time_until(page, "The first question", "a", "#subject:visible >> text=Question 1")


if __name__ == "__main__":
    main()
