"""From the cards' chances to a distribution over trick totals, and its expected points.

A hand takes the total that it aims at, unless the tricks that it cannot avoid are more, or the
tricks that it can take are fewer. Each of those two counts is a sum of the cards' chances, and
is treated as a bell curve with that sum's mean and variance.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascenseur import Rules
from ascenseur.botkit import Floats, helper

# A goal's fields: the tricks to aim at, their points, and then in pairs what each further trick
# over and each further trick short changes.
AIM, POINTS, OVER, SHORT = range(4)
_FURTHEST_MISS = 3


class Chances(NamedTuple):
    """One card's."""

    ducking: float  # of a later trick, even if its holder ducks
    trying: float  # of a later trick, if its holder tries
    leading: float  # how much better it would stand with its holder on lead


class Count(NamedTuple):
    least: float  # the tricks that cannot be avoided
    least_variance: float
    most: float  # the tricks that can be taken
    most_variance: float
    on_lead: float


@helper
def counted(count: Count, card: Chances, times: float) -> Count:
    """`count` with a card added, or taken out if `times` is −1."""
    return Count(
        count.least + times * card.ducking,
        count.least_variance + times * card.ducking * (1.0 - card.ducking),
        count.most + times * card.trying,
        count.most_variance + times * card.trying * (1.0 - card.trying),
        count.on_lead + times * card.leading,
    )


@helper
def shifted(count: Count, least: float, most: float) -> Count:
    return Count(
        count.least + least, count.least_variance, count.most + most, count.most_variance, 0.0
    )


@helper
def expected_points(count: Count, goal: Floats, spread: float, doubt: float) -> float:
    """The goal's points, and what each further trick over or short changes, by its chance."""
    least_width = abs(spread) * count.least_variance + abs(doubt) + 1e-3
    most_width = abs(spread) * count.most_variance + abs(doubt) + 1e-3
    changes, misses = 0.0, len(goal) // 2 - 1
    for further in range(misses):
        over = _smooth_step(count.least - (goal[AIM] + further + 0.5), least_width)
        short = _smooth_step((goal[AIM] - further - 0.5) - count.most, most_width)
        changes += over * goal[OVER + 2 * further] + short * goal[SHORT + 2 * further]
    if misses == _FURTHEST_MISS:  # the last change goes on, or a hopeless bid would look cheap
        changes += max(count.least - goal[AIM] - misses, 0.0) * goal[OVER + 2 * (misses - 1)]
        changes += max(goal[AIM] - misses - count.most, 0.0) * goal[SHORT + 2 * (misses - 1)]
    return float(goal[POINTS] + changes)


@helper
def _smooth_step(distance: float, width: float) -> float:
    # Every processor rounds a square root alike, which is not so of an exponential.
    return 0.5 + 0.5 * distance / math.sqrt(distance * distance + width)


@lru_cache(maxsize=256)
def goals(rules: Rules, hand_size: int = 0) -> Floats:
    """`[bid, won, tricks left, field]`, with only the misses at which this scoring changes."""
    by_size = rules.scores_by_hand_size
    return _goals(rules.points_in_round(hand_size) if by_size else rules.points_table)


@lru_cache(maxsize=256)
def _goals(table: tuple[tuple[int, ...], ...]) -> Floats:
    side = len(table)
    planned = np.zeros((side, side, side, OVER + 2 * _FURTHEST_MISS))
    for bid, points in enumerate(table):
        for won in range(side):
            for left in range(side - won):
                planned[bid, won, left] = _goal(points[won : won + left + 1], bid - won)
    misses = 1 + max(np.flatnonzero(planned[..., OVER:].any(axis=(0, 1, 2))), default=0) // 2
    return planned[..., : OVER + 2 * misses].copy()


def _aim(points: tuple[int, ...], needed: int) -> int:
    """The tricks needed, if they pay best so far: taking a whole long hand is out of reach."""
    if 0 <= needed < len(points) and points[needed] == max(points[: needed + 2]):
        return needed
    return max(range(len(points)), key=lambda tricks: (points[tricks], -abs(tricks - needed)))


def _goal(points: tuple[int, ...], needed: int) -> list[int]:
    aim = _aim(points, needed)
    goal = [aim, points[aim]]
    for by in range(1, _FURTHEST_MISS + 1):
        goal.append(points[aim + by] - points[aim + by - 1] if aim + by < len(points) else 0)
        goal.append(points[aim - by] - points[aim - by + 1] if aim - by >= 0 else 0)
    return goal
