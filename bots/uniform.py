"""The bot that knows nothing but the rules."""

import numpy as np

from ascenseur import ViewBatch
from ascenseur.batch.bits import Floats, Ints, bit_matrix
from ascenseur.batch.draws import any_bit
from ascenseur.batch.jit import kernel
from ascenseur.batch.player import BatchBot


class RandomBot(BatchBot):
    """Makes any legal move, each as likely as the others."""

    def act(self, views: ViewBatch) -> Ints:
        return _any_legal_move(views.legal, views.key)

    def move_chances(self, views: ViewBatch) -> Floats:
        """Give the chance of each move, by `[row, move]`, so that `exploit` can count this bot."""
        is_legal = bit_matrix(views.legal)
        chances: Floats = is_legal / is_legal.sum(axis=1, keepdims=True)
        return chances


@kernel
def _any_legal_move(legal: Ints, keys: Ints) -> Ints:
    moves = np.empty(len(legal), np.int64)
    for row in range(len(legal)):
        moves[row] = any_bit(legal[row], keys[row])
    return moves
