"""One round, as an immutable position.

A search makes millions of moves, so a `Round` is built to be copied cheaply. What no move changes
lies in one shared `_Setting`, hands are bit masks, and the seat to act and its legal moves are
worked out once, as each position is made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import attr

from ..errors import BadInput, IllegalMove, shown, whole_number
from . import seeds
from .cards import DECK, FULL_DECK, Card, Suit, as_card, as_cards, cards_in, cards_text, mask_of
from .rules import MAX_PLAYERS, Rules
from .scoring import MAX_HAND
from .tricks import Play, Trick, tricks_in
from .view import CHECKED, View, bidding_place, is_bidding_blind, is_plain_setting

Hand = tuple[Card, ...]

# A round is constructed from these fields. Equality and pickling use them too.
_FIELDS = (
    "rules", "hand_size", "hands", "dealer", "turned", "trump", "bids", "plays", "tricks_won",
    "round_index", "totals", "forfeits",
)  # fmt: skip
# `[seat][card]` is the tuple `((seat, card),)`. Looking it up is quicker than building it.
_SINGLE_PLAYS = [[((seat, card),) for card in DECK] for seat in range(MAX_PLAYERS)]
_BIDS_UP_TO = [tuple(range(size + 1)) for size in range(FULL_DECK + 1)]
_new = object.__new__


class _Setting(NamedTuple):
    """What no move changes, which all the positions of a round share."""

    rules: Rules
    hand_size: int
    dealer: int
    turned: Card | None
    trump: Suit | None
    round_index: int
    totals: tuple[int, ...]
    forfeits: frozenset[int] = frozenset()
    # Whether the round is known to be valid, so that its views need no check. `Round(...)` itself
    # checks nothing, and leaves this false.
    is_checked: bool = False


def _read_only(path: str, about: str | None = None) -> Any:
    return property(attrgetter(path), doc=about)


@attr.s(
    these={name: attr.ib(kw_only=True) for name in _FIELDS},
    init=False,
    repr=False,
    unsafe_hash=True,
)
class Round:
    """A position in one round, with every hand known.

    Start from `deal`, `from_hands` or `from_view`. Then `move` gives the next position, and leaves
    this one as it is.

    Attributes:
        hands: By seat, the cards not yet played.
        bids: By seat, with None for a bid not yet made.
        plays: The `(seat, card)` pairs so far, in order.
        tricks_won: By seat.
        totals: By seat, the points from the game's earlier rounds.
        to_act: The seat to move, or None once the round is over.
        legal_moves: The bids or the cards that are open to the seat to act.
    """

    __slots__ = (  # noqa: RUF023
        "__weakref__", "_setting", "_dealt", "_left", "_bids", "_plays", "_won", "_trick",
        "_winner", "_to_act", "_legal",
    )  # fmt: skip
    _dealt: Sequence[int]  # by seat: masks, with or without the cards already played
    _left: int  # the mask of the cards not yet played
    _trick: Trick | None  # None during the bidding
    _winner: int | None  # the seat that is winning the trick, or that won the last trick
    _to_act: int | None
    _legal: tuple[int, ...]

    rules: Rules = _read_only("_setting.rules")
    hand_size: int = _read_only("_setting.hand_size")
    dealer: int = _read_only("_setting.dealer")
    turned: Card | None = _read_only("_setting.turned")
    trump: Suit | None = _read_only("_setting.trump")
    round_index: int = _read_only("_setting.round_index")
    totals: tuple[int, ...] = _read_only("_setting.totals")
    forfeits: frozenset[int] = _read_only("_setting.forfeits", "Seats whose bot committed a fault.")
    bids: tuple[int | None, ...] = _read_only("_bids")
    plays: tuple[Play, ...] = _read_only("_plays")
    tricks_won: tuple[int, ...] = _read_only("_won")
    to_act: int | None = _read_only("_to_act", "The seat to move, or None when the round is over.")
    legal_moves: tuple[int, ...] = _read_only(
        "_legal", "The bids or cards open to the seat to act."
    )

    def __init__(
        self,
        *,
        rules: Rules,
        hand_size: int,
        hands: tuple[Hand, ...],
        dealer: int,
        turned: Card | None,
        trump: Suit | None,
        bids: tuple[int | None, ...],
        plays: tuple[Play, ...] = (),
        tricks_won: tuple[int, ...],
        round_index: int,
        totals: tuple[int, ...],
        forfeits: frozenset[int] = frozenset(),
    ) -> None:
        self._setting = _Setting(
            rules, hand_size, dealer, turned, trump, round_index, totals, forfeits
        )
        self._dealt = [mask_of(hand) for hand in hands]
        self._left = sum(self._dealt)
        self._plays = tuple(plays)
        self._won = tuple(tricks_won)
        self._bids = tuple(bids)
        self._find_the_turn()

    def move(self, move: int | str) -> Round:
        """Make a bid or play a card, whichever is due.

        Args:
            move: The bid, or the card. A card may be given as text, such as "AH".

        Returns:
            The next position. A move that the rules forbid raises `IllegalMove`, which says why.
        """
        kind_due = Card if self._trick else int
        is_plainly_legal = type(move) is kind_due and move in self._legal
        legal_move: Any = move if is_plainly_legal else self._checked(move)
        if self._trick:
            return self._after_card(self._trick, legal_move)
        return self._after_bid(legal_move)

    def _after_bid(self, bid: int) -> Round:
        after = _new(Round)
        after._setting = self._setting
        after._dealt = self._dealt
        after._left = self._left
        after._plays = self._plays
        after._won = self._won
        after._bids = _replaced(self._bids, self._to_act, bid)
        after._find_the_turn()
        return after

    def _after_card(self, trick: Trick, card: Card) -> Round:
        seat = self._to_act or 0  # never None here: each `or 0` is only for the type checker
        players = len(self._bids)
        step = trick.steps[card]
        after = _new(Round)
        after._setting = self._setting
        after._dealt = self._dealt
        after._bids = self._bids

        # The card leaves its hand for the trick. If it is the best so far, its seat is winning.
        after._left = self._left ^ step.card_mask
        after._plays = self._plays + _SINGLE_PLAYS[seat][card]
        winner = seat if step.takes_the_lead else self._winner or 0
        after._winner = winner

        if len(after._plays) % players:
            # The turn passes to the left.
            next_seat = (seat + 1) % players
            next_trick = step.trick
            after._won = self._won
        else:
            # Everyone has played. The winner takes the trick, and leads to the next.
            next_seat = winner
            next_trick = step.trick.gathered
            after._won = _replaced(self._won, winner, self._won[winner] + 1)

        after._trick = next_trick
        after._to_act = next_seat if after._left else None
        after._legal = cards_in(next_trick.playable(self._dealt[next_seat] & after._left))
        return after

    def _find_the_turn(self) -> None:
        """Work out the seat to act and its legal moves, from the bids and the plays."""
        setting = self._setting
        rules = setting.rules
        bids_to_come = self._bids.count(None)
        if bids_to_come:
            self._trick = None
            self._winner = None
            self._to_act = rules.bidding_order(setting.dealer)[-bids_to_come]
            self._legal = _BIDS_UP_TO[setting.hand_size]
            barred = rules.barred_bid(setting.hand_size, setting.dealer, self._bids)
            if barred is not None:
                self._legal = self._legal[:barred] + self._legal[barred + 1 :]
            return

        so_far = tricks_in(rules, self._plays, setting.trump)
        self._trick = so_far.trick
        self._winner = so_far.winner
        if self._left:
            seat = (leader_of(self, so_far.winner) + len(self._plays)) % rules.players
            self._to_act = seat
            self._legal = cards_in(so_far.trick.playable(self._dealt[seat] & self._left))
        else:
            self._to_act = None
            self._legal = ()

    def bid(self, bid: int) -> Round:
        """Give the position after `bid`, or raise `IllegalMove`."""
        if self._trick:  # a card is due, so this check raises the error that says so
            bid = self._view_for(bid).checked_bid(bid)
        return self.move(bid)

    def play(self, card: int | str) -> Round:
        """Give the position after `card`, or raise `IllegalMove`."""
        if not self._trick:  # a bid is due, so this check raises the error that says so
            card = self._view_for(card).checked_card(card)
        return self.move(card)

    def after(self, moves: Iterable[int | str]) -> Round:
        """Make several moves.

        Args:
            moves: Bids and cards in order, or cards as one text, as in "AH 3H".

        Returns:
            The position after them all.
        """
        position = self
        for move in listed_moves(moves):
            position = position.move(move)
        return position

    def _checked(self, move: object) -> int:
        """Give the legal move that `move` stands for, or raise `IllegalMove` with the reason."""
        if type(move) is int and move in self._legal:
            return DECK[move]
        view = self._view_for(move)
        if isinstance(move, str) and not self.is_bidding:
            try:
                move = Card.parse(move)
            except BadInput:
                rule = "that is not a card, such as QS or 10h"
                raise IllegalMove(view.seat, move, rule, view.legal_cards) from None
        return view.checked_move(move)

    def _view_for(self, move: object) -> View:
        """Give the view of the seat to act, which can say why `move` is illegal."""
        if self._to_act is None:
            raise IllegalMove(None, move, "the round is over", ())
        return self._view(self._to_act, key=0)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        Round.__init__(self, **fields)

    def __repr__(self) -> str:
        turn = "over" if self.is_over else f"seat {self.to_act} to act"
        return f"<{self._heading()}; bids {self.bids}, tricks {self.tricks_won}, {turn}>"

    def __str__(self) -> str:
        """Show the whole position, with every hand open."""
        lines = [self._heading()]
        for seat, bid in enumerate(self.bids):
            who = f"Seat {seat} (dealer)" if seat == self.dealer else f"Seat {seat}"
            held = cards_text(self.hands[seat]) or "nothing"
            bid_text = "-" if bid is None else bid
            lines.append(f"{who}: bid {bid_text}, took {self.tricks_won[seat]}, holds {held}")
        for first in range(0, len(self.plays), self.rules.players):
            trick = self.plays[first : first + self.rules.players]
            leader, _ = trick[0]
            lines.append(f"Seat {leader} led {cards_text(card for _, card in trick)}")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _heading(self) -> str:
        trumps = turned_text(self) or f"{self.trump or 'no'} trumps"
        return f"Round {self.round_index + 1}: hands of {self.hand_size}, {trumps}"

    @classmethod
    def deal(
        cls,
        rules: Rules,
        seed: int = 0,
        round_index: int = 0,
        *,
        block: int = 0,
        totals: Sequence[int] | None = None,
    ) -> Round:
        """Deal a round of a game.

        Args:
            rules: The rules in force.
            seed: Fixes the cards.
            round_index: Which of the game's rounds, from 0.
            block: Deal the cards of this block of a tournament that has the same seed.
            totals: Each seat's points from the earlier rounds.

        Returns:
            The position in which the first bidder is to act.
        """
        round_index = whole_number("round_index", round_index, 0, len(rules.hand_sizes) - 1)
        key = seeds.deal_key(seed, whole_number("block", block, 0), round_index)
        size = rules.hand_sizes[round_index]
        dealer = rules.dealer(round_index)
        stock = list(rules.cards)
        cards_dealt = rules.players * size
        dealt = []
        for count in range(cards_dealt):
            place = seeds.below(seeds.draw(key, count), len(stock))
            dealt.append(stock.pop(place))
        hands = [sorted(dealt[first : first + size]) for first in range(0, cards_dealt, size)]

        turned = None
        trump = rules.fixed_trump(round_index)
        trump_rule = rules.trump_in(round_index)
        # One more draw picks the card that sets trumps, from wherever the rules take it.
        piles = {"turned": stock, "cut": list(rules.cards), "dealer-card": hands[dealer]}
        pile = piles.get(trump_rule)
        if pile:
            card = pile[seeds.below(seeds.draw(key, cards_dealt), len(pile))]
            turned = None if trump_rule == "cut" else card
            trump = card.suit
        return cls.from_hands(
            rules,
            hands,
            dealer=dealer,
            turned=turned,
            trump=trump,
            round_index=round_index,
            totals=totals,
        )

    @classmethod
    def from_hands(
        cls,
        rules: Rules,
        hands: Iterable[str | Iterable[int | str]],
        dealer: int | None = None,
        turned: int | str | None = None,
        trump: Suit | str | None = None,
        *,
        round_index: int = 0,
        totals: Sequence[int] | None = None,
    ) -> Round:
        """Set up a round before its first bid.

        Args:
            rules: The rules in force.
            hands: Each seat's cards, as text such as "AS 2H" or as a list.
            dealer: The dealer's seat, by default the last.
            turned: The card that sets trumps. It is in no hand, unless the whole deck is dealt
                under `no_stock_trump="dealer-card"`: then it is one of the dealer's.
            trump: The suit of trumps, where no card is turned. Without either there are none.
            round_index: The round's number in its game, from 0.
            totals: Each seat's points from the earlier rounds.

        Returns:
            The position in which the first bidder is to act.

        Raises:
            BadInput: The cards cannot be a deal under these rules.
        """
        players = rules.players
        held = tuple(tuple(sorted(as_cards(hand))) for hand in hands)
        turned = None if turned is None else as_card(turned)
        dealer = players - 1 if dealer is None else whole_number("dealer", dealer, 0, players - 1)
        _check_deal(rules, held, dealer, turned)
        if totals is not None and len(totals) != players:
            raise BadInput(f"totals must have one number for each of the {players} seats")
        start = cls(
            rules=rules,
            hand_size=len(held[0]),
            hands=held,
            dealer=dealer,
            turned=turned,
            trump=_trump_suit(turned, trump),
            bids=(None,) * players,
            tricks_won=(0,) * players,
            round_index=round_index,
            totals=(0,) * players if totals is None else tuple(totals),
        )
        start._setting = start._setting._replace(
            is_checked=is_plain_setting(rules, round_index, start.totals)
        )
        return start

    @classmethod
    def from_view(cls, view: View, hands: Iterable[int]) -> Round:
        """Build the position behind a view, from a guess at the hidden cards.

        Args:
            view: What one seat knows. Earlier bids that are still sealed are taken to be 0.
            hands: A mask of the cards that each seat still holds, such as a row of `sample_deals`.

        Returns:
            The position, in which that seat has that view.

        Raises:
            BadInput: The hands do not fit the view.
        """
        held = [
            cards_in(whole_number("a hand's mask", mask, 0, 2**FULL_DECK - 1)) for mask in hands
        ]
        if len(held) != view.rules.players or not _agrees_with(view, held):
            raise BadInput(
                "hands must have a mask for each seat, and those that the view shows among them"
            )
        start = cls.from_hands(
            view.rules,
            _original_hands(held, view.plays),
            dealer=view.dealer,
            turned=view.turned,
            trump=view.trump,
            round_index=view.round_index,
            totals=view.totals,
        )
        if start.hand_size != view.hand_size:
            raise BadInput(f"the hands do not fit a round of {view.hand_size} cards")
        return start.after([0] * _unheard_bids(view)).after(moves_of(view))

    @property
    def hands(self) -> tuple[Hand, ...]:
        """By seat, the cards not yet played."""
        return tuple([cards_in(dealt & self._left) for dealt in self._dealt])

    @property
    def is_bidding(self) -> bool:
        """Whether a bid is due."""
        return not self._trick

    @property
    def is_over(self) -> bool:
        """Whether every card has been played."""
        return not self._left

    @property
    def trick(self) -> tuple[Play, ...]:
        """The `(seat, card)` pairs of the trick in progress."""
        return self.plays[len(self.plays) - len(self.plays) % self.rules.players :]

    @property
    def moves(self) -> tuple[int, ...]:
        """Every move so far, in order. The bids come first, and then the cards."""
        return moves_of(self)

    @property
    def start(self) -> Round:
        """This round as it was dealt."""
        players = self.rules.players
        start = attr.evolve(
            self,
            hands=_original_hands(self.hands, self.plays),
            bids=(None,) * players,
            plays=(),
            tricks_won=(0,) * players,
        )
        start._setting = self._setting._replace(forfeits=frozenset())
        return start

    @property
    def legal_bids(self) -> tuple[int, ...]:
        """The bids open to the seat to act, which are none during the play."""
        return () if self._trick else self._legal

    @property
    def legal_cards(self) -> Hand:
        """The cards open to the seat to act, which are none during the bidding."""
        return self._legal if self._trick else ()  # type: ignore[return-value]

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points for this round, which are all zero until it is over."""
        rules = self._setting.rules
        hand_size = self._setting.hand_size
        if self._left:
            return (0,) * rules.players
        points = rules.points_in_round(hand_size)
        scores = [points[bid or 0][won] for bid, won in zip(self._bids, self._won, strict=True)]
        for seat in self._setting.forfeits:
            scores[seat] = rules.lowest_points(hand_size)
        return tuple(scores)

    def view(self, seat: int, seed: int = 0, *, block: int = 0, replay: int = 0) -> View:
        """Give what one seat may know.

        Args:
            seat: Whose view.
            seed: With `block` and `replay`, it fixes the view's random key, as in a tournament.
            block: Which block of that tournament.
            replay: Which game of that block.

        Returns:
            The view. It holds no reference to this round, so no hidden card can be reached.
        """
        rules = self._setting.rules
        bids = self._bids
        seat = whole_number("seat", seat, 0, rules.players - 1)
        move = len(bids) - bids.count(None) + len(self._plays)
        if not self._trick and rules.bidding == "sealed":
            # The key must not give away how many sealed bids have been made.
            move = rules.bidding_order(self.dealer).index(seat)
        key = seeds.decision_key(seed, block, replay, self.round_index, seat, move)
        return self._view(seat, key)

    def _view(self, seat: int, key: int) -> View:
        rules, hand_size, dealer, turned, trump, round_index, totals, _, is_checked = self._setting
        hand = cards_in(self._dealt[seat] & self._left)
        shown: tuple[Hand, ...] = ((),) * rules.players
        if rules.is_blind(hand_size):
            shown = _replaced(self.hands, seat, ())
            if not self._trick:
                hand = ()
        elif rules.dealer_holds_turned(hand_size):
            is_on_show = turned and seat != dealer and (dealer, turned) not in self._plays
            if is_on_show:
                shown = _replaced(shown, dealer, (turned,))
        bids = rules.bids_heard(seat, self._bids)
        legal = self._legal if seat == self._to_act else ()
        legal_bids = () if self._trick else legal
        legal_cards = legal if self._trick else ()
        fields = (
            rules, seat, dealer, hand_size, hand, turned, trump, bids, self._won, self._plays,
            legal_bids, legal_cards, round_index, totals, key, shown,
        )  # fmt: skip
        view = tuple.__new__(View, fields)  # which skips the cost of naming sixteen arguments
        if is_checked:
            vars(view)[CHECKED] = True
        return view


def listed_moves(moves: Iterable[int | str]) -> Iterable[int | str]:
    """Split a text such as "AH 3H" into its cards. Other `moves` are given back unchanged."""
    return as_cards(moves) if isinstance(moves, str) else moves


def rounds_behind(view: View, deals: Sequence[Sequence[int]]) -> list[Round]:
    """Build a position for each of `deals`, as `Round.from_view` would, but far more quickly.

    Args:
        view: What one seat knows.
        deals: Each has a mask of cards for each seat. They must fit the view, and are not checked.

    Returns:
        The positions, in the order of `deals`.
    """
    if not deals:
        return []
    bids = list(view.bids)
    for seat in view.rules.bidding_order(view.dealer)[: _unheard_bids(view)]:
        bids[seat] = 0
    model = _new(Round)
    model._setting = _Setting(
        view.rules,
        view.hand_size,
        view.dealer,
        view.turned,
        view.trump,
        view.round_index,
        view.totals,
        is_checked=True,
    )
    model._dealt = deals[0]
    model._left = sum(deals[0])
    model._bids = tuple(bids)
    model._plays = view.plays
    model._won = view.tricks_won
    model._find_the_turn()

    # The positions differ only in their hands, and so in the cards that another seat may play.
    trick = model._trick
    seat_to_act = model._to_act
    rounds = []
    for dealt in deals:
        position = _new(Round)
        position._setting = model._setting
        position._dealt = dealt
        position._left = sum(dealt)
        position._bids = model._bids
        position._plays = model._plays
        position._won = model._won
        position._trick = trick
        position._winner = model._winner
        position._to_act = seat_to_act
        if trick and seat_to_act is not None and seat_to_act != view.seat:
            position._legal = cards_in(trick.playable(dealt[seat_to_act]))
        else:
            position._legal = model._legal
        rounds.append(position)
    return rounds


def _original_hands(hands: Sequence[Hand], plays: Sequence[Play]) -> tuple[Hand, ...]:
    """Give each seat's hand with the cards that it has played put back."""
    return tuple(
        (*hand, *(card for player, card in plays if player == seat))
        for seat, hand in enumerate(hands)
    )


@lru_cache(maxsize=4096)
def _replaced(by_seat: tuple[Any, ...], seat: int, value: object) -> tuple[Any, ...]:
    """Copy the tuple `by_seat`, with `value` as the entry of `seat`."""
    return (*by_seat[:seat], value, *by_seat[seat + 1 :])


def _agrees_with(view: View, hands: Sequence[Hand]) -> bool:
    """Say whether `hands` hold the viewer's own cards, and those that it sees in other hands."""
    if not is_bidding_blind(view) and hands[view.seat] != view.hand:
        return False
    return all(set(cards) <= set(hands[seat]) for seat, cards in enumerate(view.shown))


def _unheard_bids(view: View) -> int:
    """Count the sealed bids that were made before the seat's turn came."""
    has_had_turn = bool(view.legal_bids) or view.bids[view.seat] is not None
    is_sealed = view.rules.bidding == "sealed" and None in view.bids
    return bidding_place(view) if is_sealed and has_had_turn else 0


def moves_of(position: Round | View) -> tuple[int, ...]:
    """List the moves so far in order: the bids that are known, and then the cards."""
    in_order = (position.bids[seat] for seat in position.rules.bidding_order(position.dealer))
    return (*(bid for bid in in_order if bid is not None), *(card for _, card in position.plays))


def turned_text(position: Round | View) -> str:
    """Say which card set trumps, as in "9C turned". The text is empty if none is known."""
    if not position.turned:
        return ""
    if position.rules.dealer_holds_turned(position.hand_size):
        return f"{position.turned} shown by the dealer"
    return f"{position.turned} turned"


def leader_of(position: Round | View, last_winner: int | None) -> int:
    """Give the seat that led to the trick in progress, or that leads to the next."""
    trick = position.trick
    if trick:
        return trick[0][0]
    if last_winner is not None:
        return last_winner
    return position.rules.opening_leader(position.dealer, position.bids)


def _check_deal(rules: Rules, hands: tuple[Hand, ...], dealer: int, turned: Card | None) -> None:
    if len(hands) != rules.players:
        raise BadInput(f"{rules.players} players need {rules.players} hands, not {len(hands)}")
    sizes = [len(hand) for hand in hands]
    if len(set(sizes)) > 1 or not sizes[0]:
        raise BadInput(f"every hand must have the same number of cards, at least one, not {sizes}")
    dealt = Counter(card for hand in hands for card in hand)
    if turned and not rules.dealer_holds_turned(sizes[0]):
        dealt[turned] += 1
    elif turned and turned not in hands[dealer]:
        raise BadInput(f"{turned} is shown for trumps, so the dealer, seat {dealer}, must hold it")
    card, times = dealt.most_common(1)[0]
    if times > 1:
        raise BadInput(f"{card} is dealt twice; a card can be in one hand, or turned, only once")
    outside_deck = set(dealt) - set(rules.cards)
    if outside_deck:
        raise BadInput(f"{min(outside_deck)} is not in a deck of {rules.deck} cards")
    if sizes[0] > MAX_HAND:
        raise BadInput(f"no hand has more than {MAX_HAND} cards, and these have {sizes[0]}")
    if sizes[0] > rules.largest_scored_hand:
        raise BadInput(f"the scoring table stops at {rules.largest_scored_hand} cards a hand")


def _trump_suit(turned: Card | None, trump: Suit | str | None) -> Suit | None:
    if isinstance(trump, str):
        trump = None if trump.lower() == "none" else Suit.parse(trump)
    if trump is not None and not isinstance(trump, Suit):
        raise BadInput(f"trump must be a Suit or a suit's name, not {shown(trump)}")
    if turned and trump and turned.suit != trump:
        raise BadInput(f"{turned} is turned, so trumps are {turned.suit}, not {trump}")
    return turned.suit if turned else trump
