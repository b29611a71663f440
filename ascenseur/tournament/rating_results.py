"""What `rate` finds."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ..batch.bits import Floats, Ints
from ..engine.rules import Rules
from ..reporting.tables import Table, Tabular, duration
from ..search.scale import bid_worth
from ..stats import Estimate, Gap, interval_text, stratified

_FEW = 8  # rounds that differ, whose variance says little of those not yet met


@attrs.frozen(kw_only=True, repr=False)
class Rating(Tabular):
    """Points a round at a table of `field`, less the field's in that seat, with a 95% interval."""

    bot: str
    field: str
    rules: Rules
    seed: int
    rounds: int
    mean: float
    low: float
    high: float
    choices: int  # the decisions at which it had more than one legal move
    differing: int  # and those at which the field would have made another
    bot_seconds: float = attrs.field(eq=False)
    judge_seconds: float = attrs.field(eq=False)

    def tables(self) -> list[Table]:
        return [_table([self])]


@attrs.frozen(kw_only=True, repr=False)
class Ratings(Tabular):
    ratings: tuple[Rating, ...]  # best first
    differences: tuple[Gap, ...]  # of every pair

    def rows(self) -> list[dict[str, Any]]:
        return [row for each in self.ratings for row in each.rows()]

    def tables(self) -> list[Table]:
        pairs = Table(
            title="Differences, on the same deals",
            headings=["A", "B", "A − B, a round", "95% interval"],
            rows=[[gap.first, gap.second, *_cells(gap)] for gap in self.differences],
            text_columns=2,
        )
        return [_table(self.ratings), *([pairs] if self.differences else [])]


def mean_gain(rules: Rules, gains: Floats, indexes: Ints, is_sure: bool = False) -> Estimate:
    """Of rounds at these `indexes` in their games. Each index weighs the same.

    Where few rounds differ, the interval allows for a lost bid that has not yet been met.
    """
    usual = stratified(gains, indexes)
    if is_sure or np.count_nonzero(gains) >= min(_FEW, len(gains) / 2):
        return usual
    unmet = float(bid_worth(rules)[max(rules.hand_sizes)]) * math.log(2 / 0.05) / len(gains)
    return Estimate(usual.mean, usual.low - unmet, usual.high + unmet)


def _cells(figure: Rating | Gap) -> list[str]:
    return [f"{figure.mean:+.2f}", interval_text(figure.low, figure.high, "+.2f", "rounds")]


def _table(ratings: Sequence[Rating]) -> Table:
    first = ratings[0]
    return Table(
        title=f"{first.rounds:,} round{'s' * (first.rounds > 1)} at a table of {first.field}: "
        f"{first.rules}; seed {first.seed}",
        headings=["Bot", "Points a round", "95% interval", "Other moves", "A round takes"],
        rows=[
            [
                each.bot,
                *_cells(each),
                f"{each.differing / max(each.choices, 1):.0%}",
                duration(each.bot_seconds / each.rounds),
            ]
            for each in ratings
        ],
        notes=[
            f"Points a round: what the bot scores, less what {first.field} would in its seat.",
            f"Other moves: how often {first.field} would have chosen another move.",
        ],
    )
