"""The network as a player, and as a model of other players."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    FULL_DECK,
    BatchBot,
    Float32s,
    Floats,
    Ints,
    bid_worth,
    helper,
    kernel,
    spreads_in,
)

from ..scorings import always_pays_to_make_bids
from .decisions import ONE, Decisions, decisions_in
from .forward import judge
from .hand import KEEPS_BID_ALIVE
from .network import Network
from .rare import is_rare
from .unlikely_bids import settle_unlikely_bids

# exp(−gap / 16) from a table, since numpy's exponential rounds differently between processors.
_CHANCE_BY_GAP = np.array([round(math.exp(-gap / 16), 6) for gap in range(256)])
_TEMPERATURE = 0.04  # in made bids: opponents are taken to give this much away lightly
_FLOOR = 0.02  # and to make any move at all with this likelihood
_SACRIFICE = 0.3  # in made bids
_TRUST = 150.0  # how many samples of a search the network's opinion is worth
_WIDEST_GAP = 0.15  # in made bids: a move further behind the best is not searched

# What each choice is worth, its move, and each row's best move.
_Judgement = tuple[Float32s, NDArray[np.int8], Ints]


class Policy(BatchBot):
    """The network's first choice, and its opinion of other moves."""

    rare: Network | None = None  # it takes the network's place in the rounds of `rare.py`

    # Whether `unlikely_bids.py` applies. A user's own weights play just as they were trained.
    is_guided: bool = False

    def __init__(
        self,
        network: Network,
        goal: str = "points",
        rare: Network | None = None,
        is_guided: bool = False,
    ) -> None:
        self.network, self.goal, self.rare, self.is_guided = network, goal, rare, is_guided

    def knows(self, rules: Rules) -> bool:
        """Training seldom meets a scoring that rewards a miss."""
        return always_pays_to_make_bids(rules)

    def act(self, views: ViewBatch) -> Ints:
        return self._judged(views)[2]

    def regrets(self, views: ViewBatch) -> Float32s:
        """`[row, move]`: what it gives away, in made bids. Infinite if it is not weighed."""
        worth, moves, _ = self._judged(views)
        rows, choices = np.nonzero(moves >= 0)
        regrets = np.full((len(views), FULL_DECK), np.inf, np.float32)
        regrets[rows, moves[rows, choices]] = worth.max(axis=1)[rows] - worth[rows, choices]
        return regrets

    def head_start(self, views: ViewBatch) -> Floats:
        """For `Search.best_moves`."""
        regrets, trust = self.regrets(views), _TRUST * bid_worth(views.rules)[views.hand_size, None]
        return np.where(regrets < _WIDEST_GAP, -trust * regrets, -np.inf)

    def likelihood(self, views: ViewBatch, made: Ints) -> Floats:
        worth, moves, _ = self._judged(views)
        return likelihood_of(made, moves, (worth.max(axis=1, keepdims=True) - worth) / _TEMPERATURE)

    def _judged(self, views: ViewBatch) -> _Judgement:
        if not (self.rare and is_rare(views.rules, views.rules.largest_hand)):
            return self._judged_by(self.network, views)
        rare = is_rare(views.rules, views.hand_size)
        if rare.all() or not rare.any():
            return self._judged_by(self.rare if rare.any() else self.network, views)
        parts: list[Any] = [
            self._judged_by(self.network, views[~rare]),
            self._judged_by(self.rare, views[rare]),
        ]
        places = rare.argsort(kind="stable").argsort()
        worth, moves, best = (np.concatenate(each)[places] for each in zip(*parts, strict=True))
        return worth, moves, best

    def _judged_by(self, network: Network, views: ViewBatch) -> _Judgement:
        spreads = spreads_in(views) if self.goal == "win" else None
        asked = decisions_in(views, network.tells, spreads)
        worth, _ = judge(network.layers, asked)
        if self.is_guided and asked.is_bid.any():
            settle_unlikely_bids(network, views, worth)
        return worth, asked.moves, _best_moves(worth, asked)


@kernel
def _best_moves(worth: Float32s, asked: Decisions) -> Ints:
    _doubt_sacrifices(worth, asked)
    moves = np.empty(len(worth), np.int64)
    for row in range(len(worth)):
        best = 0
        for choice in range(1, worth.shape[1]):
            best = choice if worth[row, choice] > worth[row, best] else best
        moves[row] = asked.moves[row, best]
    return moves


@helper
def _doubt_sacrifices(worth: Float32s, asked: Decisions) -> int:
    """Giving up a live bid for certain must gain clearly.

    Such positions mostly follow an odd bid, and the network has met too few to judge them finely.
    """
    for n, row in enumerate(asked.rows):
        first, life = asked.first_cards[n], 0.0
        cards = 0 if asked.is_bid[n] else asked.first_cards[n + 1] - first
        for choice in range(cards):
            life = max(life, asked.cards[first + choice, KEEPS_BID_ALIVE] / ONE)
        for choice in range(cards):
            if asked.cards[first + choice, KEEPS_BID_ALIVE] == 0:
                worth[row, choice] -= np.float32(_SACRIFICE * life)
    return 0


def likelihood_of(made: Ints, moves: NDArray[np.int8], gaps: NDArray[np.floating]) -> Floats:
    """Of the moves `made`, where `moves[row, choice]` are `gaps` behind the best in log-odds."""
    chances = _CHANCE_BY_GAP[np.minimum(gaps * 16, 255).astype(np.uint8)]
    # A card that touches a lower one shares its choice: the nearest move at or below it.
    choice = np.where(moves <= made[:, None], moves, -1).argmax(axis=1)
    likelihood: Floats = chances[np.arange(len(made)), choice] / chances.cumsum(axis=1)[:, -1]
    return likelihood + _FLOOR
