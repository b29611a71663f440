"""Games that a stored run holds, and that a new schedule would play again move for move.

A game follows from the seed, its block, its replay and who sits where. So it can be kept if all of
those are the same, and none of its bots has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...batch.bits import Ints
from ..contest import Contest
from ..games import GameBatch
from ..identity import change_in
from ..seating import Seating
from .folder import Part, Store
from .manifest import Manifest
from .parquet import read_part


class Kept(NamedTuple):
    rows: Ints  # among the games wanted
    source: GameBatch
    source_rows: Ints
    entrants: Ints  # each of the source's in the new run, or −1


class EarlierRun:
    def __init__(self, store: Store, wanted: Manifest, homes: Sequence[Path]) -> None:
        self.store, now = store, {name: n for n, name in enumerate(wanted.names)}
        self.unchanged = {
            had.name: had
            for had in store.manifest.bots
            if had.name in now
            and not had.is_opaque
            and not change_in(had, wanted.bots[now[had.name]], homes[now[had.name]])
        }
        numbers = [now[name] if name in self.unchanged else -1 for name in store.manifest.names]
        self._entrants, self._parts = np.array(numbers, np.int64), store.listing()
        self._last: tuple[Path, GameBatch] | None = None  # blocks are asked for in order

    def games_in(self, blocks: range, wanted: dict[tuple[int, ...], int]) -> Iterator[Kept]:
        """Take from `wanted`, which has rows by `keys_of` their games, those that it holds."""
        for part in self._parts:
            if part.blocks.start < blocks.stop and blocks.start < part.blocks.stop:
                source = self._read(part).since(blocks.start).before(blocks.stop)
                keys = keys_of(source.blocks, self.store.manifest.seating, self._entrants)
                pairs = [(wanted.pop(key), row) for row, key in enumerate(keys) if key in wanted]
                if pairs:
                    rows, source_rows = np.array(pairs, np.int64).T
                    yield Kept(rows, source, source_rows, self._entrants)

    def _read(self, part: Part) -> GameBatch:
        if not self._last or self._last[0] != part.path:
            self._last = part.path, read_part(part.path, self.store.manifest, part.blocks)
        return self._last[1]


class EarlierGames:
    def __init__(self, runs: Sequence[EarlierRun]) -> None:
        self._runs = runs

    def __call__(self, contest: Contest, blocks: range) -> tuple[Ints, Callable[[GameBatch], None]]:
        """The rows of these blocks that must be played, and what fills in the others."""
        keys = keys_of(blocks, contest.seating, np.arange(len(contest.entrants)))
        wanted = {key: row for row, key in enumerate(keys)}
        kept = [each for run in self._runs for each in run.games_in(blocks, wanted)]

        def fill_in(batch: GameBatch) -> None:
            for each in kept:
                batch.copy_games(*each)

        return np.array(list(wanted.values()), np.int64), fill_in


def keys_of(blocks: range, seating: Seating, numbers: Ints) -> list[tuple[int, ...]]:
    """Each game's block, its replay, and its bots by seat under these `numbers`."""
    indexes, replays = np.arange(blocks.start, blocks.stop), seating.replays
    columns = (
        indexes.repeat(len(replays)),
        np.tile(replays, len(blocks)),
        numbers[seating.lineups(indexes)],
    )
    return list(map(tuple, np.column_stack(columns).tolist()))
