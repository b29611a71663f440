"""Fit the correction, by what the expert says that the heuristic's moves give away."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import LANES, Float32s, RoundBatch, bit_matrix

from ..expert import ExpertBot
from ..expert.training.curriculum import rules_of
from ..expert.training.deals import deal
from .bot import HeuristicBot
from .choice import FEATURES_ROWS, choose
from .correction import (
    COUNTED,
    FIRST_FEATURE,
    KINDS,
    MOVE,
    MOVES_ROWS,
    SHAPE,
    SUMS,
    TABLE_FEATURES,
    kind_of,
)
from .groups import groups_for, unpacked

ROUNDS_A_TABLE = 1600
ROUNDS_PLAYED = 400  # the others stop after their bids
TAUGHT = 0.4  # the share of the seats at which the expert moves
ODD_BIDS = 0.05  # the share of the bids that are poor, and yet can be made
WILD_ROUNDS = 0.1  # the share of the rounds in which every seat bids at random
MOST_MOVES = 1_500_000  # kept of each kind
MOVES_A_STEP, RATE = 2048, 0.012
TEMPERATURE, ENTROPY = 0.03, 0.012  # in made bids
HOWLER = 0.06  # in made bids: what a move gives away beyond this counts three times
# A row for each move: whether it is its decision's first, its regret, its count, and its features.
_IS_FIRST, _REGRET, _COUNT, _FEATURES = range(4)
# What turns each weight as it is fitted, in log-odds, into made bids.
_SCALES = np.ones(SHAPE, np.float32)
_SCALES[SUMS] = TEMPERATURE
_SCALES[:SUMS, -1] = 3 * TEMPERATURE


def fit_correction(
    steps: int, tables: int, seed: int, bot: HeuristicBot, only_bids: bool = False
) -> Float32s:
    """Fit the correction on the positions that a bot gets into.

    Args:
        steps: The most steps of descent for each kind of decision.
        tables: How many sets of rules to play under.
        seed: The same seed gives the same lessons.
        bot: The bot that plays, beside the expert.
        only_bids: Whether to train the bot's own correction further for bids, and keep the rest.

    Returns:
        The weights, by kind of decision.
    """
    rng = np.random.default_rng(seed)
    weights = bot.correction.copy() if only_bids else np.zeros((KINDS, *SHAPE), np.float32)
    rounds_played = 0 if only_bids else ROUNDS_PLAYED
    for kind, parts in _lessons(bot, tables, rounds_played, rng).items():
        start = weights[kind] if only_bids else None
        weights[kind] = _fitted(np.concatenate(parts), steps, rng, start)
    return weights


def _lessons(
    bot: HeuristicBot, tables: int, rounds_played: int, rng: np.random.Generator
) -> dict[int, list[NDArray[np.float16]]]:
    teacher, lessons, counts = ExpertBot().policy, defaultdict(list), np.zeros(KINDS)
    # A round has few bids to learn from, so most stop there.
    is_played = np.arange(ROUNDS_A_TABLE) < rounds_played
    for number in range(tables):
        rules = rules_of(number, rng)
        rounds = _dealt(rules, rng)
        is_taught = rng.random((ROUNDS_A_TABLE, rules.players)) < TAUGHT
        is_wild = ~is_played & (rng.random(ROUNDS_A_TABLE) < WILD_ROUNDS)
        while len(live := np.flatnonzero(rounds.legal * (rounds.is_bidding | is_played))):
            views = rounds.views(live)
            regrets = teacher.regrets(views)
            for kind, lesson in _lessons_in(bot, views, regrets).items():
                if counts[kind] < MOST_MOVES and len(lesson):
                    lessons[kind].append(lesson.astype(np.float16))
                    counts[kind] += len(lesson)
            moves = np.where(is_taught[live, views.seat], regrets.argmin(axis=1), bot.act(views))
            is_odd = views.is_bidding & (rng.random(len(live)) < ODD_BIDS)
            odd = (regrets + 2 * rng.random(regrets.shape)).argmin(axis=1)
            wild = (bit_matrix(views.legal) + rng.random(regrets.shape)).argmax(axis=1)
            rounds.advance_rows(live, np.select([is_wild[live], is_odd], [wild, odd], moves))
    return lessons


def _dealt(rules: Rules, rng: np.random.Generator) -> RoundBatch:
    """Deal a table's rounds. The later ones, which are only bid, have more of the rare hands."""
    peak = max(rules.hand_sizes)
    sizes = rng.integers(1, peak + 1, ROUNDS_A_TABLE)
    sizes[::8] = rng.integers(peak, rules.largest_hand + 1, len(sizes[::8]))
    stacked = np.where(np.arange(ROUNDS_A_TABLE) < ROUNDS_PLAYED, 0.15, 0.6)[:, None]
    # The last bidder gets more of them, since a rare hand is hardest to bid under the hook.
    last_bidder = rules.bidding_order(rules.dealer(0))[-1]
    pickers = rng.integers(rules.players, size=ROUNDS_A_TABLE)
    pickers[::3] = last_bidder
    totals = np.zeros((ROUNDS_A_TABLE, rules.players), np.int64)
    return deal(rules, sizes, totals, rng, stacked, pickers)


def _lessons_in(bot: HeuristicBot, views: ViewBatch, regrets: Float32s) -> dict[int, Float32s]:
    rules, known = views.kernel_rules, bot.knowledge(views.rules)
    groups, spare = groups_for(views), np.empty((1, FEATURES_ROWS, LANES), np.float32)
    count = choose(views.words, rules, groups, known, spare)
    groups, features = groups_for(views), np.full((count, FEATURES_ROWS, LANES), -1, np.float32)
    choose(views.words, rules, groups, known, features)
    rows, features = groups.rows[:count], features.transpose(0, 2, 1)
    by_move = features[..., TABLE_FEATURES:].reshape(
        *rows.shape, (FEATURES_ROWS - TABLE_FEATURES) // MOVES_ROWS, MOVES_ROWS
    )
    is_own = ((rows != rows[:, :1]) | (np.arange(LANES) == 0)) & (
        known.trust[views.hand_size[rows]] > 0
    )
    group, lane, slot = np.nonzero((by_move[..., MOVE] >= 0) & is_own[..., None])
    row, moves = rows[group, lane], by_move[group, lane, slot]
    columns = (
        np.diff(row, prepend=-1) != 0,
        regrets[row, moves[:, MOVE].astype(np.int64)],
        moves[:, COUNTED] * known.per_point[views.hand_size[row]],
        features[group, lane, :TABLE_FEATURES],
        moves[:, FIRST_FEATURE:],
    )
    shapes = map(unpacked, groups.shapes[:count].tolist())
    kinds = np.array(
        [kind_of(e.cards, e.before, rules.players, e.has_trumps) for e in shapes], np.int64
    )[group]
    lesson = np.column_stack(columns)
    return {kind: lesson[kinds == kind] for kind in np.unique(kinds).tolist()}


def _fitted(
    lesson: NDArray[np.floating], steps: int, rng: np.random.Generator, start: Float32s | None
) -> Float32s:
    """Fit one kind's weights by Adam, from `start` or else from random ones.

    The features are whitened, so that it converges quickly.
    """
    firsts = np.flatnonzero(lesson[:, _IS_FIRST])
    order, sizes = rng.permutation(len(firsts)), np.diff(firsts, append=len(lesson))
    starts = sizes[order].cumsum() - sizes[order]
    lesson = lesson[(firsts[order] - starts).repeat(sizes[order]) + np.arange(len(lesson))].astype(
        np.float32
    )
    features = lesson[:, _FEATURES:]
    powers, axes = np.linalg.eigh(features.T @ features / len(features))
    whiten = axes / np.sqrt(powers.clip(0) + 2e-3) @ axes.T
    batches = np.split(
        np.column_stack([lesson[:, :_FEATURES], features @ whiten]),
        starts[np.diff(starts // MOVES_A_STEP, prepend=0) > 0],
    )
    if start is None:
        weights = (0.1 * rng.standard_normal(SHAPE)).astype(np.float32)
        weights[SUMS] = 0
    else:
        weights = start / _SCALES
        weights[:, :-1] = weights[:, :-1] @ np.linalg.inv(whiten.T)
    momentum, power = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(min(steps, 30 * len(batches))):  # no longer than a small lesson bears
        gradient = _gradient(weights, batches[step % len(batches)])
        momentum += 0.1 * (gradient - momentum)
        power += max(0.01, 1 / (step + 1)) * (gradient**2 - power)
        rate = RATE * (1 - step / min(steps, 30 * len(batches)))
        weights -= rate * (momentum / (np.sqrt(power) + 1e-9) + 0.02 * weights)
    weights[:, :-1] = weights[:, :-1] @ whiten.T
    weights[SUMS, :TABLE_FEATURES] = 0  # the same for every move
    fitted: Float32s = weights * _SCALES
    return fitted


def _gradient(weights: Float32s, batch: Float32s) -> Float32s:
    """Of the regret to expect, if moves are drawn by a softmax of their points."""
    starts, features, regrets = (
        np.flatnonzero(batch[:, _IS_FIRST]),
        batch[:, _FEATURES:],
        batch[:, _REGRET],
    )
    sizes = np.diff(starts, append=len(batch))
    sums, own = features @ weights[:, :-1].T, np.append(3 * weights[:SUMS, -1], np.float32(1))
    counts = (sums > 0) | (np.arange(SUMS + 1) == SUMS)
    sums *= counts
    logits = batch[:, _COUNT] / TEMPERATURE + sums @ own
    logits = np.maximum(logits - np.maximum.reduceat(logits, starts).repeat(sizes), -30)
    chances = np.exp(logits)
    chances /= np.add.reduceat(chances, starts).repeat(sizes)
    costs = regrets + 2 * np.maximum(regrets - HOWLER, 0) + ENTROPY * logits
    slopes = chances * (costs - np.add.reduceat(chances * costs, starts).repeat(sizes))
    # A best move that it has given up on would have no slope, so each is also pulled up a little.
    slopes += 0.003 * (
        chances * np.add.reduceat(regrets == 0, starts).repeat(sizes) - (regrets == 0)
    )
    by_sum = (counts * slopes[:, None]).T @ features * own[:, None]
    return np.column_stack([by_sum, 3 * slopes @ sums]).astype(np.float32)
