"""One hand, typed in."""

from collections.abc import Sequence
from itertools import islice

from ..engine.cards import Card, as_cards
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, IllegalMove, whole_number


def view_of_hand(
    rules: Rules,
    hand: str,
    turned: str | None,
    bids: Sequence[int],
    *,
    others: str = "",
    place: int | None = None,
) -> View:
    """The view of the seat that holds `hand` and bids after `bids`.

    Under sealed bidding `place` (from 1) stands for the bids. In a blind round the cards of the
    `others`, in the order of bidding, stand for the hand.
    """
    bids, seen = _earlier_bids(rules, bids, place), as_cards(others)
    turned_card = None if turned is None else Card.parse(turned)
    cards, dealer = as_cards(hand), rules.dealer(0)
    _check_what_is_seen(rules, cards, seen)
    size = len(cards) or 1
    if size * rules.players + bool(turned_card) > rules.deck:
        also = " and a turned card" if turned_card else ""
        raise BadInput(
            f"{rules.players} hands of {size} cards{also} do not fit a deck of {rules.deck}"
        )
    is_per_round = rules.trump == "rotating" or not isinstance(rules.trump, str)
    if is_per_round or (rules.trump == "none" and turned_card):
        raise BadInput(
            "say what trumps are with a turned card or a suit's name, or none with neither"
        )
    unseen = (card for card in rules.cards if card not in (*cards, *seen, turned_card))
    dealt = [[card] for card in seen] or [
        list(islice(unseen, size)) for _ in range(rules.players - 1)
    ]
    dealt.insert(len(bids), list(cards) or [next(unseen)])
    order = rules.bidding_order(dealer)
    hands = [dealt[order.index(seat)] for seat in range(rules.players)]
    trump = None if rules.trump == "turned" else str(rules.trump)
    try:
        start = Round.from_hands(rules, hands, dealer, turned_card, trump)
        return start.after(bids).view(order[len(bids)])
    except IllegalMove as error:
        raise BadInput(f"the earlier bid {error.move} is impossible: {error.rule}") from None


def _earlier_bids(rules: Rules, bids: Sequence[int], place: int | None) -> Sequence[int]:
    if rules.bidding == "sealed":
        if bids:
            raise BadInput("sealed bids are not heard; give your place in the bidding with --place")
        return [0] * (whole_number("--place", 1 if place is None else place, 1, rules.players) - 1)
    if len(bids) >= rules.players:
        raise BadInput(
            f"at most {rules.players - 1} bids come before yours at {rules.players} seats, "
            f"not {len(bids)}"
        )
    if place not in (None, len(bids) + 1):
        raise BadInput(f"after {len(bids)} bids your place is {len(bids) + 1}, not {place}")
    return bids


def _check_what_is_seen(rules: Rules, hand: Sequence[Card], others: Sequence[Card]) -> None:
    if rules.blind and (others or len(hand) <= 1):
        if hand or len(others) != rules.players - 1:
            raise BadInput(
                f"a blind bid sees the other {rules.players - 1} cards and not its own; give "
                "them with --shown, in the order of bidding, and no --hand"
            )
    elif others:
        raise BadInput("the others' cards are shown only in a blind round; add --blind")
    elif not hand:
        raise BadInput('the hand is empty; write it as in --hand "AS KS 7h 2d"')
