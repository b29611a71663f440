"""What the games of a comparison have shown so far: who scored more, and where the moves differ."""

from typing import Literal

import numpy as np

from ..batch.bits import Floats, Ints
from ..engine.rules import Rules
from ..stats import Estimate, SequentialTest
from .games import GameBatch, move_spans
from .tally import round_range, score_range

Verdict = Literal["better", "worse", "equivalent", "same moves", "undecided"]

# After this many identical rounds the verdict is "same moves". Two bots that differ in one round
# of 1,000 would get that far in fewer than 1 of 100 runs.
_ROUNDS_ALIKE = 5_000
_CANDIDATES = 2


class Evidence:
    """This takes in a comparison's blocks, in order, up to the one that gives a verdict.

    In a block, A holds each seat in turn, and then B does.
    """

    def __init__(self, rules: Rules, margin: float, alpha: float) -> None:
        self._test = SequentialTest(margin, alpha, score_range(rules), round_range(rules))
        self._rounds_per_block = rules.players * len(rules.hand_sizes)
        # Someone who asks about a gap of under a point cares about rarer differences too.
        self._rounds_alike = _ROUNDS_ALIKE / min(margin, 1)
        self.differing_rounds = 0

    def add(self, batch: GameBatch) -> None:
        """Take in the next blocks. Those after a verdict are left out, however work was split."""
        gains = _gains(batch).tolist()
        differing = _differing_rounds(batch).tolist()
        for gain, rounds in zip(gains, differing, strict=True):
            self._test.add(gain)
            self.differing_rounds += rounds
            if self.verdict != "undecided":
                return

    @property
    def blocks(self) -> int:
        """The number of blocks that were taken in."""
        return self._test.count

    @property
    def rounds(self) -> int:
        """The number of rounds that each of the two bots played in them."""
        return self.blocks * self._rounds_per_block

    @property
    def estimate(self) -> Estimate:
        """A less B, in points a game."""
        return self._test.estimate

    @property
    def verdict(self) -> Verdict:
        """The test's verdict, except that bots which never differed are not judged for strength."""
        by_scores = self._test.verdict
        if self.differing_rounds:
            return by_scores
        if self.rounds >= self._rounds_alike or by_scores == "equivalent":
            return "same moves"
        return "undecided"


def _gains(batch: GameBatch) -> Floats:
    """Give A's points a game less B's, for each block."""
    totals = batch.points().sum(axis=0)
    signed = np.where(batch.lineups == 0, totals, 0) - np.where(batch.lineups == 1, totals, 0)
    gains: Floats = signed.reshape(len(batch.blocks), -1).sum(axis=1) / batch.rules.players
    return gains


def _differing_rounds(batch: GameBatch) -> Ints:
    """Count, for each block, the rounds that A and B did not play alike from the same seat."""
    shape = (len(batch.blocks), _CANDIDATES, batch.rules.players, -1)
    moves = batch.moves.reshape(shape)
    first_moves = [span.start for span in move_spans(batch.rules)]
    differs = np.logical_or.reduceat(moves[:, 0] != moves[:, 1], first_moves, axis=-1)
    # The move that is made for a bot at fault may happen to be the other bot's.
    forfeits = np.asarray(batch.forfeits.any(axis=2)).T.reshape(shape)
    differs |= forfeits[:, 0] != forfeits[:, 1]
    counts: Ints = differs.sum(axis=(1, 2))
    return counts
