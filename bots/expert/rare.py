"""The rounds that have a network of their own, as the usual tables seldom or never meet them."""

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.botkit import Ints

LONG_HAND, SMALL_DECK = 14, 16


def is_rare(rules: Rules, hand_sizes: Ints) -> NDArray[np.bool_]:
    return (hand_sizes >= LONG_HAND) | (rules.deck <= SMALL_DECK)
