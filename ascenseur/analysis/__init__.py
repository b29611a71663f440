"""Answering questions about the game, from many games between bots.

Start with `simulate.py`, which plays games into a table of rounds, and `means.py`, which turns such
a table into means with intervals. `cross_table.py` seats every bot at a table of every other.
"""
