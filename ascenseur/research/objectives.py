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
    if objective == "points":
        return points
    players = points.shape[-1]
    return (players * points - points.sum(axis=-1, keepdims=True)) / (players - 1)
