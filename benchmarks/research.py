"""The solver's speed, and how near `tune` comes to the best."""

import time
from collections.abc import Iterator
from itertools import product

import numpy as np

import ascenseur as asc
from ascenseur import research

from .measuring import SEED, Settings, interval, markdown


def solver_tables(settings: Settings) -> Iterator[str]:
    rows = []
    for size in (8, 10):
        rules, seconds = asc.Rules(schedule=[size], hook=False), []
        for block in range(settings.scaled(200) + 1):
            position = asc.Round.deal(rules, SEED, block=block).after([0] * 4)
            started = time.perf_counter()
            research.solve(position, block % 4)
            seconds.append(time.perf_counter() - started)
        rows.append((size, *(f"{1000 * s:,.1f}" for s in np.quantile(seconds[1:], [0.5, 0.9, 1]))))
    yield markdown(["Cards each", "Median ms", "Nine in ten", "Slowest"], rows)


def tuning_tables(settings: Settings) -> Iterator[str]:
    started, rounds = time.perf_counter(), settings.scaled(20_000)
    ranges = {"points_a_trick": (2.0, 20.0), "trump_length": (0.0, 1.5)}
    found = asc.tune(
        "point-count:points_a_trick=3,trump_length=1.2", ranges, None, SEED, rounds=rounds
    )
    seconds = time.perf_counter() - started

    def spec(points: float, length: float) -> str:
        return f"point-count:points_a_trick={points:g},trump_length={length:g}"

    grid = [spec(*at) for at in product((6, 7, 8, 9, 10), (0.4, 0.45, 0.5, 0.55, 0.6))]
    best = asc.bench_bidders(grid, rounds=2 * rounds, seed=SEED + 1, regret_hands=0).bidders[0].name
    pair = {"tuned": spec(*found.best.values()), "grid": best}
    _, second = asc.bench_bidders(pair, rounds=5 * rounds, seed=SEED + 2, regret_hands=0).bidders
    assert second.behind
    ahead = second.behind.mean * (1 if second.name == "grid" else -1)
    over = interval(ahead, ahead + second.behind.high - second.behind.mean, 3)
    yield markdown(
        ["Found", "Seconds", "Gain", "The grid's best", "Points over it"],
        [
            (
                f"`{pair['tuned']}`",
                f"{seconds:.0f}",
                interval(found.gain, found.high),
                f"`{best}`",
                over,
            )
        ],
    )
