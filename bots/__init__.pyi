from .expert import ExpertBot as ExpertBot
from .heuristic import HeuristicBot as HeuristicBot
from .montecarlo import MonteCarloBot as MonteCarloBot
from .uniform import RandomBot as RandomBot
