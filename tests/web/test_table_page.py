"""The table, as a person uses it on a phone."""

import json

from faulty_bots import Lowest
from support import SAMPLES

import ascenseur as asc

# The page's pauses are noted and not waited for.
NO_WAITING = """
  const later = setTimeout;
  window.pauses = [];
  window.setTimeout = (action, ms) => {
    pauses.push([ms, document.querySelectorAll(".felt .card.taking").length]);
    return later(action);
  };
"""


def at_table(phone, server):
    page = phone.new_page()
    page.add_init_script(NO_WAITING)
    page.goto(server.url)
    return page


def settled(page):
    page.wait_for_selector(".dock[aria-busy=false]")
    return page.inner_text("#app")


def tap(page, key):
    page.tap(f'[data-key="{key}"]', force=True)
    return settled(page)


def lowest_move(page):
    keys = page.locator(".legal").evaluate_all("(all) => all.map((each) => each.dataset.key)")
    moves = [key.removeprefix("move-") for key in keys]
    lowest = min(moves, key=lambda move: int(move) if move.isdigit() else asc.Card.parse(move))
    return page.locator(f"[data-key=move-{lowest}]")


def test_a_whole_game_with_a_reload_a_restart_and_double_taps(phone, serve):
    server = serve(seed=2)
    page = at_table(phone, server)
    page.select_option("[name=players]", "3")
    page.select_option("[data-key=bot-0]", "heuristic")
    page.select_option("[data-key=bot-1]", "random")
    page.fill("[name=peak]", "30")
    page.tap("[data-key=start]")
    page.locator(".problem", has_text="does not fit 3 players").wait_for()
    page.fill("[name=peak]", "3")
    tap(page, "start")
    moves = 0
    while not page.locator("[href='api/record']").count():
        if page.locator("[data-key=next]").count():
            tap(page, "next")
            continue
        moves += 1
        if moves == 4:
            assert [ms for ms, winners in page.evaluate("pauses") if winners] == [1500]
            tap(page, "hint")
            assert page.locator(".legal .tag").count() == page.locator(".legal").count()
            assert "Your chance of the game" in tap(page, "hint")
        if moves in (7, 8):
            before = settled(page)
            if moves == 8:
                server.stop()
                lowest_move(page).tap()
                assert "does not answer" in settled(page)
                server = serve(port=server.port)
            page.reload()
            assert settled(page) == before
        lowest_move(page).evaluate("(move) => { move.click(); move.click() }")
        settled(page)
    with page.expect_download() as download:
        page.tap("[href='api/record']")
    (record,) = asc.read_records(download.value.path())
    expected = asc.play_game([Lowest, "heuristic", "random"], asc.Rules(3, peak=3), seed=2)
    assert record.rounds == expected.rounds
    assert page.locator(".score").all_text_contents() == [f"Total{n}" for n in record.totals]

    assert "was better" in tap(page, "review")
    assert [page.locator(f".tag.{kind}").count() for kind in ("best", "worse")] == [1, 1]
    assert "2 of" in tap(page, "later")


def test_house_rules_at_a_table_of_eight_stay_in_sight(phone, serve):
    server = serve(bots=["random"], rules={"players": 8, "schedule": [1, 6], "duty": "beat"})
    page = at_table(phone, server)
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
    rules = json.loads(server.session._path.read_text())["rules"]
    assert (rules["duty"], rules["bidding"], rules["blind"]) == ("beat", "sealed", True)


def test_the_table_that_version_1_remembered_is_proposed(phone, serve):
    kept = json.loads((SAMPLES / "browser-v1.json").read_text(encoding="utf-8"))["ascenseur-table"]
    server = serve()
    kept["proposed"] = server.send("/api/choices").text
    page = at_table(phone, server)
    page.wait_for_selector("form")
    page.evaluate("(text) => localStorage.setItem('ascenseur-table', text)", json.dumps(kept))
    page.reload()
    assert [page.input_value(f"[name={name}]") for name in ("bot", "peak")] == ["random", "5"]
