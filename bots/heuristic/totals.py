"""From the cards' chances to a distribution over trick totals, and its expected points.

A hand takes the total that it aims at, unless the tricks that it cannot avoid are more, or the
tricks that it can take are fewer. Each of those two counts is a sum of the cards' chances, and
is treated as a bell curve with that sum's mean and variance.
"""

from typing import NamedTuple

from ascenseur.botkit import (
    Float32s,
    Lanes,
    at_least,
    helper,
    lanes_at,
    gather,
    set_lanes,
    square_root,
)

from .aims import AIM, FURTHEST_MISS, OVER, POINTS, SHORT
from .chances import Chances


class Count(NamedTuple):
    least: Lanes  # the tricks that cannot be avoided
    least_variance: Lanes
    most: Lanes  # the tricks that can be taken
    most_variance: Lanes
    on_lead: Lanes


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
def shifted(count: Count, least: Lanes, most: Lanes) -> Count:
    return Count(
        count.least + least,
        count.least_variance,
        count.most + most,
        count.most_variance,
        count.on_lead,
    )


@helper
def fetch_aim(
    aims: Float32s, size: Lanes, bid: Lanes, won: Lanes, left: int, aim: Float32s
) -> None:
    """Fill `aim[field]` from `aims`."""
    sizes, side, _, _, fields = aims.shape
    first = (((size * (sizes > 1) * side + bid) * side + won) * side + left) * fields
    for field in range(fields):
        set_lanes(aim, field, gather(aims, first + field))


@helper
def expected_points(count: Count, aim: Float32s, spread: float, doubt: float) -> Lanes:
    """The aim's points, and what each further trick over or short changes, by its chance."""
    least_width = count.least_variance * abs(spread) + abs(doubt) + 1e-3
    most_width = count.most_variance * abs(spread) + abs(doubt) + 1e-3
    over, short = count.least - lanes_at(aim, AIM), lanes_at(aim, AIM) - count.most
    points, misses = lanes_at(aim, POINTS), len(aim) // 2 - 1
    for further in range(misses):
        by_over = smooth_step(over - (further + 0.5), least_width)
        by_short = smooth_step(short - (further + 0.5), most_width)
        if (
            further == FURTHEST_MISS - 1
        ):  # the last change goes on, or a hopeless bid would look cheap
            by_over, by_short = (
                by_over + at_least(over - misses, 0.0),
                by_short + at_least(short - misses, 0.0),
            )
        points += by_over * lanes_at(aim, OVER + 2 * further) + by_short * lanes_at(
            aim, SHORT + 2 * further
        )
    return points


@helper
def smooth_step(distance: Lanes, width: Lanes) -> Lanes:
    # Every processor rounds a square root alike, which is not so of an exponential.
    return 0.5 + 0.5 * distance / square_root(distance * distance + width)
