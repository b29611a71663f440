"""Learning the tells, from the hands that were really held."""

from collections.abc import Sequence

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import (
    ONE_SUIT,
    Float32s,
    Ints,
    KernelRules,
    at_most,
    kernel,
    lanes_at,
    left_of,
    masked,
    read_view,
    set_lanes,
)

from ..tells import PLAIN_SUITS, SHAPE, SUBJECTS, Beliefs, believe, blank_beliefs

_RATE, _PRIOR, _SHRINKAGE = 0.08, 20.0, 0.03


class Lesson:
    """How far some tells were from the truth, over the views shown so far."""

    def __init__(self, tells: Float32s) -> None:
        self.tells = tells
        self.surplus, self.variance = np.zeros((2, *SHAPE), np.float32)

    def add(self, views: ViewBatch, hands: Ints) -> None:
        """`hands` is `[seat, row]`."""
        beliefs, hands = blank_beliefs(views.rules.players), np.ascontiguousarray(hands)
        _compare(
            views.words, views.kernel_rules, hands, self.tells, beliefs, self.surplus, self.variance
        )


def correction(lessons: Sequence[Lesson]) -> Float32s:
    """A Newton step on the log-odds, damped because each card answers to many clues at once."""
    surplus = sum((each.surplus for each in lessons), -_SHRINKAGE * lessons[0].tells)
    variance = sum(each.variance for each in lessons) + _PRIOR
    return np.asarray(_RATE * surplus / variance, np.float32)


@kernel
def _compare(
    words: Ints,
    rules: KernelRules,
    hands: Ints,
    tells: Float32s,
    beliefs: Beliefs,
    surplus: Float32s,
    variance: Float32s,
) -> None:
    for row in range(hands.shape[1]):
        view = read_view(words, row, rules)
        for clue in range(believe(view, words, row, tells, beliefs) if view.hand else 0):
            (steps, subject), tell = (
                divmod(beliefs.clues[clue, 0], SUBJECTS),
                beliefs.clues[clue, 1],
            )
            held = hands[left_of(view.seat, steps, view.players), row] & view.unseen
            for suit in range(4 if steps else 0):
                if suit == subject or (subject == PLAIN_SUITS and suit != view.trump):
                    chance = at_most(lanes_at(beliefs.chances, SUBJECTS * steps + suit), 1.0)
                    truth = masked(1.0, held >> 13 * suit & ONE_SUIT)
                    set_lanes(surplus, tell, lanes_at(surplus, tell) + truth - chance)
                    set_lanes(variance, tell, lanes_at(variance, tell) + chance * (1.0 - chance))
