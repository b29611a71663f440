"""The second of two taps or keys, 150 ms after the first, does nothing."""

import pytest
from apps.web import keeping, playing


def twice(page, selector):
    """On one spot, whatever is there by then."""
    box = page.locator(selector).bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    in_a_hurry(page, lambda: page.touchscreen.tap(*spot))


def in_a_hurry(page, press):
    press()
    page.wait_for_function("() => !document.querySelector('.waiting')")
    page.evaluate("window.msBetweenPresses = 150")
    press()
    page.evaluate("window.msBetweenPresses = 1000")


def bids(page):
    return "".join(page.locator("[data-key^=bids-]").all_inner_texts())


def test_in_the_score_keeper(phone):
    page = keeping.opened(phone)
    keeping.set_up(page, *"ABCDEFGH", peak=1)
    twice(page, "[data-key=key-0]")
    in_a_hurry(page, lambda: page.keyboard.press("1"))
    in_a_hurry(page, lambda: page.keyboard.press("Enter"))
    in_a_hurry(page, lambda: page.keyboard.press("Space"))
    in_a_hurry(page, lambda: page.click("[data-key=key-1]"))
    assert bids(page) == "01001"
    twice(page, "[data-key=undo]")
    assert bids(page) == "0100"
    for closing in (".primary", "[data-key=cancel]"):
        keeping.tap(page, "tab-more", "rename")
        twice(page, f"dialog {closing}")
        assert page.evaluate("location.hash") == ("#round" if closing == ".primary" else "#more")
    keeping.tap(page, "tab-round")
    page.wait_for_selector(".pad")
    assert bids(page) == "0100"

    # What differs from the last press was meant, however soon it comes.
    page.evaluate("window.msBetweenPresses = 150")
    keeping.tap(page, 1, 0)
    page.keyboard.type("10")
    assert bids(page) == "01001010"


@pytest.mark.parametrize(("width", "height"), [(360, 640), (667, 375), (1200, 760)])
def test_redo_does_not_come_where_undo_was(phones, width, height):
    page = keeping.opened(phones(viewport={"width": width, "height": height}))
    keeping.set_up(page, *"ABCDE")
    keeping.tap(page, 0, 0, 0)
    box = page.locator("[data-key=undo]").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 20, box["y"] + box["height"] / 2)
    assert bids(page) == "0"


def test_at_the_table(phone, serve):
    server = serve(seed=2)
    server.ask("game", {"bots": ["random"], "rules": {"schedule": [10, 10]}})
    playing.settled(page := playing.at_table(phone, server.url))
    playing.tap(page, "move-3")
    before = server.ask("game")
    page.focus("[data-key=hint]")
    in_a_hurry(page, lambda: page.keyboard.press("Enter"))
    assert "Expected points" in playing.settled(page)
    page.keyboard.press("Enter")
    assert "chance of winning" in playing.settled(page)
    for opening, closing in (("sheet", "cancel"), ("menu", "cancel"), ("menu new", "back")):
        playing.press(page, *opening.split())
        twice(page, f"[data-key={closing}]")
        playing.settled(page)
    assert server.ask("game") == before
    box = page.locator(".legal").first.bounding_box()
    in_a_hurry(
        page, lambda: (page.touchscreen.tap(box["x"] + 9, box["y"] + 30), playing.settled(page))
    )
    assert len(server.ask("game")["frames"][-1]["hand"]) == 9
