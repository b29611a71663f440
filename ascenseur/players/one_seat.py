"""Rounds in which one seat is studied, and a field plays the others."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..batch.bits import Ints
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


def next_moves(rounds: RoundBatch, seat: int, player: Seats, field: Seats) -> Ints:
    seat_ids = 8 * np.arange(len(rounds)) + rounds.to_act
    if player is field:
        return field.act(rounds.views(), seat_ids)
    moves, is_own = np.empty(len(rounds), np.int64), rounds.to_act == seat
    for bot, rows in ((player, np.flatnonzero(is_own)), (field, np.flatnonzero(~is_own))):
        if len(rows):
            moves[rows] = bot.act(rounds.views(rows), seat_ids[rows])
    return moves
