"""The rule bot: it counts cards, bids for expected points, and plays to land on its bid."""

from .bot import HeuristicBot

__all__ = ["HeuristicBot"]
