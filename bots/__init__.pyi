from .expert import ExpertBot as ExpertBot
from .heuristic import HeuristicBot as HeuristicBot
from .ismcts import IsmctsBot as IsmctsBot
from .montecarlo import MonteCarloBot as MonteCarloBot
from .textbook import TextbookBot as TextbookBot
from .uniform import RandomBot as RandomBot
