"""Successive elimination: which moves deserve more samples, and which is made in the end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints

_CLEARLY = 2.5  # standard errors behind, at which a move is not worth another sample


class Race:
    """The moves of many decisions, each compared with its rivals on the same deals.

    A row's **favourite** is the move with the best head start. While it runs, the others are
    handicapped by `evidence` standard errors.
    """

    def __init__(self, head_start: Floats, samples: int, evidence: float) -> None:
        self._sums = head_start
        self._evidence = evidence  # [row, move]: −inf once dropped
        self._favourites = head_start.argmax(axis=1)
        entered = np.isfinite(head_start)
        self._slots = entered.cumsum().reshape(entered.shape) - 1
        self._values = np.zeros((entered.sum(), samples))
        self._copies = np.ones((len(entered), samples))
        self._samples = 0
        self.leaders: Ints = self._favourites.copy()

    def runners(self) -> tuple[Ints, Ints]:
        """The rows and the moves that are still in doubt."""
        running = np.isfinite(self._sums)
        rows, moves = np.nonzero(running & (running.sum(axis=1, keepdims=True) > 1))
        return rows, moves

    def add(self, values: Floats, copies: Ints, prices: Floats) -> None:
        """Take a stage's `[runner, sample]`: the values, and how often each deal was drawn.

        A move is dropped if more samples promise it less than its row's price.
        """
        rows, moves = self.runners()
        stage = slice(self._samples, self._samples + values.shape[1])
        self._values[self._slots[rows, moves], stage] = values
        self._copies[rows, stage] = copies
        self._sums[rows, moves] += ordered_sum(values)
        self._samples = stage.stop

        standings = self._sums.copy()
        favourites = self._favourites[rows]
        handicaps = self._evidence * self._noise(rows, moves, favourites)
        standings[rows, moves] -= handicaps * np.isfinite(self._sums[rows, favourites])
        self.leaders[rows] = leaders = standings.argmax(axis=1)[rows]
        noise = self._noise(rows, moves, leaders)
        behind = (standings[rows, leaders] - standings[rows, moves]) / np.maximum(noise, 1e-9)
        promise = noise / self._samples * np.maximum(1 - behind / _CLEARLY, 0) ** 2
        dropped = (promise < prices[rows]) & (moves != leaders)
        self._sums[rows[dropped], moves[dropped]] = -np.inf

    def _noise(self, rows: Ints, moves: Ints, others: Ints) -> Floats:
        """The standard error of the gap between two sums, if the moves are equally good.

        A deal that was drawn many times counts as one observation, and so proves little.
        """
        ours, theirs = (
            self._values[self._slots[rows, m], : self._samples] for m in (moves, others)
        )
        return np.sqrt(ordered_sum(self._copies[rows, : self._samples] * (ours - theirs) ** 2))


def ordered_sum(values: NDArray[Any]) -> Floats:
    """Along the last axis, from left to right: numpy's own order is not promised."""
    return values.cumsum(axis=-1)[..., -1]
