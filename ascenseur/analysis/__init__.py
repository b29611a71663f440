"""Answering questions about the game and about a bot.

| Question | Start with |
| --- | --- |
| What happens over many games? | `simulate.py`, then `means.py` and `cross_table.py` |
| What is each move worth here? | `values.py`, then `advice.py` and `make_view.py` |
| Is this bot sound, and how good is it? | `check.py`, `rating.py`, `diagnosis/`, `exploit/` |
| How should one bid? | `bench/`, `tuning.py`, `charts/` |

The modules that study one seat's choices collect those choices with `decisions.py`.
"""
