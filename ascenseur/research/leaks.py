"""The views in which a bot gives away the most."""

from collections.abc import Hashable
from typing import NamedTuple

from ..engine.cards import Suit
from ..engine.round import moves_of
from ..engine.view import View


class Leak(NamedTuple):
    share: float  # of the round's gain
    chance: float  # that a seat of the bot meets it in the round
    view: View
    move: int  # its costliest choice there
    better: int


class Leaks:
    """The `count` largest. Of views that are much alike, only the worst is kept."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._by_kind = dict[Hashable, Leak]()
        self.threshold = 0.0 if count else float("inf")  # a share that is no greater is not kept

    def add(self, leak: Leak) -> None:
        kind = _kind_of(leak.view)
        kept = self._by_kind
        if kind not in kept or leak.share > kept[kind].share:
            kept[kind] = leak
            if len(kept) > self._count:
                del kept[min(kept, key=lambda each: kept[each].share)]
            if len(kept) == self._count:
                self.threshold = min(each.share for each in kept.values())

    def largest(self) -> list[Leak]:
        return sorted(self._by_kind.values(), key=lambda leak: -leak.share)


def _kind_of(view: View) -> Hashable:
    """What is left of a view without the suits' names, the turned card's rank and the round."""
    order = view.rules.bidding_order(view.dealer)
    places = [view.hand, *(view.shown[seat] for seat in order), *([card] for _, card in view.plays)]
    suits = sorted(
        (
            suit == view.trump,
            [[card.rank for card in cards if card.suit == suit] for cards in places],
        )
        for suit in Suit
    )
    return repr(suits), order.index(view.seat), moves_of(view)[: len(order)]
