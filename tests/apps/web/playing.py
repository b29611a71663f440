"""Using the table, in a test."""

import time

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

# What a phone does to a page when its screen goes off, and comes on again.
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def at_table(phone, url):
    page = phone.new_page()
    page.add_init_script(NO_WAITING)
    page.goto(url)
    return page


def as_host(phone, server):
    """A page on the device that `server` itself asks from."""
    cookies = [
        {"name": name, "value": value, "url": server.url} for name, value in server.jar.items()
    ]
    phone.add_cookies(cookies)
    return at_table(phone, server.url)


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


def ask_for_a_seat(page, name):
    page.fill("[name=name]", name)
    press(page, "sit")
    page.get_by_text("The host sees that you are waiting").wait_for()


def opponents(host):
    """Who the set-up has in each seat but the host's."""
    host.wait_for_selector("[name=bot]")
    return host.locator("[name=bot] option:checked").all_text_contents()


def hand(page):
    page.wait_for_selector(".hand .card")
    return page.locator(".hand button").evaluate_all("(all) => all.map((e) => e.dataset.key)")


def to_act(pages):
    """The page of the person whose turn it is, once all show that round. None at the end."""
    deadline = time.monotonic() + 120
    while not all(page.locator("[data-key=download]").count() for page in pages):
        assert time.monotonic() < deadline, [page.inner_text("#app") for page in pages]
        for page in pages:
            if page.locator("[data-key=next]:enabled").count():
                press(page, "next")
        ready = [page for page in pages if page.locator(".dock[aria-busy=false] .legal").count()]
        if ready and len({page.inner_text("h1") for page in pages}) == 1:
            return ready[0]
    return None


def step(pages):
    if page := to_act(pages):
        lowest_move(page).tap()
        settled(page)
    return page


def downloaded_record(page):
    with page.expect_download() as download:
        press(page, "download")
    (record,) = asc.read_records(download.value.path())
    return record
