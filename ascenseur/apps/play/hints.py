"""What the table advises a person."""

from functools import cache

from ...analysis.advice import Advice, advice
from ...batch.player import BatchPlayer
from ...engine.view import View
from ...players.loading import load_bot
from ...search.winning import GOALS

ADVISER = "heuristic"  # it plays on quickly, and under any scoring
_SAMPLES = 1_000


def hint(view: View, goal: str) -> Advice:
    """In expected points, or in the percentage of games won if the `goal` is "win"."""
    return advice(view, _adviser(), _SAMPLES, 0, goal)


def is_advised(view: View, move: int) -> bool:
    return any(move in hint(view, goal).best for goal in GOALS)


@cache
def _adviser() -> BatchPlayer:
    player: BatchPlayer = load_bot(ADVISER)
    return player
