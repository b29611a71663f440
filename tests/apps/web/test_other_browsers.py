"""The main flows of both pages, in Firefox and in WebKit."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from apps.web.drivers import Firefox, WebKit
from apps.web.playing import SET_HIDDEN
from apps.web.serving import first_move, until
from apps.web.wire import Wire
from conftest import missing
from support import SAMPLES

import ascenseur as asc
from ascenseur.apps.scorekeeper.scorebook import Scorebook
from ascenseur.apps.web.pages import write_keeper


@pytest.fixture(params=[Firefox, WebKit])
def other_browser(request):
    for program in request.param.PROGRAMS:
        shutil.which(program) or missing(program)
    with closing(request.param()) as browser:
        browser.begin()
        yield browser


def test_the_score_keeper_from_disk(other_browser):
    page, url = other_browser, write_keeper(Path("keeper")).resolve().as_uri()
    page.open(url)
    page.type("[data-key=name-0]", "Ann")
    page.type("[data-key=name-1]", "Bo")
    page.type("[name=peak]", "1")
    page.tap("start", "key-0", "undo", "key-1", "key-0")
    page.click("dialog .primary")
    page.open("about:blank")
    page.open(url)
    page.tap("made", "made")
    page.wait_for("h1", "Ann wins")
    page.tap("export")
    assert Scorebook.load(page.downloaded("ascenseur-*.json")).sheet().totals() == [11, 10]
    page.tap("tab-more")
    page.type("[type=file]", str(SAMPLES / "score-v3.json"))
    page.wait_for("h1", "Round 4 of 5")
    page.tap("tab-sheet")
    page.wait_for(".sum", "16221010")


def set_hidden(page, is_hidden):
    page.run(f"({SET_HIDDEN})(arguments[0])", is_hidden)


def test_a_guest_at_the_table_through_a_lost_connection_and_a_restart(other_browser, serve):
    page = other_browser
    server = serve(lan=True, seed=1)
    news = server.news()
    with closing(Wire(server.port)) as wire:
        page.open(wire.url(server.keys.invitation))
        page.wait_for(".places", "setting the table up")
        table = {"bots": ["random"] * 2, "rules": {"schedule": [1]}}
        game = server.ask("game", table)
        page.wait_for(".places", "No seat is free")
        page.type("[name=name]", "Bo")
        page.tap("sit")
        page.wait_for(".places", "you are waiting")
        server.ask("give", {"seat": 1, "person": server.friend_id("Bo")})
        page.wait_for(".dock h2", "Waiting for Host")

        # The phone goes into a pocket and out of range, and the game goes on meanwhile.
        until(news, lambda each: [person["isHere"] for person in each["people"]] == [True, True])
        set_hidden(page, True)
        until(news, lambda each: not each["people"][1]["isHere"])
        wire.cut()
        server.ask("move", first_move(game))
        set_hidden(page, False)
        page.wait_for(".trouble", "does not answer")
        wire.is_cut = False
        page.wait_for(".dock h2", "Your bid")

        page.tap("hint")
        page.wait_for(".bids .tag")
        page.tap("move-0")
        page.wait_for(".dock h2", "Waiting for Host")
        server.stop()
        page.wait_for(".trouble", "does not answer")
        server = serve(lan=True, port=server.port, jar=server.jar)
        server.ask("move", first_move(server.ask("game")))
        page.click(".hand .legal")
        page.tap("download")
        (record,) = asc.read_records(page.downloaded("ascenseur-record*"))
        assert (record.names, record.rounds[0].bids[1]) == (("Host", "Bo", "random#2"), 0)


def test_the_host_moves_to_this_browser_and_deals_the_next_game(other_browser, serve):
    page = other_browser
    server = serve(lan=True, seed=1)
    server.ask("game", {"bots": ["random"], "guests": [{"seat": 1}], "rules": {"schedule": [1, 2]}})
    bo = server.guest()
    bo.ask("sit", {"seat": 1, "name": "Bo"})
    page.open(server.own_url)
    page.wait_for("section", "This is the host’s code")
    (device,) = next(server.news())["devices"]
    server.ask("device", {"device": device["device"], "allowed": True})
    page.tap("menu", "new")
    page.wait_for("[data-key=bot-0] option:checked", "Bo")
    page.run("history.back()")
    page.wait_for(".dock h2", "Your bid")
    page.tap("menu", "new", "start")
    page.click("dialog .primary")
    page.wait_for(".dock h2", "Your bid")
    assert (bo.ask("game")["seat"], bo.ask("game")["handSizes"]) == (1, [1, 2])
    assert len(server.ask("earlier")) == 1
