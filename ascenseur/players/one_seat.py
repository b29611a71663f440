"""Rounds in which one seat is studied, and a field plays the others."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..batch.bits import Ints
from ..batch.kernels import WAIT
from ..batch.rounds import RoundBatch
from ..engine.rules import Rules
from ..search.rollouts import slices
from .seats import Seats


def even_deals(
    rules: Rules, count: int, seed: int, at_once: int
) -> Iterator[tuple[Ints, int, RoundBatch]]:
    """Evenly through the game's rounds and the seats: which of `count`, the seat, and the deals."""
    blocks, indexes = np.divmod(np.arange(count), len(rules.hand_sizes))
    for index, seat in product(np.unique(indexes).tolist(), range(rules.players)):
        numbers = np.flatnonzero((indexes == index) & (blocks % rules.players == seat))
        for part in slices(len(numbers), at_once):
            yield numbers[part], seat, RoundBatch.deal(rules, seed, index, blocks[numbers[part]])


def next_moves(rounds: RoundBatch, seats: Ints | int, player: Seats, field: Seats) -> Ints:
    """`player` moves for `seats`. A round that is over waits."""
    seat_ids, is_live = 8 * np.arange(len(rounds)) + rounds.to_act, rounds.legal != 0
    if player is field and is_live.all():
        return field.act(rounds.views(), seat_ids)
    moves, is_own = np.full(len(rounds), WAIT, np.int64), rounds.to_act == seats
    for bot, is_asked in ((player, is_own), (field, ~is_own)):
        if len(rows := np.flatnonzero(is_asked & is_live)):
            moves[rows] = bot.act(rounds.views(rows), seat_ids[rows])
    return moves


def play_on(player: Seats, field: Seats, rounds: RoundBatch, seats: Ints | int) -> None:
    """To the end, with a new instance of a plain bot in each seat."""
    player.new_games()
    field.new_games()
    while rounds.legal.any():
        rounds.advance(next_moves(rounds, seats, player, field))
