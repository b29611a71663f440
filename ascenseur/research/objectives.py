"""What a seat plays a round for."""

from typing import Any

import numpy as np

from ..batch.bits import Floats
from ..errors import one_of


def checked_objective(objective: object) -> str:
    return one_of("objective", objective, ("points", "margin"))


def payoffs_of(scores: Any, objective: str) -> Floats:
    """Each seat's points, or its margin over the mean of the others'. The last axis is the seat."""
    points: Floats = np.asarray(scores, np.float64)
    if objective == "margin":
        players = points.shape[-1]
        points = (players * points - points.sum(axis=-1, keepdims=True)) / (players - 1)
    return points
