"""The network as a player, and as a model of other players.

The policy makes the move that the network values most, with two safeguards where the network is
known to be unsure: `_doubt_sacrifices` and `_settle_unlikely_bids`. For a search it also gives each
move a head start, and says how likely an opponent was to make the move that it did.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Floats, Ints, lowest_bit
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import is_bidding, read_view
from ascenseur.batch.player import BatchBot
from ascenseur.batch.rules import KernelRules, every_bid
from ascenseur.batch.simd.lanes import Float32s
from ascenseur.batch.views import without_hook
from ascenseur.engine.cards import FULL_DECK
from ascenseur.search.scale import bid_worth
from ascenseur.search.winning import spreads_in

from ..scorings import always_pays_to_make_bids
from .decisions import CHOICES, ONE, Decisions, decisions_in
from .hand import KEEPS_BID_ALIVE
from .network import Network, judge

_STEPS_PER_GAP = 16
_LAST_STEP = 255
# exp(−gap) from a table, since numpy's exponential rounds differently between processors.
_CHANCE_BY_STEP = np.array(
    [round(math.exp(-step / _STEPS_PER_GAP), 6) for step in range(_LAST_STEP + 1)]
)
_TEMPERATURE = 0.04  # of the softmax that models an opponent's moves, in made bids
_FLOOR = 0.02  # added to the likelihood of every move, so that no move is ruled out
_SACRIFICE = 0.3  # in made bids: what giving up a sure bid must gain
_TRUST = 150.0  # how many samples of a search the network's opinion is worth
_WIDEST_GAP = 0.15  # in made bids: a move further behind the best is not searched
_CLEAR_LEAD = 0.4  # in made bids: a bid that leads all others by so much is the one natural bid
_HANDICAP = 0.3  # in made bids, which is more than an unlikely bid is worth

# A round is "rare" if its hands are long, or if few players share a small deck. The usual tables
# seldom or never meet such rounds, so they have a network of their own.
LONG_HAND = 14
SMALL_DECK = 16
FEW_PLAYERS = 3


def is_rare(rules: Rules, hand_sizes: Any) -> Any:
    """Say whether a round is rare. `hand_sizes` is one hand size, or an array of them."""
    return (hand_sizes >= LONG_HAND) | (rules.deck <= SMALL_DECK and rules.players <= FEW_PLAYERS)


class _Judgement(NamedTuple):
    """The network's opinion of a batch."""

    worth: Float32s  # [row, choice]
    moves: NDArray[np.int8]  # [row, choice]
    best_moves: Ints  # [row]


class Policy(BatchBot):
    """The network's first choice, and its opinion of other moves.

    Args:
        network: The network.
        goal: "points" or "win".
        rare: A second network, which plays the rare rounds.
        is_guided: Whether unlikely bids are settled by rule. A user's own weights are not guided,
            so that they play just as they were trained.
    """

    rare: Network | None = None
    is_guided: bool = False

    def __init__(
        self,
        network: Network,
        goal: str = "points",
        rare: Network | None = None,
        is_guided: bool = False,
    ) -> None:
        self.network = network
        self.goal = goal
        self.rare = rare
        self.is_guided = is_guided

    def knows(self, rules: Rules) -> bool:
        """Say whether the network can play under `rules`."""
        # Training seldom meets a scoring that rewards a missed bid.
        return always_pays_to_make_bids(rules)

    def act(self, views: ViewBatch) -> Ints:
        return self._judge(views, wants_worth=False).best_moves

    def regrets(self, views: ViewBatch) -> Float32s:
        """Give by `[row, move]` what a move gives away in made bids, or inf if not weighed."""
        worth, moves, _ = self._judge(views)
        rows, choices = np.nonzero(moves >= 0)
        regrets = np.full((len(views), FULL_DECK), np.inf, np.float32)
        regrets[rows, moves[rows, choices]] = worth.max(axis=1)[rows] - worth[rows, choices]
        return regrets

    def head_start(self, views: ViewBatch) -> Floats:
        """Give the head starts that `Search.best_moves` takes."""
        regrets = self.regrets(views)
        trust = _TRUST * bid_worth(views.rules)[views.hand_size, None]
        return np.where(regrets < _WIDEST_GAP, -trust * regrets, -np.inf)

    def likelihood(self, views: ViewBatch, made: Ints) -> Floats:
        """Say for `Inference` how likely a good player was to make each move in `made`."""
        worth, moves, _ = self._judge(views)
        gaps = worth.max(axis=1, keepdims=True) - worth
        return likelihood_of(made, moves, gaps / _TEMPERATURE)

    def _judge(self, views: ViewBatch, wants_worth: bool = True) -> _Judgement:
        """Judge each row by the network for its kind of round."""
        judge_with = partial(self._judge_with, wants_worth=wants_worth)
        if not (self.rare and is_rare(views.rules, views.rules.largest_hand)):
            return judge_with(self.network, views)
        rare = is_rare(views.rules, views.hand_size)
        if not rare.any():
            return judge_with(self.network, views)
        if rare.all():
            return judge_with(self.rare, views)
        usual_rows: Any = judge_with(self.network, views[~rare])
        rare_rows: Any = judge_with(self.rare, views[rare])
        # Each row's place among the usual rows followed by the rare rows.
        places = rare.argsort(kind="stable").argsort()
        fields = zip(usual_rows, rare_rows, strict=True)
        return _Judgement._make(np.concatenate(field)[places] for field in fields)

    def _judge_with(self, network: Network, views: ViewBatch, wants_worth: bool) -> _Judgement:
        spreads = spreads_in(views) if self.goal == "win" else None
        asked = decisions_in(views, network.belief_weights, spreads)
        worth, _ = judge(network.layers, asked)
        if self.is_guided:
            rows = _doubtful_rows(views.words, views.kernel_rules, worth, wants_worth)
            if len(rows):
                _settle_unlikely_bids(network, views, worth, rows)
        return _Judgement(worth, asked.moves, _best_moves(worth, asked))


@kernel
def _best_moves(worth: Float32s, asked: Decisions) -> Ints:
    _doubt_sacrifices(worth, asked)
    moves = np.empty(len(worth), np.int64)
    for row in range(len(worth)):
        moves[row] = asked.moves[row, _best_choice(worth, row)]
    return moves


@helper
def _best_choice(worth: Float32s, row: int) -> int:
    best = 0
    for choice in range(1, worth.shape[1]):
        best = choice if worth[row, choice] > worth[row, best] else best
    return best


@helper
def _doubt_sacrifices(worth: Float32s, asked: Decisions) -> None:
    """Lower the worth of each card that gives up for certain a bid that could still be made."""
    # Such positions mostly follow an odd bid, and the network has met too few to judge them finely.
    for decision, row in enumerate(asked.rows):
        if asked.is_bid[decision]:
            continue
        first = asked.first_cards[decision]
        cards = asked.first_cards[decision + 1] - first
        best_chance = 0.0
        for choice in range(cards):
            best_chance = max(best_chance, asked.cards[first + choice, KEEPS_BID_ALIVE] / ONE)
        for choice in range(cards):
            if asked.cards[first + choice, KEEPS_BID_ALIVE] == 0:
                worth[row, choice] -= np.float32(_SACRIFICE * best_chance)


def likelihood_of(made: Ints, moves: NDArray[np.int8], gaps: NDArray[np.floating]) -> Floats:
    """Give the chances of the moves `made`, if `moves[row, choice]` trail by `gaps` in log-odds."""
    steps = np.minimum(gaps * _STEPS_PER_GAP, _LAST_STEP).astype(np.uint8)
    chances = _CHANCE_BY_STEP[steps]
    totals = chances.cumsum(axis=1)[:, -1]  # which, unlike `sum`, adds in a fixed order
    # Equivalent cards share the choice of their lowest, which is the nearest move at or below.
    choice = np.where(moves <= made[:, None], moves, -1).argmax(axis=1)
    likelihood: Floats = chances[np.arange(len(made)), choice] / totals
    return likelihood + _FLOOR


# Bidding when the hook bars the one natural bid, so that every legal bid is unlikely to be made.
#
# The network's values are good to about a twentieth of a made bid. Two unlikely bids differ by no
# more than that, so its choice among them would be noise, and could fall on any bid at all. But the
# chance of a total falls away on both sides of the likeliest one. So the bid to make is next to the
# barred one, and the network need only say on which side.


@kernel
def _doubtful_rows(words: Ints, rules: KernelRules, worth: Float32s, wants_worth: bool) -> Ints:
    """Find the rows in which the hook bars a bid, and leaves a choice of others.

    Args:
        words: The positions.
        rules: Their rules.
        worth: By `[row, choice]`, what the network made of each move.
        wants_worth: If false, only the best bid matters. A row whose best bid is already next to
            the barred one would keep it, and is left out.

    Returns:
        The rows, in order.
    """
    rows = np.empty(len(worth), np.int64)
    count = 0
    for row in range(len(worth)):
        view = read_view(words, row, rules)
        if not is_bidding(view) or view.hand_size == 1:
            continue
        barred = every_bid(view.hand_size) & ~view.legal
        if not barred:
            continue
        is_next_to_barred = abs(_best_choice(worth, row) - lowest_bit(barred)) == 1
        if wants_worth or not is_next_to_barred:
            rows[count] = row
            count += 1
    return rows[:count]


def _settle_unlikely_bids(network: Network, views: ViewBatch, worth: Float32s, rows: Ints) -> None:
    """Where the one natural bid is barred, lower the `worth` of all bids but its two neighbours.

    Args:
        network: It is asked again about those hands, as if there were no hook.
        views: The positions.
        worth: By `[row, choice]`, what the network made of each move.
        rows: The rows to look at, from `_doubtful_rows`.
    """
    unhooked = decisions_in(without_hook(views[rows]), network.belief_weights, spreads=None)
    unhooked_worth, _ = judge(network.layers, unhooked)
    natural = unhooked_worth.argmax(axis=1)
    second, first = np.sort(unhooked_worth, axis=1)[:, -2:].T
    is_barred = (views.legal[rows] >> natural) & 1 == 0
    are_all_unlikely = is_barred & (first - second > _CLEAR_LEAD)
    is_far = abs(np.arange(CHOICES) - natural[:, None]) > 1
    worth[rows] -= np.where(is_far & are_all_unlikely[:, None], _HANDICAP, 0).astype(np.float32)
