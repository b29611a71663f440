"""Choosing a chart's whole numbers for the most points, on hands with every bid played out.

Least squares on the tricks gives a first value for each line. Points are a staircase in those
values, with no gradient. So the values are then improved for a smoothed bidder, whose bid is drawn
from a bell curve around its total. They are rounded one at a time, and last comes a hill climb in
steps of one unit.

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
    CARDS,
    LINES,
    NEVER,
    ONE_CARD_KINDS,
    OTHER_CARDS,
    SITUATIONS,
    TRUMPS,
    UNITS_PER_TRICK,
    Column,
    OneCard,
    OneCardTable,
    bids_for,
)

_BANDS = (2, 3), (4, 6), (7, 10), (11, Rules.LONGEST_HAND)
_BLURS = 0.5, 0.3  # in tricks: the smoothed bidder's standard deviation, in each pass of the fit
_FLAT_ENOUGH = 3e-4  # the gradient at which the smooth fit stops
_LONG_HOOK_STEPS = (2, 3, 4)
_RIDGE = 1e-4  # keeps lines that say nearly the same from large values that cancel
_LEAST_GAIN = 3e-4  # for a step of the hill climb, in standard deviations: less would be luck
_TAIL = 0.025  # on each side of a 95% interval
_ROUNDS_PER_PLACE = 400_000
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
    tricks: Ints  # those taken after the bid that the field would make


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
    """List the lines whose counts are linearly independent of those of the lines before them."""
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

    def made_monotone(numbers: Ints) -> Ints:
        """Raise any card that is worth less than a lower one, which would only be luck."""
        for kinds in (TRUMPS, OTHER_CARDS):
            rising = [place for place, line in enumerate(lines) if LINES[line] in kinds][::-1]
            numbers[rising] = np.maximum.accumulate(numbers[rising])
        return numbers

    whole_values = _round_one_by_one(counts, UNITS_PER_TRICK * weights)
    first_hook = 0
    numbers = made_monotone(np.append(whole_values, first_hook))
    best = score(numbers)
    has_improved = True
    while has_improved:
        has_improved = False
        for step, sign in product(_steps(len(numbers)), (1, -1)):
            stepped = made_monotone(numbers + sign * step)
            stepped_score = score(stepped)
            if stepped_score > best + _LEAST_GAIN:
                numbers = stepped
                best = stepped_score
                has_improved = True
    *line_values, hook = numbers.tolist()
    values = {LINES[line]: value for line, value in zip(lines, line_values, strict=True)}
    return Column(**band._asdict(), values=values, hook=hook if has_hook else None)


def _steps(count: int) -> list[Ints]:
    """List the hill climb's steps for `count` numbers: the line `start`, other lines, the hook."""
    # A step raises one number, or raises a line while it lowers `start`, or moves the hook further.
    single = list(np.eye(count, dtype=np.int64))
    start, *lines, hook = single
    offset_by_start = [line - start for line in lines]
    return [*single, *offset_by_start, *(size * hook for size in _LONG_HOOK_STEPS)]


def _smooth_fit(counts: Floats, points: Floats, start: Floats, blur: float) -> Floats:
    """Improve the weights for a bidder whose bids are spread about its total by `blur`."""
    from scipy.optimize import minimize

    bids = np.arange(points.shape[1])
    barred = np.where(np.isnan(points), -np.inf, 0.0)
    points = np.nan_to_num(points)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = barred - (bids - (counts @ weights)[:, None]) ** 2 / (2 * blur**2)
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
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


def _round_one_by_one(counts: Ints, values: Floats) -> Ints:
    """Round the values one at a time, each time refitting the rest by least squares."""
    # The line with the largest counts goes first, since its rounding error matters most.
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

    fits = {band: _regress_tricks_on_cards(hands) for band, hands in by_band.items()}
    interval_count = max(sum(map(len, fits.values())), 1)
    reach = float(ndtri(1 - _TAIL / interval_count))  # standard errors, by Bonferroni's correction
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


def _regress_tricks_on_cards(hands: Outcomes) -> dict[str, tuple[float, float]]:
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
    games = max(_ROUNDS_PER_PLACE // len(rules.hand_sizes), _FEWEST_GAMES)
    by_variant = {}
    for name, hook in (hooks | {"no_hook": False}).items():
        variant = rules_from_dict(rules_to_dict(rules) | {"hook": hook})
        copies = [field] * 2  # the fewest entrants that a tournament takes
        result = run_tournament(copies, variant, games, seed, workers=1, keep_games=False)
        by_variant[name] = {n: each.points for n, each in result.standings[0].by_position.items()}
    return by_variant
