"""What makes the expert's weights. `python -m ascenseur.bots.expert.train` runs it.

The expert is a network for any table, rule and scoring, which `../network.py` draws. It reads
each card in hand with the same weights, by its place among the cards still in play. So what it
learns of one suit or deck holds for all. It reads the other hands through its belief weights, which
are fitted to the hands that were really held. No deal is sampled.

It learns by self-play. At each decision, the moves that might be best are all played on from the
same deal, as far as the seat's second decision after it. There the network forecasts the rest. The
luck of the deal cancels between the moves, and the network is fitted to their differences, with
the SOAP optimiser (Vyas and others, 2024).

`curriculum.py` mixes the rules and opponents. The expert never meets `montecarlo` or ISMCTS, and
its deals come from numpy's generator, so no tournament's seed repeats them. A run is seeded, but
processors round differently: the shipped weights are from two AMD EPYC cores with bfloat16.

Rare rounds have a second network, which is the first trained further on those alone, with
`--rounds rare --start-from bots/expert/weights.npz --iterations 90`, on an Intel Xeon. The
shipped weights are that result trained for 330 iterations more, with `--seed 1`.

A best response is trained in the same way, with a frozen bot in the other seats.

Start with `trainer.py`. Each of its iterations draws tables (`curriculum.py`), plays at them
(`experience.py`), and then fits the network (`learning.py`, `model.py`) and the belief weights
(`lessons.py`).
"""
