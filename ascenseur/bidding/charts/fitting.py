"""Choosing a chart's whole numbers for the most points, on hands with every bid played out."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ...batch.bits import Floats, Ints
from ...engine.rules import Rules
from .counts import LINES, NEVER, ONE_CARD_KINDS, OTHER_CARDS, SITUATIONS, TRUMPS, OneCard
from .numbers import A_TRICK, Column, OneCardTable, bids_for

_BANDS = (2, 3), (4, 6), (7, 10), (11, Rules.LONGEST_HAND)
_BLURS = 0.5, 0.3  # in tricks: how unsure of its total the smooth stand-in for a chart is
_RIDGE = 1e-4  # keeps lines that say nearly the same from large values that cancel
_LEAST_GAIN = 3e-4  # of the points' spread, for a step from the smooth fit: less would be luck


class Band(NamedTuple):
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
    """Each round's hand size, and whether it has trumps."""
    return [(size, rules.trump_in(index) != "none") for index, size in enumerate(rules.hand_sizes)]


def bands_of(rules: Rules) -> Iterator[Band]:
    rounds = rounds_of(rules)
    for trumps, (low, high) in product((True, False), _BANDS):
        if sizes := [size for size, has in rounds if has == trumps and low <= size <= high]:
            yield Band(min(sizes), max(sizes), trumps)


def useful_lines(counts: Ints) -> list[int]:
    """Those that say something which the lines before them do not."""
    products, kept = counts.T.astype(np.float64) @ counts, list[int]()
    for line in range(len(LINES)):
        if np.linalg.matrix_rank(products[np.ix_(*[[*kept, line]] * 2)]) > len(kept):
            kept.append(line)
    return kept


def fitted_column(band: Band, hands: Outcomes, has_hook: bool) -> Column:
    lines = useful_lines(hands.counts)
    counts, rows = hands.counts[:, lines], np.arange(len(hands.legal))
    # In units of their own spread, so that the scale of the scoring changes nothing.
    points = (hands.points - np.nanmean(hands.points)) / (np.nanstd(hands.points) or 1)
    weights = np.linalg.lstsq(counts, hands.tricks, rcond=None)[0]
    for blur in _BLURS:
        weights = _smooth_fit(counts.astype(np.float64), points, weights, blur)

    def score(numbers: Ints) -> float:
        return float(points[rows, bids_for(counts @ numbers[:-1], hands.legal, numbers[-1])].mean())

    def in_order(numbers: Ints) -> Ints:
        """Where the points cannot tell two cards apart, the higher is not printed as worth less."""
        for kinds in (TRUMPS, OTHER_CARDS):
            rising = [n for n, line in enumerate(lines) if LINES[line] in kinds][::-1]
            numbers[rising] = np.maximum.accumulate(numbers[rising])
        return numbers

    numbers = in_order(np.append(_rounded(counts, A_TRICK * weights), 0))
    # A step in one number, alone or with the step in `start` that makes up for it.
    ones = np.eye(len(numbers), dtype=np.int64)
    steps = [*ones, *(each - ones[0] for each in ones[1:-1]), *(n * ones[-1] for n in (2, 3, 4))]
    best, improves = score(numbers), True
    while improves:
        improves = False
        for step, sign in product(steps, (1, -1)):
            if (tried := score(stepped := in_order(numbers + sign * step))) > best + _LEAST_GAIN:
                best, numbers, improves = tried, stepped, True
    values = {LINES[line]: int(value) for line, value in zip(lines, numbers, strict=False)}
    return Column(**band._asdict(), values=values, hook=int(numbers[-1]) if has_hook else None)


def _smooth_fit(counts: Floats, points: Floats, start: Floats, blur: float) -> Floats:
    """Points are a staircase in the weights. A bidder that bids near its total has a slope."""
    from scipy.optimize import minimize

    bids, barred = np.arange(points.shape[1]), np.where(np.isnan(points), -np.inf, 0.0)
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

    weights: Floats = minimize(loss, start, jac=True, method="BFGS", options={"gtol": 3e-4}).x
    return weights


def _rounded(counts: Ints, values: Floats) -> Ints:
    """One at a time, the most telling first, while the others make up for what each lost."""
    products, values = counts.T.astype(np.float64) @ counts, values.copy()
    free = sorted(range(len(values)), key=lambda line: (line > 0, products[line, line]))
    while free:
        line = free.pop()
        lost, values[line] = values[line] - round(values[line]), round(values[line])
        values[free] += np.linalg.solve(products[np.ix_(free, free)], products[free, line] * lost)
    return values.astype(np.int64)


def fitted_one_card(cards: OneCard, points: Floats) -> OneCardTable:
    """`points` is `[row, bid]`. A dealer whom the hook leaves one bid says nothing of them."""
    gains, table = points[:, 1] - points[:, 0], OneCardTable()
    for (row, situation), (column, kind) in product(
        enumerate(SITUATIONS), enumerate(ONE_CARD_KINDS)
    ):
        chosen = (cards.situation == row) & (cards.kind == column) & ~np.isnan(gains)
        if chosen.any():
            by_strength = np.bincount(cards.strength[chosen], gains[chosen], NEVER + 1)
            least = int(by_strength[::-1].cumsum()[::-1].argmax())
            table.setdefault(situation, {})[kind] = least
    return table
