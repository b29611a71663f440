"""From whatever stands for a bot to a player that either engine can call.

A bot may be given as a spec such as `montecarlo:samples=500`, a file, a class, an instance or an
outside program. Start with `loading.py`, which turns any of these into a player. It reads text with
`specs.py`, imports users' files with `importing.py` and starts programs with `external.py`.
`adapters.py` combines players, and routes each move to the one that holds the seat.
"""
