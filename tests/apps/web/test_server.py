"""What the server sends, and what it refuses."""

import json
import random
import shutil
import signal
import socket
from ipaddress import IPv4Interface
from pathlib import Path

import pytest
from apps.web.serving import (
    BREAKS_ONCE,
    SAVE,
    SHORT_GAME,
    Client,
    Command,
    check_nothing_hidden,
    first_move,
)
from hypothesis import given, settings
from support import SAMPLES, ascenseur, house_rules, played, refusal, wait_until

import ascenseur as asc
from ascenseur.apps.saves import locked
from ascenseur.apps.web.frames import frame
from ascenseur.apps.web.seating import HOST
from ascenseur.apps.web.server import likeliest_first
from ascenseur.apps.web.session import Session
from ascenseur.storage.settings import rules_to_dict

THINKS_FOREVER = """
import pathlib, time

class Bot:
    def bid(self, view):
        if view.hand_size == 2:
            pathlib.Path("thinking").touch()
            time.sleep(1000)
        return view.legal_bids[0]

    def play(self, view):
        return view.legal_cards[0]
"""


def finished(server, game):
    while not game["winners"]:
        game = server.ask("move", first_move(game))
    return game


@pytest.mark.slow
@settings(max_examples=10)
@given(house_rules())
def test_no_hidden_card_sealed_bid_or_seed_is_sent(rules):
    session, rng, seat = Session(SAVE), random.Random(0), rules.players // 2
    sent = [session.start(["random"] * (rules.players - 1), rules_to_dict(rules), seat)]
    while not sent[-1]["winners"]:
        move = rng.choice(sent[-1]["frames"][-1]["legal"])
        sent += [session.move(HOST, sent[-1]["turn"], move), session.state(HOST)]
    seed = json.loads(SAVE.read_text())["seed"]
    assert seed > 10**9
    assert str(seed) not in json.dumps(sent)
    Path("record.jsonl").write_bytes(session.record(HOST, None))
    (record,) = asc.read_records("record.jsonl")
    assert check_nothing_hidden(sent, seat, record) >= len(sent)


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
        ("/api/game", SHORT_GAME | {"guests": [{"seat": 1}]}, {}, 400, "--lan"),
        ("/api/earlier", {"file": "../game.json"}, {}, 400, "no such game"),
        ("/api/review", {"round": 0}, {}, 409, "finished round"),
        ("/api/record", None, {}, 409, "finished game"),
        ("/score/../game.json", None, {}, 404, "Not Found"),
    ]:
        answer = server.send(path, body, **headers)
        assert (answer.status, cause in json.loads(answer.text)["error"]) == (status, True), cause
    assert Path("game.json").read_bytes() == saved


def test_a_new_game_keeps_the_one_before_which_can_be_opened(serve):
    server = serve()
    first = server.ask("move", first_move(server.ask("game", SHORT_GAME)))
    finished(server, server.ask("game", SHORT_GAME))
    third = server.ask("game", SHORT_GAME)
    kept = sorted(path.name for path in Path().iterdir())
    assert kept == ["game-2.json", "game-record.jsonl", "game.json"]
    (listed,) = [each for each in server.ask("earlier") if not each["isRecord"]]
    assert (listed["names"], listed["date"]) == (["You", "random"], first["date"])
    assert server.ask("earlier", {"file": listed["file"]})["turn"] == first["turn"]
    server.ask("end", {})
    assert server.ask("game") is None
    files = [each["file"] for each in server.ask("earlier") if not each["isRecord"]]
    ids = {json.loads(Path(file).read_text())["id"] for file in files}
    assert ids == {first["id"], third["id"]}


@pytest.mark.parametrize("spec", ["exec:touch RAN", "montecarlo:rollout=(exec:touch RAN)"])
def test_a_page_cannot_open_a_game_whose_bot_was_not_named(serve, spec):
    Path("game-2.json").write_text((SAMPLES / "play-v1.json").read_text().replace("random", spec))
    server = serve()
    assert server.ask("earlier")[0]["botsToName"] == [spec]
    assert server.refused("earlier", {"file": "game-2.json"}) == (403, "botsNotNamed")
    assert not Path("RAN").exists()


def test_a_finished_game_is_reviewed_and_downloaded_while_another_is_played(serve):
    server = serve(seed=2)
    game = finished(server, server.ask("game", SHORT_GAME | {"rules": {"schedule": [5]}}))
    review, record = server.ask("review", {}), server.ask("record")
    finished(server, server.ask("game", SHORT_GAME))
    assert server.ask("review", {"game": game["id"]}) == review
    assert review["decisions"]
    assert server.ask(f"record?game={game['id']}") == record != server.ask("record")
    assert server.refused("record?game=other") == (409, "gameGone")


@pytest.mark.slow
def test_the_page_gets_the_rating_that_a_replay_gives(serve):
    server = serve(seed=2)
    game = server.ask("game", {"bots": ["expert"], "rules": {"schedule": [3, 4]}})
    assert server.refused("rating", {}) == (409, "movedOn")
    finished(server, game)
    Path("game.jsonl").write_text(server.send("/api/record").text)
    (rating,) = json.loads(ascenseur("replay", "game.jsonl", "--json").stdout)["ratings"]
    rating["isExact"] = rating.pop("is_exact")
    assert server.ask("rating", {}) == rating | {"roundsLeftOut": 0, "fewestRounds": 8}
    assert (rating["isExact"], rating["mean"] < 0) == (True, True)


def test_a_move_for_another_game_with_the_same_cards_is_refused(serve):
    server = serve(seed=1)
    stale = server.ask("game", SHORT_GAME)
    server.stop()
    server = serve(seed=1)
    assert server.ask("game", SHORT_GAME)["frames"] == stale["frames"]
    assert server.refused("move", first_move(stale)) == (409, "movedOn")


@pytest.mark.parametrize("is_over", [False, True])
@pytest.mark.parametrize("left", [None, "not a game"])
def test_a_new_game_is_dealt_whatever_became_of_the_save(serve, is_over, left):
    server = serve()
    game = server.ask("game", SHORT_GAME)
    if is_over:
        finished(server, game)
    SAVE.rename("moved.json")
    if left:
        SAVE.write_text(left)
    assert server.ask("game", SHORT_GAME)["id"] == json.loads(SAVE.read_text())["id"] != game["id"]
    assert not left or Path("game-2.json").read_text() == left


def test_every_move_is_saved_before_it_is_shown(serve):
    server = serve()
    game = server.ask("game", {"bots": ["random"] * 3, "rules": {"schedule": [2]}, "seat": 3})
    assert json.loads(SAVE.read_text())["moves"] == [game["frames"][-1]["bids"][:3]]
    server.ask("move", first_move(game))
    assert len(json.loads(SAVE.read_text())["moves"][0]) == 7


def test_new_leaves_a_record_of_a_finished_game(serve):
    server = serve()
    game = finished(server, server.ask("game", SHORT_GAME))
    shown = ascenseur("play", "random", "--save", SAVE, "--new", typed="quit\n").stdout
    assert "kept as game-record.jsonl" in shown
    (record,) = asc.read_records("game-record.jsonl")
    assert list(record.totals) == game["sheet"][-1]["totals"]


@pytest.mark.parametrize("command", [("web", "--port", 0), ("play",), ("score",)])
def test_a_second_command_on_one_save_is_refused(command):
    with locked(SAVE):
        assert "another with --save" in refusal(*command, "--save", SAVE.absolute(), "--new")


@pytest.mark.parametrize(
    ("rules", "hand", "before", "duties"),
    [
        ({}, "2H KH AS", "5H", ["follow"]),
        ({"duty": "beat"}, "2H KH AS", "5H", ["follow", "beat"]),
        ({"duty": "beat"}, "2H KH QH", "5H", ["beat"]),
        ({"duty": "trump"}, "2D KD AS", "5H", ["trump"]),
        ({"trump_lead": "broken"}, "2D KD AS", "", ["broken"]),
        ({"trump_lead": "last"}, "2D KD AS", "", ["last"]),
        ({}, "2D KD AS", "5H", []),
    ],
)
def test_a_frame_says_why_cards_are_barred(rules, hand, before, duties):
    hands = ["5H 3C 4C", hand] if before else [hand, "5H 3C 4C"]
    dealt = asc.Round.from_hands(asc.Rules(2, **rules), hands, trump="spades")
    position = played(dealt.after([0, 0]), before)
    assert frame(position, position.to_act)["duties"] == duties


@pytest.mark.parametrize(
    "table",
    [
        "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\n"
        "tun0\t00000000\t0100080A\t0003\t0\t0\t0\t00000080\t0\n"
        "eth0\t00000000\t0138A8C0\t0003\t0\t0\t900\t00000000\t0\n"
        "wlan0\t00000000\t010A14AC\t0003\t0\t0\t600\t00000000\t0\n",
        "default   link#22       UCSg   utun4\ndefault   172.20.10.1   UGScIg   en0\n",
        "    0.0.0.0     0.0.0.0    192.168.56.1   192.168.56.2    281\n"
        "    0.0.0.0     0.0.0.0     172.20.10.1    172.20.10.2     35\n",
    ],
    ids=["linux", "macos", "windows"],
)
def test_the_code_has_the_address_of_the_default_route(table):
    own = ["127.0.0.1/8", "192.168.56.2/24", "10.8.0.2/24", "169.254.0.9/16", "172.20.10.2/28"]
    found = likeliest_first([IPv4Interface(each) for each in own], table)
    assert found == ["172.20.10.2", "192.168.56.2", "10.8.0.2"]


def test_the_saves_of_each_version_resume(serve):
    for version, names in ((1, 3), (2, 2), (3, 4), (4, 4)):
        shutil.copy(SAMPLES / f"play-v{version}.json", SAVE)
        moves = json.loads(SAVE.read_text())["moves"]
        server = serve()
        assert len(server.ask("game")["names"]) == names
        saved = json.loads(SAVE.read_text())
        assert (saved["version"], saved["moves"][0][: len(moves[0])]) == (4, moves[0])
        server.stop()
    assert "several people" in refusal("play", "--save", SAVE)


@pytest.mark.slow
def test_a_named_bot_that_fails_shows_no_card_and_the_game_resumes(serve, capsys):
    Path("mine.py").write_text(BREAKS_ONCE)
    server = serve(bots=["mine.py:Bot"], seed=1)
    assert server.ask("table")["bots"][:2] == ["Bot", "expert"]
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
def test_the_command_needs_the_token_and_stops_at_once_with_requests_open():
    Path("slow.py").write_text(THINKS_FOREVER)
    server = Command("slow.py")
    try:
        stranger, host = Client(server.port), Client(server.port, server.host_token)
        on_network = {"Host": f"192.0.2.1:{server.port}"}
        paths = ("/", "/score/", "/?token=x")
        assert [stranger.send(path, **on_network).status for path in paths] == [403] * 3
        assert host.send("/api/table", **on_network).status == 200
        assert host.send("/api/table", Host="elsewhere.invalid").status == 403

        move = json.dumps(first_move(host.ask("game", SHORT_GAME | {"bots": ["slow"]})))
        news = host.news()
        next(news)
        start = (
            f"POST /api/move HTTP/1.1\r\nHost: localhost\r\nCookie: {host.cookies}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(move)}\r\n\r\n"
        )
        with (
            socket.create_connection(("127.0.0.1", server.port)) as half_sent,
            socket.create_connection(("127.0.0.1", server.port)) as waiting,
        ):
            half_sent.sendall(start.encode())
            waiting.sendall((start + move).encode())
            wait_until(Path("thinking").exists)
            server.process.send_signal(signal.SIGINT)
            assert server.process.communicate(timeout=30)[1] == ""
        assert server.process.returncode == 130
    finally:
        server.process.kill()
