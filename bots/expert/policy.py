"""The network as a player, and as a model of other players."""

import math

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import BatchBot, Floats, Ints

from .decisions import decisions_in
from .features import Int8s
from .network import Network

# exp(−gap / 16) from a table, since numpy's exponential rounds differently between processors.
_CHANCE_BY_GAP = np.array([round(math.exp(-gap / 16), 6) for gap in range(256)])
_TEMPERATURE = 1.5  # opponents are taken to be this much less decided than the network
_FLOOR = 0.02  # and to make any move at all with this likelihood


class Policy(BatchBot):
    """The network's first choice, and its opinion of other moves."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def act(self, views: ViewBatch) -> Ints:
        gaps, moves = self.gaps(views)
        best: Ints = moves[np.arange(len(moves)), gaps.argmin(axis=1)].astype(np.int64)
        return best

    def gaps(self, views: ViewBatch) -> tuple[Floats, Int8s]:
        """How far each choice's logit is behind the best, infinitely if illegal; and its move."""
        asked = decisions_in(views, self.network.tells)
        logits = np.zeros(asked.moves.shape, np.float32)
        logits[asked.rows] = self.network.logits(asked)
        logits[asked.moves < 0] = -np.inf
        return logits.max(axis=1, keepdims=True) - logits, asked.moves

    def likelihood(self, views: ViewBatch, made: Ints) -> Floats:
        gaps, moves = self.gaps(views)
        chances = _CHANCE_BY_GAP[np.minimum(gaps * (16 / _TEMPERATURE), 255).astype(np.uint8)]
        # A card that touches a lower one shares its choice: the nearest move at or below it.
        choice = np.where(moves <= made[:, None], moves, -1).argmax(axis=1)
        likelihood: Floats = chances[np.arange(len(made)), choice] / chances.cumsum(axis=1)[:, -1]
        return likelihood + _FLOOR
