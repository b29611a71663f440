"""What a bot must do, and how the engine tells a plain bot from a vectorised one."""

from typing import Protocol, runtime_checkable

from .cards import Card
from .view import View


@runtime_checkable
class Player(Protocol):
    """A bot is any class with these two methods. Every seat of every game gets a fresh instance.

    It may also have `round_over(view)`, which is called with each finished round.
    """

    def bid(self, view: View) -> int:
        """Choose one of `view.legal_bids`."""

    def play(self, view: View) -> Card:
        """Choose one of `view.legal_cards`."""


def is_player(thing: object) -> bool:
    """Say whether `thing` is an instance that can play."""
    return not isinstance(thing, type) and has_moves(thing)


def has_moves(thing: object) -> bool:
    """Say whether a class or an instance has `bid` and `play`, or else `act`."""

    def has(method: str) -> bool:
        return callable(getattr(thing, method, None))

    return has("act") or (has("bid") and has("play"))


def plays_in_batches(player: object) -> bool:
    """Say whether a player's moves may be taken from its `act`."""
    if not hasattr(player, "act"):
        return False
    if hasattr(player, "round_over"):  # each game then needs its own instance to call it on
        return False
    # A subclass of a vectorised bot may have overridden `bid` or `play`, so the nearest class wins.
    for cls in type(player).__mro__:
        if "act" in vars(cls):
            return True
        if "bid" in vars(cls) or "play" in vars(cls):
            return False
    return True


def legal_move_of(player: Player, view: View) -> int:
    """Ask a player for its bid or its card, and raise `IllegalMove` if that is not legal."""
    if view.legal_bids:
        return view.checked_bid(player.bid(view))
    card = player.play(view)
    return card if type(card) is Card and card in view.legal_cards else view.checked_card(card)
