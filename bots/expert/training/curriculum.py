"""The tables that the expert trains at: every kind of round, against a mixed pool."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascenseur import Rules, ViewBatch, batch_bidder, load_bot, research, with_bidder

# Seeds below this are never trained on, which leaves them for measuring.
FIRST_SEED = 2**32

PLAYERS = {3: 0.19, 4: 0.42, 5: 0.15, 6: 0.12, 7: 0.12}
SCORINGS = {"classic": 0.72, "penalty": 0.05, "tricks": 0.13, "rikiki": 0.05, "escalier": 0.05}
FIELDS = {
    "itself": 0.66,
    "past selves": 0.10,
    "heuristic": 0.12,
    "random": 0.07,
    "bad bidders": 0.05,
}


def draw_table(
    rng: np.random.Generator, decisions: int, past_selves: Sequence[Any]
) -> research.BatchEnv:
    """A single round at enough tables to give the learner about `decisions` turns."""
    rules = _draw_rules(rng)
    field = _one_of(FIELDS, rng)
    opponents = {
        "itself": [],
        "past selves": past_selves,
        "heuristic": ["heuristic"],
        "random": ["random"],
        "bad bidders": [with_bidder("heuristic", _careless)],
    }[field]
    bots = {}
    if opponents:
        count = rules.players - 1 if rng.random() < 0.5 else rng.integers(1, rules.players)
        for seat in rng.permutation(rules.players)[:count].tolist():
            bots[seat] = opponents[int(rng.integers(len(opponents)))]
    size = decisions // (rules.players * (rules.hand_sizes[0] + 6) // 2) + 1
    return research.BatchEnv(rules, size, seed=int(rng.integers(FIRST_SEED, 2**62)), bots=bots)


def _draw_rules(rng: np.random.Generator) -> Rules:
    players = _one_of(PLAYERS, rng)
    peak = max(Rules(players).hand_sizes)
    hand_size = int(
        rng.integers(1, (peak if rng.random() < 0.8 else Rules(players).largest_hand) + 1)
    )
    trump = "turned" if rng.random() < 0.93 else "spades"
    if rng.random() < (0.65 if hand_size == peak else 0.06):
        trump = "none"
    hook, scoring = bool(rng.random() < 0.9), _one_of(SCORINGS, rng)
    return Rules(players, schedule=[hand_size], trump=trump, hook=hook, scoring=scoring)


def _one_of(shares: dict[Any, float], rng: np.random.Generator) -> Any:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


@batch_bidder
def _careless(views: ViewBatch) -> Any:
    return load_bot("heuristic").act(views) + views.key % 4 - 1.4
