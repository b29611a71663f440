"""One hand, typed in."""

from collections.abc import Sequence
from itertools import chain, islice

from ..engine.cards import Card, Suit, as_cards
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.tricks import Play, tricks_in
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, IllegalMove, whole_number
from .typed_hands import typed_hand


def view_of_hand(
    rules: Rules,
    hand: str,
    turned: str | None,
    bids: Sequence[int],
    *,
    others: str = "",
    place: int | None = None,
    played: str = "",
) -> View:
    """Build the view of the seat that is to move, from what it knows.

    Args:
        rules: The rules in force.
        hand: Its cards, as a player would write them.
        turned: The turned card, if there is one.
        bids: The bids so far, in order.
        others: In a blind round, the others' cards in the order of bidding, in place of `hand`.
        place: Its place in the bidding, from 1, where the bids are sealed or all made.
        played: Everyone's cards so far, in order.

    Returns:
        The view, in the first round of a game.
    """
    turned_card = None if turned is None else Card.parse(turned)
    made = as_cards(played)
    trump = _trump_of(rules, turned_card)
    cards = typed_hand(hand, rules, trump, [*made, turned_card] if turned_card else made)
    if made or (place and len(bids) == rules.players):
        return _after_the_bids(rules, cards, turned_card, bids, place, made)
    bids = _earlier_bids(rules, bids, place)
    seen = as_cards(others)
    _check_what_is_seen(rules, cards, seen)
    _check_trumps_are_given(rules, len(cards) or 1, turned_card)
    dealer = rules.dealer(0)
    seat = rules.bidding_order(dealer)[len(bids)]
    hands = _any_deal(rules, seat, cards, seen, turned_card)
    try:
        start = Round.from_hands(rules, hands, dealer, turned_card, trump)
        return start.after(bids).view(seat)
    except IllegalMove as error:
        raise BadInput(f"the earlier bid {error.move} is impossible: {error.rule}") from None


def _check_trumps_are_given(rules: Rules, size: int, turned: Card | None) -> None:
    """Refuse to take a whole deck for a round of no trumps, where the rules give it some."""
    would_turn = rules.trump == "turned" and not rules.no_trump_peak
    if turned or not (would_turn and rules.deals_whole_deck(size)):
        return
    if rules.no_stock_trump == "cut":
        raise BadInput("these rules cut for trumps in this round; give the suit with --trump")
    if rules.no_stock_trump == "dealer-card":
        raise BadInput("the dealer shows a card for trumps in this round; give it with --turned")


def _any_deal(
    rules: Rules, seat: int, hand: Sequence[Card], seen: Sequence[Card], turned: Card | None
) -> list[list[Card]]:
    """Give hands by seat that fit what `seat` sees as it bids: its `hand`, or the cards `seen`."""
    size = len(hand) or 1
    dealer = rules.dealer(0)
    is_on_the_stock = turned is not None and not rules.dealer_holds_turned(size)
    if size * rules.players + is_on_the_stock > rules.deck:
        also = " and a turned card" if is_on_the_stock else ""
        raise BadInput(
            f"{rules.players} hands of {size} cards{also} do not fit a deck of {rules.deck}"
        )
    hands: list[list[Card]] = [[] for _ in range(rules.players)]
    hands[seat] += hand
    other_seats = [other for other in rules.bidding_order(dealer) if other != seat]
    for other, card in zip(other_seats, seen, strict=False):
        hands[other].append(card)
    if turned and not is_on_the_stock and not hands[dealer] and turned not in hand:
        hands[dealer].append(turned)
    # The turned card comes last, so that a deal which cannot hold it is refused with the reason.
    unseen = (card for card in rules.cards if card not in (*hand, *seen, turned))
    spare = chain(unseen, [turned] if turned else [])
    for held in hands:
        held += islice(spare, size - len(held))
    return hands


def _after_the_bids(
    rules: Rules,
    hand: Sequence[Card],
    turned: Card | None,
    bids: Sequence[int],
    place: int | None,
    played: Sequence[Card],
) -> View:
    """The engine says whose turn it is, and `checked_view` whether any deal fits."""
    players, order = rules.players, rules.bidding_order(rules.dealer(0))
    if len(bids) != players:
        raise BadInput(f"cards are played after all {players} bids; give them in order with --bids")
    if place is None:
        raise BadInput("say which of the bids is yours with --place, from 1")
    seat, trump = order[whole_number("--place", place, 1, players) - 1], _trump_of(rules, turned)

    def after(plays: list[Play]) -> Round:
        own = [card for by, card in plays if by == seat]
        held = tuple(card for card in hand if card not in own)  # it may list those that it played
        if not held:
            raise BadInput("you have no card left to play; give your cards with --hand")
        return Round(
            rules=rules,
            hand_size=len(held) + len(own),
            hands=tuple(held if each == seat else () for each in range(players)),
            dealer=rules.dealer(0),
            turned=turned,
            trump=trump,
            bids=tuple(bids[order.index(each)] for each in range(players)),
            plays=tuple(plays),
            tricks_won=tuple(tricks_in(rules, plays, trump).won),
            round_index=0,
            totals=(0,) * players,
        )

    position = after([])
    for card in played:
        position = after([*position.plays, (position.to_act or 0, card)])
    if rules.is_blind(position.hand_size):
        raise BadInput("there is no card to choose in a blind round, which has only one")
    _check_trumps_are_given(rules, position.hand_size, turned)
    view = checked_view(position.view(seat)._replace(key=0))
    if not view.legal_cards:
        due = order.index(position.to_act or 0) + 1
        raise BadInput(f"after those cards it is the turn of place {due}, but --place is {place}")
    return view


def _earlier_bids(rules: Rules, bids: Sequence[int], place: int | None) -> Sequence[int]:
    if rules.bidding == "sealed":
        if bids:
            raise BadInput("sealed bids are not heard; give your place in the bidding with --place")
        return [0] * (whole_number("--place", 1 if place is None else place, 1, rules.players) - 1)
    if len(bids) >= rules.players:
        raise BadInput(
            f"at most {rules.players - 1} bids come before yours at {rules.players} seats, "
            f"not {len(bids)}; for a card to play, say which bid is yours with --place"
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


def with_standings(view: View, totals: Sequence[int], rounds_left: int | None) -> View:
    """`view`, with `totals` in the order of bidding, and that many of the game's rounds to come."""
    order, rounds = view.rules.bidding_order(view.dealer), len(view.rules.hand_sizes)
    if len(totals) != len(order) or rounds_left is None:
        raise BadInput(
            f"playing to win needs all {len(order)} --totals, in bidding order, and --rounds-left"
        )
    index = rounds - 1 - whole_number("--rounds-left", rounds_left, 0, rounds - 1)
    by_seat = tuple(totals[order.index(seat)] for seat in range(len(order)))
    return checked_view(view._replace(totals=by_seat, round_index=index))


def _trump_of(rules: Rules, turned: Card | None) -> Suit | None:
    """Give the trumps of the round in question. Where they vary by round, it must be told."""
    is_listed = not isinstance(rules.trump, str)
    if turned and is_listed and "turned" in rules.trump:
        return turned.suit
    if is_listed or rules.trump == "rotating" or (rules.trump == "none" and turned):
        raise BadInput(
            "trumps are unclear; give --turned CARD, or --trump SUIT, or neither for no trumps"
        )
    if rules.trump in ("turned", "none"):
        return turned.suit if turned else None
    return Suit.parse(str(rules.trump))
