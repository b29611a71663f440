"""Tune a bidder's weights on one seed, and confirm the gain on another."""

from functools import partial

from scipy.optimize import minimize

import ascenseur as asc


def trumps_and_honours(view: asc.View, trump: float = 0.5, honour: float = 0.5) -> float:
    trumps = sum(card.suit == view.trump for card in view.hand)
    honours = sum(card.rank >= asc.Rank.QUEEN for card in view.hand)
    return trump * trumps + honour * honours


def loss(weights: list[float]) -> float:
    bidder = partial(trumps_and_honours, trump=weights[0], honour=weights[1])
    return -asc.bench_bidders([bidder], rounds=4_000, seed=1, regret_hands=0).bidders[0].points


if __name__ == "__main__":
    simplex = [[0.5, 0.5], [0.7, 0.5], [0.5, 0.25]]
    best = minimize(
        loss, simplex[0], method="Nelder-Mead", options={"initial_simplex": simplex, "maxfev": 25}
    )
    tuned = partial(trumps_and_honours, trump=best.x[0], honour=best.x[1])
    result = asc.bench_bidders(
        {"guessed": trumps_and_honours, "tuned": tuned}, seed=2, regret_hands=0
    )
    print(f"trump={best.x[0]:.2f}, honour={best.x[1]:.2f}\n{result}")
    print(f"{result.bidders[1].name} is behind by {result.bidders[1].behind:.2f} points a round")
