"""One round, as an immutable position."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from ..errors import BadInput, IllegalMove, shown, whole_number
from . import seeds
from .cards import FULL_DECK, Card, Suit, as_card, as_cards, cards_in, cards_text
from .rules import Rules
from .scoring import MAX_HAND
from .tricks import Play, playable, trick_winner
from .view import View, bidding_place, is_bidding_blind

Hand = tuple[Card, ...]


@attrs.frozen(kw_only=True, repr=False)
class Round:
    """A position. `hands` holds the cards not yet played, and `totals` the earlier rounds' points.

    Start from `deal`, `from_hands` or `from_view`; `bid` and `play` return the next position.
    """

    rules: Rules
    hand_size: int
    hands: tuple[Hand, ...]
    dealer: int
    turned: Card | None
    trump: Suit | None
    bids: tuple[int | None, ...]
    plays: tuple[Play, ...] = ()
    tricks_won: tuple[int, ...]
    round_index: int
    totals: tuple[int, ...]
    forfeits: frozenset[int] = frozenset()  # seats whose bot committed a fault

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
        trumps = f"{self.turned} turned" if self.turned else f"{self.trump or 'no'} trumps"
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
        deck = list(rules.cards)
        drawn = (deck.pop(seeds.below(seeds.draw(key, n), len(deck))) for n in range(len(deck)))
        size = rules.hand_sizes[round_index]
        return cls.from_hands(
            rules,
            [[next(drawn) for _ in range(size)] for _ in range(rules.players)],
            dealer=rules.dealer(round_index),
            turned=next(drawn) if rules.turns_card(round_index) else None,
            trump=rules.fixed_trump(round_index),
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
        """A round before its first bid. It has no trumps unless `turned` or `trump` is given."""
        players = rules.players
        held = tuple(tuple(sorted(as_cards(hand))) for hand in hands)
        turned = None if turned is None else as_card(turned)
        _check_deal(rules, held, turned)
        if totals is not None and len(totals) != players:
            raise BadInput(f"totals must have one number for each of the {players} seats")
        return cls(
            rules=rules,
            hand_size=len(held[0]),
            hands=held,
            dealer=players - 1
            if dealer is None
            else whole_number("dealer", dealer, 0, players - 1),
            turned=turned,
            trump=_trump_suit(turned, trump),
            bids=(None,) * players,
            tricks_won=(0,) * players,
            round_index=round_index,
            totals=(0,) * players if totals is None else tuple(totals),
        )

    @classmethod
    def from_view(cls, view: View, hands: Iterable[int]) -> Round:
        """The position of `view`, if the seats still hold `hands`: a row of `sample_deals`.

        Earlier bids that are still sealed are taken to be 0.
        """
        held = [
            cards_in(whole_number("a hand's mask", mask, 0, 2**FULL_DECK - 1)) for mask in hands
        ]
        known = {seat: cards for seat, cards in enumerate(view.shown) if cards}
        if not is_bidding_blind(view):
            known[view.seat] = view.hand
        if len(held) != view.rules.players or any(held[s] != known[s] for s in known):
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
        if view.rules.bidding == "sealed" and None in view.bids:
            has_reached = bool(view.legal_bids) or view.bids[view.seat] is not None
            start = start.after([0] * has_reached * bidding_place(view))
        return start.after(moves_of(view))

    @property
    def is_bidding(self) -> bool:
        return None in self.bids

    @property
    def is_over(self) -> bool:
        return not any(self.hands)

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
        seats = range(self.rules.players)
        hands = [[*self.hands[s], *(c for by, c in self.plays if by == s)] for s in seats]
        return attrs.evolve(
            self,
            hands=tuple(tuple(sorted(hand)) for hand in hands),
            bids=(None,) * len(seats),
            plays=(),
            tricks_won=(0,) * len(seats),
            forfeits=frozenset(),
        )

    @property
    def to_act(self) -> int | None:
        """The seat to move, or None when the round is over."""
        players = self.rules.players
        if self.is_over:
            return None
        if self.is_bidding:
            return self.rules.bidding_order(self.dealer)[players - self.bids.count(None)]
        return (leader_of(self) + len(self.trick)) % players

    @property
    def legal_bids(self) -> tuple[int, ...]:
        if not self.is_bidding:
            return ()
        barred = self.rules.barred_bid(self.hand_size, self.dealer, self.bids)
        return tuple(bid for bid in range(self.hand_size + 1) if bid != barred)

    @property
    def legal_cards(self) -> Hand:
        seat = self.to_act
        if seat is None or self.is_bidding:
            return ()
        return playable(self.rules, self.hands[seat], self.plays, self.trump)

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's points for this round: all zero until it is over."""
        if not self.is_over:
            return (0,) * self.rules.players
        return tuple(
            self.rules.lowest_points(self.hand_size)
            if seat in self.forfeits
            else self.rules.points(bid or 0, tricks, self.hand_size)
            for seat, (bid, tricks) in enumerate(zip(self.bids, self.tricks_won, strict=True))
        )

    def bid(self, bid: int) -> Round:
        seat = self._seat_to_make(bid)
        bid = self._view(seat, key=0).checked_bid(bid)
        return attrs.evolve(self, bids=(*self.bids[:seat], bid, *self.bids[seat + 1 :]))

    def play(self, card: int) -> Round:
        seat = self._seat_to_make(card)
        card = self._view(seat, key=0).checked_card(card)
        hands, tricks_won = list(self.hands), list(self.tricks_won)
        hands[seat] = tuple(held for held in hands[seat] if held != card)
        trick = (*self.trick, (seat, card))
        if len(trick) == self.rules.players:
            tricks_won[trick_winner(trick, self.trump)] += 1
        plays = (*self.plays, (seat, card))
        return attrs.evolve(self, hands=tuple(hands), plays=plays, tricks_won=tuple(tricks_won))

    def after(self, moves: Iterable[int]) -> Round:
        """The position after some more moves, bids or cards as the phase requires."""
        position = self
        for move in moves:
            position = position.bid(move) if position.is_bidding else position.play(move)
        return position

    def view(self, seat: int, seed: int = 0, *, block: int = 0, replay: int = 0) -> View:
        """What `seat` may know, with the key that it would have in that game of a tournament."""
        seat = whole_number("seat", seat, 0, self.rules.players - 1)
        move = len(self.moves)
        if self.is_bidding and self.rules.bidding == "sealed":  # not even their number is heard
            move = self.rules.bidding_order(self.dealer).index(seat)
        key = seeds.decision_key(seed, block, replay, self.round_index, seat, move)
        return self._view(seat, key)

    def _view(self, seat: int, key: int) -> View:
        has_turn, is_blind = seat == self.to_act, self.rules.is_blind(self.hand_size)
        return View(
            rules=self.rules,
            seat=seat,
            dealer=self.dealer,
            hand_size=self.hand_size,
            hand=() if is_blind and self.is_bidding else self.hands[seat],
            turned=self.turned,
            trump=self.trump,
            bids=self.rules.bids_heard(seat, self.bids),
            tricks_won=self.tricks_won,
            plays=self.plays,
            legal_bids=self.legal_bids if has_turn else (),
            legal_cards=self.legal_cards if has_turn else (),
            round_index=self.round_index,
            totals=self.totals,
            key=key,
            shown=tuple(
                hand if is_blind and by != seat else () for by, hand in enumerate(self.hands)
            ),
        )

    def _seat_to_make(self, move: object) -> int:
        seat = self.to_act
        if seat is None:
            raise IllegalMove(None, move, "the round is over", ())
        return seat


def moves_of(position: Round | View) -> tuple[int, ...]:
    in_order = (position.bids[seat] for seat in position.rules.bidding_order(position.dealer))
    return (*(bid for bid in in_order if bid is not None), *(card for _, card in position.plays))


def leader_of(position: Round | View) -> int:
    """The seat that led to the trick in progress, or that leads to the next."""
    rules, plays = position.rules, position.plays
    if position.trick:
        return position.trick[0][0]
    if plays:
        return trick_winner(plays[-rules.players :], position.trump)
    return rules.opening_leader(position.dealer, position.bids)


def _check_deal(rules: Rules, hands: tuple[Hand, ...], turned: Card | None) -> None:
    if len(hands) != rules.players:
        raise BadInput(f"{rules.players} players need {rules.players} hands, not {len(hands)}")
    sizes = [len(hand) for hand in hands]
    if len(set(sizes)) > 1 or not sizes[0]:
        raise BadInput(f"every hand must have the same number of cards, at least one, not {sizes}")
    dealt = Counter(card for hand in (*hands, [turned] if turned else []) for card in hand)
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
