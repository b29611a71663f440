"""What each legal move is worth."""

import math
from typing import NamedTuple

import numpy as np

from ..batch.player import BatchPlayer, as_batch_player
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput
from ..search.inference import Inference, bids_like
from ..search.rollouts import Search
from .loading import load_bot
from .names import Bot


class MoveValue(NamedTuple):
    points: float  # expected for the round, or the margin if that is the objective
    standard_error: float
    made: float  # the chance of making the bid


def evaluate_moves(
    view: View,
    samples: int = 400,
    rollout: Bot = "heuristic",
    seed: int = 0,
    *,
    objective: str = "points",
    inference: bool = True,
) -> dict[int, MoveValue]:
    """Each legal bid or card, in order, with its value when `rollout` plays on in every seat.

    All the moves are played out on the same sampled deals. With `inference`, these lean towards
    the deals in which `rollout` would have made the opponents' bids.
    """
    player = as_batch_player(load_bot(rollout))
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


def rollout_of(bot: Bot) -> Bot:
    """`bot`, or the bot that it rolls out with if it searches: a search in a search takes hours."""
    search = getattr(as_batch_player(load_bot(bot)), "search", None)
    return search.rollout if isinstance(search, Search) else bot
