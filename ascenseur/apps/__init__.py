"""All that is for people at a table. The engine, the bots and the tournaments need none of it.

Two packages hold what the apps do, and never ask or print:

- `play` is a game among people and bots, with hints, reviews and replays.
- `scorekeeper` keeps the score of a game that is played with real cards.

Two front ends show them: `terminal` and `web`. `names` and `saves` serve all four.
"""
