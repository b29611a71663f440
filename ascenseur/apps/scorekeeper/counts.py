"""A round's bids and tricks as people write them down, where not every one is a number."""

from collections.abc import Sequence
from typing import Any

from ...engine.rules import Rules
from ...errors import BadInput

OUT = "out"  # the bid and the tricks of a player who did not play the round
MISSED = "missed"  # the tricks of a player of whom only that is known

Count = Any  # a number, OUT, MISSED, or None until it is entered


class TricksDoNotAddUp(BadInput):
    """A round's tricks, which are more or fewer than its cards."""


def added(counts: Sequence[Count]) -> int:
    return sum(count for count in counts if isinstance(count, int))


def most_cards(rules: Rules) -> int:
    return min(rules.largest_hand, rules.largest_scored_hand)


def breaks_hook(rules: Rules, cards: int, bids: Sequence[Count]) -> bool:
    return None not in bids and rules.forbidden_bid(cards, added(bids)) == 0


def points_of(rules: Rules, cards: int, bid: Count, tricks: Count) -> int:
    if bid == OUT:
        return 0
    if tricks != MISSED:
        return rules.points(bid, tricks, cards)
    points = {rules.points(bid, won, cards) for won in _misses(bid, cards)}
    if len(points) > 1:
        raise BadInput("this scoring needs the tricks of a missed bid, as a number")
    return points.pop()


def check_tricks(cards: int, bids: Sequence[Count], tricks: Sequence[Count]) -> None:
    """Refuse a finished round that cannot have been played."""
    total = added(tricks)
    possible = {total}
    for bid in (bid for bid, won in zip(bids, tricks, strict=True) if won == MISSED):
        possible = {so_far + won for so_far in possible for won in _misses(bid, cards)}
    if cards in possible:
        return
    if MISSED in tricks:
        raise TricksDoNotAddUp(f"with those bids missed, the tricks cannot add up to {cards}")
    raise TricksDoNotAddUp(f"the tricks add up to {total}, but must add up to {cards}")


def _misses(bid: int, cards: int) -> list[int]:
    return [won for won in range(cards + 1) if won != bid]
