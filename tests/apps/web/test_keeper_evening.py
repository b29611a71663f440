"""The score keeper from one game to the next: its rules, its Undo, its files and its words."""

import shutil

import pytest
from apps.web.keeping import answer, change, exported, open_file, opened, set_up, standings, tap
from apps.web.looking import is_in_sight

from ascenseur.apps.scorekeeper.scorebook import Scorebook

SCREENS = [(360, 640), (568, 320), (1280, 800)]


def on_screen(phones, width, height, **settings):
    return opened(phones(viewport={"width": width, "height": height}, **settings))


def middle_of(page, key):
    box = page.locator(f"[data-key={key}]").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def games_kept(page):
    tap(page, "tab-more", "past")
    page.wait_for_selector("[data-key^=open-]")
    return page.locator("[data-key^=open-]").count()


def test_two_games_under_our_own_dials_with_a_round_undone_and_an_older_export(phone):
    page = opened(phone)
    page.select_option("[name=scoring]", "dials")
    page.fill('[name="made.points"]', "20")
    page.fill('[name="missed.per_off"]', "-3")
    page.select_option("[name=scoring]", "classic")
    for seat, name in enumerate(("Ann", "Bo")):
        page.fill(f"[data-key=name-{seat}]", name)
    page.fill("[name=peak]", "2")
    page.select_option("[name=scoring]", "dials")
    tap(page, "start")

    rounds = [(1, 1, 1, 0), (1, 0, 1, 1), (0, 0, 0, 1)]
    totals = {"Ann": 21 - 3 + 20, "Bo": -3 + 21 - 3}
    tap(page, *rounds[0])
    older = shutil.copy(exported(page), "older.json")
    tap(page, "tab-round", *rounds[1], *rounds[2])
    page.get_by_role("heading", name="Ann wins").wait_for()
    spot = middle_of(page, "undo")
    for _ in range(4):
        page.touchscreen.tap(*spot)
    assert page.inner_text("h1") == "Round 3 of 3"
    assert page.locator("[data-key^=bids-]").all_inner_texts() == ["", ""]
    tap(page, *["redo"] * 4)
    assert standings(page) == totals

    open_file(page, older)
    options = page.locator("dialog .tick")
    options.first.wait_for()
    assert "Rounds played: 3 of 3 · Ann 38 and Bo 15" in options.nth(0).inner_text()
    assert "Rounds played: 1 of 3 · Ann 21 and Bo −3" in options.nth(1).inner_text()
    answer(page)
    page.get_by_role("heading", name="Ann wins").wait_for()
    assert games_kept(page) == 1

    tap(page, "tab-round", "new", "start", *rounds[0], *rounds[1], *rounds[2])
    assert standings(page) == totals
    assert Scorebook.load(exported(page)).sheet().to_dict()["totals"] == totals
    assert games_kept(page) == 2


def test_copies_that_have_parted_are_both_kept_unless_the_person_chooses(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo")
    tap(page, 1, 1, 1, 0)
    file = exported(page)
    tap(page, "tab-round", "undo", "undo", 0, 1)
    open_file(page, file)
    answer(page)
    page.wait_for_selector(".pad")
    assert games_kept(page) == 2
    assert "Ann 11" in page.inner_text("main")
    assert "Bo 11" in page.inner_text("main")


@pytest.mark.parametrize("typed", ["", "0"])
def test_blank_dials_are_refused(phone, typed):
    page = opened(phone)
    page.fill("[data-key=name-0]", "Ann")
    page.fill("[data-key=name-1]", "Bo")
    page.select_option("[name=scoring]", "dials")
    for dial in page.locator(".dials input").all():
        dial.fill(typed)
    tap(page, "start")
    assert "everyone would score 0" in page.inner_text("form .problem")


@pytest.mark.parametrize(("width", "height"), SCREENS)
def test_undo_redo_and_the_keys_never_move(phones, width, height):
    page = on_screen(phones, width, height, locale="ru")
    set_up(page, "Екатерина Александровна", "Bo", "Cy")
    undo, redo, zero = (middle_of(page, key) for key in ("undo", "redo", "key-0"))
    for key in (0, 0, 0, 0, 0):
        tap(page, key)
        assert middle_of(page, "key-0") == zero
    entries = [1, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1]
    tap(page, *entries)
    page.wait_for_selector(".over")
    for spot in [undo] * 18 + [redo] * 18:
        assert (middle_of(page, "undo"), middle_of(page, "redo")) == (undo, redo)
        page.touchscreen.tap(*spot)
    assert page.is_visible(".over")


def test_undo_takes_back_a_change_of_names_even_after_a_reload(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo")
    tap(page, 1, 1, 1, 0, "tab-more", "rename")
    page.locator("dialog input").first.fill("Anna")
    answer(page)
    page.wait_for_selector(".pad")
    page.reload()
    tap(page, "undo")
    assert page.inner_text(".undone") == "Undone: the change of names"
    assert standings(page) == {"Ann": 11, "Bo": 0}
    tap(page, "tab-round", "redo")
    assert standings(page) == {"Anna": 11, "Bo": 0}


def test_four_zeros_300_ms_apart_are_four_bids_and_a_dropped_tap_shows(phone):
    page = opened(phone)
    set_up(page, *"ABCDEF")
    # The page takes 100 ms over each tap, as a finger does to lift.
    page.evaluate("addEventListener('pointerup', () => passTime(100), true)")
    page.evaluate("window.msBetweenPresses = 200")
    spot = middle_of(page, "key-0")
    for _ in range(4):
        page.touchscreen.tap(*spot)
    assert "".join(page.locator("[data-key^=bids-]").all_inner_texts()) == "0000"

    page.evaluate("window.msBetweenPresses = 20")
    page.evaluate("() => { Element.prototype.animate = function () { self.ringed = this } }")
    page.touchscreen.tap(*spot)
    assert "".join(page.locator("[data-key^=bids-]").all_inner_texts()) == "0000"
    assert page.evaluate("self.ringed.dataset.key") == "key-0"


def test_russian_labels_say_what_they_do(phones):
    page = opened(phones(locale="ru"))
    set_up(page, "Ann", "Bo", peak=1)
    tap(page, "tab-more", "sitOut")
    assert page.inner_text("dialog h2") == "Кто играет"
    assert page.locator("dialog :checked").count() == 2
    tap(page, "cancel", "tab-round", 1, 1, 1, 0)
    page.reload()
    tap(page, "undo")
    assert page.locator("dialog button").all_inner_texts() == ["Отмена", "Возобновить"]


def test_a_game_of_nine_ends_on_its_winner(phone):
    page = opened(phone)
    set_up(page, *"ABCDEFGHI", peak=1)
    tap(page, 1, *[0] * 7, 1, 1, *[0] * 8)
    page.get_by_role("heading", name="A wins").wait_for()
    assert is_in_sight(page.locator("main .standings .name").first)


def test_a_round_can_be_tapped_in_the_sheet_of_a_small_phone_on_its_side(phones):
    page = on_screen(phones, 568, 320, locale="ru")
    set_up(page, "Alexandra", "Christopher", "Jean-Baptiste", "Екатерина")
    tap(page, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 2)
    change(page, "adjust", points="5", reason="misdeal")
    tap(page, "tab-sheet")
    for selector in ("[data-key=round-1]", "[data-key=round-2]", "thead th:nth-child(2)"):
        assert is_in_sight(page.locator(f".sheet {selector}")), selector


@pytest.mark.parametrize("locale", ["en", "fr", "ru"])
def test_a_long_dealers_name_leaves_the_trumps_whole(phones, locale):
    page = opened(phones(locale=locale))
    set_up(page, "Ann", "Marie-Antoinette de la Tour d’Auvergne")
    for fact in page.locator(".facts div:not(.dealer) dd").all():
        assert fact.evaluate(
            "(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 2"
        )
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_says_what_happened(phone):
    page = opened(phone)
    set_up(page, "Ann", "Bo", "Cy")
    tap(page, 0, 0, 0, "bids-0")
    assert "may not bid" not in page.inner_text(".pad")
    tap(page, 0, 0, 0, 1)

    change(page, "adjust", seat=0, points="4")
    tap(page, "tab-sheet")
    assert page.inner_text(".footnotes") == "* Round 2 · Ann −4"
    assert page.locator(".sheet td:nth-child(2) b").all_inner_texts() == ["10", "6*"]
    tap(page, "tab-round", 0, 0, 0, 0, 0, 2, "tab-sheet")
    page.wait_for_selector(".sheet")
    assert page.locator(".sheet td:nth-child(2) b").all_inner_texts() == ["10", "6*", "6"]

    for what, words in (("skipRound", "the skipping of round 3"), ("endEarly", "the early end")):
        change(page, what)
        page.wait_for_selector(".over")
        tap(page, "undo")
        assert page.inner_text(".undone") == f"Undone: {words}"
