"""Learning the tells, from the hands that finished rounds reveal."""

from collections.abc import Sequence

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Ints,
    KernelRules,
    kernel,
    left_of,
    lowest_bit,
    spot_at,
)

from ..features import Int8s
from ..tells import MAX_CLUES, SHAPE, STEPS, Tells, believe, list_clues

_RATE, _PRIOR, _SHRINKAGE = 0.04, 25.0, 0.05


class Lesson:
    """How far some tells were from the truth, over the rounds shown so far."""

    def __init__(self, tells: Tells) -> None:
        self.tells = tells
        self.surplus, self.variance = np.zeros(SHAPE), np.zeros(SHAPE)

    def add(self, moments: list[ViewBatch], finished: ViewBatch) -> None:
        """Judge `moments` of some rounds by their ends, when every card has been seen."""
        holders = np.full((len(finished), FULL_DECK), -1, np.int8)
        seats, cards = finished.plays.transpose(2, 0, 1)
        np.put_along_axis(holders, cards, seats, axis=1)
        for views in moments:
            rules = views.kernel_rules
            _compare(views.words, rules, holders, self.tells, self.surplus, self.variance)


def correction(lessons: Sequence[Lesson]) -> Floats:
    """A Newton step on the log-odds, damped because each card answers to many clues at once."""
    surplus = sum((each.surplus for each in lessons), -_SHRINKAGE / STEPS * lessons[0].tells)
    return _RATE * surplus / (sum(each.variance for each in lessons) + _PRIOR)


@kernel
def _compare(
    words: Ints, rules: KernelRules, holders: Int8s, tells: Tells, surplus: Floats, variance: Floats
) -> None:
    players = rules.players
    clues, chances = np.empty((MAX_CLUES, 3), np.int64), np.empty((players, FULL_DECK))
    for row in range(len(holders)):
        spot = spot_at(words, row, rules)
        count = list_clues(spot, words, row, clues)
        believe(spot, clues[:count], tells, chances)
        for clue in range(count):
            steps, cards, kind = clues[clue, 0], clues[clue, 1], clues[clue, 2]
            seat = left_of(spot.seat, steps, players)
            while cards:
                card = lowest_bit(cards)
                cards &= cards - 1
                chance = chances[steps, card]
                surplus[kind, card % 13] += (holders[row, card] == seat) - chance
                variance[kind, card % 13] += chance * (1 - chance)
