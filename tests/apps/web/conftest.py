import shutil
from contextlib import ExitStack

import pytest
from apps.web.serving import ServerHere
from conftest import missing

# The pages' guard reads this clock. It leaps at each press, unless a test is in a hurry.
UNHURRIED = """
  let clock = 0;
  performance.now = () => clock;
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => clock });
  window.passTime = (ms) => (clock += ms);
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => (clock += window.msBetweenPresses ?? 1000), true);
"""


def pytest_itemcollected(item):
    if {"browser", "other_browser"} & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def phones(browser):
    """Makes browsers at phone size, which fail on a script error or a request to another site."""
    problems, own = [], ("file:", "data:", "blob:", "http://127.0.0.1:")
    with ExitStack() as opened:

        def another(**settings):
            size = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
            context = opened.enter_context(browser.new_context(**size | settings))
            context.set_default_timeout(120_000)
            context.add_init_script(f"{{ {UNHURRIED} }}")
            context.on("weberror", lambda raised: problems.append(raised.error))
            context.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            return context

        yield another
    assert problems == []


@pytest.fixture
def phone(phones):
    return phones()


@pytest.fixture
def serve():
    with ExitStack() as running:

        def started(**settings):
            server = ServerHere(**settings)
            running.callback(server.abandon)
            return server

        yield started
