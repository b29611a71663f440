"""Firefox and WebKit, which Playwright drives only in builds of its own, through WebDriver."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
from support import wait_until

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_PAUSE = 0.35  # longer than a double tap


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Driver:
    def __init__(self, port, *command):
        self.home, self.port = Path.cwd() / type(self).__name__, port
        self.downloads = self.home / "Downloads"
        self.downloads.mkdir(parents=True, exist_ok=True)
        self._process = psutil.Popen(
            command,
            env={k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
            | {"HOME": str(self.home), "LANG": "C.UTF-8"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(lambda: _is_listening(port))

    def close(self):
        processes = [*self._process.children(recursive=True), self._process]
        for stop in (psutil.Process.terminate, psutil.Process.kill):  # the first frees the screen
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    stop(process)
            _, processes = psutil.wait_procs(processes, timeout=2)

    def open(self, url):
        self.call("Navigate", "url", url=url)

    def run(self, script, *arguments):
        return self.call("ExecuteScript", "execute/sync", script=script, args=arguments)

    def has(self, selector):
        return self.run("return !!document.querySelector(arguments[0])", selector)

    def wait_for(self, selector, text=""):
        script = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
        wait_until(lambda: self.run(script, selector, text))

    def _element(self, selector):
        self.wait_for(selector)
        return self.call("FindElement", "element", using="css selector", value=selector)[_ELEMENT]

    def click(self, selector):
        self.wait_for(selector)
        time.sleep(_PAUSE)
        self.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        element = self._element(selector)
        self.call("ElementClick", f"element/{element}/click", id=element)

    def tap(self, *keys):
        for key in keys:
            self.click(f'[data-key="{key}"]:not(:disabled)')

    def type(self, selector, text):
        element = self._element(selector)
        self.call("ElementSendKeys", f"element/{element}/value", id=element, text=text)

    def downloaded(self, pattern):
        wait_until(lambda: [f for f in self.home.rglob(pattern) if f.read_bytes().endswith(b"\n")])
        return next(self.home.rglob(pattern))


class Firefox(Driver):
    """By Marionette, which takes WebDriver's commands by name, over a socket."""

    PROGRAMS = ("firefox-esr",)

    def __init__(self):
        port, profile = _free_port(), Path("profile").absolute()
        nowhere = _free_port()  # a proxy that refuses, so that nothing leaves this machine
        preferences = {
            "marionette.port": port,
            "browser.download.folderList": 2,
            "browser.download.dir": str(Path("Firefox/Downloads").absolute()),
            "browser.download.alwaysOpenPanel": False,
            "network.proxy.type": 1,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
            **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
            **{f"network.proxy.{kind}_port": nowhere for kind in ("http", "ssl")},
        }
        profile.mkdir()
        lines = (
            f'user_pref("{key}", {json.dumps(value)});\n' for key, value in preferences.items()
        )
        (profile / "user.js").write_text("".join(lines))
        super().__init__(port, "firefox-esr", "--headless", "--marionette", "--profile", profile)

    def begin(self):
        self._stream = socket.create_connection(("127.0.0.1", self.port), 120).makefile("rwb")
        self._receive()
        self.call("NewSession", "")

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self._stream.read(int(length)))

    def call(self, name, _, /, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")


class WebKit(Driver):
    """By WebDriver over HTTP, on a screen of its own."""

    PROGRAMS = ("WebKitWebDriver", "xvfb-run")

    def __init__(self):
        port = _free_port()
        super().__init__(port, "xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}")

    def begin(self):
        self._session = "/session"
        self._session += "/" + self.call("", "", capabilities={})["sessionId"]

    def call(self, _, path, /, **parameters):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("POST", f"{self._session}/{path}".rstrip("/"), json.dumps(parameters))
        answer = connection.getresponse()
        value = json.load(answer)["value"]
        connection.close()
        assert answer.status == 200, value
        return value
