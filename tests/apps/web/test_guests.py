"""Several people at one table, as programs."""

import json
import socket
import stat
import threading
from contextlib import ExitStack
from pathlib import Path

from apps.web.serving import SAVE, Client, check_nothing_hidden, first_move, until
from support import SAMPLES, wait_until

import ascenseur as asc
from ascenseur.apps.web import advice
from ascenseur.apps.web.hosts import Keys

TABLE = {
    "bots": ["random"],
    "guests": [{"seat": 1}, {"seat": 3}],
    "name": "Ann",
    "rules": {"schedule": [2, 1]},
}


def seated(server, **more):
    """Ann, who is the host, Bo and Cy, by seat."""
    server.ask("game", TABLE | more)
    people = {0: server, 1: server.guest(), 3: server.guest()}
    for seat, name in ((1, "Bo"), (3, " Cy ")):
        people[seat].ask("sit", {"seat": seat, "name": name})
    return people


def play(people, moves=99):
    for _ in range(moves):
        if (seat := people[0].ask("game")["frames"][-1]["toAct"]) is not None:
            people[seat].ask("move", first_move(people[seat].ask("game")))
            continue
        return


def test_each_is_pushed_every_move_and_only_its_own_view(serve):
    server = serve(lan=True)
    people = seated(server, rules={"schedule": [2, 1], "bidding": "sealed", "blind": True})
    streams = {seat: person.news() for seat, person in people.items()}
    received = {seat: [next(news)] for seat, news in streams.items()}
    watching = server.guest().news()
    play(people)
    Path("record.jsonl").write_text(people[1].send("/api/record").text)
    (record,) = asc.read_records("record.jsonl")
    assert record.names == ("Ann", "Bo", "random", "Cy")
    for seat, news in streams.items():
        while not received[seat][-1]["game"]["winners"]:
            received[seat].append(next(news))
        each_deal_and_move = sum(1 + len(each.moves) for each in record.rounds)
        assert check_nothing_hidden(received[seat], seat, record) == each_deal_and_move
        for secret in (str(json.loads(SAVE.read_text())["seed"]), "holder", server.keys.host):
            assert secret not in json.dumps(received[seat])
    server.ask("end", {})
    assert until(watching, lambda news: news["game"] or not news["gameId"])["game"] is None


def test_nobody_acts_or_looks_for_another_and_only_the_host_arranges(serve):
    server = serve(lan=True)
    early = server.guest()
    assert early.refused("game", TABLE) == (403, "notHost")
    people = seated(server)
    bo, anns = people[1], first_move(server.ask("game"))
    saved = SAVE.read_bytes()
    for who, name, body, answer in [
        (bo, "move", anns, (409, "movedOn")),
        (bo, "move", anns | {"turn": bo.ask("game")["turn"]}, (409, "movedOn")),
        (bo, "move", anns | {"seat": 0}, (400, "badRequest")),
        (bo, "hint", {"turn": anns["turn"]}, (409, "movedOn")),
        (bo, "review", {"round": 0}, (409, "movedOn")),
        (bo, "record", None, (409, "movedOn")),
        (bo, "sit", {"seat": 3, "name": "Bob"}, (409, "seatTaken")),
        (bo, "game", TABLE, (403, "notHost")),
        (bo, "end", {}, (403, "notHost")),
        (bo, "seat", {"seat": 3, "change": "free"}, (403, "notHost")),
        (bo, "hints", {"allowed": False}, (403, "notHost")),
        (bo, "give", {"seat": 2, "person": "x"}, (403, "notHost")),
        (bo, "device", {"device": "x", "allowed": True}, (403, "notHost")),
        (bo, "table", None, (403, "notHost")),
        (bo, "earlier/record?file=game-record.jsonl", None, (403, "notHost")),
        (bo, "earlier/delete", {"file": "game-2.json", "stamp": ""}, (403, "notHost")),
        (bo, "earlier", None, (403, "notHost")),
        (bo, "earlier", {"file": "game-2.json"}, (403, "notHost")),
        (early, "game", None, (403, "noSeat")),
        (early, "move", anns, (403, "noSeat")),
        (early, "review", {}, (403, "noSeat")),
        (early, "rating", {}, (403, "noSeat")),
        *[(early, "sit", {"seat": s, "name": "Di"}, (409, "seatTaken")) for s in (0, 1, 2, 9)],
        (Client(server.port), "events", None, (403, "noToken")),
        (server, "seat", {"seat": 2, "change": "free"}, (400, "badRequest")),
        (server, "game", TABLE | {"guests": [{"seat": 0}]}, (400, "badRequest")),
        (server, "game", TABLE | {"name": "Random"}, (400, "badName")),
    ]:
        assert who.refused(name, body) == answer, (name, body)
    assert SAVE.read_bytes() == saved
    assert bo.ask("review", {})["decisions"] == []
    server.ask("hints", {"allowed": False})
    assert server.refused("hint", {"turn": anns["turn"]}) == (403, "hintsOff")


def test_a_bot_stands_in_and_the_seat_goes_back_to_a_new_phone(serve):
    server = serve(lan=True)
    people = seated(server)
    lost, new = people[1], server.guest()
    old_news = lost.news()
    play(people, 1)
    move = first_move(lost.ask("game"))
    server.ask("seat", {"seat": 1, "change": "stand-in"})
    assert server.ask("game")["frames"][-1]["toAct"] == 3
    assert lost.refused("move", move) == (409, "movedOn")
    hand = lost.ask("game")["frames"][-1]["hand"]
    server.ask("seat", {"seat": 1, "change": "free"})
    assert lost.refused("game") == (403, "noSeat")
    assert until(old_news, lambda news: news["people"][1]["isFree"])["game"] is None
    for name in ("", "x" * 41, "\ud800"):
        assert new.refused("sit", {"seat": 1, "name": name}) == (400, "badName"), ascii(name)
    new.ask("sit", {"seat": 1, "name": "Bo"})
    assert new.ask("game")["frames"][-1]["hand"] == hand
    play(people | {1: new}, 2)
    assert new.ask("game")["frames"][-1]["legal"]


def test_a_restart_and_the_next_game_keep_everyone_in_a_seat(serve):
    server = serve(lan=True)
    people = seated(server)
    play(people, 4)
    before = [person.ask("game") for person in people.values()]
    server.stop()
    again = serve(lan=True, port=server.port, jar=server.jar)
    assert [person.ask("game") for person in people.values()] == before
    assert stat.S_IMODE(Path(".game.json.keys").stat().st_mode) == 0o600
    assert people[1].cookies.rpartition("=")[2] not in SAVE.read_text()
    cy = again.friend_id("Cy")
    twice = [{"seat": 2, "person": cy}, {"seat": 3, "person": cy}]
    assert again.refused("game", TABLE | {"guests": twice}) == (400, "seatedTwice")
    again.ask("game", TABLE | {"guests": [{"seat": 2, "person": cy}, {"seat": 3}]})
    assert (people[3].ask("game")["seat"], people[1].refused("game")) == (2, (403, "noSeat"))
    SAVE.unlink()
    assert Keys.for_game(SAVE).invitation != server.keys.invitation


def test_the_keys_of_version_1_open():
    SAVE.touch()
    Path(".game.json.keys").write_bytes((SAMPLES / "keys-v1.json").read_bytes())
    assert Keys.for_game(SAVE) == Keys("sample-for-the-host", "sample-for-guests")


def test_a_hint_holds_up_nobody(serve, monkeypatch):
    server, begun, may_end = serve(lan=True), threading.Event(), threading.Event()
    monkeypatch.setattr(advice, "hint", lambda *_: (begun.set(), may_end.wait(60), {})[-1])
    people = seated(server)
    news, move = people[3].news(), first_move(server.ask("game"))
    asking = threading.Thread(target=server.ask, args=["hint", {"turn": move["turn"]}])
    asking.start()
    begun.wait(60)
    play(people, 2)
    until(news, lambda each: any(frame["legal"] for frame in each["game"]["frames"]))
    assert asking.is_alive()
    may_end.set()
    asking.join()


def test_the_table_knows_who_is_here(serve):
    server = serve(lan=True)
    bo, news = seated(server)[1], server.news()
    assert [person["isHere"] for person in next(news)["people"]] == [True, False, False]
    stream = bo.begin("/api/events")
    until(news, lambda each: each["people"][1]["isHere"])
    stream.close()
    stream.connection.close()
    assert not until(news, lambda each: not each["people"][1]["isHere"])["people"][2]["isHere"]


def test_the_limits_on_streams_requests_and_connections(serve):
    server = serve(lan=True)
    bo = seated(server)[1]
    streams = [bo.news() for _ in range(5)]
    assert all(news["game"] for news in streams[0])  # which would never end, were it not the oldest
    watching = [server.guest().begin("/api/events") for _ in range(16)]
    assert {each.status for each in watching} == {200}
    assert Client(server.port).refused("events") == (403, "noToken")
    assert server.guest().refused("events") == (429, "tooMany")
    assert bo.ask("game")["seat"] == 1
    with ExitStack() as idle:
        for _ in range(200):
            idle.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        wait_until(lambda: bo.send("/api/game").status == 503)
    wait_until(lambda: bo.send("/api/game").status == 200)
