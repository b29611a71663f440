"""The kinds of scoring, which give points by bid, tricks taken and hand size."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, ClassVar, Literal, cast

import attrs

from ..errors import BadInput, as_meant, known_keys, one_of, shown, whole_number

PointsTable = tuple[tuple[int, ...], ...]

MAX_HAND = 17
MAX_POINTS = 1_000_000
_BY_HAND_SIZE = "by_hand_size"


@attrs.frozen
class Terms:
    """Points as a sum: a constant, and so many for each trick taken, each trick bid and so on."""

    points: int = 0
    per_trick: int = 0
    per_bid: int = 0
    per_bid_squared: int = 0
    per_off: int = 0  # for each trick over or under the bid
    per_card: int = 0  # for each card of the hand size
    per_off_squared: int = 0

    def __getstate__(self) -> dict[str, int]:
        return attrs.asdict(self)

    def __setstate__(self, state: dict[str, int]) -> None:
        Terms.__init__(self, **state)  # an older pickle lacks the newer terms

    def total(self, bid: int, tricks: int, hand_size: int) -> int:
        """Add up the terms for one seat's round."""
        off = abs(tricks - bid)
        return (
            self.points
            + self.per_trick * tricks
            + (self.per_bid + self.per_bid_squared * bid) * bid
            + (self.per_off + self.per_off_squared * off) * off
            + self.per_card * hand_size
        )


@attrs.frozen
class Dials:
    """A scoring as the terms for a bid that is made, and for one that is missed."""

    made: Terms
    missed: Terms = Terms()
    zero: Terms | None = None  # replaces `made` for a bid of nothing
    over: Terms | None = None  # replaces `missed` for more tricks than were bid

    def __getstate__(self) -> dict[str, Terms | None]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Dials.__init__(self, **state)  # an older pickle lacks the newer dials

    @property
    def uses_hand_size(self) -> bool:
        dials = self.made, self.missed, self.zero, self.over
        return any(terms and terms.per_card for terms in dials)

    def points(self, bid: int, tricks: int, hand_size: int) -> int:
        return self._terms_for(bid, tricks).total(bid, tricks, hand_size)

    def _terms_for(self, bid: int, tricks: int) -> Terms:
        if tricks == bid:
            return self.zero if bid == 0 and self.zero else self.made
        return self.over if tricks > bid and self.over else self.missed

    def to_dict(self) -> dict[str, Any]:
        return attrs.asdict(self, filter=lambda _, value: value not in (None, 0))


@attrs.frozen
class TablesByHandSize:
    """A scoring as a table of points for each hand size, starting with hands of one card."""

    tables: tuple[PointsTable, ...]
    uses_hand_size: ClassVar = True

    def points(self, bid: int, tricks: int, hand_size: int) -> int:
        return self.tables[hand_size - 1][bid][tricks]

    def to_dict(self) -> dict[str, Any]:
        return {_BY_HAND_SIZE: self.tables}


ScoringName = Literal["classic", "penalty", "tricks", "rikiki", "escalier"]
Scoring = ScoringName | PointsTable | Dials | TablesByHandSize
# What `Rules` takes as a scoring.
GivenScoring = (
    ScoringName
    | Dials
    | TablesByHandSize
    | Mapping[Any, Any]
    | Iterable[Iterable[int]]
    | Callable[..., int]
)

SCORINGS: dict[ScoringName, Dials] = {
    "classic": Dials(Terms(10, per_trick=1)),
    "penalty": Dials(Terms(10, per_trick=1), Terms(per_off=-1)),
    "tricks": Dials(Terms(10, per_trick=1), Terms(per_trick=1)),
    "rikiki": Dials(Terms(10, per_trick=2), Terms(per_off=-2)),
    "escalier": Dials(Terms(5, per_trick=5), Terms(per_off=-5)),
}


def checked_scoring(scoring: Any, largest_hand: int, limit: int) -> Scoring:
    """Turn a scoring as it was given into one of the forms that `Rules` holds.

    Args:
        scoring: A name, dials, rows by `[bid][tricks]`, a dict by `(bid, tricks)` or a function.
        largest_hand: The largest hand that the scoring must cover.
        limit: The largest hand that any round can have. Larger tables are cut down to it.

    Returns:
        A name, dials or tables. A function is asked once for every case, and not kept.
    """
    counts = range(largest_hand + 1)
    if isinstance(scoring, Dials | TablesByHandSize):
        scoring = scoring.to_dict()
    if isinstance(scoring, str):
        return cast(ScoringName, one_of("scoring", scoring, SCORINGS))
    if isinstance(scoring, Mapping):
        if list(scoring) == [_BY_HAND_SIZE]:
            return _checked_tables(scoring[_BY_HAND_SIZE], largest_hand, limit)
        if all(isinstance(key, str) for key in scoring):
            return _checked_dials(scoring, limit)
        scoring = [[scoring.get((bid, tricks)) for tricks in counts] for bid in counts]
    elif callable(scoring):
        if _takes_hand_size(scoring):
            tables = [_tabulated(scoring, size, size) for size in counts[1:]]
            return _checked_tables(tables, largest_hand, limit)
        scoring = _tabulated(scoring, largest_hand)
    return _checked_table(scoring, largest_hand, limit)


def _takes_hand_size(function: Callable[..., Any]) -> bool:
    """Say whether a scoring function's third parameter is the hand size."""
    try:
        third = list(inspect.signature(function).parameters.values())[2]
    except (IndexError, TypeError, ValueError):
        return False
    is_positional = third.kind in (third.POSITIONAL_ONLY, third.POSITIONAL_OR_KEYWORD)
    # A third parameter that has a default counts only if it is named `hand_size`.
    return is_positional and (third.default is third.empty or third.name == "hand_size")


def _tabulated(function: Callable[..., Any], most: int, *hand_size: int) -> list[list[Any]]:
    """Call `function` for all bids and tricks up to `most`, passing on any `hand_size`."""

    def points(*arguments: int) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            name = getattr(function, "__name__", type(function).__name__)
            given = zip(("bid", "tricks", "hand size"), arguments, strict=False)
            raise BadInput(
                f"the scoring function {name} failed for "
                f"{', '.join(f'{what} {value}' for what, value in given)}: "
                f"{type(error).__name__}: {error}"
            ) from None

    return [[points(bid, won, *hand_size) for won in range(most + 1)] for bid in range(most + 1)]


def _checked_dials(given: Mapping[str, Any], limit: int) -> Dials:
    parts = known_keys("scoring key", given, tuple(attrs.fields_dict(Dials)))
    if "made" not in parts:
        raise BadInput("say what a made bid scores, as in made = { points = 10, per_trick = 1 }")
    dials = Dials(**{name: _checked_terms(name, terms) for name, terms in parts.items()})
    for bid, tricks in product(range(limit + 1), repeat=2):
        # Points are linear in the hand size, so only the smallest and largest hands need a check.
        for size in (max(bid, tricks, 1), limit):
            _checked_points(dials.points(bid, tricks, size), bid, tricks)
    return dials


def _checked_terms(name: str, given: object) -> Terms:
    if not isinstance(given, Mapping):
        raise BadInput(
            f"the scoring's {name} must be terms such as {{ points = 10 }}, not {shown(given)}"
        )
    terms = known_keys(f"term of {name}:", given, tuple(attrs.fields_dict(Terms)))
    return Terms(
        **{
            term: whole_number(f"{term} of {name}", as_meant(value), -MAX_POINTS, MAX_POINTS)
            for term, value in terms.items()
        }
    )


def _checked_tables(tables: object, largest_hand: int, limit: int) -> TablesByHandSize:
    if not isinstance(tables, list | tuple) or len(tables) < largest_hand:
        raise BadInput(f"{_BY_HAND_SIZE} needs a table for each hand of 1 to {largest_hand} cards")
    numbered = enumerate(tables[:limit], 1)
    return TablesByHandSize(tuple(_checked_table(table, size, size) for size, table in numbered))


def _checked_table(table: object, largest_hand: int, limit: int) -> PointsTable:
    if not isinstance(table, Iterable):
        raise BadInput(
            f"scoring must be one of {', '.join(SCORINGS)}, dials, or a table of points by bid and "
            f"tricks taken, not {shown(table)}"
        )
    rows = [list(row) if isinstance(row, Iterable) else [] for row in table]
    side = min(len(rows), *map(len, rows), limit + 1) if rows else 0
    if side <= largest_hand:
        raise BadInput(
            f"the scoring table must have {largest_hand + 1} rows (bids 0 to {largest_hand}) "
            f"of {largest_hand + 1} numbers (tricks 0 to {largest_hand})"
        )
    return tuple(
        tuple(_checked_points(points, bid, tricks) for tricks, points in enumerate(row[:side]))
        for bid, row in enumerate(rows[:side])
    )


def _checked_points(points: object, bid: int, tricks: int) -> int:
    name = f"the score for bid {bid}, tricks {tricks}"
    return whole_number(name, points, -MAX_POINTS, MAX_POINTS)
