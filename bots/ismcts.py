"""The tree search that the literature takes as its baseline.

`ascenseur.search.ismcts` grows the trees, and this bot makes the move that was visited most.
"""

from ascenseur import ViewBatch
from ascenseur.batch.bits import Ints
from ascenseur.batch.player import BatchBot
from ascenseur.errors import number_between, whole_number
from ascenseur.search.ismcts import ismcts_visits


class IsmctsBot(BatchBot):
    """Information set Monte Carlo tree search, with random rollouts and no knowledge of cards.

    simulations: how many to run for each decision
    exploration: the constant of UCB1, where a made bid is worth about 1
    """

    skips_forced_moves = True

    def __init__(self, simulations: int = 1000, exploration: float = 0.7) -> None:
        self.simulations = whole_number("simulations", simulations, 1, 1_000_000)
        self.exploration = number_between("exploration", exploration, 0, 1e6)

    def act(self, views: ViewBatch) -> Ints:
        visits = ismcts_visits(views, self.simulations, self.exploration)
        most_visited: Ints = visits.argmax(axis=1)
        return most_visited
