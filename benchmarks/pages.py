"""The pages: how soon the server answers and every screen shows a move, and what they weigh."""

import gzip
import json
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import takewhile
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any
from urllib.parse import urlsplit

from ascenseur.apps.web.pages import keeper_files

from .measuring import COMMAND, SEED, Settings, markdown

TABLES = [("expert", 4), ("expert", 8), ("montecarlo", 4)]
PEOPLE = 7
# A page notes the clock when it is clicked, and at the first painting of a changed table.
_STOPWATCH = """
  addEventListener("click", () => (window.clickedAt = Date.now()), true);
  window.watch = () => {
    const felt = () => document.querySelector(".felt").textContent, before = felt();
    window.shownAt = new Promise((shown) => new MutationObserver((_, observer) => {
      if (felt() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => shown(Date.now())));
    }).observe(document.body, { childList: true, characterData: true, subtree: true }));
  };
"""


def tables(settings: Settings) -> Iterator[str]:
    rows = []
    for bot, players in TABLES:
        with _server() as (address, _), closing(HTTPConnection(address)) as connection:
            games = [
                _timed_game(connection, bot, players) for _ in range(1 + settings.scaled(3, 1))
            ]
        row = [f"{players - 1} × `{bot}`"]
        for name in ("move", "hint", "review"):
            times = [ms for game in games[1:] for ms in game[name]]  # the first game warms up
            row.append(f"{statistics.median(times):.0f} / {max(times):.0f}")
        rows.append(row)
    yield markdown(["Opponents", "A move", "A hint", "A round's review"], rows)
    yield _on_every_screen(settings)
    files = keeper_files().values()
    whole, packed = sum(map(len, files)), sum(len(gzip.compress(data)) for data in files)
    yield f"The score keeper's files: {whole / 1e3:.0f} kB, or {packed / 1e3:.0f} kB gzipped."


@contextmanager
def _server(*flags: str) -> Iterator[tuple[str, str]]:
    """Its address on loopback, and all that it printed."""
    command = [*COMMAND, "web", "--port", "0", "--no-browser", "--seed", str(SEED), *flags]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as server,
    ):
        try:
            assert server.stdout
            printed = "".join(takewhile(lambda line: "Ctrl-C" not in line, server.stdout))
            yield urlsplit(re.findall(r"table is at (\S+)", printed)[0]).netloc, printed
        finally:
            server.terminate()


def _ask(connection: HTTPConnection, name: str, body: object = None, cookie: str = "") -> Any:
    headers = {"Content-Type": "application/json", "Cookie": cookie}
    sent = None if body is None else json.dumps(body).encode()
    connection.request("POST" if sent else "GET", f"/api/{name}", sent, headers)
    return json.load(connection.getresponse())


def _on_every_screen(settings: Settings) -> str:
    """Seven people, each in a headless Chromium, and no bot."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        return "The time for a move to reach every screen needs Chromium."
    with _server("--lan") as (address, printed), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        pages = [browser.new_page(viewport={"width": 360, "height": 640}) for _ in range(PEOPLE)]
        for seat, page in enumerate(pages):
            token = re.findall(rf"{'Friends' if seat else 'table is at'}.*?token=(\S+)", printed)[0]
            page.add_init_script(_STOPWATCH)
            page.goto(f"http://{address}/?token={token}")
        cookies = [
            "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
            for page in pages
        ]
        with closing(HTTPConnection(address)) as connection:
            guests = [{"seat": seat} for seat in range(1, PEOPLE)]
            table = {"bots": [], "guests": guests, "rules": {"schedule": [7]}}
            _ask(connection, "game", table, cookies[0])
            for guest, cookie in zip(guests, cookies[1:], strict=True):
                _ask(connection, "sit", guest | {"name": f"Guest {guest['seat']}"}, cookie)
            pages[0].reload()  # past the invitation
            with _hints_without_end(address, cookies) as hints:
                moves = []
                for _ in range(min(settings.scaled(35, 8), 56)):
                    connection.close()  # as the server does to one that has been idle
                    seat = _ask(connection, "game", cookie=cookies[0])["frames"][-1]["toAct"]
                    moves.append(_timed_move(pages, seat))
    times = [ms for at, ms in moves if any(start <= at < end for start, end in hints)]
    return (
        f"A move is on all {PEOPLE - 1} other screens after {statistics.median(times):.0f} ms at "
        f"the median, and {max(times):.0f} ms at most, over the {len(times)} moves made while a "
        "hint was being worked out."
    )


def _timed_move(pages: list[Any], seat: int) -> tuple[float, float]:
    """When the click was, and the milliseconds until the last of the others had painted it."""
    mover, others = pages[seat], pages[:seat] + pages[seat + 1 :]
    mover.wait_for_selector(".dock[aria-busy=false] .legal")
    for page in others:
        page.wait_for_selector(".dock[aria-busy=false]")
        page.evaluate("watch()")
    # The page clicks for itself, so that driving the browsers takes nothing from them meanwhile.
    mover.evaluate("setTimeout(() => document.querySelector('.legal').click(), 100)")
    time.sleep(0.5)
    shown_at = max(page.evaluate("shownAt") for page in others)
    return (clicked_at := mover.evaluate("clickedAt")), shown_at - clicked_at


@contextmanager
def _hints_without_end(address: str, cookies: list[str]) -> Iterator[list[tuple[float, float]]]:
    """Ask for one after another, for whoever is to move. Gives when each began and ended."""
    spans, is_over = [], Event()

    def keep_asking() -> None:
        with closing(HTTPConnection(address)) as connection:
            cookie, turn = cookies[0], ""
            while not is_over.is_set():
                started = 1e3 * time.time()
                if isinstance(
                    _ask(connection, "hint", {"turn": turn, "goal": "win"}, cookie), list
                ):
                    spans.append((started, 1e3 * time.time()))
                    continue
                cookie = cookies[
                    _ask(connection, "game", cookie=cookie)["frames"][-1]["toAct"] or 0
                ]
                turn = _ask(connection, "game", cookie=cookie)["turn"]

    (thread := Thread(target=keep_asking)).start()
    try:
        yield spans
    finally:
        is_over.set()
        thread.join()


def _timed_game(connection: HTTPConnection, bot: str, players: int) -> dict[str, list[float]]:
    """Milliseconds for each request of a classic game, in which the person follows the hints."""
    times = defaultdict(list)

    def ask(name: str, **body: object) -> Any:
        started = time.perf_counter()
        answer = _ask(connection, name, body)
        times[name].append(1e3 * (time.perf_counter() - started))
        return answer

    game = ask("game", bots=[bot] * (players - 1))
    while not game["winners"]:
        game = ask("move", turn=game["turn"], move=ask("hint", turn=game["turn"])[0]["move"])
    for index in range(len(game["sheet"])):
        ask("review", round=index)
    return times
