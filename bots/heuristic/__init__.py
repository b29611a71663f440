"""The rule bot: it counts cards, bids for expected points, and plays to land on its bid.

It gives each card two chances of taking a trick: if its holder tries to win with it, and even if
its holder ducks. Their sums say how many tricks the hand can take and how many it cannot avoid, and
so what each bid or card may be expected to score. A small fitted correction is added, and the best
move is made. All of it runs on SIMD lanes, for sixteen decisions at once.

Start with `bot.py`, and then `choose` in `choice.py`, which calls the rest in this order:

    count.py        each card's chances, and their sums
    points.py       from those sums to expected points
    moves.py        what each bid or card is worth, and its features for the correction
    correction.py   the correction

`weights.py` names the count's weights. `fit.py` and `fit_correction.py` find the values.
"""

from .bot import HeuristicBot

__all__ = ["HeuristicBot"]
