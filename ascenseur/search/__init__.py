"""Finding what a move is worth when the other hands are hidden.

The method is the same throughout: guess the hidden cards, play the round out, and average. Start
with `sampling.py`, which draws the guesses. `inference.py` favours the guesses that explain the
opponents' moves, and `rollouts.py` is the search that bots use. `judge.py` and `advantages.py`
value moves after the fact, for reviews and ratings. `ismcts.py` is a tree search, and `solver.py`
is exact for open hands. `choices.py`, `scale.py` and `winning.py` are tools for them all.
"""
