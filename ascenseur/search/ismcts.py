"""Single-observer information set MCTS (Cowling, Powley and Whitehouse, 2012).

There is one tree of moves. Each simulation takes a new deal, goes down through the moves that are
legal in it, adds a node, and finishes the round at random. A move competes only in the simulations
in which it was available, so a card that is seldom held is not explored for that reason alone.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, bit_matrix, byte, in_byte, read_only, unsigned_byte
from ..batch.draws import any_bit, draw, draws
from ..batch.jit import helper, kernel
from ..batch.kernels import bidding_turn, duties_at, turn_after_card
from ..batch.rules import KernelRules, bids_last, left_of, legal_bids, narrowed
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK
from ..errors import number_between, whole_number
from .rollouts import slices
from .sampling import sample_hands
from .scale import standard_scoring

MAX_SIMULATIONS = 1_000_000
_DEALS_PER_BATCH = 16_384
# A node's fields. The root is node 0, so 0 also ends a list of children.
_MOVE, _MOVER, _PARENT, _FIRST_CHILD, _NEXT_SIBLING, _EXPANDED, _VISITS, _AVAILABLE = range(8)
_FIELDS = _AVAILABLE + 1
_MOST_EXPLORATION = 1e6
_LAST_POWER = 35  # of the series for artanh, which is then exact to the last bit


class _Position(NamedTuple):
    """The words of `batch/layout.py` that a move changes."""

    turn: int
    bids: int
    won: int
    played: int


class _Tree(NamedTuple):
    nodes: Ints  # [node, field]
    rewards: Floats  # [node]: the total reward of the seat that made the node's move
    bonuses: Floats  # [times available]: the reward for exploring a move that was tried once


def ismcts_visits(views: ViewBatch, simulations: int, exploration: float) -> Ints:
    """Search each view with a tree. Every seat plays for its own points, in units of `bid_worth`.

    Args:
        views: The decisions.
        simulations: How many simulations to run for each decision.
        exploration: The exploration constant of UCB1.

    Returns:
        By `[row, move]`, how many simulations began with that move.
    """
    simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
    exploration = number_between("exploration", exploration, 0, _MOST_EXPLORATION)
    tree = _Tree(
        nodes=np.empty((simulations + 1, _FIELDS), np.int64),
        rewards=np.empty(simulations + 1),
        bonuses=exploration * np.sqrt(_logarithms(simulations)),
    )
    scoring = standard_scoring(views.rules)
    visits = np.zeros((len(views), FULL_DECK), np.int64)
    rewards = scoring.points / scoring.bid_worth[:, None, None]
    is_forced = views.legal & (views.legal - 1) == 0
    visits[is_forced] = simulations * bit_matrix(views.legal[is_forced])
    open_rows = np.flatnonzero(~is_forced)
    for part in slices(len(open_rows), max(1, _DEALS_PER_BATCH // simulations)):
        asked = views[open_rows[part]]
        deals = sample_hands(asked, draws(asked.key, 0), simulations)
        keys = draws(asked.key, 1)
        visits[open_rows[part]] = _search(
            asked.words, asked.kernel_rules, deals, keys, rewards, tree
        )
    return visits


@lru_cache(maxsize=4)
def _logarithms(most: int) -> Floats:
    """Tabulate ln(n) for n up to `most`, to the same bits on any processor. Entry 0 is unused."""
    ratios = 1 / (2 * np.arange(2, most + 1) - 1)  # ln(n / (n − 1)) = 2 artanh(ratio)
    series = np.zeros(len(ratios))
    for odd in range(_LAST_POWER, 0, -2):
        series = series * ratios * ratios + 1 / odd
    return read_only(np.concatenate([[0.0, 0.0], 2 * ratios * series]).cumsum())


@kernel
def _search(
    words: Ints, rules: KernelRules, deals: Ints, keys: Ints, rewards: Floats, tree: _Tree
) -> Ints:
    visits = np.zeros((len(deals), FULL_DECK), np.int64)
    for row in range(len(deals)):
        setup = words[at.SETUP, row]
        size = 1
        root = _Position(
            words[at.TURN, row], words[at.BIDS, row], words[at.WON, row], words[at.PLAYED, row]
        )
        _clear(tree, 0)
        for number in range(deals.shape[1]):
            key = draw(keys[row], number)
            leaf, end = _simulate(rules, setup, root, deals[row, number], key, tree, size)
            _back_up(tree, leaf, end, rewards[unsigned_byte(setup, at.HAND_SIZE)])
            if leaf == size:  # the simulation added a node
                size += 1
        child = tree.nodes[0, _FIRST_CHILD]
        while child:
            visits[row, tree.nodes[child, _MOVE]] = tree.nodes[child, _VISITS]
            child = tree.nodes[child, _NEXT_SIBLING]
    return visits


@helper
def _simulate(
    rules: KernelRules,
    setup: int,
    now: _Position,
    hands: Ints,
    key: int,
    tree: _Tree,
    new_node: int,
) -> tuple[int, _Position]:
    """Give the last node reached, which is `new_node` if one was added, and how the round ends."""
    node = 0
    moves = rules.players * (unsigned_byte(setup, at.HAND_SIZE) + 1)
    for step in range(unsigned_byte(now.turn, at.STEP), moves):
        legal = _legal_moves(rules, setup, now, hands)
        if node == new_node:  # past the tree, so the round is finished at random
            move = any_bit(legal, draw(key, step))
        else:
            child = _best_child(tree, node, legal)
            untried = legal & ~tree.nodes[node, _EXPANDED]
            if untried:
                child = new_node
                mover = unsigned_byte(now.turn, at.SEAT)
                _add_child(tree, node, child, any_bit(untried, draw(key, step)), mover)
            node = child
            move = tree.nodes[child, _MOVE]
        now = _after(rules, setup, now, move)
    return node, now


@helper
def _best_child(tree: _Tree, parent: int, legal: int) -> int:
    """Choose by UCB1 among the children that are `legal`, and count each as available."""
    nodes = tree.nodes
    best = 0
    highest = -np.inf
    child = nodes[parent, _FIRST_CHILD]
    while child:
        if (legal >> nodes[child, _MOVE]) & 1:
            nodes[child, _AVAILABLE] += 1
            visits = nodes[child, _VISITS]
            bonus = tree.bonuses[nodes[child, _AVAILABLE]]
            bound = tree.rewards[child] / visits + bonus / np.sqrt(visits)
            if bound > highest:
                best = child
                highest = bound
        child = nodes[child, _NEXT_SIBLING]
    return best


@helper
def _clear(tree: _Tree, node: int) -> None:
    for field in range(tree.nodes.shape[1]):
        tree.nodes[node, field] = 0
    tree.rewards[node] = 0.0


@helper
def _add_child(tree: _Tree, parent: int, child: int, move: int, mover: int) -> None:
    _clear(tree, child)
    nodes = tree.nodes
    nodes[child, _MOVE] = move
    nodes[child, _MOVER] = mover
    nodes[child, _PARENT] = parent
    nodes[child, _NEXT_SIBLING] = nodes[parent, _FIRST_CHILD]
    nodes[child, _AVAILABLE] = 1
    nodes[parent, _FIRST_CHILD] = child
    nodes[parent, _EXPANDED] |= 1 << move


@helper
def _back_up(tree: _Tree, node: int, end: _Position, rewards: Floats) -> None:
    while node:
        mover = tree.nodes[node, _MOVER]
        tree.nodes[node, _VISITS] += 1
        tree.rewards[node] += rewards[unsigned_byte(end.bids, mover), unsigned_byte(end.won, mover)]
        node = tree.nodes[node, _PARENT]


@helper
def _legal_moves(rules: KernelRules, setup: int, now: _Position, hands: Ints) -> int:
    seat = unsigned_byte(now.turn, at.SEAT)
    if unsigned_byte(now.turn, at.STEP) < rules.players:
        is_last = bids_last(rules, unsigned_byte(setup, at.DEALER), seat)
        return legal_bids(
            rules, unsigned_byte(setup, at.HAND_SIZE), is_last, unsigned_byte(now.turn, at.BID_SUM)
        )
    first, second, third = duties_at(rules, now.turn, setup, now.played)
    return narrowed(narrowed(narrowed(hands[seat] & ~now.played, first), second), third)


@helper
def _after(rules: KernelRules, setup: int, now: _Position, move: int) -> _Position:
    seat = unsigned_byte(now.turn, at.SEAT)
    step = unsigned_byte(now.turn, at.STEP)
    if step < rules.players:
        bids = at.with_bid(now.bids, seat, move)
        dealer = unsigned_byte(setup, at.DEALER)
        turn = bidding_turn(rules, dealer, bids, step + 1, left_of(seat, 1, rules.players))
        turn |= in_byte(unsigned_byte(now.turn, at.BID_SUM) + move, at.BID_SUM)
        return _Position(turn, bids, now.won, now.played)
    turn = turn_after_card(now.turn, move, byte(setup, at.TRUMP), rules.players)
    ends_trick = unsigned_byte(turn, at.TRICK_SIZE) == 0  # and then its winner is to act
    won = now.won + in_byte(ends_trick, unsigned_byte(turn, at.SEAT))
    return _Position(turn, now.bids, won, now.played | (1 << move))
