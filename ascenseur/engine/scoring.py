"""Points by bid and tricks taken."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..errors import BadInput, shown, unknown, whole_number

PointsTable = tuple[tuple[int, ...], ...]

MAX_HAND = 17
MAX_POINTS = 1_000_000

# Points for t tricks taken, d away from the bid.
SCORINGS: dict[str, Callable[[int, int], int]] = {
    "classic": lambda t, d: 0 if d else 10 + t,
    "penalty": lambda t, d: -d if d else 10 + t,
    "tricks": lambda t, d: t if d else 10 + t,
    "rikiki": lambda t, d: -2 * d if d else 10 + 2 * t,
    "escalier": lambda t, d: -5 * d if d else 5 + 5 * t,
}

_TOTALS = range(MAX_HAND + 1)
NAMED_TABLES: dict[str, PointsTable] = {
    name: tuple(tuple(points(t, abs(t - bid)) for t in _TOTALS) for bid in _TOTALS)
    for name, points in SCORINGS.items()
}


def checked_scoring(scoring: Any, largest_hand: int) -> str | PointsTable:
    """A scoring's name, or its square table `[bid][tricks]`.

    A table may be given as rows, as a dict by `(bid, tricks)` or as a function of both.
    """
    totals = range(largest_hand + 1)
    if isinstance(scoring, str):
        if scoring.strip().lower() not in SCORINGS:
            raise unknown("scoring", scoring, SCORINGS)
        return scoring.strip().lower()
    if isinstance(scoring, Mapping):
        scoring = [[scoring.get((bid, tricks)) for tricks in totals] for bid in totals]
    elif callable(scoring):
        scoring = [[scoring(bid, tricks) for tricks in totals] for bid in totals]
    if not isinstance(scoring, Iterable):
        raise BadInput(
            f"scoring must be one of {', '.join(SCORINGS)}, or a table of points by bid and "
            f"tricks taken, not {shown(scoring)}"
        )
    rows = [list(row) if isinstance(row, Iterable) else [] for row in scoring]
    side = min(len(rows), *map(len, rows), MAX_HAND + 1) if rows else 0
    if side <= largest_hand:
        raise BadInput(
            f"the scoring table must have {largest_hand + 1} rows (bids 0 to {largest_hand}) "
            f"of {largest_hand + 1} numbers (tricks 0 to {largest_hand})"
        )
    return tuple(
        tuple(
            whole_number(
                f"the score for bid {bid}, tricks {tricks}", points, -MAX_POINTS, MAX_POINTS
            )
            for tricks, points in enumerate(row[:side])
        )
        for bid, row in enumerate(rows[:side])
    )
