"""The choices that one seat makes, which a rating, a diagnosis and a review all go on to judge."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..batch.bits import Ints
from ..batch.kernels import WAIT
from ..batch.rounds import RoundBatch
from ..engine.round import Round

# The most rounds that a measurement of one seat may ask for.
MAX_ROUNDS_PLAYED = 10_000_000  # if it keeps only a figure per round
MAX_ROUNDS_HELD = 1_000_000  # if it also keeps the rounds' positions in memory


class Decisions(NamedTuple):
    """Some positions in which the seat had a choice, with every hand as it really was."""

    positions: RoundBatch
    made: Ints  # the seat's move in each
    rounds: Ints  # the number of the round that each is from

    def only(self, rows: Ints) -> "Decisions":
        """Copy some of the decisions."""
        return Decisions(self.positions.only(rows), self.made[rows], self.rounds[rows])


def decisions_in(
    rounds: RoundBatch,
    seats: Ints | int | None,
    numbers: Ints,
    moves_for: Callable[[RoundBatch], Ints],
) -> Iterator[Decisions]:
    """Play some rounds to their ends, and collect one seat's choices in each.

    Args:
        rounds: The rounds, which are advanced in place.
        seats: The seat to watch, in all the rounds or in each. None watches every seat.
        numbers: A number for each round, by which its decisions will be known.
        moves_for: Gives the next move in every round, whoever is to act.

    Yields:
        The choices at each step. A move that was forced is left out.
    """
    while rounds.legal.any():
        moves = moves_for(rounds)
        is_watched = True if seats is None else rounds.to_act == seats
        rows = np.flatnonzero(rounds.has_choice & is_watched)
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


def recorded_decisions(finished: Sequence[Round], seat: int | None = None) -> Iterator[Decisions]:
    """Replay some `finished` rounds, and yield the choices of one `seat`, or of every seat."""
    longest = max(len(each.moves) for each in finished)
    moves_by_step = np.full((longest, len(finished)), WAIT, np.int64)
    for number, each in enumerate(finished):
        moves_by_step[: len(each.moves), number] = each.moves
    steps = iter(moves_by_step)
    replay = RoundBatch.from_rounds([each.start for each in finished])
    return decisions_in(replay, seat, np.arange(len(finished)), lambda _: next(steps))
