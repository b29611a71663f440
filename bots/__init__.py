"""The built-in bots, which specs name as `random`, `heuristic`, `montecarlo` and `expert`."""

from .expert.bot import ExpertBot
from .heuristic import HeuristicBot
from .montecarlo import MonteCarloBot
from .uniform import RandomBot

__all__ = ["ExpertBot", "HeuristicBot", "MonteCarloBot", "RandomBot"]
