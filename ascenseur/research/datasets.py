"""A tournament's decisions as a Parquet data set."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import BadInput, unknown
from ..storage.files import PathLike, replacing
from ..storage.formats import marking
from ..storage.settings import rules_to_dict
from .encoding import action_mask, encode, encoding_for, to_actions

if TYPE_CHECKING:
    from ..tournament.games import GameBatch
    from ..tournament.result import TournamentResult

FORMAT = "ascenseur-decisions"
VERSION = 3
_ROWS_PER_GROUP = 32_768


def write_decisions(
    tournament: "TournamentResult | PathLike",
    path: PathLike,
    bots: Iterable[str] | None = None,
    *,
    encoding: int | None = None,
) -> int:
    """Write every decision of a result or a stored run, or those of some `bots`, and count them.

    A tournament replays its deals, and bots that play alike then repeat whole games. Each distinct
    game is written once. Rounds that a seat forfeited are left out for that seat, as its moves
    were not all its own.

    Args:
        tournament: A tournament's result, or the folder of a stored run.
        path: The Parquet file to write.
        bots: The names of the bots whose decisions are wanted: by default, all.
        encoding: The version of the observations: by default, the first that fits the rules.

    Returns:
        The number of rows.

    Raises:
        BadInput: There are no games, no such bot, or several tables.
    """  # noqa: DOC501
    import pyarrow as pa
    import pyarrow.parquet as pq

    from ..tournament.overall import EventResult
    from ..tournament.reading import read_run

    result = read_run(tournament) if isinstance(tournament, str | os.PathLike) else tournament
    if isinstance(result, EventResult):
        raise BadInput("a data set has one set of rules; give one of this event's .by_rules")
    if not result.games:
        raise BadInput("this tournament has no games")
    wanted = [bots] if isinstance(bots, str) else list(result.names if bots is None else bots)
    for name in wanted:
        if name not in result.names:
            raise unknown("bot", name, result.names)
    version = encoding_for(result.rules, encoding).version
    metadata = {
        **marking(FORMAT, VERSION),
        "encoding": version,
        "rules": rules_to_dict(result.rules),
    }
    batches = _decisions(result, np.isin(result.names, wanted), version)
    unwritten = [next(batches)]
    total = 0
    schema = unwritten[0].schema.with_metadata({"ascenseur": json.dumps(metadata)})
    with replacing(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as file:
        while unwritten:
            batch = next(batches, None)
            if batch is None or sum(map(len, unwritten)) >= _ROWS_PER_GROUP:
                file.write_table(pa.Table.from_batches(unwritten))
                total = total + sum(map(len, unwritten))
                unwritten = []
            if batch is not None:
                unwritten.append(batch)
    return total


def _seats_to_write(batch: "GameBatch", is_wanted: np.ndarray) -> np.ndarray:
    """Give `[game, seat]`: whether a wanted bot sits there, leaving out repeats of a game."""
    shape = (len(batch.blocks), batch.games_per_block, -1)
    forfeits = batch.forfeits.transpose(1, 0, 2).reshape(shape)
    # Two games of a block are identical if all their moves and forfeits are.
    histories = np.concatenate([batch.moves.reshape(shape), forfeits], axis=2)
    is_written: np.ndarray = is_wanted[batch.lineups].reshape(shape)
    for game in range(1, batch.games_per_block):
        is_repeat_of = (histories[:, :game] == histories[:, [game]]).all(axis=2)
        was_written = (is_written[:, :game] & is_repeat_of[:, :, None]).any(axis=1)
        is_written[:, game] &= ~was_written
    return is_written.reshape(batch.lineups.shape)


def _decisions(result: "TournamentResult", is_wanted: np.ndarray, version: int) -> Iterator[Any]:
    import pyarrow as pa

    def vectors(matrix: np.ndarray) -> Any:
        return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])

    for batch in result.parts():
        points = batch.points()
        games = np.arange(len(batch.games))
        totals = points.sum(axis=0)
        has_won = totals == totals.max(axis=1, keepdims=True)
        is_written = _seats_to_write(batch, is_wanted)
        for index, rounds, moves in batch.positions():
            seats = rounds.to_act.astype(np.int64)
            rows = np.flatnonzero(is_written[games, seats] & ~batch.forfeits[index, games, seats])
            views = rounds.views(rows)
            own = (rows, seats[rows])  # the game and the seat of each decision
            yield pa.record_batch(
                {
                    "game": batch.games.start + rows,
                    "round": views.round_index.astype(np.int16),
                    "move": np.full(len(rows), rounds.most_moves, np.int8),
                    "seat": views.seat.astype(np.int8),
                    "bot": pa.DictionaryArray.from_arrays(
                        batch.lineups[own].astype(np.int16), result.names
                    ),
                    "observation": vectors(encode(views, version)),
                    "mask": vectors(action_mask(views)),
                    "action": to_actions(views, moves[rows]).astype(np.int8),
                    "points": points[index][own].astype(np.int32),
                    "made": batch.bids[index][own] == batch.tricks[index][own],
                    "dealer": views.dealer.astype(np.int8),
                    "totals": vectors(views.totals),
                    "winners": vectors(has_won[rows]),
                    "block": (batch.games.start + rows) // batch.games_per_block,
                }
            )
