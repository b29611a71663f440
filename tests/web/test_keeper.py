"""The score keeper, as a person uses it on a phone."""

import json
import shutil
from pathlib import Path

from support import HOSTILE_NAME, SAMPLES, ascenseur, refusal

from ascenseur.table.scorebook import Scorebook
from ascenseur.web.pages import write_keeper


def opened(phone, url=None):
    page = phone.new_page()
    page.goto(url or write_keeper(Path("keeper")).resolve().as_uri())
    return page


def tap(page, *keys):
    for key in keys:
        page.tap(f'[data-key="{f"key-{key}" if isinstance(key, int) else key}"]', force=True)


def set_up(page, *names, peak=2):
    for seat, name in enumerate(names):
        page.fill(f"[data-key=name-{seat}]", name)
    page.fill("[name=peak]", str(peak))
    tap(page, "start")
    page.wait_for_selector(".pad")


def answer(page, **fields):
    """Fill in the dialog that is open, and confirm it."""
    for name, value in fields.items():
        control = page.locator(f'dialog [name="{name.replace("_", "-")}"]')
        if isinstance(value, bool):
            control.set_checked(value)
        else:
            (control.select_option if isinstance(value, int) else control.fill)(str(value))
    page.tap("dialog .primary")


def change(page, what, **fields):
    tap(page, "tab-more", what)
    answer(page, **fields)


def standings(page):
    tap(page, "tab-standings")
    page.wait_for_selector("main .standings")
    names, totals = (page.locator(f"main .standings {c}").all_inner_texts() for c in (".name", "b"))
    return {name: int(total.replace("−", "-")) for name, total in zip(names, totals, strict=True)}


def exported(page):
    tap(page, "tab-more")
    with page.expect_download() as download:
        page.tap(".menu [data-key=export]")
    download.value.save_as("exported.json")
    return Path("exported.json")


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
    assert json.loads(exported(page).read_text(encoding="utf-8"))["version"] == 1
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
    for version in (1, 2, 3):
        tap(page, "tab-more")
        page.set_input_files("[type=file]", sample := SAMPLES / f"score-v{version}.json")
        page.wait_for_selector(".pad")
        assert standings(page) == Scorebook.load(sample).sheet().to_dict()["totals"]
    text = sample.read_text()
    for bad, cause in (
        (text.replace('"version": 3', '"version": 4'), "newer release"),
        (text[:-9], "not a whole game"),
        (text.replace('[0, 2, "out", 2]', '[0, 2, "out", 1]'), "add up to 3"),
        (text.replace('"classic"', '"clasic"'), "scoring"),
    ):
        Path("bad.json").write_text(bad)
        tap(page, "tab-more")
        page.set_input_files("[type=file]", "bad.json")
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
    tap(page, "tab-more", "past")
    assert "plus récente" in page.inner_text("main section .problem")
    tap(page, "tab-more", "new")
    assert page.input_value("[name=scoring]") == "penalty"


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


def test_the_command_writes_the_page_and_replaces_only_its_own():
    for _ in range(2):
        assert "index.html" in ascenseur("score", "--page", "site/keeper").stdout
    assert sum(file.stat().st_size for file in Path("site/keeper").iterdir()) < 150_000
    shutil.copy(SAMPLES / "wide.csv", "site/index.html")
    assert "would replace" in refusal("score", "--page", "site")
