"""The moves that a plain rule might choose, such as "the lowest card that wins"."""

from collections.abc import Sequence

from ..engine.cards import Card
from ..engine.view import View

# Each name is part of a column of the decisions' table. A side card is any that is not a trump.
PLAIN_MOVES = {
    "one_more": "bid one more",
    "one_less": "bid one less",
    "lowest_side": "lead the lowest side card",
    "highest_side": "lead the highest side card",
    "lowest_trump": "lead the lowest trump",
    "highest_trump": "lead the highest trump",
    "lowest_winner": "play the lowest winner",
    "highest_winner": "play the highest winner",
    "lowest_loser": "play the lowest loser",
    "highest_loser": "play the highest loser",
}


def plain_moves_in(view: View, chosen: int) -> dict[str, int]:
    """Give those of `PLAIN_MOVES` that are open in a position where the bot made `chosen`."""
    if view.legal_bids:
        bids = {"one_more": chosen + 1, "one_less": chosen - 1}
        return {name: bid for name, bid in bids.items() if bid in view.legal_bids}
    cards = sorted(view.legal_cards, key=lambda card: (card.suit == view.trump, card.rank))
    if view.trick:
        winners = [card for card in cards if view.would_win(card)]
        losers = [card for card in cards if card not in winners]
        return _ends_of(winners, "winner") | _ends_of(losers, "loser")
    trumps = [card for card in cards if card.suit == view.trump]
    side_cards = [card for card in cards if card not in trumps]
    return _ends_of(side_cards, "side") | _ends_of(trumps, "trump")


def _ends_of(cards: Sequence[Card], name: str) -> dict[str, int]:
    return {f"lowest_{name}": cards[0], f"highest_{name}": cards[-1]} if cards else {}
