"""Learning the belief weights, from the hands that were really held.

This is a logistic regression. For each feature and rank, a lesson sums how much more often the
card was held than believed, and the variance of those beliefs. Their ratio is a Newton step.
"""

from collections.abc import Sequence

import numpy as np

from ascenseur import ViewBatch
from ascenseur.batch.bits import ONE_SUIT, SUIT_COUNT, Ints
from ascenseur.batch.jit import kernel
from ascenseur.batch.layout import read_view
from ascenseur.batch.rules import KernelRules, left_of
from ascenseur.batch.simd.lanes import Float32s, at_most, lanes_at, masked, set_lanes
from ascenseur.engine.cards import SUIT_SIZE

from ..beliefs import (
    FEATURE,
    PLAIN_SUITS,
    SHAPE,
    SUBJECT,
    SUBJECTS,
    Beliefs,
    believe,
    blank_beliefs,
)

_RATE = 0.08
_PRIOR = 20.0  # a variance that every feature starts with, so that a rare one moves little
_SHRINKAGE = 0.03  # the pull of each weight towards zero


class Lesson:
    """How far some belief weights were from the truth, over the views shown so far."""

    def __init__(self, weights: Float32s) -> None:
        self.weights = weights
        self.surplus = np.zeros(SHAPE, np.float32)
        self.variance = np.zeros(SHAPE, np.float32)

    def add(self, views: ViewBatch, hands: Ints) -> None:
        """Compare the beliefs in some views with the `hands[seat, row]` that were dealt."""
        beliefs = blank_beliefs(views.rules.players)
        hands = np.ascontiguousarray(hands)
        _compare(
            views.words,
            views.kernel_rules,
            hands,
            self.weights,
            beliefs,
            self.surplus,
            self.variance,
        )


def correction(lessons: Sequence[Lesson]) -> Float32s:
    """Give a Newton step on the log-odds, damped because many clues bear on each card."""
    surplus = sum((lesson.surplus for lesson in lessons), -_SHRINKAGE * lessons[0].weights)
    variance = sum(lesson.variance for lesson in lessons) + _PRIOR
    return np.asarray(_RATE * surplus / variance, np.float32)


@kernel
def _compare(
    words: Ints,
    rules: KernelRules,
    hands: Ints,
    weights: Float32s,
    beliefs: Beliefs,
    surplus: Float32s,
    variance: Float32s,
) -> None:
    for row in range(hands.shape[1]):
        view = read_view(words, row, rules)
        if not view.hand:  # a blind bidder has nothing to guess about the others
            continue
        clue_count = believe(view, words, row, weights, beliefs)
        for clue in range(clue_count):
            steps, subject = divmod(beliefs.clues[clue, SUBJECT], SUBJECTS)
            if steps == 0:  # the clue does not apply
                continue
            feature = beliefs.clues[clue, FEATURE]
            held = hands[left_of(view.seat, steps, view.players), row] & view.unseen
            for suit in range(SUIT_COUNT):
                if suit == subject or (subject == PLAIN_SUITS and suit != view.trump):
                    chance = at_most(lanes_at(beliefs.chances, SUBJECTS * steps + suit), 1.0)
                    truth = masked(1.0, (held >> (SUIT_SIZE * suit)) & ONE_SUIT)
                    set_lanes(surplus, feature, lanes_at(surplus, feature) + truth - chance)
                    set_lanes(
                        variance, feature, lanes_at(variance, feature) + chance * (1.0 - chance)
                    )
