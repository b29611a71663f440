"""Likely deals from the likely hands of different deals.

After many cards, few whole deals explain every opponent. But a seat's moves depend on its own hand
alone. So each hand is redrawn in turn from those that the other hands leave free (Gibbs sampling).
"""

import numpy as np

from ..batch.bits import Floats, Ints, pick
from ..batch.draws import draw, fraction
from ..batch.instructions import LANES
from ..batch.jit import helper, kernel
from ..batch.lanes import in_lanes, lanes_at, set_lanes

_SWEEPS = 3


def recombine(hands: Ints, pool: Ints, weights: Floats, keys: Ints, viewers: Ints) -> None:
    """Redraw the opponents' `hands[row, sample, seat]` from `pool[row, deal, seat]`.

    `weights` is `[seat, row, deal]`.
    """
    depth = -(-pool.shape[1] // LANES)
    options, odds = np.zeros((2, pool.shape[2], depth, LANES), np.int64)
    _recombine(hands, pool, weights, keys, viewers, options, odds, np.empty((1, LANES), np.int64))


@kernel
def _recombine(
    hands: Ints,
    pool: Ints,
    weights: Floats,
    keys: Ints,
    viewers: Ints,
    options: Ints,
    odds: Ints,
    sums: Ints,
) -> None:
    for row in range(len(hands)):
        for seat in range(len(options)):
            _lay_out(pool[row, :, seat], weights[seat, row], options[seat], odds[seat])
        _sweep(hands[row], options, odds, keys[row], viewers[row], sums)


@helper
def _lay_out(hands: Ints, weights: Floats, options: Ints, odds: Ints) -> None:
    """Each lane gets a run of the hands. Their odds are whole, so sums of them are exact."""
    most = 1e-200
    lane = 0
    step = 0
    for weight in weights:
        most = max(most, weight)
    scale = 2.0**62 / len(hands) / most
    for index in range(len(hands)):
        options[step, lane] = hands[index]
        odds[step, lane] = max(int(weights[index] * scale), 1)
        lane, step = (lane + 1, 0) if step + 1 == len(options) else (lane, step + 1)


@helper
def _sweep(hands: Ints, options: Ints, odds: Ints, key: int, viewer: int, sums: Ints) -> None:
    samples, players = hands.shape
    for sweep in range(_SWEEPS):
        for seat in range(players):
            for sample in range(samples if seat != viewer else 0):
                taken = -hands[sample, seat]
                drawn = draw(draw(key, sample), sweep * players + seat)
                for each in range(players):
                    taken += hands[sample, each]
                hands[sample, seat] = _free_hand(options[seat], odds[seat], taken, drawn, sums)


@helper
def _free_hand(options: Ints, odds: Ints, taken: int, drawn: int, sums: Ints) -> int:
    """One of the `options` with no card that is `taken`: first its lane, and then its place."""
    by_lane = in_lanes(0)
    for step in range(len(options)):
        by_lane += pick(lanes_at(options, step) & taken == 0, lanes_at(odds, step), 0)
    set_lanes(sums, 0, by_lane)
    total = 0
    for lane in range(LANES):
        sums[0, lane], total = total, total + sums[0, lane]
    target = min(int(fraction(drawn) * total), total - 1)
    found = np.uint64(0)
    for lane in range(1, LANES):
        found += np.uint64(sums[0, lane] <= target)
    running = sums[0, found]
    place = 0
    for step in range(len(options)):
        running += pick(options[step, found] & taken == 0, odds[step, found], 0)
        place += running <= target
    hand: int = options[place, found]
    return hand
