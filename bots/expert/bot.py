"""The expert bot, and the loading of its weights.

By default the network decides alone. With samples, the network also plays out sampled deals, and
its first opinion is the search's head start. Under rules that the network does not know,
`montecarlo` plays instead.
"""

import zlib
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from ascenseur import ViewBatch
from ascenseur.batch.bits import Ints
from ascenseur.batch.player import BatchBot
from ascenseur.errors import BadInput, unknown, whole_number
from ascenseur.search.inference import Inference
from ascenseur.search.rollouts import Search
from ascenseur.search.winning import GOALS
from ascenseur.storage.files import PathLike, file_errors

from ..montecarlo import MonteCarloBot
from .network import SHIPPED_RARE, VERSION, Network, shipped
from .policy import Policy

if TYPE_CHECKING:
    from .early.policy import EarlyPolicy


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
        self._objective = "win" if goal == "win" else "margin"
        self.search = None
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


def load_policy(path: PathLike) -> "Policy | EarlyPolicy":
    """Make a player from a file of weights of any version, or raise `BadInput`."""
    try:
        with file_errors("read", path), np.load(path) as arrays:
            version = int(arrays["version"])
            if version > VERSION:
                raise BadInput(
                    f"{path} holds version {version} weights, and this release reads up to "
                    f"version {VERSION}; upgrade Ascenseur to open this newer file"
                )
            if version == VERSION:
                return Policy(Network.of(arrays))
            from .early.network import EarlyNetwork
            from .early.policy import EarlyPolicy

            return EarlyPolicy(EarlyNetwork.of(arrays))
    except BadInput:
        raise
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile, zlib.error):
        raise BadInput(f"{path} is not a weights.npz written by the expert's training") from None
