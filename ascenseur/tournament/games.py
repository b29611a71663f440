"""The games of some consecutive blocks."""

from __future__ import annotations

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
from .faults import FaultReport


def move_spans(rules: Rules) -> list[slice]:
    """Where each round's moves lie among a game's."""
    ends = accumulate((rules.players * (size + 1) for size in rules.hand_sizes), initial=0)
    return [slice(start, stop) for start, stop in pairwise(ends)]


@attrs.define(kw_only=True, eq=False)
class GameBatch:
    rules: Rules
    seed: int
    blocks: range
    lineups: Ints  # [game, seat]: entrants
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
    def games_a_block(self) -> int:
        return len(self.lineups) // len(self.blocks)

    @property
    def games(self) -> range:
        return range(self.blocks.start * self.games_a_block, self.blocks.stop * self.games_a_block)

    def before(self, block: int) -> GameBatch:
        return self._only(range(self.blocks.start, min(block, self.blocks.stop)))

    def since(self, block: int) -> GameBatch:
        return self._only(range(max(block, self.blocks.start), self.blocks.stop))

    def block(self, index: int) -> GameBatch:
        """A copy, which does not keep the other blocks in memory."""
        return deepcopy(self._only(range(index, index + 1)))

    def _only(self, blocks: range) -> GameBatch:
        if len(blocks) == len(self.blocks):
            return self
        games = range(blocks.start * self.games_a_block, blocks.stop * self.games_a_block)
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
        """`[round, game, seat]`, or `[game, seat]` for one round."""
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
        """One round of all these games, as dealt."""
        replays = np.arange(self.games_a_block) if replays is None else replays
        blocks = np.arange(self.blocks.start, self.blocks.stop)
        return RoundBatch.deal(self.rules, self.seed, round_index, blocks, replays, totals)

    def keep(
        self, round_index: int, span: slice, finished: RoundBatch, rows: Ints | slice = slice(None)
    ) -> None:
        self.moves[rows, span] = finished.moves
        self.bids[round_index, rows] = finished.bids
        self.tricks[round_index, rows] = finished.tricks_won

    def add_fault(self, report: FaultReport) -> None:
        self.faults.append(report)
        fault = report.fault
        self.forfeits[fault.round_index, report.game - self.games.start, fault.seat] = True

    def dealt(self, replays: Ints | None = None) -> Iterator[tuple[int, slice, RoundBatch]]:
        """Each round's index, span and deal. Its points are read once the caller comes back."""
        totals = np.zeros_like(self.lineups)
        for index, span in enumerate(move_spans(self.rules)):
            if index:
                totals += self.points(index - 1)
            yield index, span, self.deal(index, replays, totals)

    def positions(self) -> Iterator[tuple[int, RoundBatch, Ints]]:
        """Replay the games: each round's index, each position in it, and the moves made there."""
        for index, span, rounds in self.dealt():
            for moves in self.moves[:, span].T.astype(np.int64, order="C"):
                yield index, rounds, moves
                rounds.advance(moves)

    def record(self, game: int, names: Sequence[str]) -> GameRecord:
        """One game, played again on the readable engine."""
        row = game - self.games.start
        block = game // self.games_a_block
        faults = [report.fault for report in self.faults if report.game == game]
        seated = [names[entrant] for entrant in self.lineups[row]]
        replayed = Game(self.rules, self.seed, seated, block=block)
        for index, span in enumerate(move_spans(self.rules)):
            replayed = replayed.with_faults(each for each in faults if each.round_index == index)
            replayed = replayed.after(self.moves[row, span].tolist())
        return replayed.record()
