"""What one seat may know."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..errors import IllegalMove, as_whole
from .cards import FULL_DECK, Card, Suit, mask_of
from .rules import Rules
from .tricks import Play, tricks_in

if TYPE_CHECKING:
    import numpy as np

# In the `vars` of a view that the engine made, which `_replace` does not carry over.
CHECKED = "_is_checked"
MOST_TOTAL, MOST_ROUND_INDEX = 2**62, 2**31 - 1


# A tuple, since tournaments build millions of views, and no other value is built as fast.
class _Known(NamedTuple):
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
    shown: tuple[tuple[Card, ...], ...] = ()  # the cards seen in other hands, in a blind round


class View(_Known):
    """One seat's knowledge of a round. `bids`, `tricks_won`, `totals` and `shown` are by seat."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view cannot be changed")

    @property
    def trick(self) -> tuple[Play, ...]:
        """The `(seat, card)` pairs of the trick in progress."""
        plays = self.plays
        return plays[len(plays) - len(plays) % len(self.bids) :]

    @cached_property
    def rng(self) -> np.random.Generator:
        """Randomness that belongs to this decision, so that games can be repeated."""
        import numpy as np

        return np.random.default_rng(self.key)

    def checked_bid(self, bid: object) -> int:
        """`bid` as an int if it is legal; otherwise `IllegalMove` says why not."""
        number = None if isinstance(bid, Card) else as_whole(bid)
        if number is not None and number in self.legal_bids:
            return number
        if not self.legal_bids:
            rule = "the bidding is over" if None not in self.bids else "it is not its turn"
        elif number is None:
            rule = f"a bid is a whole number, not a {type(bid).__name__}"
        elif 0 <= number <= self.hand_size:
            rule = f"the hook forbids the dealer to make the bids add up to {self.hand_size}"
        else:
            rule = f"a bid is from 0 to the hand size, {self.hand_size}"
        raise IllegalMove(self.seat, bid, rule, self.legal_bids or self.legal_cards)

    def checked_card(self, card: object) -> Card:
        """`card` as a Card if it is legal; otherwise `IllegalMove` says why not."""
        number = as_whole(card)
        if number is not None and number in self.legal_cards:
            return Card(number)
        if not self.legal_cards:
            rule = "the bidding is not over" if None in self.bids else "it is not its turn"
        elif number is None or not 0 <= number < FULL_DECK:
            rule = "that is not a Card" + "; Card.parse reads text" * isinstance(card, str)
        elif (card := Card(number)) not in self.hand:
            rule = "that card is not in its hand"
        else:
            unmet = tricks_in(self.rules, self.plays, self.trump).trick.unmet_by(card)
            binding = (duty.wording for duty in unmet if duty.cards & mask_of(self.hand))
            rule = next(binding, "it is not among the view's legal cards")
        raise IllegalMove(self.seat, card, rule, self.legal_cards or self.legal_bids)

    def checked_move(self, move: object) -> int:
        return self.checked_bid(move) if None in self.bids else self.checked_card(move)


def is_plain_setting(rules: Rules, round_index: int, totals: tuple[int, ...]) -> bool:
    """Whether these parts of a view are of the kinds and sizes that kernels take."""
    return (
        type(rules) is Rules
        and {int}.issuperset(map(type, (round_index, *totals)))
        and 0 <= round_index <= MOST_ROUND_INDEX
        and max(map(abs, totals)) <= MOST_TOTAL
    )


def bidding_place(view: View) -> int:
    """Where the seat comes in the bidding, from 0."""
    return view.rules.bidding_order(view.dealer).index(view.seat)


def is_bidding_blind(view: View) -> bool:
    return view.rules.is_blind(view.hand_size) and None in view.bids
