"""The table, as a person uses it on a phone."""

import json
from pathlib import Path

import pytest
from apps.web.playing import as_host, at_table, lowest_move, press, settled, tap
from apps.web.serving import BREAKS_ONCE, SAVE, SHORT_GAME, first_move
from faulty_bots import Lowest
from support import SAMPLES

import ascenseur as asc
from ascenseur.apps.web import refusals
from ascenseur.apps.web.pages import page as page_text


def test_a_whole_game_with_a_reload_a_restart_and_double_taps(phone, serve):
    server = serve(seed=2)
    page = at_table(phone, server.url)
    page.select_option("[name=players]", "3")
    page.select_option("[data-key=bot-0]", "heuristic")
    page.select_option("[data-key=bot-1]", "random")
    page.fill("[name=peak]", "30")
    page.tap("[data-key=start]")
    page.locator(
        ".problem", has_text="With 3 players and 52 cards, a hand has from 1 to 17"
    ).wait_for()
    page.fill("[name=peak]", "3")
    tap(page, "start")
    moves = 0
    while not page.locator("[data-key=download]").count():
        if page.locator("[data-key=next]").count():
            tap(page, "next")
            continue
        moves += 1
        if moves == 4:
            assert [ms for ms, winners in page.evaluate("pauses") if winners] == [1500]
            tap(page, "hint")
            assert page.locator(".legal .tag").count() == page.locator(".legal").count()
            assert "Your chance of winning" in tap(page, "hint")
        if moves in (7, 8):
            before = settled(page)
            if moves == 8:
                server.stop()
                lowest_move(page).tap()
                assert "does not answer" in settled(page)
                server = serve(port=server.port)
                page.wait_for_selector(".trouble:empty", state="attached")
                assert settled(page) == before
            page.reload()
            assert settled(page) == before
        lowest_move(page).evaluate("(move) => { move.click(); move.click() }")
        settled(page)
    with page.expect_download() as download:
        page.tap("[data-key=download]")
    (record,) = asc.read_records(download.value.path())
    expected = asc.play_game([Lowest, "heuristic", "random"], asc.Rules(3, peak=3), seed=2)
    assert record.rounds == expected.rounds
    assert page.locator(".score").all_text_contents() == [f"Total{n}" for n in record.totals]

    assert "was better" in tap(page, "review")
    assert "Too few rounds" in page.inner_text(".rating")
    assert [page.locator(f".tag.{kind}").count() for kind in ("best", "worse")] == [1, 1]
    assert "2 of" in tap(page, "later")


def test_house_rules_at_a_table_of_eight_stay_in_sight(phone, serve):
    server = serve(bots=["random"], rules={"players": 8, "schedule": [1, 6], "duty": "beat"})
    page = at_table(phone, server.url)
    page.select_option("[name=seat]", index=7)
    page.tap("summary")
    page.select_option("[name=bidding]", "sealed")
    page.select_option("[name=blind]", "true")
    assert tap(page, "start").count("Bid ?") == 7
    assert [page.locator(card).count() for card in (".card.held", ".hand .back")] == [7, 1]
    for _ in range(2):
        lowest_move(page).tap()
        settled(page)
    tap(page, "next")
    tap(page, "hint")
    tap(page, "hint")
    assert page.evaluate(
        "[...document.querySelectorAll('.plate, .dock button')].every((each) => {"
        "  const { left, right, top, bottom } = each.getBoundingClientRect();"
        "  return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight })"
    )
    rules = json.loads(SAVE.read_text())["rules"]
    assert (rules["duty"], rules["bidding"], rules["blind"]) == ("beat", "sealed", True)


def test_the_table_that_version_1_remembered_is_proposed(phone, serve):
    kept = json.loads((SAMPLES / "browser-v1.json").read_text(encoding="utf-8"))["ascenseur-table"]
    server = serve()
    flags = {key: server.ask("table")[key] for key in ("bots", "rules")}
    kept["proposed"] = json.dumps(flags, separators=(",", ":"))
    page = at_table(phone, server.url)
    page.wait_for_selector("form")
    page.evaluate("(text) => localStorage.setItem('ascenseur-table', text)", json.dumps(kept))
    page.reload()
    assert [page.input_value(f"[name={name}]") for name in ("bot", "peak")] == ["random", "5"]


def test_the_name_that_version_1_remembered_is_proposed(phone, serve):
    page = as_host(phone, serve(lan=True))
    page.wait_for_selector("form")
    kept = (SAMPLES / "browser-person-v1.json").read_text("utf-8")
    page.evaluate("(text) => localStorage.setItem('ascenseur-person', text)", kept)
    page.reload()
    page.select_option("[data-key=bot-0]", "=")
    assert page.input_value("[name=name]") == "Zoé"


def finish(server):
    game = server.ask("game")
    while not game["winners"]:
        game = server.ask("move", first_move(game))


def downloaded(page):
    with page.expect_download() as download:
        press(page, "download")
    return json.loads(download.value.path().read_text())


def test_a_tab_on_a_finished_game_keeps_to_it_until_asked(phone, serve):
    server = serve(seed=2)
    server.ask("game", SHORT_GAME | {"rules": {"schedule": [5]}})
    finish(server)
    page = at_table(phone, server.url)
    own = downloaded(page)
    tap(page, "review")
    review = page.inner_text("main")
    tap(page, "leave")
    server.ask("game", {"bots": ["heuristic"] * 2, "rules": {"schedule": [1]}})
    finish(server)
    page.wait_for_selector("[data-key=follow]")
    assert downloaded(page) == own
    tap(page, "review")
    assert page.inner_text("main") == review
    press(page, "follow")
    page.get_by_text("heuristic 2", exact=True).wait_for()
    assert downloaded(page)["names"] == ["You", "heuristic", "heuristic#2"]


def test_dealing_during_a_game_asks_and_the_old_one_can_be_opened(phone, serve):
    server = serve()
    first = server.ask("game", SHORT_GAME)
    before = settled(page := at_table(phone, server.url))
    press(page, "menu", "new", "start")
    assert "will be set aside" in page.inner_text("dialog")
    press(page, "cancel")
    assert server.ask("game") == first
    press(page, "start")
    page.tap("dialog .primary")
    page.wait_for_selector("main.game")
    assert server.ask("game")["id"] != first["id"]
    press(page, "menu", "end")
    page.tap("dialog .primary")
    press(page, "reopen-game-2.json")
    page.tap("dialog .primary")
    assert settled(page) == before


def test_a_barred_card_has_its_reason_and_the_rules_are_shown(phone, serve):
    server = serve(seed=1)
    rules = {"schedule": [12], "duty": "beat", "scoring": "rikiki"}
    game = server.ask("game", SHORT_GAME | {"rules": rules, "seat": 1})
    while "beat" not in game["frames"][-1]["duties"]:
        game = server.ask("move", first_move(game))
    page = at_table(phone, server.url)
    assert "You must beat the best card" in settled(page)
    press(page, "menu", "rules")
    for text in ("Also beat", "Made: 10 + 2 per trick · Missed: −2 per trick off"):
        assert text in page.inner_text("dialog")
    press(page, "cancel", "menu", "new")
    assert page.inner_text(".formula") == "Made: 10 + 2 per trick · Missed: −2 per trick off"


def deaf_at_table(phone, server):
    """A page whose first stream brings nothing after the first news."""
    page = phone.new_page()
    page.add_init_script(
        "EventSource = class extends EventSource { constructor(to) { self.stream = super(to) } }"
    )
    page.goto(server.url)
    settled(page)
    page.evaluate("stream.onmessage = null")
    return page


@pytest.mark.parametrize(
    ("locale", "texts"),
    [
        ("fr", ["La partie avait avancé", "ne répond pas", "pas jouables"]),
        ("ru", ["Игра уже ушла", "не отвечает", "играть нельзя"]),
    ],
)
def test_trouble_is_told_in_the_pages_language(phones, serve, locale, texts):
    server = serve()
    game = server.ask("game", SHORT_GAME)
    page = deaf_at_table(phones(locale=locale), server)
    server.ask("move", first_move(game))
    lowest_move(page).tap()
    page.locator(".trouble", has_text=texts[0]).wait_for()
    finish(server)
    press(page, "new")
    page.select_option("[name=scoring]", "dials")
    page.fill('[name="made.per_trick"]', "1000000")
    press(page, "start")
    page.locator("form .problem", has_text=texts[2]).wait_for()
    press(page, "back")
    server.stop()
    page.locator(".trouble", has_text=texts[1]).wait_for()
    page.evaluate("async () => { (await import('play/table.js')).table.outage = '' }")
    with page.expect_event("requestfailed", lambda request: "record" in request.url):
        press(page, "download")
    page.locator(".trouble", has_text=texts[1]).wait_for()


def test_a_connection_that_dies_without_a_word_is_opened_again(phone, serve):
    server = serve()
    game = server.ask("game", SHORT_GAME)
    settled(page := deaf_at_table(phone, server))
    server.ask("move", first_move(game))
    page.evaluate("{ const now = Date.now; Date.now = () => now() + 60_000 }")
    page.get_by_role("heading", name="Your card").wait_for()


def test_a_bot_that_fails_stops_the_game_until_it_is_mended(phone, serve):
    Path("mine.py").write_text(BREAKS_ONCE)
    server = serve(bots=["mine.py:Bot"], seed=1)
    server.ask("move", first_move(server.ask("game", SHORT_GAME | {"bots": ["Bot"]})))
    settled(page := at_table(phone, server.url))
    Path("broken").touch()
    lowest_move(page).tap()
    page.locator(".trouble", has_text="terminal where the server runs").wait_for()
    Path("broken").unlink()
    press(page, "again")
    page.wait_for_selector(".legal")
    assert (page.inner_text(".trouble"), page.locator(".hand .card").count()) == ("", 1)


def test_every_cause_of_a_refusal_has_its_words():
    words = (Path(refusals.__file__).parent / "play" / "refusals.js").read_text(encoding="utf-8")
    assert [cause for cause in refusals.STATUSES if f"  {cause}: [" not in words] == []


@pytest.mark.parametrize("name", ["play", "keeper"])
def test_a_browser_without_import_maps_is_told_what_it_needs(browser, name):
    with browser.new_context() as old:
        page = old.new_page()
        page.set_content(page_text(name).replace('type="importmap"', 'type="unknown"'))
        assert "Chrome 111, Firefox 121, Safari 16.4" in page.inner_text("body")
