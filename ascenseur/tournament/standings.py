"""Each entrant's figures, and the differences between entrants."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import attrs

from ..stats import Estimate, holm
from .faults import FaultReport
from .identity import BotEntry
from .tally import MADE, POINTS, Tally

SIGNIFICANCE = 0.05


@attrs.frozen
class Figures:
    """Points a round and the share of bids made, in some group of rounds."""

    points: Estimate
    hit_rate: Estimate


@attrs.frozen(kw_only=True)
class Standing:
    """One entrant's figures. A withdrawn entrant has no rank, and NaN for each figure."""

    name: str
    rank: int | None = None
    mean_score: float = math.nan
    low: float = math.nan
    high: float = math.nan
    win_rate: float = math.nan
    win_low: float = math.nan
    win_high: float = math.nan
    hit_rate: float = math.nan
    seconds_a_move: float = math.nan
    faults: int = 0
    withdrawn: bool = False
    repeatable: bool = True  # false if it made another move when asked again, or says that it would
    previous_rank: int | None = None  # in the league's last round, if it was ranked there
    previous_score: float | None = None
    fault_reports: tuple[FaultReport, ...] = attrs.field(default=(), repr=False)
    by_hand_size: dict[int, Figures] = attrs.field(factory=dict, repr=False)
    by_position: dict[int, Figures] = attrs.field(factory=dict, repr=False)
    bids_and_tricks: list[list[int]] = attrs.field(factory=list, repr=False)  # counts of rounds


@attrs.frozen(kw_only=True)
class Difference:
    """`first` less `second`, paired by block: in points a game, or else in the share of wins.

    `p_value` has Holm's correction.
    """

    first: str
    second: str
    mean: float
    low: float
    high: float
    p_value: float
    significant: bool


def ranked(
    tally: Tally, names: Sequence[str], seated: Sequence[int], rank_by: str
) -> list[Standing]:
    """Best first. Entrants with equal scores share a rank."""
    scores = {entrant: tally.score(entrant) for entrant in seated}
    wins = {entrant: tally.win_rate(entrant) for entrant in seated}
    merits = wins if rank_by == "wins" else scores
    standings = [
        Standing(
            name=names[entrant],
            rank=1 + sum(other.mean > merits[entrant].mean for other in merits.values()),
            mean_score=score.mean,
            low=score.low,
            high=score.high,
            win_rate=wins[entrant].mean,
            win_low=wins[entrant].low,
            win_high=wins[entrant].high,
            hit_rate=tally.hit_rate(entrant),
            seconds_a_move=tally.seconds_a_move(entrant),
            faults=tally.faults.counts[names[entrant]],
            fault_reports=tuple(tally.faults.reports.get(names[entrant], ())),
            by_hand_size=_figures(*(tally.by_hand_size(entrant, f) for f in (POINTS, MADE))),
            by_position=_figures(*(tally.by_position(entrant, f) for f in (POINTS, MADE))),
            bids_and_tricks=tally.outcomes[entrant].tolist(),
        )
        for entrant, score in scores.items()
    ]
    return sorted(standings, key=lambda standing: (standing.rank, -standing.mean_score))


def differences(
    tally: Tally, bots: Sequence[BotEntry], order: Sequence[Standing], rank_by: str
) -> list[Difference]:
    number = {bot.name: index for index, bot in enumerate(bots)}
    pairs = list(combinations((number[standing.name] for standing in order), 2))
    gaps = [
        tally.differences(one, other, bots[one].is_copy_of(bots[other]), rank_by)
        for one, other in pairs
    ]
    return [
        Difference(
            first=bots[first].name,
            second=bots[second].name,
            **attrs.asdict(gap.estimate),
            p_value=p,
            significant=p < SIGNIFICANCE,
        )
        for (first, second), gap, p in zip(
            pairs, gaps, holm([gap.p_value for gap in gaps]), strict=True
        )
    ]


def _figures(points: dict[int, Estimate], made: dict[int, Estimate]) -> dict[int, Figures]:
    return {group: Figures(points[group], made[group]) for group in points}
