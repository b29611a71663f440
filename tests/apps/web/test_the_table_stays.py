"""What the server keeps from game to game: the host's devices, the friends, rules and hints."""

import json
import shutil
from pathlib import Path

import pytest
from apps.web.serving import BREAKS_ONCE, SAVE, SHORT_GAME, Client, cards_in, first_move, until
from support import SAMPLES

from ascenseur.apps.play.saved_game import SavedGame
from ascenseur.apps.web import advice
from ascenseur.apps.web.hosts import Keys

WITH_TWO_FRIENDS = {
    "bots": ["random"],
    "guests": [{"seat": 1}, {"seat": 3}],
    "name": "Ann",
    "rules": {"schedule": [2, 1]},
}


def joined(server, name, seat=None):
    guest = server.guest()
    guest.ask("sit", {"seat": seat, "name": name})
    return guest


def finish(person):
    game = person.ask("game")
    while not game["winners"]:
        game = person.ask("move", first_move(game))
    return game


def test_the_hosts_code_admits_a_second_device_only_while_the_host_agrees(serve):
    server = serve(lan=True)
    server.ask("game", SHORT_GAME)
    phone = Client(server.port, server.keys.host)
    news = phone.news()
    asking = next(news)
    assert (asking["isHost"], cards_in(asking)) == (False, set())
    (device,) = next(server.news())["devices"]
    assert device["number"] == asking["askingNumber"]
    agreement = {"device": device["device"], "allowed": True}
    assert phone.refused("device", agreement) == (403, "notHost")

    server.ask("device", agreement)
    assert until(news, lambda each: each["isHost"])["game"]["seat"] == 0
    server.ask("device", agreement | {"allowed": False})
    assert until(news, lambda each: not each["isHost"])["game"] is None
    assert server.refused("device", agreement) == (409, "notWaiting")
    phone.open_code(server.keys.host)
    assert phone.refused("game") == (403, "noSeat")


def test_the_friends_code_makes_a_friend_even_of_the_first_to_open_the_hosts(serve):
    server = serve(lan=True, opens_code=False)
    friend = Client(server.port, server.keys.host)
    friend.open_code(server.keys.invitation)
    assert friend.refused("table") == (403, "notHost")
    server.open_code(server.keys.host)
    assert server.ask("game", SHORT_GAME)["seat"] == 0


def test_a_restart_keeps_the_hosts_device_and_lets_one_who_lost_it_back_in(serve):
    first = serve(lan=True)
    first.ask("game", SHORT_GAME)
    first.stop()
    again = serve(lan=True, port=first.port, opens_code=False)
    assert Client(again.port).send(f"/?token={first.keys.host}").status == 403
    again.open_code(again.keys.host)
    assert again.ask("game") == first.ask("game")
    assert Client(again.port, again.keys.host).refused("game") == (403, "noSeat")


def test_the_keys_of_version_2_open():
    SAVE.touch()
    shutil.copy(SAMPLES / "keys-v2.json", ".game.json.keys")
    keys = Keys.for_game(SAVE)
    assert (keys.invitation, len(keys.host_devices)) == ("sample-for-guests", 1)


def test_two_tables_on_one_machine_share_a_browser(serve):
    first = serve(lan=True)
    second = serve(lan=True, save=Path("other.json"), jar=first.jar)
    jar = {}
    guests = [Client(each.port, each.keys.invitation, jar) for each in (first, second)]
    for server, guest in zip((first, second), guests, strict=True):
        server.ask("game", WITH_TWO_FRIENDS)
        guest.ask("sit", {"seat": 1, "name": "Bo"})
    assert [guest.ask("game")["seat"] for guest in guests] == [1, 1]


def test_the_table_outlives_its_game_and_a_restart(serve):
    server = serve(lan=True)
    rules = {"peak": 2, "scoring": "rikiki", "duty": "beat"}
    server.ask("game", WITH_TWO_FRIENDS | {"rules": rules, "hints": False})
    bo = joined(server, "Bo", 1)
    table = server.ask("table")
    seats = [{"person": server.friend_id("Bo")}, {"bot": "random"}, {"person": ""}]
    assert (table["opponents"], table["name"], table["hints"]) == (seats, "Ann", False)
    assert rules.items() <= table["rules"].items()
    server.stop()

    server = serve(lan=True, port=server.port, jar=server.jar, rules={"peak": 3, "duty": "follow"})
    flagged = table | {"rules": table["rules"] | {"peak": 3, "duty": "follow"}}
    assert server.ask("table") == flagged
    server.ask("end", {})
    assert server.ask("table") == flagged
    assert next(bo.news())["wasEnded"]

    server.ask("game", SHORT_GAME)
    assert server.ask("game")["hints"] is False
    assert [each["name"] for each in next(server.news())["waiting"]] == ["Bo"]
    server.ask("game", SHORT_GAME | {"guests": [{"seat": 2, "person": server.friend_id("Bo")}]})
    assert bo.ask("game")["names"] == ["Ann", "random", "Bo"]


def test_hints_stay_off_for_one_being_worked_out_and_for_a_game_opened_again(serve, monkeypatch):
    server = serve()
    server.ask("game", SHORT_GAME)
    game = server.ask("game", SHORT_GAME)
    monkeypatch.setattr(advice, "hints", lambda *_: server.ask("hints", {"allowed": False}))
    assert server.refused("hint", {"turn": game["turn"]}) == (403, "hintsOff")
    assert server.ask("earlier", {"file": "game-2.json"})["hints"] is False


def test_a_late_friend_gets_any_bots_seat_and_keeps_it_through_a_restart(serve):
    server = serve(lan=True)
    game = server.ask("game", {"bots": ["random"] * 3, "rules": {"schedule": [2]}})
    server.ask("move", first_move(game))
    di = joined(server, "Di")
    assert di.refused("game") == (403, "noSeat")
    person = server.friend_id("Di")
    assert server.refused("give", {"seat": 0, "person": person}) == (409, "seatTaken")
    assert server.refused("give", {"seat": 9, "person": person}) == (409, "seatTaken")
    server.ask("give", {"seat": 2, "person": person})
    assert server.refused("give", {"seat": 1, "person": person}) == (409, "notWaiting")
    server.stop()
    server = serve(lan=True, port=server.port, jar=server.jar)
    server.ask("move", first_move(server.ask("game")))
    game = di.ask("game")
    assert game["names"] == ["Host", "random", "Di", "random#3"]
    assert game["frames"][-1]["legal"]


def test_a_freed_seat_goes_only_to_its_own_name_or_by_the_hosts_choice(serve):
    server = serve(lan=True)
    server.ask("game", WITH_TWO_FRIENDS)
    for seat, name in ((1, "Bob"), (3, "Chloé")):
        joined(server, name, seat)
        server.ask("seat", {"seat": seat, "change": "free"})
    assert joined(server, "chloé ", seat=1).ask("game")["seat"] == 3
    assert server.guest().refused("sit", {"seat": 1, "name": "Di"}) == (409, "seatTaken")
    di = joined(server, "Di")
    server.ask("give", {"seat": 1, "person": server.friend_id("Di")})
    assert di.ask("game")["seat"] == 1


def test_no_two_seats_have_one_name(serve):
    server = serve(lan=True)
    server.ask("game", WITH_TWO_FRIENDS | {"bots": ["random"] * 2})
    for name in ("You", " you", "Random", "random 2", "random#2", "ann", "Seat 4"):
        assert server.guest().refused("sit", {"seat": 1, "name": name}) == (400, "badName"), name
    assert server.refused("game", WITH_TWO_FRIENDS | {"name": "You"}) == (400, "badName")

    joined(server, "heuristic", 1)
    friend = {"seat": 1, "person": server.friend_id("heuristic")}
    game = server.ask("game", WITH_TWO_FRIENDS | {"bots": ["heuristic"] * 2, "guests": [friend]})
    assert game["names"] == ["Ann", "heuristic", "heuristic#2", "heuristic#3"]
    joined(server, "Ann")
    server.ask("give", {"seat": 3, "person": server.friend_id("Ann")})
    assert server.ask("game")["names"] == ["Ann", "heuristic", "heuristic#2", "Ann#2"]


def test_every_earlier_game_is_listed_and_can_be_deleted(serve):
    for number in range(2, 24):
        shutil.copy(SAMPLES / "play-v1.json", f"game-{number}.json")
    server = serve()
    server.ask("game", SHORT_GAME | {"rules": {"schedule": [2], "scoring": "rikiki"}})
    totals = finish(server)["sheet"][-1]["totals"]
    record = server.send("/api/record").text
    server.ask("game", SHORT_GAME)
    earlier = server.ask("earlier")
    assert (len(earlier), cards_in(earlier)) == (23, set())
    (finished,) = [each for each in earlier if each["isRecord"]]
    assert (finished["totals"], finished["rules"]["scoring"]) == (totals, "rikiki")
    assert server.send(f"/api/earlier/record?file={finished['file']}").text == record
    assert server.refused("earlier/record?file=game-2.json") == (409, "movedOn")

    for file in ("game.json", "../game-2.json", "game-2.json"):
        assert server.refused("earlier/delete", {"file": file, "stamp": ""}) == (400, "badFile")
    for each in earlier:
        server.ask("earlier/delete", {"file": each["file"], "stamp": each["stamp"]})
    assert [path.name for path in Path().glob("game*")] == ["game.json"]


@pytest.mark.slow
def test_a_friend_is_judged_only_on_their_own_moves(serve):
    server = serve(lan=True, seed=2)
    game = server.ask("game", {"bots": ["random"], "rules": {"schedule": [6, 6, 6]}})
    while not game["sheet"]:
        game = server.ask("move", first_move(game))
    bo = joined(server, "Bo")
    server.ask("give", {"seat": 1, "person": server.friend_id("Bo")})
    assert bo.ask("rating", {}) is None
    review = bo.ask("review", {"round": 0})
    assert (review["decisions"], review["hasOthersMoves"]) == ([], True)
    # The bot that had the seat did make mistakes there.
    assert any(mark.lost for mark in advice._marks_in(server.session.now.game.rounds[0], (), 1))

    server.ask("seat", {"seat": 1, "change": "stand-in"})
    while len(game["sheet"]) < 2:
        game = server.ask("move", first_move(server.ask("game")))
    server.ask("seat", {"seat": 1, "change": "give-back"})
    while not game["winners"]:
        mover = (server, bo)[game["frames"][-1]["toAct"]]
        game = mover.ask("move", first_move(mover.ask("game")))
    rating = bo.ask("rating", {})
    last_round = game["sheet"][2]["totals"][1] - game["sheet"][1]["totals"][1]
    assert (rating["rounds"], rating["roundsLeftOut"], rating["score"]) == (1, 2, last_round)
    assert {each["frame"]["round"] for each in bo.ask("review", {})["decisions"]} == {2}


def test_a_save_of_version_4_knows_whose_moves_they_were():
    saved = SavedGame.load(SAMPLES / "play-v4.json")
    assert [saved.others_moves(seat) for seat in range(4)] == [(), ((0, 1),), ((0, 2),), ()]
    saved.save(SAVE)
    assert json.loads(SAVE.read_text()) == json.loads((SAMPLES / "play-v4.json").read_text())


@pytest.mark.slow
def test_a_saved_bot_that_the_user_agreed_to_stays_for_the_next_game(serve):
    Path("mine.py").write_text(BREAKS_ONCE)
    SAVE.write_text((SAMPLES / "play-v1.json").read_text().replace("random", "mine.py"))
    server = serve(consent=lambda _, specs: specs == ["mine.py"])
    assert server.ask("table")["opponents"] == [{"bot": "heuristic"}, {"bot": "mine"}]
    assert server.ask("game", SHORT_GAME | {"bots": ["mine"]})["names"] == ["You", "mine"]
