"""The bot trained by self-play: a network that says what each move is worth.

Start with `bot.py`. A decision then goes through these files:

    policy.py      asks the network, and picks a move from its answer
    decisions.py   turns a batch of views into the network's inputs, using the next four files
    beliefs.py     who is likely to hold each unseen card
    opponents.py   what each opponent wants, and which cards it can beat
    hand.py        the inputs about each card in hand
    situation.py   the inputs about the round
    network.py     the layers, a pass through them, and their file

`train.py` is the command that makes weights, and `training/` explains how. `early/` plays weights
of versions 1 and 2.
"""

from .bot import ExpertBot

__all__ = ["ExpertBot"]
