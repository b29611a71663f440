"""What one seat may know."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..errors import IllegalMove, as_whole
from .cards import FULL_DECK, SUIT_MASKS, Card, Suit, as_card, as_suit, cards_in, mask_of
from .rules import Rules
from .tricks import Play, takers_of, tricks_in

if TYPE_CHECKING:
    import numpy as np

# `Round.view` puts this name in the `vars` of a view that it makes, so that `view_check.py` can
# skip it. A copy made with `_replace` lacks the name, and is checked.
CHECKED = "_is_checked"
MOST_TOTAL = 2**62
MOST_ROUND_INDEX = 2**31 - 1


# A tuple, since tournaments build millions of views, and no other value is built as fast.
class _ViewFields(NamedTuple):
    rules: Rules
    seat: int
    dealer: int
    hand_size: int
    hand: tuple[Card, ...]
    turned: Card | None
    trump: Suit | None
    bids: tuple[int | None, ...]
    tricks_won: tuple[int, ...]
    plays: tuple[Play, ...]
    legal_bids: tuple[int, ...]
    legal_cards: tuple[Card, ...]
    round_index: int
    totals: tuple[int, ...]
    key: int
    shown: tuple[tuple[Card, ...], ...] = ()  # the cards seen in other hands, until they are played


class View(_ViewFields):
    """All that one seat knows of a round. It is what a bot is given.

    What follows from the fields, such as `unseen`, is worked out when it is first asked for. So a
    bot that does not ask pays nothing.

    Attributes:
        rules: The rules in force.
        seat: Whose view it is.
        dealer: The dealer's seat.
        hand_size: The cards dealt to each seat.
        hand: The seat's cards not yet played. It is empty while the seat bids blind.
        turned: The card that set trumps, if one is known.
        trump: The suit of trumps, or None.
        bids: By seat, with None for a bid not yet heard.
        tricks_won: By seat.
        plays: The `(seat, card)` pairs so far, in order.
        legal_bids: The bids open to the seat, if it is its turn to bid.
        legal_cards: The cards open to the seat, if it is its turn to play.
        round_index: Which of the game's rounds, from 0.
        totals: By seat, the points from the earlier rounds.
        key: A random number that belongs to this decision.
        shown: By seat, the cards that the viewer sees in other hands.
    """

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view cannot be changed")

    @property
    def trick(self) -> tuple[Play, ...]:
        """The `(seat, card)` pairs of the trick in progress."""
        plays = self.plays
        return plays[len(plays) - len(plays) % len(self.bids) :]

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that this seat has not seen, sorted. They are in other hands or in the stock.

        While the seat bids blind, its own card is among them. A card that the dealer has shown
        is not: it is in `shown` until it is played.
        """
        seen = self._hand_mask
        for _, card in self.plays:
            seen |= 1 << card
        for cards in self.shown:
            if cards:
                seen |= mask_of(cards)
        if self.turned:
            seen |= 1 << self.turned
        return cards_in(self.rules.deck_mask & ~seen)

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """By seat, the suits that its plays have shown that it lacks.

        Failing to follow suit shows a void. A house rule may show more: under `duty="trump"`, a
        discard also shows that the seat has no trumps.
        """
        lacking = tricks_in(self.rules, self.plays, self.trump).lacking
        return tuple(map(_whole_suits_in, lacking))

    @property
    def tricks_needed(self) -> int:
        """Its bid less its tricks. That is below 0 once it has too many, and 0 before it bids."""
        return self.tricks_needed_by(self.seat)

    def tricks_needed_by(self, seat: int) -> int:
        """Give `seat`'s bid less its tricks, or 0 if its bid has not been heard."""
        bid = self.bids[seat]
        return 0 if bid is None else bid - self.tricks_won[seat]

    def in_suit(self, suit: Suit | str | None) -> tuple[Card, ...]:
        """Give this seat's cards of one suit.

        Args:
            suit: A `Suit`, or its name. It may be None, as `trump` is in a round without trumps.

        Returns:
            The cards from lowest to highest. There are none if `suit` is None.
        """
        if suit is None:
            return ()
        return cards_in(self._hand_mask & SUIT_MASKS[as_suit(suit)])

    def would_win(self, card: Card | str) -> bool:
        """Say whether a card, played now, would be the best of the trick so far.

        Args:
            card: Any card, or its text. It need not be legal, or even be in the hand.

        Returns:
            True if it beats every card in `trick`, as any lead does. A later seat may beat it.
        """
        return bool((self._takers >> as_card(card)) & 1)

    @cached_property
    def _hand_mask(self) -> int:
        return mask_of(self.hand)

    @cached_property
    def _takers(self) -> int:
        return takers_of(self.trick, self.trump)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Randomness that belongs to this decision, so that games can be repeated."""
        import numpy as np

        return np.random.default_rng(self.key)

    def checked_bid(self, bid: object) -> int:
        """Give `bid` as an int if it is legal, or raise `IllegalMove` with the reason."""
        number = None if isinstance(bid, Card) else as_whole(bid)
        if number is not None and number in self.legal_bids:
            return number
        if not self.legal_bids:
            rule = "the bidding is over" if None not in self.bids else "it is not its turn"
        elif number is None:
            rule = f"a bid is a whole number, not a {type(bid).__name__}"
        elif 0 <= number <= self.hand_size:
            who = "dealer" if self.seat == self.dealer else "last bidder"
            rule = f"the hook forbids the {who} to make the bids add up to {self.hand_size}"
        else:
            rule = f"a bid is from 0 to the hand size, {self.hand_size}"
        raise IllegalMove(self.seat, bid, rule, self.legal_bids or self.legal_cards)

    def checked_card(self, card: object) -> Card:
        """Give `card` as a `Card` if it is legal, or raise `IllegalMove` with the reason."""
        number = as_whole(card)
        if number is not None and number in self.legal_cards:
            return Card(number)
        if not self.legal_cards:
            rule = "the bidding is not over" if None in self.bids else "it is not its turn"
        elif number is None or not 0 <= number < FULL_DECK:
            rule = "that is not a Card"
            if isinstance(card, str):
                rule += "; Card.parse reads text"
        else:
            card = Card(number)
            rule = self._rule_against(card)
        raise IllegalMove(self.seat, card, rule, self.legal_cards or self.legal_bids)

    def _rule_against(self, card: Card) -> str:
        if card not in self.hand:
            return "that card is not in its hand"
        trick = tricks_in(self.rules, self.plays, self.trump).trick
        for duty in trick.unmet_by(card):
            if duty.cards & self._hand_mask:
                return duty.wording
        return "it is not among the view's legal cards"

    def checked_move(self, move: object) -> int:
        """Check `move` as a bid or as a card, whichever is due."""
        return self.checked_bid(move) if None in self.bids else self.checked_card(move)


@lru_cache(maxsize=1024)
def _whole_suits_in(mask: int) -> frozenset[Suit]:
    return frozenset(suit for suit in Suit if mask & SUIT_MASKS[suit] == SUIT_MASKS[suit])


def is_plain_setting(rules: Rules, round_index: int, totals: tuple[int, ...]) -> bool:
    """Say whether these parts of a view are of the kinds and sizes that kernels take."""
    return (
        type(rules) is Rules
        and {int}.issuperset(map(type, (round_index, *totals)))
        and 0 <= round_index <= MOST_ROUND_INDEX
        and max(map(abs, totals)) <= MOST_TOTAL
    )


def bidding_place(view: View) -> int:
    """Give the seat's place in the bidding, from 0."""
    return view.rules.bidding_order(view.dealer).index(view.seat)


def is_bidding_blind(view: View) -> bool:
    """Say whether the seat may not yet see its own card."""
    return view.rules.is_blind(view.hand_size) and None in view.bids
