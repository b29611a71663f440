import json
import shutil
import threading
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

import pytest
import uvicorn
from conftest import missing
from support import wait_until

from ascenseur.web.routes import application
from ascenseur.web.server import listening
from ascenseur.web.session import Session


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def phone(browser):
    """A browser at phone size, which fails on a script error or a request to another site."""
    context = browser.new_context(viewport={"width": 360, "height": 640}, has_touch=True)
    context.set_default_timeout(120_000)
    problems, own = [], ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("weberror", lambda raised: problems.append(raised.error))
    context.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
    yield context
    context.close()
    assert problems == []


class Server:
    """The table's server, in a thread of this process."""

    def __init__(self, port=0, token=None, **settings):
        self.session = Session(Path("game.json"), **settings)
        listener = listening(port, lan=False)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        config = uvicorn.Config(application(self.session, token), log_config=None, lifespan="off")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()
        wait_until(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
        self.session.close()

    def send(self, path, body=None, **headers):
        """The answer, with its text as `.text`. A `body` that is not bytes is sent as JSON."""
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET" if data is None else "POST", path, data, headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode()
        connection.close()
        return answer

    def ask(self, name, body=None):
        answer = self.send(f"/api/{name}", body)
        assert answer.status == 200, answer.text
        return json.loads(answer.text)


@pytest.fixture
def serve():
    with ExitStack() as running:

        def started(**settings):
            server = Server(**settings)
            running.callback(server.stop)
            return server

        yield started
