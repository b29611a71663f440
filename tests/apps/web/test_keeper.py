"""The score keeper, as a person uses it on a phone."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from apps.web.keeping import answer, change, exported, open_file, opened, set_up, standings, tap
from support import HOSTILE_NAME, SAMPLES, ascenseur, refusal

from ascenseur.apps.scorekeeper.scorebook import Scorebook
from ascenseur.apps.web.pages import keeper_files, write_keeper


def fits(page):
    return page.evaluate(
        "[document.documentElement, document.querySelector('main')]"
        ".every((each) => each.scrollWidth <= each.clientWidth)"
    )


def test_a_whole_game_offline_with_a_reload_in_the_middle(phone, serve):
    server = serve()
    page = opened(phone, server.url + "score/")
    page.wait_for_function("() => navigator.serviceWorker.controller")
    manifest = phone.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
    server.stop()
    phone.set_offline(True)
    page.reload()

    page.get_by_label("Player 1: Deals first").check()
    set_up(page, "Ирина", "Zoé", "Marc")
    assert page.inner_text(".facts").split("\n")[1::2] == ["1", "Turn a card", "Ирина"]
    tap(page, 1, 0)
    assert "Ирина may not bid 0" in page.inner_text(".pad")
    tap(page, 1, "made", "made", "made")
    assert "add up to 2, not 1" in page.inner_text(".pad")
    tap(page, "missed", 2)
    before = page.inner_text("#app")
    page.reload()
    assert page.inner_text("#app") == before
    assert "No trumps" in before
    tap(page, 1, 0, "made", 0, "made", 0, 0, 0, "made", "made", 1)
    assert page.inner_text("h1") == "Zoé wins"
    totals = {"Zoé": 31, "Marc": 22, "Ирина": 10}
    assert standings(page) == totals
    assert json.loads(ascenseur("score", exported(page), "--json").stdout)["totals"] == totals

    tap(page, "past")
    assert page.inner_text(".records tbody tr").split() == ["Zoé", "1", "1", "100%"]
    tap(page, "tab-more", "new")
    assert page.input_value("[data-key=name-2]") == "Marc"


def test_an_untidy_evening_from_disk(phone):
    page = opened(phone)
    hostile = HOSTILE_NAME[:31]
    set_up(page, "Ann", hostile, "Cy", peak=3)
    tap(page, 1, 0, 0)
    answer(page)  # the barred bid was played
    tap(page, "made", "made", "made")
    change(page, "adjust", seat=1, points="5", reason="<b>misdeal")
    change(page, "latePlayer", name="Di", seat=0, points=10)
    change(page, "sitOut", plays_3=False)
    change(page, "skipRound")
    change(page, "resizeRound", cards=4)
    change(page, "changeDealer", seat=1)
    tap(page, 2, 1, 3, "undo", 2, "made", "missed", "made")
    change(page, "addRound", cards=7)
    assert page.inner_text(".facts").split("\n")[1::2] == ["7", "Turn a card", hostile]
    tap(page, "tab-sheet", "round-1")
    answer(page, tricks_0=0)
    assert "add up to 0, not 1" in page.inner_text("dialog .problem")
    answer(page, tricks_3=1)
    assert "<b>misdeal" in page.inner_text(".footnotes")
    change(page, "endEarly")
    totals = {"Ann": 0, "Di": 22, hostile: 17, "Cy": 0}
    assert standings(page) == totals
    assert Scorebook.load(exported(page)).sheet().to_dict()["totals"] == totals
    assert page.locator("img").count() == 0


def test_a_second_tab_follows_and_never_writes_over(phone):
    first = opened(phone)
    set_up(first, "Ann", "Bo", "Cy")
    second = opened(phone)
    tap(first, 1)
    second.get_by_role("heading", name="Bo bids").wait_for()
    # A tab that slept through a change, as those on a phone do.
    asleep = phone.new_page()
    asleep.add_init_script("addEventListener('storage', (e) => e.stopImmediatePropagation())")
    asleep.goto(first.url)
    tap(second, 1)
    asleep.wait_for_function("() => Object.values(localStorage).join().includes('[1,1,null]')")
    tap(asleep, 0)
    assert "changed in another tab" in asleep.inner_text(".pad")
    assert Scorebook.load(exported(asleep)).rounds()[0].bids == [1, 1, None]


def test_it_says_when_it_cannot_save_and_the_game_goes_on(phone):
    phone.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('full') }")
    page = opened(phone)
    set_up(page, "Ann", "Bo")
    tap(page, 1, 1, "made", 0)
    assert "cannot save" in page.inner_text(".warning")
    assert Scorebook.load(exported(page)).sheet().totals() == [11, 0]


def test_it_opens_what_python_saved_and_refuses_the_rest(phone):
    page = opened(phone)
    for version in (1, 2, 4, 5, "3-dealers", 3):
        open_file(page, sample := SAMPLES / f"score-v{version}.json")
        page.wait_for_selector(".pad")
        assert standings(page) == Scorebook.load(sample).sheet().to_dict()["totals"]
    text = sample.read_text()
    for bad, cause in (
        (text.replace('"version": 3', '"version": 6'), "newer release"),
        (text[:-9], "not a whole game"),
        (text.replace('[0, 2, "out", 2]', '[0, 2, "out", 1]'), "add up to 3"),
        (text.replace('"classic"', '"clasic"'), "scoring"),
    ):
        Path("bad.json").write_text(bad)
        open_file(page, "bad.json")
        page.locator(".problem", has_text=cause).wait_for()
    assert standings(page)["Di"] == 22


def test_what_version_1_kept_in_the_browser_opens_and_a_later_one_is_left_alone(phone):
    kept = json.loads((SAMPLES / "browser-v1.json").read_text(encoding="utf-8"))
    later = {"ascenseur-score:9": {"format": "ascenseur-score", "version": 99}}
    page = opened(phone)
    page.evaluate(
        "(items) => { for (const key in items) localStorage[key] = JSON.stringify(items[key]) }",
        kept | later,
    )
    page.reload()
    assert page.inner_text("h1") == "Manche 2 sur 3"
    assert standings(page) == {"Zoé": 11, "Marc": -1}
    game = Scorebook.load(exported(page))
    assert (game.id, game.date) == ("1798272000000-k3x9qa", "2026-12-26T08:00:00Z")
    tap(page, "tab-more", "past")
    assert "plus récente" in page.inner_text("main section .problem")
    tap(page, "tab-more", "new")
    assert page.input_value("[name=scoring]") == "penalty"
    Path("same-id.json").write_text(
        exported(page).read_text("utf-8").replace(game.id, "9"), "utf-8"
    )
    open_file(page, "same-id.json")
    page.wait_for_selector(".pad")
    assert json.loads(page.evaluate("localStorage['ascenseur-score:9']"))["version"] == 99


def test_twelve_players_by_keyboard_fit_the_screen(phone):
    page = opened(phone)
    page.select_option("[name=language]", "ru")
    page.focus("[data-key=name-0]")
    for seat in range(12):
        page.keyboard.insert_text(f"{seat} {'W' * 36}")
        page.keyboard.press("Enter")
    assert fits(page)
    page.press("[data-key=start]", "Enter")
    page.get_by_role("heading", name="Раунд 1").wait_for()
    page.keyboard.type("0" * 12 + "1" + "0" * 11)
    assert page.inner_text("#spoken").startswith("Раунд 2")
    for screen in ("standings", "sheet", "chart", "more", "round"):
        page.press(f"[data-key=tab-{screen}]", "Enter")
        page.wait_for_selector(f"[data-key=tab-{screen}][aria-current=page]")
        assert fits(page)
        assert not page.locator("button:not([aria-label]):empty").count()


def test_the_deal_and_the_hook_as_people_come_and_go(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo", "Cy", "Di")
    change(page, "sitOut", plays_3=False)
    change(page, "sitOut", plays_3=True)
    assert page.inner_text(".facts div:last-child dd") == "Di"
    tap(page, 0)
    change(page, "sitOut", plays_3=False)
    tap(page, 0)
    assert "Cy may not bid 1" in page.inner_text(".pad")
    tap(page, 0, "bids-0")
    tap(page, 1)
    warning = "The bids add up to 1, which the hook forbids"
    assert warning in page.inner_text(".pad")
    tap(page, "made", "made", "made")
    assert page.inner_text(".facts div:last-child dd") == "Ann"
    tap(page, "tab-sheet")
    assert warning in page.inner_text(".footnotes")
    tap(page, "round-1")
    assert warning in page.inner_text("dialog")
    page.select_option("[name=bid-0]", "0")
    assert warning not in page.inner_text("dialog")


def test_undo_takes_back_one_named_action_and_redo_returns_it(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo", "Cy", "Di", peak=1)
    change(page, "adjust", points="7", sign=1)
    change(page, "latePlayer", name="Ed", seat=0, points=7)
    change(page, "sitOut", plays_1=False, plays_2=False)
    tap(page, 1, 1, 1, "made", "missed")
    before, steps = page.inner_text(".round"), []
    for _ in range(8):
        tap(page, "undo")
        steps.append(page.inner_text(".undone").removeprefix("Undone: "))
    assert steps == [
        *("Cy missed", "Ann took 1", "Di bid 1", "Cy bid 1", "Ann bid 1"),
        *("Ed sits out", "Ed joins", "Ann +7"),
    ]
    assert page.is_disabled("[data-key=undo]")
    tap(page, *["redo"] * 8)
    assert (page.inner_text(".round"), page.inner_text(".undone")) == (before, "")
    tap(page, "missed", "undo", "missed")
    page.reload()
    tap(page, "undo")
    assert "Reopen this finished game?" in page.inner_text("dialog")
    tap(page, "cancel")
    assert page.inner_text("h1") == "Ann wins"
    for language, others in (("fr", {"Annuler"}), ("ru", {"Назад", "Отмена"})):
        tap(page, "tab-more")
        page.select_option("[name=language]", language)
        tap(page, "tab-round")
        assert page.inner_text("[data-key=undo]") not in others


def test_an_adjustment_changes_and_the_next_game_has_the_table_as_it_stood(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo")
    change(page, "adjust", seat=0, points="5")
    change(page, "adjust", seat=1, points="9")
    tap(page, 1, 1, "made", 0)
    change(page, "amend", index=0, seat=1, points="2")
    assert standings(page) == {"Ann": 11, "Bo": -11}
    change(page, "amend", points="0")
    assert standings(page) == {"Ann": 11, "Bo": -2}
    change(page, "latePlayer", name="Cy", seat=0)
    tap(page, "tab-more", "rename")
    page.locator("dialog input").first.fill("Anna")
    answer(page)
    tap(page, "tab-more", "new")
    names = [page.input_value(f"[data-key=name-{seat}]") for seat in range(3)]
    assert names == ["Anna", "Cy", "Bo"]


def test_it_asks_before_a_rounds_bids_are_lost(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo", "Cy")
    tap(page, 1)
    for what in ("skipRound", "resizeRound", "endEarly"):
        change(page, what)
        page.get_by_role("heading", name="This round has bids").wait_for()
        tap(page, "cancel")
    change(page, "skipRound", round=2)
    assert (page.inner_text("h1"), page.inner_text("[data-key=bids-0]")) == ("Round 1 of 2", "1")
    change(page, "skipRound")
    answer(page)
    page.get_by_role("heading", name="Round 1 of 1").wait_for()


def test_it_offers_to_lower_rounds_that_one_deck_cannot_deal(phone):
    page = opened(phone)
    set_up(page, *"ABCDE", peak=10)
    assert not page.locator(".short-deck").count()
    change(page, "latePlayer", name="F")
    assert "it has 52 cards, and a round needs 60" in page.inner_text(".short-deck")
    tap(page, "lower")
    assert max(deal.cards for deal in Scorebook.load(exported(page)).game.deals) == 8
    tap(page, "tab-round", "undo", "enough")
    page.reload()
    assert not page.locator(".short-deck").count()
    change(page, "latePlayer", name="G")
    assert "needs 70" in page.inner_text(".short-deck")


def past_games(page):
    tap(page, "tab-more", "past")
    page.wait_for_selector("[data-key^=open-]")
    return page.locator("section:has([data-key^=open-])").all_inner_texts()


def test_a_copy_of_a_game_stays_one_game_with_its_own_date(phones):
    page = opened(phones(timezone_id="UTC"))
    book = Scorebook.load(SAMPLES / "score-v4.json")
    open_file(page, SAMPLES / "score-v4.json")
    book.correct(0, [1, "out", 1], [0, "out", 1])
    book.save(Path("corrected.json"))
    page.wait_for_selector(".pad")
    open_file(page, "corrected.json")
    page.wait_for_selector(".pad")
    (game,) = past_games(page)
    assert ("December 26, 2026" in game, "Marc 21" in game) == (True, True)
    open_file(page, SAMPLES / "score-v4.json")  # which would take the correction back
    page.get_by_role("heading", name="another version").wait_for()
    page.check("[name=copy-0][value=file]")
    answer(page)
    page.wait_for_selector(".pad")
    (game,) = past_games(page)
    assert "Marc 10" in game

    # An earlier release gave its games no identity.
    book = Scorebook.load(SAMPLES / "score-v3.json")
    book.adjust(0, 50)
    book.save(Path("corrected.json"))
    for _ in range(2):
        open_file(page, SAMPLES / "score-v3.json")
        page.wait_for_selector(".pad")
    for choice, games in (("file", 2), ("both", 3)):
        open_file(page, "corrected.json" if games == 2 else SAMPLES / "score-v3.json")
        page.check(f"[name=copy-0][value={choice}]")
        answer(page)
        page.wait_for_selector(".pad")
        assert len(past_games(page)) == games


def test_all_games_go_to_one_file_and_to_another_browser(phones):
    first, second = opened(phones()), opened(phones())
    open_file(first, SAMPLES / "scores-v1.json")
    first.wait_for_selector("[data-key^=open-]")
    assert "Safari does so after seven days" in first.inner_text(".fleeting")
    for _ in range(2):
        open_file(second, exported(first, "export-all"))
        second.wait_for_selector("[data-key^=open-]")
    assert past_games(second) == past_games(first)
    assert len(past_games(second)) == 2
    first.evaluate("localStorage['ascenseur-score:9'] = 'cut off'")
    open_file(second, file := exported(first, "export-all"))
    second.locator(".problem", has_text="1 game was not opened").wait_for()
    assert "cut off" in file.read_text(encoding="utf-8")
    assert "open it in the score keeper" in refusal("score", file)

    lasting = phones()
    lasting.add_init_script(
        "for (const ask of ['persist', 'persisted'])"
        "  if (navigator.storage) navigator.storage[ask] = async () => true"
    )
    open_file(page := opened(lasting), SAMPLES / "scores-v1.json")
    page.wait_for_selector("[data-key^=open-]")
    assert not page.locator(".fleeting").count()


def test_a_file_that_does_not_open_says_which_do_in_sight(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo")
    whole = (SAMPLES / "score-v4.json").read_bytes()
    Path("cut.json").write_bytes(whole[: whole.index("é".encode()) + 1])
    ascenseur("score", SAMPLES / "wide.csv", "--export", "book.xlsx")
    for file in ("cut.json", "book.xlsx", SAMPLES / "wide.csv"):
        tap(page, "tab-round", "tab-more")
        page.locator("[data-key=open]").scroll_into_view_if_needed()
        page.set_input_files("[type=file]", file)
        problem = page.locator(".problem", has_text="opens .json files")
        assert 0 <= problem.bounding_box()["y"] < 100
        assert ("UTF-8" in problem.inner_text()) == (file == "cut.json")


def test_a_login_page_is_never_kept_as_the_app(phone):
    folder = write_keeper(Path("keeper")).parent
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        page = opened(phone, f"http://127.0.0.1:{host.server_port}/")
        page.wait_for_function("() => navigator.serviceWorker.controller")
        (worker,) = phone.service_workers
        for file in folder.iterdir():
            file.write_text("<h1>Log in</h1>")
        refreshed = "Promise.allSettled(FILES.map(refresh)).then((all) => all.map((e) => e.status))"
        assert worker.evaluate(refreshed) == ["rejected"] * 4
        page.reload()
        set_up(page, "Ann", "Bo")
        for name, data in keeper_files().items():
            (folder / name).write_bytes(data)
        assert worker.evaluate(refreshed) == ["fulfilled"] * 4
        host.shutdown()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_head(self):
        del self.headers["If-Modified-Since"]  # which cannot tell changes within a second
        return super().send_head()


def test_the_command_writes_the_page_and_replaces_only_its_own():
    for _ in range(2):
        assert "index.html" in ascenseur("score", "--page", "site/keeper").stdout
    assert sum(file.stat().st_size for file in Path("site/keeper").iterdir()) < 150_000
    shutil.copy(SAMPLES / "wide.csv", "site/index.html")
    assert "would replace" in refusal("score", "--page", "site")
