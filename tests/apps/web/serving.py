"""The table's server for a test, and programs that talk to it."""

import json
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path

from support import COMMAND, wait_until

import ascenseur as asc
from ascenseur.apps.web.hosts import Hosts
from ascenseur.apps.web.server import Server, listening
from ascenseur.apps.web.session import Session

SAVE = Path("game.json")
SHORT_GAME = {"bots": ["random"], "rules": {"schedule": [2]}}
BREAKS_ONCE = """
from pathlib import Path

class Bot:
    def bid(self, view):
        return view.legal_bids[0]

    def play(self, view):
        if Path("broken").exists():
            raise ValueError(f"holding {view.hand}")
        return view.legal_cards[0]
"""


class Client:
    """A device that talks to the server as a page does."""

    def __init__(self, port, token=None, jar=None):
        self.port = port
        self.jar = {} if jar is None else jar
        if token:
            self.open_code(token)

    @property
    def cookies(self):
        return "; ".join(f"{name}={value}" for name, value in self.jar.items())

    def open_code(self, token):
        for cookie in self.send(f"/?token={token}").headers.get_all("Set-Cookie"):
            name, _, value = cookie.partition(";")[0].partition("=")
            self.jar[name] = value

    def begin(self, path, body=None, **headers):
        """The answer, still unread. A `body` that is not bytes is sent as JSON."""
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Cookie": self.cookies} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET" if data is None else "POST", path, data, headers)
        answer = connection.getresponse()
        answer.connection = connection
        return answer

    def send(self, path, body=None, **headers):
        """The answer, with its text as `.text`."""
        answer = self.begin(path, body, **headers)
        answer.text = answer.read().decode()
        answer.connection.close()
        return answer

    def ask(self, name, body=None):
        answer = self.send(f"/api/{name}", body)
        assert answer.status == 200, answer.text
        return json.loads(answer.text)

    def refused(self, name, body=None):
        answer = self.send(f"/api/{name}", body)
        return answer.status, json.loads(answer.text)["cause"]

    def news(self):
        """Its events, from now on."""
        lines = self.begin("/api/events")
        return (json.loads(line[5:]) for line in lines if line.startswith(b"data: {"))


class ServerHere(Client):
    """In a thread of this process, and on loopback even with `lan`. It asks as the host."""

    def __init__(self, port=0, lan=False, jar=None, opens_code=True, save=SAVE, **settings):
        hosts = Hosts(save) if lan else None
        self.keys = hosts.keys if lan else None
        self.session = Session(save, **settings)
        listener = listening(port, lan=False)
        port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/"
        self.invitation = f"{self.url}?token={self.keys.invitation}" if lan else ""
        self.own_url = f"{self.url}?token={self.keys.host}" if lan else self.url
        self._server = Server(self.session, listener, hosts, self.invitation)
        self._server.thread.start()
        wait_until(lambda: self._server.started)
        super().__init__(port, self.keys.host if lan and opens_code else None, jar)

    def guest(self):
        return Client(self.port, self.keys.invitation)

    def friend_id(self, name):
        (friend,) = [each for each in self.ask("table")["friends"] if each["name"] == name]
        return friend["person"]

    def abandon(self):
        """It stops in a fifth of a second, which the next test need not wait for."""
        self._server.should_exit = True
        self.session.close()

    def stop(self):
        self.abandon()
        self._server.thread.join()


class Command:
    """`ascenseur web --lan` in a process of its own, reached on loopback."""

    def __init__(self, *arguments, port=0):
        flags = ["--lan", "--no-browser", "--port", str(port), "--save", str(SAVE)]
        self.process = subprocess.Popen(
            [*COMMAND, "web", *flags, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        printed = ""
        while "Ctrl-C" not in printed:
            printed += (line := self.process.stdout.readline())
            assert line, self.process.stderr.read()
        port, self.host_token = re.search(
            r"table is at .*:(\d+)/\?token=(\S{20,})", printed
        ).groups()
        self.port, self.guest_token = int(port), re.search(r"Friends.*?token=(\S+)", printed)[1]

    def url(self, token):
        return f"http://127.0.0.1:{self.port}/?token={token}"

    def kill(self):
        self.process.kill()
        self.process.communicate()


def first_move(game):
    return {"turn": game["turn"], "move": game["frames"][-1]["legal"][0]}


def until(news, holds):
    return next(each for each in news if holds(each))


def cards_in(data):
    return {asc.Card.parse(text) for text in re.findall(r'"([2-9TJQKA][CDHS])"', json.dumps(data))}


def check_nothing_hidden(received, seat, record):
    """Hold all that `seat` was sent against the record, and give the number of frames in it."""
    rules, frames = record.rules, []

    def without_frames(data):
        if isinstance(data, list):
            return [without_frames(each) for each in data]
        if isinstance(data, dict) and "hasBid" in data:
            return frames.append(data)
        return {k: without_frames(v) for k, v in data.items()} if isinstance(data, dict) else data

    assert not cards_in(without_frames(received))
    for frame in frames:
        played = record.rounds[frame["round"]]
        hands, count = played.start.hands, sum(frame["won"]) * rules.players + len(frame["trick"])
        known = {played.turned, *(card for _, card in played.plays[:count])}
        if rules.is_blind(played.hand_size):
            known.update(card for by, hand in enumerate(hands) if by != seat for card in hand)
        if not (rules.is_blind(played.hand_size) and frame["isBidding"]):
            known.update(hands[seat])
        assert cards_in(frame) <= known
        if rules.bidding == "sealed" and frame["isBidding"]:
            assert {bid for by, bid in enumerate(frame["bids"]) if by != seat} == {None}
    return len(frames)
