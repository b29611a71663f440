"""What a bot must do."""

from typing import Protocol, runtime_checkable

from .cards import Card
from .view import View


@runtime_checkable
class Player(Protocol):
    """Any class with these two methods. Every seat of every game gets a fresh instance.

    It may also have `round_over(view)`, which is called with each finished round.
    """

    def bid(self, view: View) -> int:
        """One of `view.legal_bids`."""

    def play(self, view: View) -> Card:
        """One of `view.legal_cards`."""
