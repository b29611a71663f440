"""One bot's card play behind any bidder."""

from typing import Any

import attrs
import numpy as np

from ..batch.bits import Ints
from ..batch.player import BatchBot, as_moves
from ..batch.views import ViewBatch
from ..engine.player import plays_in_batches
from ..engine.view import View
from .bidders import Bidder


def paired(player: Any, bidder: Bidder) -> Any:
    return (_BatchPair if plays_in_batches(player) else _PlainPair)(player, bidder)


@attrs.frozen
class _BatchPair(BatchBot):
    player: Any
    bidder: Bidder

    def act(self, views: ViewBatch) -> Ints:
        moves, bidding = np.empty(len(views), np.int64), views.is_bidding
        if bidding.any():
            moves[bidding] = self.bidder.bids(views[bidding])
        if not bidding.all():
            playing = views[~bidding]
            moves[~bidding] = as_moves(self.player.act(playing), len(playing))
        return moves


@attrs.frozen
class _PlainPair:
    player: Any
    bidder: Bidder

    def bid(self, view: View) -> int:
        return int(self.bidder.bids(ViewBatch.from_views([view]))[0])

    def play(self, view: View) -> Any:
        return self.player.play(view)

    def round_over(self, view: View) -> None:
        if hasattr(self.player, "round_over"):
            self.player.round_over(view)
