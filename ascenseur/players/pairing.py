"""One bot's card play behind any bidder."""

from typing import Any

import attrs
import numpy as np

from ..batch.bits import Ints
from ..batch.player import BatchBot, as_moves
from ..batch.views import ViewBatch
from ..engine.view import View
from .adapters import plays_in_batches
from .bidders import Bidder
from .loading import Bot, factory_of, name_of, new_player


def with_bidder(player: Bot, bidder: Any) -> "Pairing":
    """A bot that bids as `bidder` does and plays its cards as `player` does."""
    return Pairing(player, bidder)


@attrs.frozen
class Pairing:
    """A factory, so that it can go wherever a bot can."""

    player: Bot
    bidder: Any

    @property
    def __name__(self) -> str:
        return f"{name_of(self.player)}:bidder={name_of(self.bidder)}"

    def __call__(self) -> Any:
        player = new_player(factory_of(self.player), name_of(self.player))
        return (_BatchPair if plays_in_batches(player) else _PlainPair)(player, Bidder(self.bidder))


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
