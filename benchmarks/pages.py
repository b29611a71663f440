"""The pages: how soon the table's server answers, and what the score keeper weighs."""

import gzip
import json
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from ascenseur.web.pages import keeper_files

from .measuring import COMMAND, SEED, Settings, markdown

TABLES = [("expert", 4), ("expert", 8), ("montecarlo", 4)]


def tables(settings: Settings) -> Iterator[str]:
    rows = []
    for bot, players in TABLES:
        with _server() as connection:
            games = [
                _timed_game(connection, bot, players) for _ in range(1 + settings.scaled(3, 1))
            ]
        row = [f"{players - 1} × `{bot}`"]
        for name in ("move", "hint", "review"):
            times = [ms for game in games[1:] for ms in game[name]]  # the first game warms up
            row.append(f"{statistics.median(times):.0f} / {max(times):.0f}")
        rows.append(row)
    yield markdown(["Opponents", "A move", "A hint", "A round's review"], rows)
    files = keeper_files().values()
    whole, packed = sum(map(len, files)), sum(len(gzip.compress(data)) for data in files)
    yield f"The score keeper's files: {whole / 1e3:.0f} kB, or {packed / 1e3:.0f} kB gzipped."


@contextmanager
def _server() -> Iterator[HTTPConnection]:
    command = [*COMMAND, "web", "--port", "0", "--no-browser", "--seed", str(SEED)]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as server,
    ):
        try:
            assert server.stdout
            address = urlsplit(server.stdout.readline().split()[-1]).netloc
            with closing(HTTPConnection(address)) as connection:
                yield connection
        finally:
            server.terminate()


def _timed_game(connection: HTTPConnection, bot: str, players: int) -> dict[str, list[float]]:
    """Milliseconds for each request of a classic game, in which the person follows the hints."""
    times = defaultdict(list)

    def ask(name: str, **body: object) -> Any:
        started, headers = time.perf_counter(), {"Content-Type": "application/json"}
        connection.request("POST", f"/api/{name}", json.dumps(body).encode(), headers)
        answer = json.load(connection.getresponse())
        times[name].append(1e3 * (time.perf_counter() - started))
        return answer

    game = ask("game", bots=[bot] * (players - 1))
    while not game["winners"]:
        game = ask("move", turn=game["turn"], move=ask("hint", turn=game["turn"])[0]["move"])
    for index in range(len(game["sheet"])):
        ask("review", round=index)
    return times
