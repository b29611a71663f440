"""A batch of views, as the network takes it."""

from typing import NamedTuple

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import Ints

from .features import CHOICES, FEATURES, Int8s, features
from .prospects import PROSPECTS, TRAITS, prospects
from .tells import Tells

INPUTS = FEATURES + PROSPECTS
# The outputs are a logit for each choice, the margin expected in made bids, and the gates: what
# each trait adds to a card's logit. All cards share the gates, so a lesson about one holds for all.
VALUE, GATES, OUTPUTS = CHOICES, CHOICES + 1, CHOICES + 1 + TRAITS


class Decisions(NamedTuple):
    moves: Int8s  # [view, CHOICES]: each output's move, or −1 if it is illegal
    rows: Ints  # the views that offer a choice, which alone have inputs and traits
    inputs: Int8s
    traits: Int8s


def decisions_in(views: ViewBatch, tells: Tells) -> Decisions:
    inputs, moves = features(views)
    rows = np.flatnonzero((moves >= 0).view(np.uint8).sum(axis=1, dtype=np.uint8) > 1)
    more, traits = prospects(views, rows, moves, tells)
    return Decisions(moves, rows, np.hstack([inputs[rows], more]), traits)
