"""Reading a stored run, which needs none of its bots."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.game import GameRecord
from ..errors import BadInput, whole_number
from ..storage.files import PathLike
from .result import TournamentResult, result_of
from .store.manifest import Manifest
from .tally import Tally

if TYPE_CHECKING:
    from .store.folder import Store


def read_run(folder: PathLike) -> TournamentResult:
    """Give the result of the run stored in `folder`, finished or not. It needs none of the bots.

    Raises:
        BadInput: That is no stored run, or some of its games are missing or damaged.
    """
    store = _stored(Path(folder).expanduser())
    result = result_so_far(store)
    if result.blocks < store.blocks:
        raise BadInput(
            f"{folder} lacks the part with block {result.blocks}; the command that made the run "
            "will play it again"
        )
    return result


def result_so_far(store: Store) -> TournamentResult:
    """Give the result of the games in `store`, up to the first that is missing."""
    tally = Tally(store.manifest.rules, len(store.manifest.bots))
    for batch in store.parts():
        if batch.blocks.start != tally.blocks:
            break
        tally.add(batch)
    return result_of(store.manifest, tally, store)


def stored_record(folder: Path, game: int) -> GameRecord:
    """Give one game of a stored run, from only the part that holds it."""
    store = _stored(folder)
    games_a_block = len(store.manifest.seating.replays) or 1  # every entrant may be withdrawn
    for batch in islice(store.parts(whole_number("the game", game, 0) // games_a_block), 1):
        if game in batch.games:
            return batch.record(game, store.manifest.names)
    games = store.blocks * games_a_block
    raise BadInput(f"{folder} holds {games:,} games, numbered from 0, and no game {game}")


def _stored(folder: Path) -> Store:
    from .store.folder import Store

    return Store(folder.absolute(), Manifest.read(folder))
