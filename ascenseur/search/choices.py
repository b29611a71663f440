"""The legal moves that are worth weighing."""

import numpy as np

from ..batch.bits import Ints, pick
from ..batch.jit import helper, kernel
from ..batch.layout import KernelView, is_bidding, read_view
from ..batch.rules import KernelRules, points_array
from ..batch.views import ViewBatch
from .bounds import sensible_bids

_TWOS = sum(1 << 13 * suit for suit in range(4))


def choices_in(views: ViewBatch) -> Ints:
    """Masks of the sensible bids, or of the distinct cards."""
    return _choices(views.words, views.kernel_rules, points_array(views.rules))


def sensible_moves(views: ViewBatch) -> Ints:
    """`views.legal`, with only the sensible bids."""
    return np.where(views.is_bidding, choices_in(views), views.legal)


def distinct_moves(views: ViewBatch) -> Ints:
    """`views.legal`, with only the lowest of each run of equivalent cards."""
    return np.where(views.is_bidding, views.legal, choices_in(views))


@helper
def distinct_cards(view: KernelView) -> int:
    """The legal cards, without those that touch a lower one: no card still in play lies between."""
    rivals = view.unseen | pick(view.trick_size > 0, 1 << (view.best_card & 63), 0)
    return lowest_of_runs(view.legal, rivals)


@helper
def lowest_of_runs(cards: int, rivals: int) -> int:
    gaps = ~(rivals | cards) & ~_TWOS
    # Adding a bit just above each card carries it through the gap, to the next card that counts.
    touched = (cards << 1 & ~_TWOS) + gaps
    return cards & ~(touched & ~_TWOS)


@kernel
def _choices(words: Ints, rules: KernelRules, points: Ints) -> Ints:
    choices = np.empty(words.shape[1], np.int64)
    bidders = 0
    for row in range(len(choices)):  # a loop of its own, which vectorises
        view = read_view(words, row, rules)
        choices[row] = distinct_cards(view)
        bidders = bidders + is_bidding(view)
    for row in range(len(choices) if bidders else 0):
        view = read_view(words, row, rules)
        if is_bidding(view):
            choices[row] = sensible_bids(view, points[view.hand_size])
    return choices
