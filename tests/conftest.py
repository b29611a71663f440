import os
import re
import shutil
import signal
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings
from support import missing

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# OpenSpiel has no wheels for the newest Python. CI must have it.
LACKS_OPENSPIEL = not find_spec("pyspiel") and not os.environ.get("CI")
collect_ignore = [
    "research/test_data_and_bridge.py",
    "research/test_spiel_game.py",
] * LACKS_OPENSPIEL


def pytest_collection_modifyitems(items):
    for item in items:
        if LACKS_OPENSPIEL and re.search(
            r"openspiel|runs.*(research|exploitability)\.md", item.name
        ):
            item.add_marker(pytest.mark.skip("OpenSpiel is not installed"))
        if {"torch", "open_page"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def torch():
    try:
        import torch
    except ImportError:
        missing("torch")
    return torch


@pytest.fixture
def open_page():
    """Opens an HTML file in headless Chromium, and fails on a script error or any other request."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("Chromium")
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def opened(path, width=1100):
            url = path.resolve().as_uri()
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.on("pageerror", problems.append)
            page.on("request", lambda asked: asked.url == url or problems.append(asked.url))
            page.goto(url)
            return page

        yield opened
        browser.close()
    assert problems == []
