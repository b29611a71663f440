"""Reading a stored run or event, which needs none of its bots."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from ..engine.game import GameRecord
from ..errors import BadInput, whole_number
from ..storage.files import PathLike
from .events import EventManifest, read_event
from .overall import EventResult
from .result import TournamentResult, whole_result
from .store.folder import Store
from .store.manifest import Manifest


def read_run(folder: PathLike) -> TournamentResult | EventResult:
    """Read a run that was stored with `out`, finished or not.

    Args:
        folder: Where it is stored.

    Returns:
        What `run_tournament` gives for the games that it holds.

    Raises:
        BadInput: That is no stored run, or some of its games are missing or damaged.
    """
    path = Path(folder).expanduser()
    event = EventManifest.read(path)
    if event:
        return read_event(path.absolute(), event)
    return whole_result(Store(path.absolute(), Manifest.read(path)))


def stored_record(folder: Path, game: int) -> GameRecord:
    """Give one game of a stored run, from only the part that holds it."""
    game = whole_number("the game", game, 0)
    if EventManifest.read(folder):
        return read_run(folder).record(game)
    store = Store(folder.absolute(), Manifest.read(folder))
    games_per_block = len(store.manifest.seating.replays)
    if games_per_block:  # there are none if every entrant has been withdrawn
        for batch in islice(store.parts(game // games_per_block), 1):
            if game in batch.games:
                return batch.record(game, store.manifest.names)
    games = store.blocks * games_per_block
    raise BadInput(f"{folder} holds {games:,} games, numbered from 0, and no game {game}")
