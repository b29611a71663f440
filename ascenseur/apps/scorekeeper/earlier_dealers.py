"""Who dealt in a score book of version 3 or earlier. Its twin is `keeper/earlier-dealers.js`.

There the deal moved on for good as soon as its holder sat out, and could fall to a newcomer.
"""

from collections.abc import Iterator

from .changes import Change, Dealer, Entry, Join
from .counts import OUT
from .scored_game import ScoredGame


class EarlierDealers:
    def __init__(self, game: ScoredGame) -> None:
        self._game, self._dealer = game, game.rules.dealer(0)

    def as_played(self, change: Change) -> Iterator[Change]:
        """`change`, after any that keeps its round's dealer. Apply each before taking the next."""
        game, played = self._game, len(self._game.finished)
        is_in_round = isinstance(change, Entry) and change.round_index == played
        if is_in_round and game.now and game.now.dealer != self._dealer:
            yield Dealer(self._dealer)
        yield change
        if isinstance(change, Dealer):
            self._dealer = change.seat
        elif isinstance(change, Join):
            self._dealer += self._dealer >= change.seat
        if len(game.finished) > played:
            self._dealer = (self._dealer + 1) % game.rules.players
        while game.now and game.now.bids[self._dealer] == OUT:
            self._dealer = (self._dealer + 1) % game.rules.players
