"""What makes the expert's weights. `python -m ascenseur.bots.expert.train` runs it.

The network (`../forward.py`) reads each card in hand with the same weights, by its place among the
cards still in play, so what it learns of one suit or deck holds for all. A learned table of tells
(`../tells.py`) says what each kind of bid and play suggests about the cards behind it.

Each iteration draws tables of mixed rules and company (`curriculum.py`). At each decision, the
moves that might be best are all played on from the same deal (`experience.py`). The network is
fitted to the differences between them (`learning.py`), and the tells to the hands that were really
held (`lessons.py`). Deals come from numpy's generator, so no seed of a tournament repeats them.

A best response (`response.py`) is trained in the same way, with a frozen bot in the other seats.
"""
