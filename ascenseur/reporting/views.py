"""A view in words."""

from ..engine.cards import Card, cards_text
from ..engine.round import moves_of
from ..engine.view import View


def describe(view: View) -> str:
    """A view on one line, as a player would tell it."""
    players = view.rules.players
    trumps = f"{view.turned} turned" if view.turned else f"{view.trump or 'no'} trumps"
    bids = ", ".join(map(str, moves_of(view)[:players])) or "none"
    parts = [f"Hand {hand_text(view.hand)}", trumps, f"{players} players", f"bids so far {bids}"]
    if view.plays:
        place = view.rules.bidding_order(view.dealer).index(view.seat) + 1
        parts += [f"bid in place {place}", f"played {cards_text(card for _, card in view.plays)}"]
    return "; ".join(parts)


def hand_text(hand: tuple[Card, ...]) -> str:
    return cards_text(reversed(hand)) or "empty"
