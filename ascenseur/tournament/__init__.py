"""Ranking bots on duplicate deals, and saying how sure the ranking is.

Start with `run.py`, and follow one run down: `plan.py` sets it up, `schedule.py` finds which blocks
are missing, `dispatch.py` hands them out, and `referee.py` plays them. The games come back as a
`GameBatch`, which `tally.py` adds up and `store/` keeps. `standings.py` and `result.py` make the
figures, and `report.py` the pages.

`entries.py`, `folders.py` and `league.py` are for a class's folder of bots. `events.py` spans
several tables, and `comparison.py` is for a pair of bots.
"""
