"""Whether any deal fits a view. Kernels trust their input, so a view is checked where it enters.

A view that the engine made is marked, and passes at once. Any other view has its types checked,
then its bids, its plays and its cards, and last whether the hidden cards can be dealt at all.
"""

import operator
from collections import Counter
from collections.abc import Iterable, Sized
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import BadInput, shown, whole_number
from .cards import Card, Suit, as_card, as_cards, cards_in, mask_of
from .round import leader_of
from .rules import Rules, rules_or_classic
from .tricks import Tricks, tricks_in
from .view import (
    CHECKED,
    MOST_ROUND_INDEX,
    MOST_TOTAL,
    View,
    bidding_place,
    is_bidding_blind,
    is_plain_setting,
)

_MOST_KEY = 2**63 - 1
_INT = {int}
_CARD = {Card}
_TUPLE = {tuple}
_INT_OR_NONE = {int, type(None)}


class CheckedView(NamedTuple):
    """A view that some deal fits, with the facts that the check worked out on the way."""

    view: View  # with its cards as `Card`s
    tricks: Tricks
    leader: int  # the seat that led to the trick in progress, or that leads to the next
    hand: int  # a mask
    legal: int  # a mask of bids or of cards


class _Remembered:
    """The last view that was checked. A view is often passed to several functions in a row."""

    last: CheckedView | None = None


def checked_view(view: object) -> View:
    """Give `view` with its cards as `Card`s, or raise `BadInput` if no deal fits it."""
    return view if isinstance(view, View) and CHECKED in vars(view) else checked(view).view


def checked(view: object) -> CheckedView:
    """Check `view`, and remember the result. It may list fewer legal moves than the rules allow."""
    if not isinstance(view, View):
        raise BadInput(f"expected a View, such as round.view(round.to_act), not {shown(view)}")
    result = _Remembered.last
    if result is None or result.view is not view:
        result = _trust_view(view) if CHECKED in vars(view) else _check_in_full(view)
        _Remembered.last = result
    return result


def _trust_view(view: View) -> CheckedView:
    tricks = tricks_in(view.rules, view.plays, view.trump)
    legal = mask_of(view.legal_cards or view.legal_bids)
    return CheckedView(view, tricks, leader_of(view, tricks.winner), mask_of(view.hand), legal)


def _check_in_full(view: View) -> CheckedView:
    try:
        if not _is_plain(view):
            view = _normalise_types(view)
        _check_bids(view)
        tricks = _checked_tricks(view)
        hand = mask_of(view.hand)
        leader = leader_of(view, tricks.winner)
        _check_cards(view, tricks, leader, hand)
        legal = _checked_legal_moves(view, tricks, leader, hand)
    except BadInput as error:
        raise BadInput(f"no deal fits this view: {error}") from None
    return CheckedView(view, tricks, leader, hand, legal)


def _is_plain(view: View) -> bool:
    """Say quickly whether `_normalise_types` would have nothing to change or to refuse."""
    rules = view.rules
    try:
        seats, cards = zip(*view.plays, strict=True) if view.plays else ((), ())
        counts = *view.tricks_won, *view.legal_bids, *filter(None, view.bids)
        numbers = view.seat, view.dealer, view.hand_size, view.key, *counts, *seats
        return (
            is_plain_setting(rules, view.round_index, view.totals)
            and _TUPLE.issuperset(map(type, _tuples_in(view)))
            and _INT.issuperset(map(type, numbers))
            and _INT_OR_NONE.issuperset(map(type, view.bids))
            and _CARD.issuperset(map(type, view.hand + view.legal_cards + cards))
            and (view.turned is None or type(view.turned) is Card)
            and (view.trump is None or type(view.trump) is Suit)
            and len(view.bids) == len(view.tricks_won) == len(view.totals) == rules.players
            and view.shown == ((),) * rules.players
            and min(numbers) >= 0
            and max(view.seat, view.dealer) < rules.players
            and max(1, *counts) <= view.hand_size
            and view.hand_size <= min(rules.largest_hand, rules.largest_scored_hand)
            and view.key <= _MOST_KEY
        )
    except (TypeError, ValueError):
        return False


_tuples_in = operator.attrgetter("hand", "bids", "tricks_won", "plays", "legal_bids", "totals")


def _normalise_types(view: View) -> View:
    """Rebuild a view from plain ints, tuples and `Card`s, refusing any value out of range."""
    rules = view.rules
    if not isinstance(rules, Rules):
        raise BadInput(f"rules must be a Rules, not {shown(rules)}")
    last_seat = rules_or_classic(rules).players - 1
    size = whole_number("hand_size", view.hand_size, 1, rules.largest_hand)
    if size > rules.largest_scored_hand:
        raise BadInput(f"the scoring table stops at {rules.largest_scored_hand} cards a hand")

    def by_seat(name: str, values: Any) -> Any:
        if not isinstance(values, Sized) or len(values) != rules.players:
            raise BadInput(f"{name} must have an entry for each of {rules.players} seats")
        return values

    def numbers(name: str, values: Iterable[Any], low: int, high: int) -> tuple[int, ...]:
        return tuple([whole_number(f"each of {name}", value, low, high) for value in values])

    try:
        plays = tuple([(operator.index(seat), as_card(card)) for seat, card in view.plays])
        legal_bids = numbers("legal_bids", view.legal_bids, 0, size)
    except BadInput:
        raise
    except (TypeError, ValueError):
        raise BadInput("plays must be (seat, card) pairs, and legal_bids numbers") from None
    return View(
        rules=rules,
        seat=whole_number("seat", view.seat, 0, last_seat),
        dealer=whole_number("dealer", view.dealer, 0, last_seat),
        hand_size=size,
        hand=as_cards(view.hand),
        turned=None if view.turned is None else as_card(view.turned),
        trump=None if view.trump is None else _as_suit(view.trump),
        bids=tuple(
            None if bid is None else whole_number("each bid", bid, 0, size)
            for bid in by_seat("bids", view.bids)
        ),
        tricks_won=numbers("tricks_won", by_seat("tricks_won", view.tricks_won), 0, size),
        plays=plays,
        legal_bids=legal_bids,
        legal_cards=as_cards(view.legal_cards),
        round_index=whole_number("round_index", view.round_index, 0, MOST_ROUND_INDEX),
        totals=numbers("totals", by_seat("totals", view.totals), -MOST_TOTAL, MOST_TOTAL),
        key=whole_number("key", view.key, 0, _MOST_KEY),
        shown=tuple(map(as_cards, by_seat("shown", view.shown or [()] * rules.players))),
    )


def _as_suit(trump: object) -> Suit:
    return (
        trump if isinstance(trump, Suit) else Suit(whole_number("trump", trump, 0, len(Suit) - 1))
    )


def _check_bids(view: View) -> None:
    rules = view.rules
    bids = view.bids
    if None not in bids:
        last = bids[rules.bidding_order(view.dealer)[-1]]
        if last == rules.forbidden_bid(view.hand_size, sum(bids) - last):  # type: ignore[arg-type,operator]
            raise BadInput(f"the bids add up to {view.hand_size}, which the hook forbids")
    elif view.plays:
        raise BadInput("cards are played before every seat has bid")
    elif rules.bids_heard(view.seat, bids) != bids:
        raise BadInput("it holds another seat's sealed bid")
    elif rules.bidding != "sealed":
        for earlier, later in pairwise(rules.bidding_order(view.dealer)):
            if bids[earlier] is None and bids[later] is not None:
                raise BadInput(f"seat {later} has bid before seat {earlier}")


def _checked_tricks(view: View) -> Tricks:
    rules = view.rules
    plays = view.plays
    if view.turned and view.turned.suit != view.trump:
        raise BadInput(f"{view.turned} is turned, but trumps are {view.trump or 'none'}")
    if len(plays) > rules.players * view.hand_size:
        raise BadInput("more cards are played than were dealt")
    if plays and plays[0][0] != rules.opening_leader(view.dealer, view.bids):
        raise BadInput(f"seat {plays[0][0]} played {plays[0][1]} out of turn")
    tricks = tricks_in(rules, plays, view.trump)
    if tricks.slip:
        seat, card = tricks.slip
        if 0 <= seat < rules.players and (tricks.lacking[seat] >> card) & 1:
            raise BadInput(
                f"seat {seat} played {card}, but an earlier play shows that it lacked it"
            )
        raise BadInput(f"seat {seat} played {card} out of turn")
    won = tuple(tricks.won)
    if won != view.tricks_won:
        raise BadInput(f"tricks_won is {view.tricks_won}, but the plays give {won}")
    return tricks


def _check_cards(view: View, tricks: Tricks, leader: int, hand: int) -> None:
    rules = view.rules
    size = view.hand_size
    players = view.rules.players
    dealer_holds_turned = rules.dealer_holds_turned(size)
    on_stock = (view.turned,) if view.turned and not dealer_holds_turned else ()
    others = sum(view.shown, on_stock)
    seen = hand | tricks.played | mask_of(others)
    if seen.bit_count() < len(view.hand) + len(view.plays) + len(others):
        places = Counter([*view.hand, *others, *(card for _, card in view.plays)])
        twice, _ = places.most_common()[0]
        raise BadInput(f"{twice} is in two places, among the hand, the plays and the cards shown")
    outside_deck = seen & ~rules.deck_mask
    if outside_deck:
        raise BadInput(f"{cards_in(outside_deck)[0]} is not in a deck of {rules.deck} cards")
    if players * size + len(on_stock) > rules.deck:
        raise BadInput(f"hands of {size} leave no card to turn")

    whole_tricks, cards_in_trick = divmod(len(view.plays), players)
    held = [size - whole_tricks] * players
    for place in range(cards_in_trick):
        held[(leader + place) % players] -= 1
    due = 0 if is_bidding_blind(view) else held[view.seat]
    if len(view.hand) != due:
        raise BadInput(f"the hand has {len(view.hand)} cards, where it should show {due}")
    if view.turned and dealer_holds_turned:
        _check_dealers_card(view, view.turned, tricks, held[view.dealer])
    if rules.is_blind(size) or any(view.shown):
        _check_shown(view, held)

    lacking = tricks.lacking
    unseen = rules.deck_mask ^ seen
    lacked = hand & lacking[view.seat]
    if lacked:
        card = cards_in(lacked)[0]
        raise BadInput(f"the hand holds {card}, but an earlier play shows that it lacks it")
    hidden = [count - len(cards) for count, cards in zip(held, view.shown, strict=True)]
    hidden[view.seat] = 0
    # Any group of seats has enough cards if one member could hold all the hidden cards. So only
    # the seats with fewer possible cards than that need checking.
    needs = {}
    for seat in range(players):
        possible = unseen & ~lacking[seat]
        if seat != view.seat and lacking[seat] and possible.bit_count() < sum(hidden):
            needs[seat] = (hidden[seat], possible)
    _check_room(needs)


def _check_dealers_card(view: View, card: Card, tricks: Tricks, dealer_holds: int) -> None:
    """Check that the card shown for trumps is with the dealer, or was played by the dealer."""
    if (tricks.played >> card) & 1:
        if (view.dealer, card) not in view.plays:
            raise BadInput(f"{card} is the dealer's card, but another seat played it")
        return
    if (tricks.lacking[view.dealer] >> card) & 1 or not dealer_holds:
        raise BadInput(f"the dealer has not played {card}, but the plays show that it lacks it")
    if view.seat != view.dealer:
        is_in_place = card in view.shown[view.dealer]
    elif is_bidding_blind(view):
        is_in_place = card in view.rules.cards and not any(card in cards for cards in view.shown)
    else:
        is_in_place = card in view.hand
    if not is_in_place:
        raise BadInput(f"{card} is shown for trumps, so it must be among the dealer's cards")


def _check_shown(view: View, held: list[int]) -> None:
    """Check that no more and no fewer of the others' cards are on show than the rules show."""
    rules = view.rules
    due = [0] * rules.players
    if rules.is_blind(view.hand_size):
        due = list(held)
    elif view.turned and rules.dealer_holds_turned(view.hand_size):
        due[view.dealer] = int((view.dealer, view.turned) not in view.plays)
    due[view.seat] = 0
    for seat, cards in enumerate(view.shown):
        if len(cards) != due[seat]:
            raise BadInput(
                f"it shows {len(cards)} cards of seat {seat}, where it should show {due[seat]}"
            )


def _check_room(needs: dict[int, tuple[int, int]]) -> None:
    """Raise `BadInput` unless the hidden cards can be dealt."""
    # `needs` gives, by seat, how many hidden cards it holds and the mask of the cards that it may
    # hold. By Hall's marriage theorem, a deal exists if, and only if, every group of seats has at
    # least as many possible cards as it holds.
    groups: list[tuple[tuple[int, ...], int, int]] = [((), 0, 0)]
    for seat, (held, cards) in needs.items():
        groups += [((*seats, seat), n + held, mask | cards) for seats, n, mask in groups]
    for seats, held, cards in groups:
        if cards.bit_count() < held:
            raise BadInput(
                f"seat {' and seat '.join(map(str, seats))} must hold {held} cards, and the plays "
                f"so far leave {cards.bit_count()} that are possible"
            )


def _checked_legal_moves(view: View, tricks: Tricks, leader: int, hand: int) -> int:
    rules = view.rules
    bids = view.bids
    open_bids = 0
    open_cards = 0
    if None not in bids:
        if view.seat == (leader + len(view.plays)) % rules.players:
            open_cards = tricks.trick.playable(hand)
    elif bids[view.seat] is None and (
        rules.bidding == "sealed" or bidding_place(view) == rules.players - bids.count(None)
    ):
        barred = rules.barred_bid(view.hand_size, view.dealer, bids)
        open_bids = mask_of(bid for bid in range(view.hand_size + 1) if bid != barred)
    given = view.legal_bids + view.legal_cards
    legal = mask_of(given)
    allowed = open_bids if view.legal_bids else open_cards
    if legal & ~allowed or legal.bit_count() < len(given) or (view.legal_bids and view.legal_cards):
        if view.legal_cards and not (open_cards and view.legal_bids):
            raise BadInput(
                f"legal_cards is {view.legal_cards}, but the rules allow {cards_in(open_cards)}"
            )
        bids_allowed = tuple(map(int, cards_in(open_bids)))
        raise BadInput(f"legal_bids is {view.legal_bids}, but the rules allow {bids_allowed}")
    return legal
