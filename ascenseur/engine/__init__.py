"""The readable engine: the rules of the game as immutable values, in plain Python.

Start with `round.py`, whose `Round.move` is the game itself. A `Rules` answers every question about
the table, `tricks.py` says who takes a trick and which cards may be played, and a `View` is all
that a bot may know. `game.py` strings rounds together. `batch/` is this package's compiled twin.

Pickles name these modules, so their paths must not change.
"""
