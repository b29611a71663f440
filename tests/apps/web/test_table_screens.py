"""What the table's page shows as people, games and pages come and go."""

import re
import shutil
from pathlib import Path

import pytest
from apps.web.looking import is_in_sight
from apps.web.playing import (
    as_host,
    ask_for_a_seat,
    at_table,
    hand,
    lowest_move,
    opponents,
    press,
    settled,
    sit_down,
    tap,
)
from apps.web.serving import BREAKS_ONCE, SHORT_GAME, first_move
from support import SAMPLES

import ascenseur as asc

WITH_A_FRIEND = {"bots": ["random"], "guests": [{"seat": 1}], "name": "Ann"}


def play_rounds(server, rounds):
    game = server.ask("game")
    while len(game["sheet"]) < rounds:
        game = server.ask("move", first_move(game))
    return game


def bo_at_table(phone, server, schedule, **table):
    server.ask("game", WITH_A_FRIEND | {"rules": {"schedule": schedule}} | table)
    bo = at_table(phone, server.invitation)
    sit_down(bo, "Bo")
    return bo


def test_no_card_is_drawn_while_the_friends_code_is_shown(phones, serve):
    server = serve(lan=True)
    server.ask("game", WITH_A_FRIEND | {"rules": {"schedule": [5]}})
    page = as_host(phones(viewport={"width": 1280, "height": 800}), server)
    page.wait_for_selector("dialog .invitation img")
    assert page.locator(".card").count() == 0
    server.guest().ask("sit", {"seat": 1, "name": "Bo"})
    press(page, "free-1")
    page.locator("[data-key=cancel]").last.tap()
    assert (page.locator("dialog").count(), page.locator(".card").count()) == (1, 0)
    page.keyboard.press("Escape")
    assert len(hand(page)) == 5


def test_a_device_that_is_taken_back_loses_the_hosts_hand_at_once(phones, serve):
    server = serve(lan=True)
    server.ask("game", SHORT_GAME)
    laptop = as_host(phones(), server)
    phone = at_table(phones(), server.own_url)
    number = phone.locator("section h2").inner_text().split()[-1]
    press(laptop, f"agree-{number}")
    laptop.tap("dialog .primary")
    assert hand(phone) == hand(laptop)
    press(laptop, "menu", "seats", f"take-back-{number}")
    phone.get_by_text("No seat is free").wait_for()
    assert phone.locator(".card").count() == 0

    phone.goto(server.own_url)
    press(phone, "as-friend")
    phone.get_by_text("No seat is free").wait_for()


def test_a_hint_that_comes_after_hints_are_turned_off_is_not_drawn(phone, serve):
    server = serve()
    server.ask("game", SHORT_GAME)
    settled(page := at_table(phone, server.url))
    held = []
    page.route("**/api/hint", lambda route: held.append((route, route.fetch())))
    press(page, "hint")
    while not held:
        page.wait_for_timeout(10)
    server.ask("hints", {"allowed": False})
    page.wait_for_selector("[data-key=hint]", state="detached")
    route, answer = held[0]
    route.fulfill(response=answer)
    assert (answer.status, "Expected points" in settled(page)) == (200, False)
    press(page, "menu", "new")
    assert page.input_value("[name=hints]") == "false"


def test_a_friend_in_a_new_browser_is_given_the_seat_in_which_a_bot_stands_in(phones, serve):
    server = serve(lan=True)
    old_phone = bo_at_table(phones(), server, [3])
    cards = hand(old_phone)
    server.ask("seat", {"seat": 1, "change": "stand-in"})
    ann = as_host(phones(), server)
    bo = at_table(phones(), server.invitation)
    ask_for_a_seat(bo, "Bo")
    press(ann, "see-waiting")
    offers = ann.locator(".unseated button").all_inner_texts()
    assert offers == ["In place of Bo", "In place of random"]
    press(ann, "give-1")
    assert hand(bo) == cards
    old_phone.get_by_text("No seat is free").wait_for()


def test_the_form_for_the_next_game_offers_who_comes_while_it_is_open(phones, serve):
    server = serve(lan=True)
    ann = as_host(phones(), server)
    ann.fill("[name=peak]", "2")
    ann.select_option("[name=players]", "3")
    di = at_table(phones(), server.invitation)
    ask_for_a_seat(di, "Di")
    ann.get_by_text("Waiting for a seat: Di").wait_for()
    ann.select_option("[data-key=bot-1]", label="Di")
    ann.select_option("[name=language]", "fr")
    assert (opponents(ann), ann.input_value("[name=peak]")) == (["expert", "Di"], "2")
    press(ann, "start")
    assert "Round 1 of 3" in settled(di)


def test_of_two_freed_seats_each_has_their_own_ticked(phones, serve):
    server = serve(lan=True)
    server.ask("game", WITH_A_FRIEND | {"guests": [{"seat": 1}, {"seat": 2}]})
    for seat, name in ((1, "Bob"), (2, "Chloé")):
        server.guest().ask("sit", {"seat": seat, "name": name})
        server.ask("seat", {"seat": seat, "change": "free"})
    page = at_table(phones(), server.invitation)
    page.fill("[name=name]", "Di")
    assert page.locator("[name=seat]:enabled").count() == 0
    page.fill("[name=name]", "chloé")
    assert page.input_value("[name=seat]:checked") == "2"


def test_a_page_left_open_is_offered_the_next_game_at_once(phone, serve):
    server = serve(lan=True)
    bo = bo_at_table(phone, server, [1, 2, 1, 2])
    server.ask("seat", {"seat": 1, "change": "stand-in"})
    play_rounds(server, 3)
    bo.locator(".dock", has_text="Next round").wait_for()
    play_rounds(server, 4)
    server.ask("game", SHORT_GAME | {"guests": [{"seat": 1, "person": server.friend_id("Bo")}]})
    press(bo, "follow")
    bo.get_by_role("heading", name="Waiting for Ann").wait_for()


def test_a_friend_sees_that_a_bot_is_mended_and_that_the_game_is_ended(phone, serve):
    Path("mine.py").write_text(BREAKS_ONCE)
    server = serve(lan=True, bots=["mine.py:Bot"], seed=1)
    bo = bo_at_table(phone, server, [2], bots=["Bot"])
    server.ask("move", first_move(server.ask("game")))
    bo.wait_for_selector(".bids .legal")
    lowest_move(bo).tap()
    bo.get_by_role("heading", name="Waiting for Ann").wait_for()
    server.ask("move", first_move(server.ask("game")))
    bo.wait_for_selector(".dock[aria-busy=false] .hand .legal")
    Path("broken").touch()
    lowest_move(bo).tap()
    bo.locator(".trouble", has_text="cannot go on").wait_for()
    settled(bo)
    Path("broken").unlink()
    server.ask("game")
    bo.wait_for_selector(".trouble:empty", state="attached")
    server.ask("end", {})
    bo.get_by_text("The host has ended the game").wait_for()


def test_an_earlier_round_without_a_mistake_is_shown_as_itself(phone, serve):
    server = serve(seed=1)
    game = server.ask("game", SHORT_GAME | {"rules": {"schedule": [1, 5]}})
    best_bid = server.ask("hint", {"turn": game["turn"]})[0]["move"]
    server.ask("move", {"turn": game["turn"], "move": best_bid})
    play_rounds(server, 1)
    settled(page := at_table(phone, server.url))
    press(page, "sheet", "review-0")
    page.get_by_role("heading", name="No clear mistake").wait_for()
    assert page.inner_text("header div").split("\n") == ["Round 1 of 2", "1 card"]
    assert f"You bid {best_bid} and took" in page.inner_text(".dock")
    assert "Round 2 of 2" in tap(page, "leave")


def test_earlier_games_show_their_scores_and_rules_and_can_be_deleted(phone, serve):
    for number in range(2, 23):
        shutil.copy(SAMPLES / "play-v2.json", f"game-{number}.json")
    server = serve(seed=1)
    server.ask("game", SHORT_GAME)
    totals = play_rounds(server, 1)["sheet"][-1]["totals"]
    server.ask("game", SHORT_GAME)
    page = at_table(phone, server.url)
    press(page, "menu", "new")
    finished = page.locator(".earlier", has_text="Finished").inner_text()
    assert f"You: {totals[0]} and random: {totals[1]}" in finished
    assert page.locator(".earlier", has_text="Bids: Sealed").count() == 21
    with page.expect_download() as download:
        press(page, "download-game-record.jsonl")
    assert list(next(asc.read_records(download.value.path())).totals) == totals
    press(page, "sheet-game-record.jsonl")
    assert page.locator("dialog td b").all_inner_texts() == [str(total) for total in totals]
    press(page, "cancel", "delete-game-2.json")
    page.tap("dialog .primary")
    page.wait_for_selector("dialog", state="detached")
    assert (page.locator(".earlier").count(), Path("game-2.json").exists()) == (21, False)


@pytest.mark.parametrize(("width", "height"), [(360, 640), (568, 320)])
def test_the_sheet_opens_at_the_latest_totals_under_their_names(phones, serve, width, height):
    server = serve(seed=1)
    server.ask("game", {"bots": ["random"] * 3, "rules": {"schedule": [1] * 19}})
    play_rounds(server, 17)
    page = at_table(phones(viewport={"width": width, "height": height}), server.url)
    press(page, "sheet")
    for selector in ("thead th:last-child", "tbody tr:last-child td:last-child b"):
        assert is_in_sight(page.locator(f"dialog {selector}")), selector


def test_a_reload_shows_your_bid_and_back_returns_to_the_table(phone, serve):
    server = serve(seed=1)
    server.ask("game", SHORT_GAME | {"rules": {"schedule": [1, 2]}})
    play_rounds(server, 1)
    page = at_table(phone, server.url + "score/")
    page.goto(server.url)
    assert "Your bid" in settled(page)
    page.reload()
    at_the_bid = settled(page)
    assert "Your bid" in at_the_bid
    for keys, opened in (("menu new", "form .seating"), ("sheet review-0", "[data-key=leave]")):
        press(page, *keys.split())
        page.wait_for_selector(opened)
        page.evaluate("history.back()")
        page.wait_for_selector(opened, state="detached")
        assert settled(page) == at_the_bid
    press(page, "sheet", "cancel")
    page.evaluate("history.back()")
    page.wait_for_url("**/score/")


def test_the_form_says_which_house_rules_are_on(phone, serve):
    server = serve()
    server.ask("game", SHORT_GAME | {"rules": {"peak": 2, "deck": 32, "duty": "beat"}})
    page = at_table(phone, server.url)
    press(page, "menu", "new")
    assert page.inner_text("summary .in-force") == "Deck: 32 cards · You must: Also beat"


@pytest.mark.parametrize(
    ("rounds", "verdict"), [(2, "Too few rounds"), (8, "Compared with expert")]
)
def test_a_review_has_par_and_an_interval_only_over_enough_rounds(phone, serve, rounds, verdict):
    server = serve(seed=2)
    server.ask("game", SHORT_GAME | {"rules": {"schedule": [2] * rounds}})
    total = play_rounds(server, rounds)["sheet"][-1]["totals"][0]
    page = at_table(phone, server.url)
    tap(page, "review")
    text = page.inner_text(".rating").replace("−", "-")
    assert (text.startswith(verdict), "95%" in text) == (True, rounds == 8)
    parts = re.search(r"par (-?\d+), skill (\S+), luck (\S+)\.", text).groups()
    assert sum(map(int, parts)) == total


def test_a_fifth_page_stops_the_oldest_which_says_so(phone, serve):
    server = serve()
    server.ask("game", SHORT_GAME)
    pages = []
    for _ in range(5):
        pages.append(at_table(phone, server.url))
        settled(pages[-1])
    pages[0].locator(".trouble", has_text="This page has stopped").wait_for()
    opened_again = pages[0].evaluate(
        """() => {
          let streams = 0;
          const real = EventSource;
          EventSource = class extends real { constructor(to) { super(to); streams++ } };
          dispatchEvent(new Event("online"));
          return streams;
        }"""
    )
    assert opened_again == 0
    assert [page.inner_text(".trouble") for page in pages[1:]] == [""] * 4
    press(pages[0], "listen")
    pages[0].wait_for_selector(".trouble:empty", state="attached")
    pages[1].locator(".trouble", has_text="This page has stopped").wait_for()


def test_a_friend_called_by_this_languages_word_for_you_is_told_apart(phones, serve):
    server = serve(lan=True)
    server.ask("game", WITH_A_FRIEND)
    server.guest().ask("sit", {"seat": 1, "name": "Vous"})
    settled(page := as_host(phones(locale="fr"), server))
    assert page.locator(".who").all_inner_texts() == ["Vous", "Vous (2)", "random"]
