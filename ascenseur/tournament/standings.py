"""Each entrant's figures, and the differences between entrants."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import attrs

from ..stats import Average, Differences, Estimate, holm
from .faults import FaultReport
from .identity import BotEntry
from .tally import MADE, POINTS, Tally

SIGNIFICANCE = 0.05


@attrs.frozen
class Figures:
    """An entrant's figures in some group of rounds.

    Attributes:
        points: Its points a round.
        hit_rate: The share of its bids that it made.
    """

    points: Estimate
    hit_rate: Estimate


@attrs.frozen(kw_only=True)
class Standing:
    """One entrant's figures. A withdrawn entrant has no rank, and NaN for each figure.

    Attributes:
        name: Its name in the run.
        rank: Its place, from 1.
        mean_score: Its points a game, or in an event its points a round.
        low: The lower end of its 95% interval.
        high: The upper end.
        win_rate: The share of its games that it won.
        win_low: The lower end of that share's interval.
        win_high: The upper end.
        hit_rate: The share of its bids that it made.
        seconds_a_move: Its mean time to think.
        faults: How often it raised, hung, died or moved illegally.
        withdrawn: Whether it hung or died so often that the others played without it.
        repeatable: False if it made another move when it was asked again, or says that it would.
        previous_rank: Its rank in the league's last round, if it had one.
        previous_score: Its score there.
        by_hand_size: Its `Figures`, by the cards in a hand.
        by_position: Its `Figures`, by its place in the bidding, from 1.
    """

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
    repeatable: bool = True
    previous_rank: int | None = None
    previous_score: float | None = None
    fault_reports: tuple[FaultReport, ...] = attrs.field(default=(), repr=False)
    by_hand_size: dict[int, Figures] = attrs.field(factory=dict, repr=False)
    by_position: dict[int, Figures] = attrs.field(factory=dict, repr=False)
    bids_and_tricks: list[list[int]] = attrs.field(factory=list, repr=False)  # counts of rounds


@attrs.frozen(kw_only=True)
class Difference:
    """One entrant's lead over another, paired by block.

    Attributes:
        first: The name of the one that is ranked higher.
        second: The other's name.
        mean: The lead, in points or in the share of wins, as the run is ranked.
        low: The lower end of its 95% interval.
        high: The upper end.
        p_value: With Holm's correction, for testing all the pairs at once.
        significant: Whether `p_value` is under 5%.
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
    """Give the standings of the `seated` entrants, whose `names` are by number."""
    return in_order([_standing(tally, entrant, names[entrant]) for entrant in seated], rank_by)


def in_order(standings: Sequence[Standing], rank_by: str) -> list[Standing]:
    """Rank some standings, best first and the withdrawn last. Equal entrants share a rank."""

    def merit(standing: Standing) -> float:
        return standing.win_rate if rank_by == "wins" else standing.mean_score

    playing = [standing for standing in standings if not standing.withdrawn]
    merits = [merit(standing) for standing in playing]
    with_ranks = [
        attrs.evolve(standing, rank=1 + sum(other > merit(standing) for other in merits))
        for standing in playing
    ]
    with_ranks.sort(key=lambda standing: (standing.rank, -standing.mean_score))
    return with_ranks + [standing for standing in standings if standing.withdrawn]


def _standing(tally: Tally, entrant: int, name: str) -> Standing:
    score = tally.score(entrant)
    wins = tally.win_rate(entrant)
    return Standing(
        name=name,
        mean_score=score.mean,
        low=score.low,
        high=score.high,
        win_rate=wins.mean,
        win_low=wins.low,
        win_high=wins.high,
        hit_rate=tally.hit_rate(entrant),
        seconds_a_move=tally.seconds_a_move(entrant),
        faults=tally.faults.counts[name],
        fault_reports=tuple(tally.faults.reports.get(name, ())),
        by_hand_size=_figures(
            tally.by_hand_size(entrant, POINTS), tally.by_hand_size(entrant, MADE)
        ),
        by_position=_figures(tally.by_position(entrant, POINTS), tally.by_position(entrant, MADE)),
        bids_and_tricks=tally.outcomes[entrant].tolist(),
    )


def differences(
    tally: Tally, bots: Sequence[BotEntry], order: Sequence[Standing], rank_by: str
) -> list[Difference]:
    """Compare every pair of the entrants in `order`, with the better placed one first."""
    numbers = {bot.name: number for number, bot in enumerate(bots)}
    gaps = {}
    for first, second in combinations([standing.name for standing in order], 2):
        are_copies = bots[numbers[first]].is_copy_of(bots[numbers[second]])
        gaps[first, second] = tally.differences(
            numbers[first], numbers[second], are_copies, rank_by
        )
    return tested_together(gaps)


def tested_together(gaps: Mapping[tuple[str, str], Differences | Average]) -> list[Difference]:
    """Give the differences of some pairs, by their names, with Holm's correction over them all."""
    p_values = holm([gap.p_value for gap in gaps.values()])
    return [
        Difference(
            first=first,
            second=second,
            **attrs.asdict(gap.estimate),
            p_value=p_value,
            significant=p_value < SIGNIFICANCE,
        )
        for ((first, second), gap), p_value in zip(gaps.items(), p_values, strict=True)
    ]


def _figures(points: dict[int, Estimate], made: dict[int, Estimate]) -> dict[int, Figures]:
    return {group: Figures(points[group], made[group]) for group in points}
