"""Why a move is worth what it is: the tricks that come of it."""

from typing import NamedTuple

import numpy as np

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from .judge import Judge
from .rollouts import played_out


class Prospects(NamedTuple):
    takes: Floats  # [move, card]: the chance that the seat takes a trick with it
    totals: Floats  # [move, tricks]: the chance that the seat ends with so many


def prospects(judge: Judge, views: ViewBatch, keys: Ints, moves: Ints) -> Prospects:
    """For one view, on the deals that the judge values its moves on under `keys`."""
    players = views.rules.players

    def ending(rounds: RoundBatch, seats: Ints) -> Ints:
        judge.playing_on(rounds, seats)
        tricks = rounds.views().plays.reshape(len(rounds), -1, players, 2)
        winners = np.column_stack((tricks[:, 1:, 0, 0], rounds.to_act))  # who leads next
        is_taken = (tricks[..., 0] == winners[..., None]) & (winners == seats[:, None])[..., None]
        return (is_taken * (1 << tricks[..., 1])).sum(axis=(1, 2))[:, None]  # type: ignore[no-any-return]

    deals = judge.dealing(views, keys, judge.samples)
    winning = bit_matrix(played_out(views, np.zeros_like(moves), moves, deals, ending)[..., 0])
    is_total = winning.sum(axis=2)[..., None] == np.arange(views.hand_size[0] + 1)
    return Prospects(winning.mean(axis=1), is_total.mean(axis=1))
