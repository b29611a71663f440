"""Whether any deal fits a view. Kernels trust their input, so a view is checked where it enters."""

import operator
from collections import Counter
from collections.abc import Iterable, Sized
from itertools import pairwise
from typing import Any

from ..errors import BadInput, shown, whole_number
from .cards import Card, Suit, as_card, as_cards, mask_of
from .round import leader_of
from .rules import Rules, rules_or_classic
from .tricks import cannot_hold, playable, trick_winner
from .view import View, bidding_place, is_bidding_blind

_MOST_TOTAL, _MOST_KEY, _MOST_ROUND_INDEX = 2**62, 2**63 - 1, 2**31 - 1


def checked_view(view: object) -> View:
    """`view` with its cards as `Card`s, or an error that says why no deal fits it.

    Its legal moves may be fewer than the rules allow.
    """
    if not isinstance(view, View):
        raise BadInput(f"expected a View, such as round.view(round.to_act), not {shown(view)}")
    try:
        view = _well_formed(view)
        _check_bids(view)
        _check_tricks(view)
        _check_cards(view)
        _check_legal_moves(view)
    except BadInput as error:
        raise BadInput(f"no deal fits this view: {error}") from None
    return view


def _well_formed(view: View) -> View:
    if not isinstance(rules := view.rules, Rules):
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
        round_index=whole_number("round_index", view.round_index, 0, _MOST_ROUND_INDEX),
        totals=numbers("totals", by_seat("totals", view.totals), -_MOST_TOTAL, _MOST_TOTAL),
        key=whole_number("key", view.key, 0, _MOST_KEY),
        shown=tuple(map(as_cards, by_seat("shown", view.shown or [()] * rules.players))),
    )


def _as_suit(trump: object) -> Suit:
    return trump if isinstance(trump, Suit) else Suit(whole_number("trump", trump, 0, 3))


def _check_bids(view: View) -> None:
    rules, bids = view.rules, view.bids
    if None not in bids:
        others = [None if seat == view.dealer else bid for seat, bid in enumerate(bids)]
        if bids[view.dealer] == rules.barred_bid(view.hand_size, view.dealer, others):
            raise BadInput(f"the bids add up to {view.hand_size}, which the hook forbids")
    elif view.plays:
        raise BadInput("cards are played before every seat has bid")
    elif rules.bids_heard(view.seat, bids) != bids:
        raise BadInput("it holds another seat's sealed bid")
    elif rules.bidding != "sealed":
        for earlier, later in pairwise(rules.bidding_order(view.dealer)):
            if bids[earlier] is None and bids[later] is not None:
                raise BadInput(f"seat {later} has bid before seat {earlier}")


def _check_tricks(view: View) -> None:
    players, won = view.rules.players, [0] * view.rules.players
    if view.turned and view.turned.suit != view.trump:
        raise BadInput(f"{view.turned} is turned, but trumps are {view.trump or 'none'}")
    if len(view.plays) > players * view.hand_size:
        raise BadInput("more cards are played than were dealt")
    leader = view.rules.opening_leader(view.dealer, view.bids)
    for first in range(0, len(view.plays), players):
        trick = view.plays[first : first + players]
        for place, (seat, card) in enumerate(trick):
            if seat != (leader + place) % players:
                raise BadInput(f"seat {seat} played {card} out of turn")
        if len(trick) == players:
            leader = trick_winner(trick, view.trump)
            won[leader] += 1
    if tuple(won) != view.tricks_won:
        raise BadInput(f"tricks_won is {view.tricks_won}, but the plays give {tuple(won)}")


def _check_cards(view: View) -> None:
    rules, turned = view.rules, [view.turned] if view.turned else []
    seen = [*view.hand, *turned, *(card for _, card in view.plays), *sum(view.shown, ())]
    if len(set(seen)) < len(seen):
        twice = Counter(seen).most_common(1)[0][0]
        raise BadInput(f"{twice} is in two places, among the hand, the plays and the cards shown")
    for card in set(seen).difference(rules.cards):
        raise BadInput(f"{card} is not in a deck of {rules.deck} cards")
    if rules.players * view.hand_size + len(turned) > rules.deck:
        raise BadInput(f"hands of {view.hand_size} leave no card to turn")

    played, is_blind = Counter(seat for seat, _ in view.plays), rules.is_blind(view.hand_size)
    held = [view.hand_size - played[seat] for seat in range(rules.players)]
    if len(view.hand) != (due := 0 if is_bidding_blind(view) else held[view.seat]):
        raise BadInput(f"the hand has {len(view.hand)} cards, where it should show {due}")
    for seat, cards in enumerate(view.shown):
        if len(cards) != (due := held[seat] if is_blind and seat != view.seat else 0):
            raise BadInput(
                f"it shows {len(cards)} cards of seat {seat}, where it should show {due}"
            )

    lacking = cannot_hold(rules, view.plays, view.trump)
    for card in view.hand:
        if lacking[view.seat] >> card & 1:
            raise BadInput(f"the hand holds {card}, but an earlier play shows that it lacks it")
    restricted = [s for s, mask in enumerate(lacking) if mask and held[s] and s != view.seat]
    if restricted:
        unseen = mask_of(rules.cards) ^ mask_of(seen)
        _check_room({seat: (held[seat], unseen & ~lacking[seat]) for seat in restricted})


def _check_room(needs: dict[int, tuple[int, int]]) -> None:
    """Hall's condition: a deal exists if every group of seats has enough cards open to it."""
    groups: list[tuple[tuple[int, ...], int, int]] = [((), 0, 0)]
    for seat, (held, cards) in needs.items():
        groups += [((*seats, seat), n + held, mask | cards) for seats, n, mask in groups]
    for seats, held, cards in groups:
        if cards.bit_count() < held:
            raise BadInput(
                f"seat {' and seat '.join(map(str, seats))} must hold {held} cards, and the plays "
                f"so far leave {cards.bit_count()} that are possible"
            )


def _check_legal_moves(view: View) -> None:
    rules, bids = view.rules, view.bids
    open_bids: set[int] = set()
    open_cards: tuple[Card, ...] = ()
    if None not in bids:
        if view.seat == (leader_of(view) + len(view.trick)) % rules.players:
            open_cards = playable(rules, view.hand, view.plays, view.trump)
    elif bids[view.seat] is None and (
        rules.bidding == "sealed" or bidding_place(view) == rules.players - bids.count(None)
    ):
        barred = rules.barred_bid(view.hand_size, view.dealer, bids)
        open_bids = {bid for bid in range(view.hand_size + 1) if bid != barred}
    for name, given, allowed in (
        ("legal_bids", view.legal_bids, open_bids),
        ("legal_cards", view.legal_cards, set(open_cards)),
    ):
        if not allowed.issuperset(given) or len(set(given)) < len(given):
            raise BadInput(f"{name} is {given}, but the rules allow {tuple(sorted(allowed))}")
