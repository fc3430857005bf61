"""Fixtures that several test folders share."""

import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="module")  # Playwright holds an event loop, which must not outlast the tests that use it
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:  # with none on PATH, it takes the one that `scripts/test` installed
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page on which any script error, or any request that leaves this machine's files, fails the test."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.set_default_timeout(15_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []
