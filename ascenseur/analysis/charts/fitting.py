"""Choosing a chart's whole numbers for the most points, on hands with every bid played out.

Least squares on the tricks gives a first value for each line. Points are a staircase in those
values, so they are then improved for a blurred bidder, whose points have a slope. The values are
rounded one at a time, and last come steps of one unit for as long as those gain points.

The details, which say what each card and each place in the bidding is worth, are at the end.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import attrs
import numpy as np

from ...batch.bits import Floats, Ints
from ...engine.rules import Rules
from ...stats import Estimate
from ...storage.settings import rules_from_dict, rules_to_dict
from ...tournament.run import run_tournament
from .numbers import (
    A_TRICK,
    CARDS,
    LINES,
    NEVER,
    ONE_CARD_KINDS,
    OTHER_CARDS,
    SITUATIONS,
    TRUMPS,
    Column,
    OneCard,
    OneCardTable,
    bids_for,
)

_BANDS = (2, 3), (4, 6), (7, 10), (11, Rules.LONGEST_HAND)
_BLURS = 0.5, 0.3  # in tricks: how unsure of its total the smooth stand-in for a chart is
_FLAT_ENOUGH = 3e-4  # the slope at which the smooth fit stops
_LONG_HOOK_STEPS = (2, 3, 4)
_RIDGE = 1e-4  # keeps lines that say nearly the same from large values that cancel
_LEAST_GAIN = 3e-4  # of the points' spread, for a step from the smooth fit: less would be luck
_TAIL = 0.025  # on each side of a 95% interval
_ROUNDS_A_PLACE = 400_000
_FEWEST_GAMES = 100


class Band(NamedTuple):
    """The rounds that one column of a chart covers."""

    smallest: int
    largest: int
    trumps: bool


class Outcomes(NamedTuple):
    """Some hands of one band, by row."""

    counts: Ints  # [row, line]
    legal: Ints
    points: Floats  # [row, bid], with NaN for a bid that is not legal
    tricks: Ints  # that the field's own bid led to


def rounds_of(rules: Rules) -> list[tuple[int, bool]]:
    """List each round's hand size, and whether it has trumps."""
    return [(size, rules.trump_in(index) != "none") for index, size in enumerate(rules.hand_sizes)]


def bands_of(rules: Rules) -> Iterator[Band]:
    """Yield the bands that a chart for `rules` needs, each narrowed to the sizes that occur."""
    rounds = rounds_of(rules)
    for trumps, (low, high) in product((True, False), _BANDS):
        sizes = [
            size for size, has_trumps in rounds if has_trumps == trumps and low <= size <= high
        ]
        if sizes:
            yield Band(min(sizes), max(sizes), trumps)


def useful_lines(counts: Ints) -> list[int]:
    """List the lines that say something which those before them do not."""
    products = counts.T.astype(np.float64) @ counts
    kept: list[int] = []
    for line in range(len(LINES)):
        tried = [*kept, line]
        if np.linalg.matrix_rank(products[np.ix_(tried, tried)]) > len(kept):
            kept.append(line)
    return kept


def fitted_column(band: Band, hands: Outcomes, has_hook: bool) -> Column:
    """Choose the numbers of one column, from the `hands` of its band."""
    lines = useful_lines(hands.counts)
    counts = hands.counts[:, lines]
    every_row = np.arange(len(hands.legal))
    # Points are in units of their own spread, so that the scale of the scoring changes nothing.
    points = (hands.points - np.nanmean(hands.points)) / (np.nanstd(hands.points) or 1)
    weights = np.linalg.lstsq(counts, hands.tricks, rcond=None)[0]
    for blur in _BLURS:
        weights = _smooth_fit(counts.astype(np.float64), points, weights, blur)

    # From here on, `numbers` has a value for each of `lines`, and then the hook's number.
    def score(numbers: Ints) -> float:
        bids = bids_for(counts @ numbers[:-1], hands.legal, hook=numbers[-1])
        return float(points[every_row, bids].mean())

    def in_order(numbers: Ints) -> Ints:
        """Raise any card that is worth less than a lower one, which would only be luck."""
        for kinds in (TRUMPS, OTHER_CARDS):
            rising = [place for place, line in enumerate(lines) if LINES[line] in kinds][::-1]
            numbers[rising] = np.maximum.accumulate(numbers[rising])
        return numbers

    numbers = in_order(np.append(_rounded(counts, A_TRICK * weights), 0))
    best = score(numbers)
    has_improved = True
    while has_improved:
        has_improved = False
        for step, sign in product(_steps(len(numbers)), (1, -1)):
            stepped = in_order(numbers + sign * step)
            stepped_score = score(stepped)
            if stepped_score > best + _LEAST_GAIN:
                numbers = stepped
                best = stepped_score
                has_improved = True
    *line_values, hook = numbers.tolist()
    values = {LINES[line]: value for line, value in zip(lines, line_values, strict=True)}
    return Column(**band._asdict(), values=values, hook=hook if has_hook else None)


def _steps(count: int) -> list[Ints]:
    """List the changes to try on so many numbers, of which the first is `start`."""
    single = list(np.eye(count, dtype=np.int64))
    start, *lines, hook = single
    made_up_for = [line - start for line in lines]
    return [*single, *made_up_for, *(size * hook for size in _LONG_HOOK_STEPS)]


def _smooth_fit(counts: Floats, points: Floats, start: Floats, blur: float) -> Floats:
    """Improve the weights for a bidder whose bids are spread about its total by `blur`."""
    from scipy.optimize import minimize

    bids = np.arange(points.shape[1])
    barred = np.where(np.isnan(points), -np.inf, 0.0)
    points = np.nan_to_num(points)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = barred - (bids - (counts @ weights)[:, None]) ** 2 / (2 * blur**2)
        chances = np.exp(odds - odds.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances * points).sum(axis=1)
        slopes = (chances * (points - expected[:, None])) @ bids / blur**2
        return (
            _RIDGE * weights @ weights - expected.mean(),
            2 * _RIDGE * weights - slopes @ counts / len(counts),
        )

    weights: Floats = minimize(
        loss, start, jac=True, method="BFGS", options={"gtol": _FLAT_ENOUGH}
    ).x
    return weights


def _rounded(counts: Ints, values: Floats) -> Ints:
    """Round the most telling value first, let the others make up for it, and so on."""
    products = counts.T.astype(np.float64) @ counts
    values = values.copy()
    free = sorted(range(len(values)), key=lambda line: (line > 0, products[line, line]))
    while free:
        line = free.pop()  # `start` comes last, since it can make up for any other
        whole = round(values[line])
        lost = values[line] - whole
        values[line] = whole
        values[free] += np.linalg.solve(products[np.ix_(free, free)], products[free, line] * lost)
    return values.astype(np.int64)


def fitted_one_card(cards: OneCard, points: Floats) -> OneCardTable:
    """Find the least card to bid 1 on in each situation, from the `points` by `[row, bid]`."""
    gains = points[:, 1] - points[:, 0]
    has_choice = ~np.isnan(gains)  # the hook may leave the last bidder only one bid
    table: OneCardTable = {}
    for row, situation in enumerate(SITUATIONS):
        for column, kind in enumerate(ONE_CARD_KINDS):
            chosen = (cards.situation == row) & (cards.kind == column) & has_choice
            if chosen.any():
                by_strength = np.bincount(cards.strength[chosen], gains[chosen], NEVER + 1)
                from_each_strength_up = by_strength[::-1].cumsum()[::-1]
                table.setdefault(situation, {})[kind] = int(from_each_strength_up.argmax())
    return table


@attrs.frozen(kw_only=True)
class CardsWorth:
    """The tricks that a card adds, when it takes the place of a small card that is no trump."""

    smallest: int
    largest: int
    trumps: bool
    tricks: dict[str, Estimate]


@attrs.frozen(kw_only=True)
class Details:
    """What cards and places are worth, for a chart's longer form."""

    cards: list[CardsWorth]  # with intervals that hold at 95% all at once
    places: dict[str, dict[int, Estimate]]  # by "hook" or "no_hook", and place: points a round


def cards_worth(by_band: Mapping[Band, Outcomes]) -> list[CardsWorth]:
    """Estimate the tricks that each kind of card adds, in each band."""
    from scipy.special import ndtri

    fits = {band: _regressed(hands) for band, hands in by_band.items()}
    figures = max(sum(map(len, fits.values())), 1)
    reach = float(ndtri(1 - _TAIL / figures))  # in errors, with Bonferroni's correction
    return [
        CardsWorth(
            **band._asdict(),
            tricks={
                line: Estimate(mean, mean - reach * error, mean + reach * error)
                for line, (mean, error) in fit.items()
            },
        )
        for band, fit in fits.items()
    ]


def _regressed(hands: Outcomes) -> dict[str, tuple[float, float]]:
    """Give each kind of card's mean and error, by least squares within each hand size."""
    cards = [LINES.index(line) for line in CARDS]
    sizes = hands.counts[:, cards].sum(axis=1)
    # A deck may lack small cards, and then the lowest kind that it has stands in for them.
    *kinds, _ = [line for line in cards if hands.counts[:, line].any()]
    is_of_size = sizes[:, None] == np.unique(sizes)
    inputs = np.column_stack([hands.counts[:, kinds], is_of_size]).astype(np.float64)
    inverse = np.linalg.pinv(inputs.T @ inputs)
    means = inverse @ (inputs.T @ hands.tricks)
    # These are White's errors, which allow for unequal variance.
    misses = inputs * (hands.tricks - inputs @ means)[:, None]
    errors = np.sqrt(np.diag(inverse @ (misses.T @ misses) @ inverse))
    return {LINES[line]: (float(means[n]), float(errors[n])) for n, line in enumerate(kinds)}


def places_worth(rules: Rules, field: str, seed: int) -> dict[str, dict[int, Estimate]]:
    """Give the points a round at each place, on the same deals with and without the hook."""
    hooks = {} if rules.bidding == "sealed" else {"hook": rules.hook or True}
    games = max(_ROUNDS_A_PLACE // len(rules.hand_sizes), _FEWEST_GAMES)
    found = {}
    for name, hook in (hooks | {"no_hook": False}).items():
        table = rules_from_dict(rules_to_dict(rules) | {"hook": hook})
        result = run_tournament([field] * 2, table, games, seed, workers=1, keep_games=False)
        found[name] = {n: each.points for n, each in result.standings[0].by_position.items()}
    return found
