"""Converts a score book of version 3 or earlier as it is read, so that it keeps its dealers.

In those versions the deal moved on for good as soon as its holder sat out, and could fall to a
newcomer. This module tracks the old rule beside the present rule, and inserts a change of dealer
wherever they differ. Its twin is `web/keeper/earlier-dealers.js`.
"""

from collections.abc import Iterator

from .changes import Change, Dealer, Entry, Join
from .scored_game import ScoredGame
from .sheet import OUT


class EarlierDealers:
    """Follows who dealt under the old rule, while the changes are applied to a game."""

    def __init__(self, game: ScoredGame) -> None:
        self._game = game
        self._dealer = game.rules.dealer(0)

    def convert(self, change: Change) -> Iterator[Change]:
        """Yield any change of dealer that is needed, then `change`. Apply each as it comes."""
        game = self._game
        played = len(self._game.finished)
        is_in_round = isinstance(change, Entry) and change.round_index == played
        if is_in_round and game.now and game.now.dealer != self._dealer:
            yield Dealer(self._dealer)
        yield change
        if isinstance(change, Dealer):
            self._dealer = change.seat
        elif isinstance(change, Join) and self._dealer >= change.seat:
            self._dealer += 1
        if len(game.finished) > played:
            self._dealer = (self._dealer + 1) % game.rules.players
        while game.now and game.now.bids[self._dealer] == OUT:
            self._dealer = (self._dealer + 1) % game.rules.players
