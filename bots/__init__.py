"""The built-in bots. `ascenseur bots` lists the names that specs know them by.

Start with `textbook.py`, which is plain Python, or `uniform.py`, the smallest compiled bot.

    uniform.py      random: any legal move
    textbook.py     a careful player's rules of thumb
    ismcts.py       the literature's tree search
    heuristic/      counts cards, and bids for expected points
    montecarlo.py   samples the hidden cards, and plays each move out
    expert/         a network trained by self-play
    bidders.py      classic ways to bid, for the bench

`one_card.py` and `scorings.py` hold what several of them share. Like a user's bot, each decides
from views alone.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
