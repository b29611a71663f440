"""The bidding bench: how long it takes, and what it finds of the built-in bidders."""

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
