"""The bidding bench: how long it takes, and what it finds of the built-in bidders."""

import time
from collections.abc import Iterator
from itertools import permutations

import ascenseur as asc

from .measuring import COMMAND, SEED, Settings, markdown, wall_seconds

PYTHON_BIDDERS = ("zero", "fair-share", "aces-trumps", "point-count", "aces-trumps:high=7")
BUILT_IN = (
    "expert",
    "montecarlo",
    "heuristic",
    "point-count",
    "aces-trumps",
    "fair-share",
    "zero",
    "random",
)


def tables(settings: Settings) -> Iterator[str]:
    rounds, hands = settings.scaled(20_000), settings.scaled(1_000)
    bidders = asc.bench_bidders(BUILT_IN, rounds=rounds, seed=SEED, regret_hands=hands).bidders
    formats = {
        "points": ".2f",
        "hit_rate": ".1%",
        "bias": "+.2f",
        "mean_error": ".2f",
        "regret": ".2f",
    }
    yield markdown(
        ["Bidder", "Points", "Bids made", "Bias", "Mean error", "Regret"],
        [
            (f"`{b.name}`", *(format(b.intervals[name], spec) for name, spec in formats.items()))
            for b in bidders
        ],
    )
    pairs = list(permutations((bidder.intervals for bidder in bidders), 2))
    apart = [(a, b) for a, b in pairs if a["points"].low > b["points"].high]
    agree = sum(a["regret"].mean < b["regret"].mean for a, b in apart)
    yield f"Of {len(apart)} pairs whose points are apart, regret ranks {agree} the same way."
    seconds = wall_seconds(
        *COMMAND, "bidding", *PYTHON_BIDDERS, "--rounds", rounds, "--regret-hands", hands
    )
    yield f"Five Python bidders, {rounds:,} rounds, regret on {hands:,}: {seconds:.1f} s."


CHARTED = {
    **{f"{players} seats": asc.Rules(players) for players in range(3, 7)},
    "`rikiki` scoring": asc.Rules(scoring="rikiki"),
    "A deck of 32": asc.Rules(deck=32),
}


def chart_tables(settings: Settings) -> Iterator[str]:
    rounds, rows = settings.scaled(200_000, 1_000), []
    for name, rules in CHARTED.items():
        started = time.perf_counter()
        chart = asc.bidding_chart(rules, SEED, rounds=rounds)
        seconds, bidders = time.perf_counter() - started, ["heuristic", "point-count"]
        bench = asc.bench_bidders(bidders, rules, rounds=rounds // 10, seed=SEED, regret_hands=0)
        behind = f"{chart.cost:.2f}", f"{bench.bidders[1].behind:.2f}"
        rows.append((name, chart.numbers, *behind, f"{seconds:.0f}"))
    yield markdown(["Table", "Numbers", "Behind `heuristic`", "`point-count`", "Seconds"], rows)
    charts = [asc.bidding_chart(None, SEED + n, rounds=rounds, details=True) for n in range(3)]
    worths = [
        [w for band in c.details.cards for w in band.tricks.values()] for c in charts if c.details
    ]
    agree = [
        max(w.low for w in seeds) <= min(w.high for w in seeds)
        for seeds in zip(*worths, strict=True)
    ]
    yield f"Three seeds' intervals share a value for {sum(agree)} of {len(agree)} cards' worths."
