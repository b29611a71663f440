"""The main flows of both pages, in Firefox and in WebKit."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from conftest import missing
from support import SAMPLES
from web.drivers import Firefox, WebKit
from web.serving import first_move

import ascenseur as asc
from ascenseur.table.scorebook import Scorebook
from ascenseur.web.pages import write_keeper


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


def test_a_guest_at_the_table_through_a_restart(other_browser, serve):
    page, server = other_browser, serve(lan=True, seed=1)
    page.open(server.invitation)
    page.wait_for(".places", "setting the table up")
    table = {"bots": ["random"], "guests": [{"seat": 1}], "rules": {"schedule": [1]}}
    server.ask("move", first_move(server.ask("game", table)))
    page.type("[name=name]", "Bo")
    page.tap("sit", "hint")
    page.wait_for(".bids .tag")
    page.tap("move-0")
    page.wait_for(".dock h2", "Waiting for Host")
    server.stop()
    page.wait_for(".trouble", "does not answer")
    server = serve(lan=True, port=server.port)
    server.ask("move", first_move(server.ask("game")))
    page.click(".hand .legal")
    page.tap("download")
    (record,) = asc.read_records(page.downloaded("ascenseur-record*"))
    assert (record.names, record.rounds[0].bids[1]) == (("Host", "Bo", "random"), 0)

    page.open(server.own_url)
    page.tap("new", "start")
    page.wait_for("h1", "Round 1 of 19")
