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


def is_player(thing: object) -> bool:
    return not isinstance(thing, type) and has_moves(thing)


def has_moves(thing: object) -> bool:
    def has(method: str) -> bool:
        return callable(getattr(thing, method, None))

    return has("act") or (has("bid") and has("play"))


def plays_in_batches(player: object) -> bool:
    """Whether `act` speaks for the player.

    It does not for a subclass of a batch bot that overrides `bid` or `play`, nor for a bot that
    must hear `round_over` at its own table.
    """
    if not hasattr(player, "act") or hasattr(player, "round_over"):
        return False
    for cls in type(player).__mro__:
        if "act" in vars(cls):
            return True
        if "bid" in vars(cls) or "play" in vars(cls):
            return False
    return True


def legal_move_of(player: Player, view: View) -> int:
    """The player's bid or card. An illegal one raises `IllegalMove`."""
    if view.legal_bids:
        return view.checked_bid(player.bid(view))
    card = player.play(view)
    return card if type(card) is Card and card in view.legal_cards else view.checked_card(card)
