"""One round, as an immutable position."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import attr

from ..errors import BadInput, IllegalMove, shown, whole_number
from . import seeds
from .cards import DECK, FULL_DECK, Card, Suit, as_card, as_cards, cards_in, cards_text, mask_of
from .rules import MAX_PLAYERS, Rules
from .scoring import MAX_HAND
from .tricks import Play, Trick, tricks_in
from .view import CHECKED, View, bidding_place, is_bidding_blind, is_plain_setting

Hand = tuple[Card, ...]

_FIELDS = (
    *("rules", "hand_size", "hands", "dealer", "turned", "trump", "bids", "plays", "tricks_won"),
    *("round_index", "totals", "forfeits"),
)
_ONE_PLAY = [[((seat, card),) for card in DECK] for seat in range(MAX_PLAYERS)]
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
    is_checked: bool = False  # so that its views need no check; the bare constructor makes none


_setting_of = attrgetter(*_Setting._fields[:-2])


def _read_only(path: str, about: str | None = None) -> Any:
    return property(attrgetter(path), doc=about)


@attr.s(
    these={name: attr.ib(kw_only=True) for name in _FIELDS},
    init=False,
    repr=False,
    unsafe_hash=True,
)
class Round:
    """A position. `hands` holds the cards not yet played, and `totals` the earlier rounds' points.

    Start from `deal`, `from_hands` or `from_view`; `move` returns the next position. It is meant
    for searching too: cards are masks inside, and the turn is worked out once a move.
    """

    __slots__ = (
        *("__weakref__", "_setting", "_dealt", "_left", "_bids", "_plays", "_won"),
        *("_trick", "_winner", "_to_act", "_legal"),
    )
    _dealt: Sequence[int]  # by seat: masks, with or without the cards already played
    _left: int  # the mask of the cards not yet played
    _trick: Trick | None  # None during the bidding
    _winner: int | None  # of the trick so far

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
    legal_moves: tuple[int, ...] = _read_only("_legal", "Its bids or its cards, whichever are due.")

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
        self._left, self._plays, self._won = sum(self._dealt), tuple(plays), tuple(tricks_won)
        self._take_bids(tuple(bids))

    def _take_bids(self, bids: tuple[int | None, ...]) -> None:
        """Work out the turn and the legal moves, from the beginning."""
        rules, hand_size, dealer, _, trump = self._setting[:5]
        self._bids, self._trick, self._winner = bids, None, None
        self._to_act: int | None = None
        self._legal: tuple[int, ...] = ()
        if missing := bids.count(None):
            self._to_act, self._legal = (
                rules.bidding_order(dealer)[-missing],
                _BIDS_UP_TO[hand_size],
            )
            if (barred := rules.barred_bid(hand_size, dealer, bids)) is not None:
                self._legal = self._legal[:barred] + self._legal[barred + 1 :]
            return
        self._trick, self._winner = tricks_in(rules, self._plays, trump)[:2]
        if self._left:
            seat = self._to_act = (leader_of(self, self._winner) + len(self._plays)) % rules.players
            self._legal = cards_in(self._trick.playable(self._dealt[seat] & self._left))

    def move(self, move: int | str) -> Round:
        """Give the position after a bid or a card, whichever is due. A card may be text: "AH"."""
        trick, seat = self._trick, self._to_act
        if seat is None or type(move) is not (Card if trick else int) or move not in self._legal:
            return self.move(self._checked(move))
        if TYPE_CHECKING:  # the test above shows it, and a check here would slow every search
            assert isinstance(move, int)
        after = _new(Round)
        after._setting, after._dealt = self._setting, self._dealt
        if not trick:
            after._left, after._plays, after._won = self._left, self._plays, self._won
            after._take_bids(_replaced(self._bids, seat, move))
            return after

        card, takes, trick, _ = trick.steps[move] or trick.step(move)
        after._bids = self._bids
        after._left = left = self._left ^ card
        after._plays = plays = self._plays + _ONE_PLAY[seat][move]
        after._winner = winner = seat if takes else self._winner or 0
        after._won = won = self._won
        if len(plays) % len(won):
            seat = (seat + 1) % len(won)
        else:
            trick, seat, after._won = (
                trick.gathered,
                winner,
                _replaced(won, winner, won[winner] + 1),
            )
        after._trick, after._to_act = trick, seat if left else None
        after._legal = cards_in(trick.playable(self._dealt[seat] & left))
        return after

    def bid(self, bid: int) -> Round:
        return self.move(self._view_for(bid).checked_bid(bid) if self._trick else bid)

    def play(self, card: int | str) -> Round:
        return self.move(card if self._trick else self._view_for(card).checked_card(card))

    def after(self, moves: Iterable[int | str]) -> Round:
        """Give the position after more moves: bids, cards, or cards as one text, as in "AH 3H"."""
        position = self
        for move in listed_moves(moves):
            position = position.move(move)
        return position

    def _checked(self, move: object) -> int:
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
        """That of the seat to act, which can say why a move is illegal."""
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
        """The whole position, with every hand open."""
        players, cards = self.rules.players, [card for _, card in self.plays]
        seats = [
            f"Seat {seat}{' (dealer)' * (seat == self.dealer)}: bid {'-' if bid is None else bid}, "
            f"took {self.tricks_won[seat]}, holds {cards_text(self.hands[seat]) or 'nothing'}"
            for seat, bid in enumerate(self.bids)
        ]
        tricks = [
            f"Seat {self.plays[first][0]} led {cards_text(cards[first : first + players])}"
            for first in range(0, len(cards), players)
        ]
        return "\n".join([self._heading(), *seats, *tricks])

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
        """The deal that `seed` gives for a round of the game, or of a tournament's `block`."""
        round_index = whole_number("round_index", round_index, 0, len(rules.hand_sizes) - 1)
        key = seeds.deal_key(seed, whole_number("block", block, 0), round_index)
        size = rules.hand_sizes[round_index]
        dealer = rules.dealer(round_index)
        stock = list(rules.cards)
        cards_dealt = rules.players * size
        dealt = [stock.pop(seeds.below(seeds.draw(key, n), len(stock))) for n in range(cards_dealt)]
        hands = [sorted(dealt[first : first + size]) for first in range(0, cards_dealt, size)]

        turned, trump = None, rules.fixed_trump(round_index)
        trump_rule = rules.trump_in(round_index)
        # One more draw picks the card that sets trumps, from wherever the rules take it.
        piles = {"turned": stock, "cut": list(rules.cards), "dealer-card": hands[dealer]}
        if pile := piles.get(trump_rule):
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
        """The position of `view`, if the seats still hold `hands`: a row of `sample_deals`.

        Earlier bids that are still sealed are taken to be 0.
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
            [[*hand, *(c for s, c in view.plays if s == seat)] for seat, hand in enumerate(held)],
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
        return tuple([cards_in(dealt & self._left) for dealt in self._dealt])

    @property
    def is_bidding(self) -> bool:
        return not self._trick

    @property
    def is_over(self) -> bool:
        return not self._left

    @property
    def trick(self) -> tuple[Play, ...]:
        """The `(seat, card)` pairs of the trick in progress."""
        return self.plays[len(self.plays) - len(self.plays) % self.rules.players :]

    @property
    def moves(self) -> tuple[int, ...]:
        """Every move so far, in order: the bids, then the cards."""
        return moves_of(self)

    @property
    def start(self) -> Round:
        """This round as it was dealt."""
        hands = [
            [*hand, *(c for by, c in self.plays if by == s)] for s, hand in enumerate(self.hands)
        ]
        start = attr.evolve(
            self,
            hands=tuple(map(tuple, hands)),
            bids=(None,) * len(hands),
            plays=(),
            tricks_won=(0,) * len(hands),
        )
        start._setting = self._setting._replace(forfeits=frozenset())
        return start

    @property
    def legal_bids(self) -> tuple[int, ...]:
        return () if self._trick else self._legal

    @property
    def legal_cards(self) -> Hand:
        return self._legal if self._trick else ()  # type: ignore[return-value]

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points for this round: all zero until it is over."""
        rules, hand_size = self._setting[:2]
        if self._left:
            return (0,) * rules.players
        points = rules.points_in_round(hand_size)
        scores = [points[bid or 0][won] for bid, won in zip(self._bids, self._won, strict=True)]
        for seat in self._setting.forfeits:
            scores[seat] = rules.lowest_points(hand_size)
        return tuple(scores)

    def view(self, seat: int, seed: int = 0, *, block: int = 0, replay: int = 0) -> View:
        """What `seat` may know, with the key that it would have in that game of a tournament."""
        rules, bids = self._setting.rules, self._bids
        seat = whole_number("seat", seat, 0, rules.players - 1)
        move = len(bids) - bids.count(None) + len(self._plays)
        if not self._trick and rules.bidding == "sealed":  # not even their number is heard
            move = rules.bidding_order(self.dealer).index(seat)
        return self._view(
            seat, seeds.decision_key(seed, block, replay, self.round_index, seat, move)
        )

    def _view(self, seat: int, key: int) -> View:
        rules, hand_size, dealer, turned, trump, round_index, totals, _, is_checked = self._setting
        hand, shown = cards_in(self._dealt[seat] & self._left), ((),) * rules.players
        if rules.is_blind(hand_size):
            hand = hand if self._trick else ()
            shown = tuple(() if by == seat else held for by, held in enumerate(self.hands))  # type: ignore[misc]
        elif rules.dealer_holds_turned(hand_size):
            is_on_show = turned and seat != dealer and (dealer, turned) not in self._plays
            shown = _replaced(shown, dealer, (turned,)) if is_on_show else shown
        legal = self._legal if seat == self._to_act else ()
        fields = (
            *(rules, seat, dealer, hand_size, hand, turned, trump),
            *(rules.bids_heard(seat, self._bids), self._won, self._plays),
            *(((), legal) if self._trick else (legal, ())),
            *(round_index, totals, key, shown),
        )
        view = tuple.__new__(View, fields)
        if is_checked:
            vars(view)[CHECKED] = True
        return view


def listed_moves(moves: Iterable[int | str]) -> Iterable[int | str]:
    """Give `moves` one by one, where they may be the text of several cards."""
    return as_cards(moves) if isinstance(moves, str) else moves


def rounds_behind(view: View, deals: Iterable[Sequence[int]]) -> list[Round]:
    """`Round.from_view` for many deals, of masks by seat. All must be known to fit the view."""
    bids, order = list(view.bids), view.rules.bidding_order(view.dealer)
    for seat in order[: _unheard_bids(view)]:
        bids[seat] = 0
    first = _new(Round)
    first._setting = _Setting._make((*_setting_of(view), frozenset(), True))
    first._plays, first._won, rounds = view.plays, view.tricks_won, list[Round]()
    for dealt in deals:
        if not rounds:
            first._dealt, first._left = dealt, sum(dealt)
            first._take_bids(tuple(bids))
        rounds.append(each := _new(Round))
        each._setting, each._bids, each._plays = first._setting, first._bids, first._plays
        each._won, each._winner, each._trick = first._won, first._winner, first._trick
        each._dealt, each._left, each._to_act = dealt, sum(dealt), first._to_act
        each._legal = first._legal
        if each._trick and each._to_act not in (view.seat, None):
            each._legal = cards_in(each._trick.playable(dealt[each._to_act]))
    return rounds


@lru_cache(maxsize=4096)
def _replaced(by_seat: tuple[Any, ...], seat: int, value: object) -> tuple[Any, ...]:
    return (*by_seat[:seat], value, *by_seat[seat + 1 :])


def _agrees_with(view: View, hands: Sequence[Hand]) -> bool:
    """Say whether `hands` hold the viewer's own cards, and those that it sees in other hands."""
    if not is_bidding_blind(view) and hands[view.seat] != view.hand:
        return False
    return all(set(cards) <= set(hands[seat]) for seat, cards in enumerate(view.shown))


def _unheard_bids(view: View) -> int:
    """How many sealed bids were made before the seat's turn came."""
    has_reached = bool(view.legal_bids) or view.bids[view.seat] is not None
    is_sealed = view.rules.bidding == "sealed" and None in view.bids
    return bidding_place(view) if is_sealed and has_reached else 0


def moves_of(position: Round | View) -> tuple[int, ...]:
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
    """The seat that led to the trick in progress, or that leads to the next."""
    if trick := position.trick:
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
    for card in sorted(set(dealt) - set(rules.cards)):
        raise BadInput(f"{card} is not in a deck of {rules.deck} cards")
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
