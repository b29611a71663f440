"""Using the table, in a test."""

import ascenseur as asc

# The page's pauses are noted and not waited for.
NO_WAITING = """
  const later = setTimeout;
  window.pauses = [];
  window.setTimeout = (action, ms) => later(() => {
    pauses.push([ms, document.querySelectorAll(".felt .card.taking").length]);
    action();
  });
"""


def at_table(phone, url):
    page = phone.new_page()
    page.add_init_script(NO_WAITING)
    page.goto(url)
    return page


def settled(page):
    page.wait_for_selector(".dock[aria-busy=false]")
    return page.inner_text("#app")


def press(page, *keys):
    for key in keys:
        page.tap(f'[data-key="{key}"]:enabled')


def tap(page, key):
    press(page, key)
    return settled(page)


def lowest_move(page):
    keys = page.locator(".legal").evaluate_all("(all) => all.map((each) => each.dataset.key)")
    moves = [key.removeprefix("move-") for key in keys]
    lowest = min(moves, key=lambda move: int(move) if move.isdigit() else asc.Card.parse(move))
    return page.locator(f"[data-key=move-{lowest}]")


def seat_friends(host, *players, name="Ann"):
    """Fill in the set-up: "=" stands for a friend."""
    host.select_option("[name=players]", str(len(players) + 1))
    for number, player in enumerate(players):
        host.select_option(f"[data-key=bot-{number}]", player)
    host.fill("[name=name]", name)


def sit_down(page, name):
    page.fill("[name=name]", name)
    press(page, "sit")
    page.wait_for_selector(".dock")
