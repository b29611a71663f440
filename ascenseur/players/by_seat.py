"""Several bots as one batch player, each in its own seat."""

from collections.abc import Sequence

import numpy as np

from ..batch.bits import Ints
from ..batch.player import BatchPlayer, legal_moves_of
from ..batch.views import ViewBatch


class BySeat:
    def __init__(self, players: Sequence[BatchPlayer]) -> None:
        self._distinct = list({id(player): player for player in players}.values())
        self._of_seat = np.array(
            [[id(each) for each in self._distinct].index(id(p)) for p in players]
        )

    def act(self, views: ViewBatch) -> Ints:
        if len(self._distinct) == 1:
            return legal_moves_of(self._distinct[0], views)
        moves, asked = np.empty(len(views), np.int64), self._of_seat[views.seat]
        for index, player in enumerate(self._distinct):
            if (rows := asked == index).any():
                moves[rows] = legal_moves_of(player, views[rows])
        return moves
