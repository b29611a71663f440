"""One hand, typed in."""

from collections.abc import Sequence

from ..engine.cards import Card, Suit, as_cards
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, IllegalMove


def view_of_hand(rules: Rules, hand: str, turned: str | None, bids: Sequence[int]) -> View:
    """The view of the seat that holds `hand` and bids after `bids`."""
    cards, players, seat = as_cards(hand), rules.players, len(bids)
    turned_card = None if turned is None else Card.parse(turned)
    if not cards:
        raise BadInput('the hand is empty; write it as in "AS KS 7h 2d"')
    if seat >= players:
        raise BadInput(
            f"at most {players - 1} bids come before yours at {players} seats, not {seat}"
        )
    if len(cards) * players + bool(turned_card) > len(rules.cards):
        also = " and a turned card" if turned_card else ""
        raise BadInput(
            f"{players} hands of {len(cards)} cards{also} do not fit a deck of {len(rules.cards)}"
        )
    if rules.trump == "rotating" or (rules.trump == "none" and turned_card):
        raise BadInput(
            "say what trumps are with a turned card or a suit's name, or none with neither"
        )
    unseen = (card for card in rules.cards if card not in cards and card != turned_card)
    hands = [cards if s == seat else [next(unseen) for _ in cards] for s in range(players)]
    trump = None if rules.trump in ("turned", "none") else Suit.parse(rules.trump)
    try:
        return (
            Round.from_hands(rules, hands, turned=turned_card, trump=trump).after(bids).view(seat)
        )
    except IllegalMove as error:
        raise BadInput(f"the earlier bid {error.move} is impossible: {error.rule}") from None
