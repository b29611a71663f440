"""A bot that answers for thousands of positions at once, with numpy."""

import numpy as np
from numpy.typing import NDArray

import ascenseur as asc

NUMBERS = np.arange(52)
SUITS, RANKS = np.divmod(NUMBERS, 13)


def unpack(masks: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`[row, 52]` from masks."""
    return (masks[:, None] >> NUMBERS & 1).astype(bool)


class Vectorised:
    """Gives every move a cost, and makes the cheapest legal one."""

    def act(self, views: asc.ViewBatch) -> NDArray[np.intp]:
        own = np.arange(len(views)), views.seat
        strength = RANKS + 13 * (views.trump[:, None] == SUITS)
        winners = (unpack(views.hand) & ((strength >= 20) | (RANKS == 12))).sum(axis=1)
        wants_tricks = views.tricks_won[own] < views.bids[own]
        bid_costs = np.abs(NUMBERS - winners[:, None])
        card_costs = np.where(wants_tricks[:, None], -strength, strength)
        costs = np.where(views.is_bidding[:, None], bid_costs, card_costs)
        moves: NDArray[np.intp] = np.where(unpack(views.legal), costs, 99).argmin(axis=1)
        return moves


if __name__ == "__main__":
    print(asc.run_tournament([Vectorised, "heuristic", "random"], games=2_000, seed=1))
