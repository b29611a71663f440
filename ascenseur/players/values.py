"""What the other hands may be, and what each legal move is worth."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..batch.bits import Ints
from ..batch.draws import draws
from ..batch.player import BatchPlayer, as_batch_player
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, one_of, whole_number
from ..search.choices import sensible_moves
from ..search.inference import Inference, bids_like
from ..search.rollouts import MAX_SAMPLES, Search
from ..search.sampling import uniform_deals
from ..search.winning import GOALS
from .by_seat import BySeat
from .loading import load_bot
from .names import Bot

_POOL, _DEALS_AT_ONCE = 16, 1_024


class MoveValue(NamedTuple):
    points: (
        float  # expected for the round, or else the objective: a margin, or a percentage of wins
    )
    standard_error: float
    made: float  # the chance of making the bid


def sample_deals(
    view: View, count: int, seed: seeds.Seed = 0, *, inference: bool | Bot | Sequence[Bot] = False
) -> Ints:
    """`int64[count, players]`: masks of the cards that each seat still holds.

    The rows are uniform over all the deals that fit `view`. With `inference` they lean towards
    those in which a bot would have made the others' bids: `heuristic`, or that bot, or one a seat.
    """
    seed = seeds.seed_from(seed)
    if inference is False or inference is None or not whole_number("count", count, 0, MAX_SAMPLES):
        return uniform_deals(view, count, seed)
    views = ViewBatch.from_views([view])
    model = _table_of("heuristic" if inference is True else inference, view)
    weighing, key = Inference(bids_like(model), _POOL), np.array([seeds.stream(seed, "infer")])
    parts = [
        weighing.deals(views, draws(key, first), _DEALS_AT_ONCE)[0][0]
        for first in range(0, count, _DEALS_AT_ONCE)
    ]
    # Resampling leaves the copies of one deal side by side.
    order = draws(draws(key, -1), np.arange(len(parts) * _DEALS_AT_ONCE)).argsort(kind="stable")
    return np.concatenate(parts)[order[:count]]


def _table_of(bots: Bot | Sequence[Bot], view: View) -> BatchPlayer:
    if not isinstance(bots, list | tuple):
        return as_batch_player(load_bot(bots))
    if len(bots) != (players := checked_view(view).rules.players):
        raise BadInput(f"give one bot, or one for each of the {players} seats, not {len(bots)}")
    return BySeat([as_batch_player(load_bot(bot)) for bot in bots])


def evaluate_moves(
    view: View,
    samples: int = 400,
    rollout: Bot | Sequence[Bot] = "heuristic",
    seed: seeds.Seed = 0,
    *,
    objective: str = "points",
    inference: bool = True,
) -> dict[int, MoveValue]:
    """Each legal bid or card, with its value when `rollout` plays on: one bot, or one a seat.

    All the moves are played out on the same sampled deals. With `inference`, these lean towards
    the deals in which `rollout` would have made the opponents' bids.
    """
    player, seed = _table_of(rollout, view), seeds.seed_from(seed)
    return move_values(view, samples, player, seed, objective=objective, inference=inference)


def move_values(
    view: View,
    samples: int,
    player: BatchPlayer,
    seed: int,
    *,
    objective: str = "points",
    inference: bool = True,
) -> dict[int, MoveValue]:
    """`evaluate_moves`, with a rollout bot that is already loaded."""
    view = checked_view(view)
    legal = view.legal_bids or view.legal_cards
    if not legal:
        raise BadInput(f"seat {view.seat} has no move to make in this view")
    search = Search(
        rollout=player,
        samples=samples,
        objective=objective,
        inference=Inference(bids_like(player)) if inference else None,
    )
    views, key = ViewBatch.from_views([view]), np.array([seeds.stream(seed, "evaluate")])
    deals, rows = search.deals(views, key, samples), np.zeros(len(legal), np.int64)
    values, made = search.outcomes(views, rows, np.array(legal, np.int64), deals)
    # A deal that inference drew twice counts as one observation of double weight.
    independent = samples**2 / float((np.bincount(deals.labels[0]) ** 2).sum())
    spread = 1 / math.sqrt(independent - 1) if independent > 1 else math.nan
    return {
        move: MoveValue(float(value.mean()), float(value.std()) * spread, float(hit.mean()))
        for move, value, hit in zip(legal, values, made, strict=True)
    }


def objective_for(goal: str) -> str:
    return one_of("goal", goal, GOALS)  # each is also the name of an objective


def ranked(view: View, values: dict[int, MoveValue]) -> dict[int, MoveValue]:
    """Best first. A bid that cannot be made comes after any that can and never pays less."""
    sensible = int(sensible_moves(ViewBatch.from_views([view]))[0])
    order = sorted(
        values, key=lambda move: (-(sensible >> move & 1), -values[move].points, -values[move].made)
    )
    return {move: values[move] for move in order}
