"""What the server sends, and what it refuses."""

import json
import random
import re
import signal
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import pytest
from hypothesis import given, settings
from support import COMMAND, house_rules, refusal

import ascenseur as asc
from ascenseur.storage.settings import rules_to_dict
from ascenseur.web.session import Session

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


def cards_in(data):
    return {asc.Card.parse(text) for text in re.findall(r'"([2-9TJQKA][CDHS])"', json.dumps(data))}


def first_move(game):
    return {"turn": game["turn"], "move": game["frames"][-1]["legal"][0]}


@settings(max_examples=10)
@given(house_rules())
def test_no_hidden_card_sealed_bid_or_seed_is_sent(rules):
    session, rng, seat = Session(Path("game.json")), random.Random(0), rules.players // 2
    sent = [session.start(["random"] * (rules.players - 1), rules_to_dict(rules), seat)]
    while not sent[-1]["winners"]:
        move = rng.choice(sent[-1]["frames"][-1]["legal"])
        sent += [session.move(sent[-1]["turn"], move), session.state()]
    seed = json.loads(Path("game.json").read_text())["seed"]
    assert seed > 10**9
    assert str(seed) not in json.dumps(sent)
    Path("record.jsonl").write_bytes(session.record())
    (record,) = asc.read_records("record.jsonl")
    assert not cards_in([game | {"frames": None} for game in sent])
    for frame in (frame for game in sent for frame in game["frames"]):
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


def test_bad_requests_get_a_clear_refusal_and_change_nothing(serve):
    server = serve(seed=1)
    assert server.send("/api/hint", {"turn": ""}).status == 409
    stale = first_move(server.ask("game", SHORT_GAME))
    move = first_move(server.ask("move", stale))
    saved = Path("game.json").read_bytes()
    for path, body, headers, status, cause in [
        ("/api/move", stale, {}, 409, "moved on"),
        ("/api/move", move | {"move": "ZZ"}, {}, 400, "not a card"),
        ("/api/move", move | {"move": 0}, {}, 400, "a card is text"),
        ("/api/move", move | {"move": True}, {}, 400, "move"),
        ("/api/move", b"{", {}, 400, "JSON"),
        ("/api/move", b"[" * 50_000, {}, 400, "body"),
        ("/api/move", move, {"Content_Type": "text/plain"}, 415, "application/json"),
        ("/api/move", b"", {"Content_Length": "100001"}, 413, "100,000 bytes"),
        ("/api/move", b"0\r\n\r\n", {"Transfer_Encoding": "chunked"}, 411, "Content-Length"),
        ("/api/move", move, {"Origin": "http://elsewhere.invalid"}, 403, "Origin"),
        ("/api/move", move, {"Origin": "http://127.0.0.1:1"}, 403, "Origin"),
        ("/api/game", None, {"Host": "elsewhere.invalid"}, 403, "Host"),
        ("/api/game", None, {"Host": "192.0.2.1"}, 403, "Host"),
        ("/api/game", {"bots": ["exec:true"]}, {}, 400, "unknown bot"),
        ("/api/game", {"bots": ["expert:weights=x"]}, {}, 400, "unknown bot"),
        ("/api/game", {"bots": []}, {}, 400, "players must be"),
        ("/api/game", SHORT_GAME | {"seat": 2}, {}, 400, "seat must be"),
        ("/api/game", SHORT_GAME | {"seed": 2}, {}, 400, "seed"),
        ("/api/game", SHORT_GAME | {"rules": {"colour": 1}}, {}, 400, "unknown rule"),
        ("/api/review", {"round": 0}, {}, 409, "finished round"),
        ("/api/record", None, {}, 409, "finished game"),
        ("/score/../game.json", None, {}, 404, "Not Found"),
    ]:
        answer = server.send(path, body, **headers)
        assert (answer.status, cause in json.loads(answer.text)["error"]) == (status, True), cause
    assert Path("game.json").read_bytes() == saved


def test_a_new_game_keeps_the_one_before(serve):
    server = serve()
    server.ask("game", SHORT_GAME)
    game = server.ask("game", SHORT_GAME)
    while not game["winners"]:
        game = server.ask("move", first_move(game))
    server.ask("game", SHORT_GAME)
    kept = sorted(path.name for path in Path().iterdir())
    assert kept == ["game-2.json", "game-record.jsonl", "game.json"]


@pytest.mark.slow
def test_a_named_bot_that_fails_shows_no_card_and_the_game_resumes(serve, capsys):
    Path("mine.py").write_text(BREAKS_ONCE)
    server = serve(bots=["mine.py:Bot"], seed=1)
    assert server.ask("choices")["bots"][:2] == ["Bot", "expert"]
    game = server.ask("move", first_move(server.ask("game", SHORT_GAME | {"bots": ["Bot"]})))
    Path("broken").touch()
    answer = server.send("/api/move", first_move(game))
    assert (answer.status, "holding" in answer.text) == (503, False)
    assert "holding" in capsys.readouterr().err
    Path("broken").unlink()
    assert len(server.ask("game")["frames"][-1]["hand"]) == 1


def test_the_command_refuses_a_port_that_is_taken(serve):
    assert "another with --port" in refusal("web", "--port", serve().port)


@pytest.mark.slow
def test_the_command_lets_a_phone_in_only_with_the_token():
    arguments = [*COMMAND, "web", "--lan", "--port", "0", "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            line = next(line for line in server.stdout if line.startswith("The table is at"))
            port, token = re.search(r":(\d+)/\?token=(\S{20,})", line).groups()

            def get(path, **headers):
                connection = HTTPConnection("127.0.0.1", int(port))
                connection.request("GET", path, headers={"Host": f"192.0.2.1:{port}"} | headers)
                return connection.getresponse()

            assert [get(path).status for path in ("/", "/score/", "/?token=x")] == [403] * 3
            cookie = get(f"/?token={token}").getheader("Set-Cookie").partition(";")[0]
            assert get("/api/choices", Cookie=cookie).status == 200
            assert get("/api/choices", Cookie=cookie, Host="elsewhere.invalid").status == 403
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 130
