"""A view in words."""

from ..engine.cards import Card, cards_text
from ..engine.round import moves_of
from ..engine.view import View, bidding_place, is_bidding_blind


def describe(view: View) -> str:
    """A view on one line, as a player would tell it."""
    rules, order = view.rules, view.rules.bidding_order(view.dealer)
    trumps = f"{view.turned} turned" if view.turned else f"{view.trump or 'no'} trumps"
    bids = ", ".join(map(str, moves_of(view)[: rules.players])) or "none"
    are_sealed = rules.bidding == "sealed" and None in view.bids
    parts = [f"Hand {'unseen' if is_bidding_blind(view) else hand_text(view.hand)}"]
    if any(view.shown):
        parts.append(f"the others hold {cards_text(c for s in order for c in view.shown[s])}")
    parts += [trumps, f"{rules.players} players"]
    parts.append("bids sealed" if are_sealed else f"bids so far {bids}")
    if view.plays or are_sealed:
        parts.append(f"bid in place {bidding_place(view) + 1}")
    if view.plays:
        parts.append(f"played {cards_text(card for _, card in view.plays)}")
    return "; ".join(parts)


def hand_text(hand: tuple[Card, ...]) -> str:
    return cards_text(reversed(hand)) or "empty"


def move_text(move: int) -> str:
    return str(move) if isinstance(move, Card) else f"bid {move}"
