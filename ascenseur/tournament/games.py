"""The games of some consecutive blocks, as arrays, and a temporary file to keep them in."""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate, pairwise

import attrs
import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.rounds import RoundBatch
from ..batch.rules import points_of
from ..batch.views import Bytes
from ..engine.game import Game, GameRecord
from ..engine.rules import Rules
from ..storage.files import file_errors
from .faults import FaultReport

_IN_MEMORY = 8_000_000  # bytes of temporary games, before they go to a file


def move_spans(rules: Rules) -> list[slice]:
    """List where each round's moves lie among those of a whole game."""
    ends = accumulate((rules.players * (size + 1) for size in rules.hand_sizes), initial=0)
    return [slice(start, stop) for start, stop in pairwise(ends)]


@attrs.define(kw_only=True, eq=False)
class GameBatch:
    """The games of some consecutive `blocks`. Their deals follow from `seed`, so none is held."""

    rules: Rules
    seed: int
    blocks: range
    lineups: Ints  # [game, seat]: the entrants' numbers
    moves: Bytes  # [game, move]: every bid and card, in order
    bids: Bytes  # [round, game, seat]
    tricks: Bytes  # [round, game, seat]
    forfeits: np.ndarray  # bool[round, game, seat]
    faults: list[FaultReport] = attrs.Factory(list)
    seconds: Floats  # [entrant]: thinking time
    is_repeatable: bool = True  # false if a bot says that it is not

    @classmethod
    def blank(
        cls, rules: Rules, seed: int, blocks: range, lineups: Ints, entrants: int
    ) -> GameBatch:
        """Make a batch with its `lineups` but no moves yet, for so many `entrants`."""
        shape = len(rules.hand_sizes), *lineups.shape
        return cls(
            rules=rules,
            seed=seed,
            blocks=blocks,
            lineups=lineups,
            moves=np.zeros((len(lineups), move_spans(rules)[-1].stop), np.int8),
            bids=np.zeros(shape, np.int8),
            tricks=np.zeros(shape, np.int8),
            forfeits=np.zeros(shape, np.bool_),
            seconds=np.zeros(entrants),
        )

    @classmethod
    def joined(cls, parts: Sequence[GameBatch]) -> GameBatch:
        """Join batches whose blocks follow each other."""
        return attrs.evolve(
            parts[0],
            blocks=range(parts[0].blocks.start, parts[-1].blocks.stop),
            lineups=np.concatenate([part.lineups for part in parts]),
            moves=np.concatenate([part.moves for part in parts]),
            bids=np.concatenate([part.bids for part in parts], axis=1),
            tricks=np.concatenate([part.tricks for part in parts], axis=1),
            forfeits=np.concatenate([part.forfeits for part in parts], axis=1),
            faults=[report for part in parts for report in part.faults],
            seconds=np.sum([part.seconds for part in parts], axis=0),
        )

    @property
    def games_per_block(self) -> int:
        return len(self.lineups) // len(self.blocks)

    @property
    def games(self) -> range:
        """The games' numbers in the whole run."""
        return range(
            self.blocks.start * self.games_per_block, self.blocks.stop * self.games_per_block
        )

    def before(self, block: int) -> GameBatch:
        """Give the games of the blocks before number `block`."""
        return self._only(range(self.blocks.start, min(block, self.blocks.stop)))

    def since(self, block: int) -> GameBatch:
        """Give the games from block number `block` on."""
        return self._only(range(max(block, self.blocks.start), self.blocks.stop))

    def block(self, index: int) -> GameBatch:
        """Give one block as a copy, which does not keep the others in memory."""
        return deepcopy(self._only(range(index, index + 1)))

    def _only(self, blocks: range) -> GameBatch:
        if len(blocks) == len(self.blocks):
            return self
        games = range(blocks.start * self.games_per_block, blocks.stop * self.games_per_block)
        rows = slice(games.start - self.games.start, games.stop - self.games.start)
        return attrs.evolve(
            self,
            blocks=blocks,
            lineups=self.lineups[rows],
            moves=self.moves[rows],
            bids=self.bids[:, rows].copy(),
            tricks=self.tricks[:, rows].copy(),
            forfeits=self.forfeits[:, rows].copy(),
            faults=[report for report in self.faults if report.game in games],
            seconds=self.seconds * len(games) / len(self.games),
        )

    def points(self, round_index: int | slice = slice(None)) -> Ints:
        """Give the points by `[round, game, seat]`, or by `[game, seat]` for one round."""
        rules = self.rules
        forfeits = self.forfeits[round_index]
        sizes = np.array(rules.hand_sizes, np.int64)[round_index, None, None]
        points = points_of(rules, sizes, self.bids[round_index], self.tricks[round_index])
        if not self.faults:
            return points
        lowest = np.array([rules.lowest_points(size) for size in rules.hand_sizes], np.int64)
        return np.where(forfeits, lowest[round_index, None, None], points)

    def deal(
        self, round_index: int, replays: Ints | None = None, totals: Ints | None = None
    ) -> RoundBatch:
        """Deal one round of all these games, with a seating's `replays` and the `totals` so far."""
        replays = np.arange(self.games_per_block) if replays is None else replays
        blocks = np.arange(self.blocks.start, self.blocks.stop)
        return RoundBatch.deal(self.rules, self.seed, round_index, blocks, replays, totals)

    def keep(
        self, round_index: int, span: slice, finished: RoundBatch, rows: Ints | slice = slice(None)
    ) -> None:
        """Record a `finished` round of the games in `rows`. Its moves go in `span`."""
        self.moves[rows, span] = finished.moves
        self.bids[round_index, rows] = finished.bids
        self.tricks[round_index, rows] = finished.tricks_won

    def add_fault(self, report: FaultReport) -> None:
        """Record a fault, by which its seat forfeits that round."""
        self.faults.append(report)
        fault = report.fault
        self.forfeits[fault.round_index, report.game - self.games.start, fault.seat] = True

    def dealt(self, replays: Ints | None = None) -> Iterator[tuple[int, slice, RoundBatch]]:
        """Yield each round's index, its span among a game's moves, and its deal.

        A deal carries the totals so far, so each round must be recorded, by `keep`, before the next
        is asked for.
        """
        totals = np.zeros_like(self.lineups)
        for index, span in enumerate(move_spans(self.rules)):
            if index:
                totals += self.points(index - 1)
            yield index, span, self.deal(index, replays, totals)

    def positions(self) -> Iterator[tuple[int, RoundBatch, Ints]]:
        """Replay the games, yielding a round's index, each position and the moves made there."""
        for index, span, rounds in self.dealt():
            for moves in self.moves[:, span].T.astype(np.int64, order="C"):
                yield index, rounds, moves
                rounds.advance(moves)

    def record(self, game: int, names: Sequence[str]) -> GameRecord:
        """Give game number `game` as a record, by playing it again on the readable engine."""
        row = game - self.games.start
        block = game // self.games_per_block
        faults = [report.fault for report in self.faults if report.game == game]
        seated = [names[entrant] for entrant in self.lineups[row]]
        replayed = Game(self.rules, self.seed, seated, block=block)
        for index, span in enumerate(move_spans(self.rules)):
            replayed = replayed.with_faults(each for each in faults if each.round_index == index)
            replayed = replayed.after(self.moves[row, span].tolist())
        return replayed.record()


class TemporaryGames:
    """The games of a run that has no folder. A temporary file keeps memory from growing."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._first_blocks: list[int] = []
        self._offsets: list[int] = []

    def __reduce__(self) -> tuple[object, ...]:
        return _temporary_games_of, (list(self.parts()),)

    def add(self, batch: GameBatch) -> None:
        """Keep the next games of the run."""
        self._first_blocks.append(batch.blocks.start)
        self._offsets.append(self._file.seek(0, os.SEEK_END))
        with file_errors("keep the games in", tempfile.gettempdir()):
            pickle.dump(_with_lineups_as(np.int16, batch), self._file, pickle.HIGHEST_PROTOCOL)

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        """Yield the games in order, from the batch that holds `from_block`."""
        first = max(bisect_right(self._first_blocks, from_block) - 1, 0)
        for offset in self._offsets[first:]:
            self._file.seek(offset)
            yield _with_lineups_as(np.int64, pickle.load(self._file))


def _with_lineups_as(kind: type, batch: GameBatch) -> GameBatch:
    return attrs.evolve(batch, lineups=batch.lineups.astype(kind))


def _temporary_games_of(parts: list[GameBatch]) -> TemporaryGames:
    games = TemporaryGames()
    for batch in parts:
        games.add(batch)
    return games
