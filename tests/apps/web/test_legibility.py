"""Nothing is clipped, covered or out of sight, on the screens that phones have."""

import pytest
from apps.web import keeping, playing
from apps.web.serving import first_move

NAMES = ["Alexandra", "Christopher", "Jean-Baptiste", "Екатерина", "Marguerite"]
SCREENS = {
    "small": ((360, 640), {}, "100%"),
    "large text": ((360, 640), {}, "150%"),
    "on its side": ((667, 375), {}, "100%"),
    "a notch": ((390, 844), {"top": 47, "bottom": 34}, "100%"),
    "a notch on its side": ((844, 390), {"left": 47, "right": 47, "bottom": 21}, "100%"),
}
FAULTS = """([selector, insets]) => {
  const all = [...document.querySelectorAll(selector)].filter((each) => each.offsetWidth);
  const faults = all.length ? [] : [`no ${selector}`];
  const { left = 0, right = 0, top = 0, bottom = 0 } = insets;
  for (const each of all) {
    const box = each.getBoundingClientRect(), text = each.textContent || each.className;
    if (each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 2)
      if (getComputedStyle(each).overflow !== "visible") faults.push(`${text} is clipped`);
    const isFixed = !each.closest("main, dialog");
    if (box.left < left || box.right > innerWidth - right + 1
        || (isFixed && (box.top < top || box.bottom > innerHeight - bottom + 1)))
      faults.push(`${text} is out of sight`);
    for (const other of all.filter((one) => !one.contains(each) && !each.contains(one))) {
      const its = other.getBoundingClientRect();
      const isApart = each.closest("main") !== other.closest("main");
      if (!isApart && Math.min(box.right, its.right) - Math.max(box.left, its.left) > 1
          && Math.min(box.bottom, its.bottom) - Math.max(box.top, its.top) > 1)
        faults.push(`${text} meets ${other.textContent}`);
    }
  }
  return faults;
}"""


@pytest.fixture(params=SCREENS)
def screen(request, phones):
    """A phone, and a function that lists what is wrong with some elements of its page."""
    (width, height), insets, text_size = SCREENS[request.param]

    def faults(page, selector):
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setSafeAreaInsetsOverride", {"insets": insets})
        page.evaluate("(size) => (document.documentElement.style.fontSize = size)", text_size)
        return page.evaluate(FAULTS, [selector, insets])

    return phones(viewport={"width": width, "height": height}, locale="ru"), faults


def test_five_names_in_the_score_keeper(screen):
    phone, faults = screen
    page = keeping.opened(phone)
    keeping.set_up(page, *NAMES)
    keeping.tap(page, 1, 0, 0, 0, 1, *["made"] * 4, 0)
    assert faults(page, ".facts dd, .round .name, .count, .keys button, nav a") == []
    for name, selector in (("standings", ".standings .name"), ("sheet", ".sheet thead span")):
        keeping.tap(page, f"tab-{name}")
        page.wait_for_selector(selector)
        assert faults(page, f"h1, {selector}") == []


@pytest.mark.parametrize(("players", "cards"), [(5, 10), (8, 6)])
def test_a_full_table_with_hints(screen, serve, players, cards):
    (phone, faults), server = screen, serve(lan=True, seed=3)
    guests = [{"seat": seat} for seat in range(1, 5)]
    table = {"bots": ["heuristic"] * (players - 5), "guests": guests, "name": NAMES[0]}
    server.ask("game", table | {"rules": {"schedule": [cards]}})
    for seat, name in enumerate(NAMES[1:], 1):
        server.guest().ask("sit", {"seat": seat, "name": name})
        server.ask("seat", {"seat": seat, "change": "stand-in"})
    page = playing.as_host(phone, server)
    parts = "h1, .tools button, .who, .plate, .slot, .centre, .dock .bar > *, .bids button, .tag"
    for _ in range(3):
        page.wait_for_selector(".dock[aria-busy=false] .legal")
        playing.tap(page, "hint")
        assert faults(page, parts) == []
        assert page.locator(".tag").evaluate_all(
            "(tags) => tags.every((tag) => { tag.scrollIntoView({ block: 'nearest' });"
            "  const { right, y, height } = tag.getBoundingClientRect();"
            "  return document.elementFromPoint(right - 3, y + height / 2) === tag })"
        )
        game = server.ask("move", first_move(server.ask("game")))
        page.locator(
            f".hand button:nth-child({len(game['frames'][-1]['hand'])}):last-child"
        ).wait_for()
        page.wait_for_selector(".tag", state="detached")
