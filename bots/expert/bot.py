"""The network's choice, or a search that starts from it."""

from typing import Any

from ascenseur import ViewBatch
from ascenseur.botkit import (
    GOALS,
    BadInput,
    BatchBot,
    Inference,
    Ints,
    Search,
    unknown,
    whole_number,
)

from ..montecarlo import MonteCarloBot
from .loading import load_policy, shipped
from .network import SHIPPED_RARE
from .policy import Policy


class ExpertBot(BatchBot):
    """A network trained by self-play. With samples, it searches on top of the network.

    goal: points, round by round, or win, for the best chance of the game
    samples: the most deals to search; with 0 the network decides alone
    weights: the weights.npz of your own training run
    """

    skips_forced_moves = True

    def __init__(self, samples: int = 0, weights: str = "", goal: str = "points") -> None:
        if goal not in GOALS:
            raise unknown("goal", goal, GOALS)
        if weights:
            model = load_policy(weights)
        else:
            model = Policy(shipped(), rare=shipped(SHIPPED_RARE), is_guided=True)
        self.policy: Any = model
        if goal == "win":
            if not isinstance(model, Policy):
                raise BadInput(
                    f"{weights} was trained before goal=win existed; leave goal out, or train "
                    "new weights with --start-from that file"
                )
            self.policy = Policy(model.network, goal, model.rare, model.is_guided)
        self._objective, self.search = "win" if goal == "win" else "margin", None
        if whole_number("samples", samples, 0):
            inference = Inference(model.likelihood, from_cards=True)
            self.search = Search(
                rollout=model, samples=samples, objective=self._objective, inference=inference
            )

    def act(self, views: ViewBatch) -> Ints:
        if not self.policy.knows(views.rules):
            return MonteCarloBot(objective=self._objective).act(views)
        if self.search:
            return self.search.best_moves(views, self.policy.head_start(views))
        moves: Ints = self.policy.act(views)
        return moves
