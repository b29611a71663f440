"""Finding where a bot loses points, and what its author might do about that.

Start with `diagnosis.py`, which plays the rounds and has each choice judged. `examples.py` picks
mistakes to show, `decision_table.py` lists every choice with its features, and `suggestions.py`
looks in those for a plain rule that would gain.
"""
