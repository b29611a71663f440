"""Fitting the correction, with the expert as the judge of the heuristic's moves.

The heuristic and the expert share the seats at many tables. At each decision the expert gives every
move a regret, which is how far it is behind the best. A lesson is an array of such moves, with
their regrets and the heuristic's features, for one kind of decision. Each kind's weights are then
fitted by gradient descent, so that a softmax of the corrected points has the least regret.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Ints, bit_matrix
from ascenseur.batch.rounds import RoundBatch
from ascenseur.batch.simd.instructions import LANES
from ascenseur.batch.simd.lanes import Float32s

from ..expert import ExpertBot
from ..expert.training.curriculum import deal, rules_of
from .bot import HeuristicBot
from .choice import FEATURE_ROWS, choose, shape_of, unsorted_groups
from .correction import (
    COUNTED,
    FIRST_FEATURE,
    KINDS,
    MOVE,
    ROWS_PER_MOVE,
    SHAPE,
    SUMS,
    TABLE_FEATURES,
    kind_of,
)

ROUNDS_PER_TABLE = 1600
ROUNDS_PLAYED = 400  # only these are played out. The rest stop after their bids, which are scarcer
TAUGHT = 0.4  # the share of the seats at which the expert moves
ODD_BIDS = 0.05  # the share of the bids that are poor, and yet can be made
WILD_ROUNDS = 0.1  # the share of the rounds in which every seat bids at random
STACKED_IF_PLAYED = 0.15  # the share of the deals that have a rare hand
STACKED_IF_ONLY_BID = 0.6
MOST_MOVES = 1_500_000  # the most moves that are kept for each kind of decision

MOVES_PER_STEP = 2048
MOST_PASSES = 30  # the most passes over one lesson, which limits the steps for a small lesson
RATE = 0.012
WEIGHT_DECAY = 0.02
TEMPERATURE = 0.03  # of the softmax. This and the next two are in made bids
ENTROPY = 0.012
HOWLER = 0.06  # any regret beyond this counts three times
_PULL_TO_THE_BEST = 0.003
_LEAST_LOGIT = -30
_LEAST_VARIANCE = 2e-3  # of a feature, when it is whitened
_OWN_WEIGHT_GAIN = 3  # a sum's own weight is fitted in units that are so much larger

# A lesson has a row for each move. These are its columns. The features run from `_FEATURES` on.
_IS_FIRST, _REGRET, _COUNT, _FEATURES = range(4)  # `_IS_FIRST` marks the start of each decision

# Weights are fitted in log-odds. Multiplying by these scales turns them into made bids.
_SCALES = np.ones(SHAPE, np.float32)
_SCALES[SUMS] = TEMPERATURE
_SCALES[:SUMS, -1] = _OWN_WEIGHT_GAIN * TEMPERATURE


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
    for kind, parts in _collect_lessons(bot, tables, rounds_played, rng).items():
        start = weights[kind] if only_bids else None
        weights[kind] = _fit_lesson(np.concatenate(parts), steps, rng, start)
    return weights


def _collect_lessons(
    bot: HeuristicBot, tables: int, rounds_played: int, rng: np.random.Generator
) -> dict[int, list[NDArray[np.float16]]]:
    """Play at so many tables, and give the parts of each kind's lesson."""
    teacher = ExpertBot().policy
    lessons = defaultdict(list)
    moves_kept = np.zeros(KINDS)
    is_played = np.arange(ROUNDS_PER_TABLE) < rounds_played
    for number in range(tables):
        rules = rules_of(number, rng)
        rounds = _deal_table(rules, rng)
        is_taught = rng.random((ROUNDS_PER_TABLE, rules.players)) < TAUGHT
        is_wild = ~is_played & (rng.random(ROUNDS_PER_TABLE) < WILD_ROUNDS)
        while True:
            live = np.flatnonzero((rounds.legal != 0) & (rounds.is_bidding | is_played))
            if not len(live):
                break
            views = rounds.views(live)
            regrets = teacher.regrets(views)
            for kind, lesson in _lessons_in(bot, views, regrets).items():
                if moves_kept[kind] < MOST_MOVES and len(lesson):
                    lessons[kind].append(lesson.astype(np.float16))
                    moves_kept[kind] += len(lesson)
            moves = np.where(is_taught[live, views.seat], regrets.argmin(axis=1), bot.act(views))
            is_odd = views.is_bidding & (rng.random(len(live)) < ODD_BIDS)
            odd = (regrets + 2 * rng.random(regrets.shape)).argmin(axis=1)
            wild = (bit_matrix(views.legal) + rng.random(regrets.shape)).argmax(axis=1)
            rounds.advance_rows(live, np.select([is_wild[live], is_odd], [wild, odd], moves))
    return lessons


def _deal_table(rules: Rules, rng: np.random.Generator) -> RoundBatch:
    """Deal a table's rounds. Those that are only bid, and not played, have more rare hands."""
    peak = max(rules.hand_sizes)
    sizes = rng.integers(1, peak + 1, ROUNDS_PER_TABLE)
    every_eighth = sizes[::8]
    every_eighth[:] = rng.integers(peak, rules.largest_hand + 1, len(every_eighth))
    is_played = np.arange(ROUNDS_PER_TABLE) < ROUNDS_PLAYED
    stacked = np.where(is_played, STACKED_IF_PLAYED, STACKED_IF_ONLY_BID)[:, None]
    # The last bidder gets more of them, since a rare hand is hardest to bid under the hook.
    last_bidder = rules.bidding_order(rules.dealer(0))[-1]
    pickers = rng.integers(rules.players, size=ROUNDS_PER_TABLE)
    pickers[::3] = last_bidder
    totals = np.zeros((ROUNDS_PER_TABLE, rules.players), np.int64)
    return deal(rules, sizes, totals, rng, stacked, pickers)


def _lessons_in(bot: HeuristicBot, views: ViewBatch, regrets: Float32s) -> dict[int, Float32s]:
    """Give a lesson for each kind of decision among some views."""
    rules = views.kernel_rules
    known = bot.knowledge(views.rules)
    # The first pass only counts the groups, so that the second can keep all their features.
    scratch = np.empty((1, FEATURE_ROWS, LANES), np.float32)
    group_count = choose(views.words, rules, unsorted_groups(views), known, scratch)
    groups = unsorted_groups(views)
    features = np.full((group_count, FEATURE_ROWS, LANES), -1, np.float32)
    choose(views.words, rules, groups, known, features)

    rows = groups.rows[:group_count]  # [group, lane]
    features = features.transpose(0, 2, 1)  # [group, lane, feature]
    slots = (FEATURE_ROWS - TABLE_FEATURES) // ROWS_PER_MOVE
    by_move = features[..., TABLE_FEATURES:].reshape(*rows.shape, slots, ROWS_PER_MOVE)
    is_spare_lane = (rows == rows[:, :1]) & (np.arange(LANES) > 0)
    is_wanted = ~is_spare_lane & (known.trust[views.hand_size[rows]] > 0)
    group, lane, slot = np.nonzero((by_move[..., MOVE] >= 0) & is_wanted[..., None])

    row = rows[group, lane]
    moves = by_move[group, lane, slot]
    columns = (
        np.diff(row, prepend=-1) != 0,
        regrets[row, moves[:, MOVE].astype(np.int64)],
        moves[:, COUNTED] * known.per_point[views.hand_size[row]],
        features[group, lane, :TABLE_FEATURES],
        moves[:, FIRST_FEATURE:],
    )
    lesson = np.column_stack(columns)
    kind_by_group = [
        kind_of(shape.cards, shape.before, rules.players, shape.has_trumps)
        for shape in map(shape_of, groups.shapes[:group_count].tolist())
    ]
    kinds = np.array(kind_by_group, np.int64)[group]
    return {kind: lesson[kinds == kind] for kind in np.unique(kinds).tolist()}


def _shuffled(lesson: NDArray[np.floating], rng: np.random.Generator) -> tuple[Float32s, Ints]:
    """Shuffle a lesson's decisions, keeping each one's rows together, and say where each starts."""
    old_starts = np.flatnonzero(lesson[:, _IS_FIRST])
    order = rng.permutation(len(old_starts))
    sizes = np.diff(old_starts, append=len(lesson))[order]
    starts = sizes.cumsum() - sizes
    old_rows = (old_starts[order] - starts).repeat(sizes) + np.arange(len(lesson))
    return lesson[old_rows].astype(np.float32), starts


def _fit_lesson(
    lesson: NDArray[np.floating], steps: int, rng: np.random.Generator, start: Float32s | None
) -> Float32s:
    """Fit one kind's weights by Adam, from `start` or else from random ones."""
    lesson, starts = _shuffled(lesson, rng)
    # The features are whitened, so that the descent converges quickly.
    features = lesson[:, _FEATURES:]
    variances, axes = np.linalg.eigh(features.T @ features / len(features))
    whiten = (axes / np.sqrt(variances.clip(0) + _LEAST_VARIANCE)) @ axes.T
    whitened = np.column_stack([lesson[:, :_FEATURES], features @ whiten])
    begins_a_batch = np.diff(starts // MOVES_PER_STEP, prepend=0) > 0
    batches = np.split(whitened, starts[begins_a_batch])

    if start is None:
        weights = (0.1 * rng.standard_normal(SHAPE)).astype(np.float32)
        weights[SUMS] = 0
    else:
        weights = start / _SCALES
        weights[:, :-1] = weights[:, :-1] @ np.linalg.inv(whiten.T)
    momentum = np.zeros_like(weights)
    power = np.zeros_like(weights)
    steps = min(steps, MOST_PASSES * len(batches))
    for step in range(steps):
        gradient = _gradient(weights, batches[step % len(batches)])
        momentum += 0.1 * (gradient - momentum)
        power += max(0.01, 1 / (step + 1)) * (gradient**2 - power)
        rate = RATE * (1 - step / steps)
        weights -= rate * (momentum / (np.sqrt(power) + 1e-9) + WEIGHT_DECAY * weights)

    weights[:, :-1] = weights[:, :-1] @ whiten.T
    weights[SUMS, :TABLE_FEATURES] = 0  # they would add the same to every move
    fitted: Float32s = weights * _SCALES
    return fitted


def _gradient(weights: Float32s, batch: Float32s) -> Float32s:
    """Give the gradient of the expected regret, if moves are drawn by a softmax of their points."""
    features = batch[:, _FEATURES:]
    regrets = batch[:, _REGRET]
    starts = np.flatnonzero(batch[:, _IS_FIRST])
    sizes = np.diff(starts, append=len(batch))

    def over_its_decision(combine: np.ufunc, values: NDArray[Any]) -> Any:
        return combine.reduceat(values, starts).repeat(sizes)

    sums = features @ weights[:, :-1].T
    own_weights = np.append(_OWN_WEIGHT_GAIN * weights[:SUMS, -1], np.float32(1))
    is_active = (sums > 0) | (np.arange(SUMS + 1) == SUMS)  # the last sum has no ReLU
    sums *= is_active
    logits = batch[:, _COUNT] / TEMPERATURE + sums @ own_weights
    logits = np.maximum(logits - over_its_decision(np.maximum, logits), _LEAST_LOGIT)
    chances = np.exp(logits)
    chances /= over_its_decision(np.add, chances)

    costs = regrets + 2 * np.maximum(regrets - HOWLER, 0) + ENTROPY * logits
    slopes = chances * (costs - over_its_decision(np.add, chances * costs))
    # A best move whose chance is near 0 would have no slope, so best moves get a small extra pull.
    is_best = regrets == 0
    slopes += _PULL_TO_THE_BEST * (chances * over_its_decision(np.add, is_best) - is_best)
    by_feature = ((is_active * slopes[:, None]).T @ features) * own_weights[:, None]
    by_own_weight = (_OWN_WEIGHT_GAIN * slopes) @ sums
    return np.column_stack([by_feature, by_own_weight]).astype(np.float32)
