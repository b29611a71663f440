"""The moves that led to a view, ready to be put to a model with other cards."""

from typing import NamedTuple

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints
from ..batch.kernels import WAIT
from ..batch.rounds import RoundBatch
from ..batch.rules import bidding_places
from ..batch.views import ViewBatch, moves_in


class Turns(NamedTuple):
    """Moves of the past, from the earliest."""

    words: Ints  # [field, turn]: the position before the move
    rows: Ints
    seats: Ints
    moves: Ints


def opponents_turns(views: ViewBatch, dealt: Ints, judged: Ints) -> Turns:
    """Among each row's first `judged` moves. Any deal will do, as what is public is the same."""
    players = views.rules.players
    replay = RoundBatch.start(
        views.rules, views.words[at.SETUP], dealt, views.key.copy(), views.totals
    )
    history = moves_in(views.words, players).astype(np.int64)
    viewers = views.seat
    # By seat, as a rollout may have made sealed bids in another order.
    order = bidding_places(views.rules).argsort()[views.dealer][:, : history.shape[1]]
    history[:, :players] = np.take_along_axis(views.bids, order, axis=1)
    steps = np.arange(judged.max(initial=0))
    moves = np.where(steps < judged[:, None], history[:, steps], WAIT).T.copy()
    words = np.empty((len(steps), *replay.words.shape), np.int64)
    seats = np.empty_like(moves)
    for step in steps:
        words[step] = replay.words
        seats[step] = replay.to_act
        replay.advance(moves[step])
    turns = step_of, rows = np.nonzero((moves != WAIT) & (seats != viewers))
    return Turns(words[step_of, :, rows].T, rows, seats[turns], moves[turns])


def played_by_seat(views: ViewBatch) -> Ints:
    """`[row, seat]`, as masks."""
    seats, cards = np.moveaxis(views.plays, -1, 0)
    is_own = seats[:, None, :] == np.arange(views.rules.players)[:, None]
    played: Ints = (is_own * (1 << np.maximum(cards, 0))[:, None, :]).sum(axis=2)
    return played
