"""The choices that one seat makes, which a rating, a diagnosis and a review all go on to judge."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..batch.bits import Ints
from ..batch.rounds import RoundBatch

# These limit a measurement of one seat: one that keeps only a figure for each round that it plays,
# and one that keeps its positions too.
MAX_ROUNDS_PLAYED = 10_000_000
MAX_ROUNDS_HELD = 1_000_000


class Decisions(NamedTuple):
    """Some positions in which the seat had a choice, with every hand as it really was."""

    positions: RoundBatch
    made: Ints  # the seat's move in each
    rounds: Ints  # the number of the round that each is from


def decisions_in(
    rounds: RoundBatch, seats: Ints | int, numbers: Ints, moves_for: Callable[[RoundBatch], Ints]
) -> Iterator[Decisions]:
    """Play some rounds to their ends, and collect one seat's choices in each.

    Args:
        rounds: The rounds, which are advanced in place.
        seats: The seat to watch, in all the rounds or in each.
        numbers: A number for each round, by which its decisions will be known.
        moves_for: Gives the next move in every round, whoever is to act.

    Yields:
        The choices at each step. A move that was forced is left out.
    """
    while rounds.legal.any():
        moves = moves_for(rounds)
        rows = np.flatnonzero(rounds.has_choice & (rounds.to_act == seats))
        if len(rows):
            yield Decisions(rounds.only(rows), moves[rows], numbers[rows])
        rounds.advance(moves)


def joined(parts: Sequence[Decisions]) -> Decisions:
    """Join some decisions into one batch."""
    return Decisions(
        RoundBatch.joined([part.positions for part in parts]),
        np.concatenate([part.made for part in parts]),
        np.concatenate([part.rounds for part in parts]),
    )
