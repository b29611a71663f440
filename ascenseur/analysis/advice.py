"""Advice on one position: the best moves, the reasons for them, and tables that show both."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from ..batch.player import BatchPlayer
from ..batch.views import ViewBatch
from ..engine.cards import Card
from ..engine.view import View
from ..errors import one_of
from ..reporting.tables import Table, plain_data
from ..reporting.views import describe
from ..search.choices import sensible_moves
from ..search.judge import Judge, prospects
from ..search.scale import bid_worth
from ..search.winning import GOALS
from .values import MoveValue, checked_samples, evaluation_key, outcomes_of, values_of

Move = TypeVar("Move", bound=int)

_Z_SCORE_95 = 1.96  # a 95% interval reaches this many standard errors each way
# Two moves count as equally good if they differ by less than these.
_SAME_CHANCE = 0.05  # in percent of games won: too little for a hint to show
_SAME_POINTS = 0.005  # as a share of what a made bid is worth


@attrs.frozen
class Advice(Mapping[int, MoveValue]):
    """The legal moves and their values, best first."""

    by_move: dict[int, MoveValue]
    best: tuple[int, ...]  # the top move, and any that is as good
    goal: str  # "points" or "win": the unit of the values
    settled_chance: float | None = None  # of winning the game, in percent, if no move changes it

    def __getitem__(self, move: int) -> MoveValue:
        return self.by_move[move]

    def __iter__(self) -> Iterator[int]:
        return iter(self.by_move)

    def __len__(self) -> int:
        return len(self.by_move)

    @property
    def remark(self) -> str:
        """A sentence on why the values are in points, if the goal was the win."""
        if self.settled_chance is None:
            return ""
        return (
            f"Your chance of the game is {self.settled_chance:.0f}% whatever you do, "
            "so these are points."
        )


def advice(view: View, model: BatchPlayer, samples: int, seed: int, goal: str) -> Advice:
    """Value the legal moves, and say which are best.

    Args:
        view: The view of the seat to move.
        model: The bot that plays on in every seat.
        samples: How many deals to play each move out on.
        seed: Fixes the deals.
        goal: "points", or "win". If no move changes the chance of the game, points decide.

    Returns:
        The advice.
    """
    goal = one_of("goal", goal, GOALS)
    judge = Judge.trusting(model, checked_samples(samples))
    moves, outcomes = outcomes_of(view, judge, seed)
    in_points = values_of(moves, outcomes, "points")
    values = in_points
    settled_chance = None
    if goal == "win":
        in_wins = values_of(moves, outcomes, "win")
        chances = [value.points for value in in_wins.values()]
        if max(chances) - min(chances) < _SAME_CHANCE:
            goal = "points"
            settled_chance = max(chances)
        else:
            values = in_wins
    # `ranked` is a stable sort, so this order breaks its ties: by points, then by the chance of
    # making the bid.
    by_points = sorted(moves, key=lambda move: (-in_points[move].points, -in_points[move].made))
    values = ranked(view, {move: values[move] for move in by_points})
    first = next(iter(values))
    negligible_points = _SAME_POINTS * bid_worth(view.rules)[view.hand_size]

    def is_as_good(move: int) -> bool:
        if abs(in_points[first].points - in_points[move].points) >= negligible_points:
            return False
        return goal == "points" or abs(values[first].points - values[move].points) < _SAME_CHANCE

    return Advice(values, tuple(filter(is_as_good, values)), goal, settled_chance)


class Explanation(NamedTuple):
    """What follows from one move."""

    takes: dict[Card, float]  # each card's chance of taking a trick, from the highest
    totals: list[float]  # the chances of ending with 0, 1, 2... tricks


def explanations(view: View, model: BatchPlayer, samples: int, seed: int) -> dict[int, Explanation]:
    """Explain each legal move, on the deals that `advice` uses."""
    moves = view.legal_bids or view.legal_cards
    judge = Judge.trusting(model, samples)
    views = ViewBatch.from_views([view])
    takes_by_move, totals_by_move = prospects(
        judge, views, evaluation_key(seed), np.array(moves, np.int64)
    )
    return {
        move: Explanation({c: float(takes[c]) for c in reversed(view.hand)}, totals.tolist())
        for move, takes, totals in zip(moves, takes_by_move, totals_by_move, strict=True)
    }


def ranked(view: View, values: Mapping[Move, MoveValue]) -> dict[Move, MoveValue]:
    """Order moves by value, best first."""
    # A bid that cannot be made goes after every bid that can be made and pays no less.
    sensible = int(sensible_moves(ViewBatch.from_views([view]))[0])
    order = sorted(values, key=lambda move: (-((sensible >> move) & 1), -values[move].points))
    return {move: values[move] for move in order}


Explanations = Mapping[int, Explanation]  # by move


def advice_tables(view: View, advised: Advice, explained: Explanations, method: str) -> list[Table]:
    """Give the moves' values, and any explanations. `method` says how they were found."""
    kind, verb = ("Bid", "Bid") if view.legal_bids else ("Card", "Play")
    barred = [bid for bid in range(view.hand_size + 1) if view.legal_bids and bid not in advised]
    intervals = "95% intervals"
    if any(math.isnan(value.standard_error) for value in advised.values()):
        intervals = "too few for an interval, so raise --samples"
    values = Table(
        title=describe(view),
        headings=[
            kind,
            "Chance made",
            "Games won, %" if advised.goal == "win" else "Expected points, this round",
        ],
        rows=[
            [str(move), f"{value.made:.0%}", _with_interval(value)]
            for move, value in sorted(advised.items())
        ],
        notes=[
            *(f"The hook forbids {bid}." for bid in barred),
            *filter(None, [advised.remark]),
            f"{verb} {advised.best[0]}. ({method}; {intervals}.)",
        ],
    )
    if not explained:
        return [values]
    takes = Table(
        title="The chance that each of your cards takes a trick",
        headings=[verb, *map(str, reversed(view.hand))],
        rows=[[str(move), *map(_percent, each.takes.values())] for move, each in explained.items()],
        notes=["The cards are played to make the bid. A dash means that it never happened."],
    )
    won = view.tricks_won[view.seat]
    cards_left = len(view.hand) or 1  # a blind bidder does not see its one card
    totals = range(won, won + cards_left + 1)
    ends = Table(
        title="The chance that you end with so many tricks",
        headings=[verb, *map(str, totals)],
        rows=[
            [str(move), *(_percent(each.totals[n]) for n in totals)]
            for move, each in explained.items()
        ],
    )
    return [values, *([takes] if view.hand else []), ends]


def advice_data(view: View, advised: Advice, explained: Explanations) -> dict[str, Any]:
    """Give the moves' values, and any explanations, as data for JSON."""
    kind, written = ("bid", int) if view.legal_bids else ("card", str)
    listed = {move: {kind: written(move), **advised[move]._asdict()} for move in sorted(advised)}
    for move, (takes, totals) in explained.items():
        listed[move] |= {"takes": {str(c): chance for c, chance in takes.items()}, "totals": totals}
    data = {
        "best": written(advised.best[0]),
        "goal": advised.goal,
        f"{kind}s": list(listed.values()),
    }
    return dict(plain_data(data))


def _with_interval(value: MoveValue) -> str:
    if math.isnan(value.standard_error):
        return f"{value.points:.2f}"
    return f"{value.points:.2f} ± {_Z_SCORE_95 * value.standard_error:.2f}"


def _percent(chance: float) -> str:
    return f"{chance:.0%}" if chance else "-"
