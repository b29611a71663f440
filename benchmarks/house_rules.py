"""Each house rule alone: that the bots play it with understanding, and what it costs in speed."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import ascenseur as asc

from .measuring import SEED, Settings, markdown, one_core

HOUSE_RULES: dict[str, dict[str, Any]] = {
    "classic": {},
    "`players=2`": {"players": 2},
    "`players=8`": {"players": 8},
    "`deck=32`": {"deck": 32},
    "`deck=20`": {"deck": 20},
    '`bidding="sealed"`': {"bidding": "sealed"},
    "`blind=True`": {"blind": True},
    "the same, one-card rounds only": {"blind": True, "schedule": [1] * 19},
    '`first_bidder="dealer"`': {"first_bidder": "dealer"},
    '`first_leader="opposite"`': {"first_leader": "opposite"},
    '`first_leader="dealer"`': {"first_leader": "dealer"},
    '`first_leader="highest-bidder"`': {"first_leader": "highest-bidder"},
    '`duty="trump"`': {"duty": "trump"},
    '`duty="beat"`': {"duty": "beat"},
    '`trump_lead="broken"`': {"trump_lead": "broken"},
    '`trump_lead="last"`': {"trump_lead": "last"},
    '`no_stock_trump="cut"`, 13 cards only': {"no_stock_trump": "cut", "schedule": [13] * 4},
    '`no_stock_trump="dealer-card"`, 13 cards only': {
        "no_stock_trump": "dealer-card",
        "schedule": [13] * 4,
    },
    "a list of trumps": {"trump": ["hearts", "none", "clubs"]},
    "a list with turned trumps": {"trump": ["turned", "none"]},
    "dials, with `over`": {
        "scoring": {
            "made": {"per_trick": 10},
            "zero": {"points": 10},
            "missed": {"per_off": -10},
            "over": {"per_trick": 1},
        }
    },
    "dials, with a costly `over`": {
        "scoring": {"made": {"points": 10, "per_trick": 1}, "over": {"per_off": -5}}
    },
    "dials, with `per_card`": {
        "scoring": {
            "made": {"points": 10, "per_trick": 1},
            "zero": {"points": 5, "per_card": 1},
            "missed": {"per_off": -1},
        }
    },
}


def _seconds_a_move(rules: asc.Rules, games: int) -> float:
    started = time.perf_counter()
    result = asc.run_tournament(["random"] * 4, rules, games, SEED, workers=1)
    moves = result.games * rules.players * sum(size + 1 for size in rules.hand_sizes)
    return (time.perf_counter() - started) / moves


def speed_tables(settings: Settings) -> Iterator[str]:
    games, rows = settings.scaled(30_000), []
    with one_core():
        for name, given in list(HOUSE_RULES.items())[1:]:
            rules = asc.Rules(**given)
            classic = asc.Rules(schedule=given.get("schedule", "up-down"))
            turns = [
                _seconds_a_move(rules, games) / _seconds_a_move(classic, games) for _ in range(4)
            ]
            rows.append((name, f"{np.median(turns[1:]):.2f}×"))  # the first loads kernels
    yield markdown(["Rule", "Time for a random move, over the classic game's"], rows)


def tables(settings: Settings) -> Iterator[str]:
    rows = []
    for name, given in HOUSE_RULES.items():
        rules = asc.Rules(**given)
        games = 800 if sum(rules.hand_sizes) < 30 else 128  # short games can be many
        rows.append(
            (
                name,
                settings.edge("expert", "heuristic", rules, 800),
                settings.edge("montecarlo", "heuristic", rules, games),
                settings.edge("heuristic", "textbook", rules, 200),
            )
        )
    pairs = (
        "`expert` over `heuristic`",
        "`montecarlo` over `heuristic`",
        "`heuristic` over `textbook`",
    )
    yield markdown(["Rule", *pairs], rows)
