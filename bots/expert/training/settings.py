"""What defines a training run."""

import attrs


@attrs.frozen
class Settings:
    iterations: int = 700
    decisions: int = 6000  # under each set of rules in an iteration
    width: int = 256
    depth: int = 2
    seed: int = 0
    start_from: str = ""  # weights to train further, in place of random ones
    rounds: str = "usual"  # or "rare": only those of `rare.py`
    # A best response: one seat learns, at a table of the built-in bot `against`, which does not.
    against: str = ""
    players: int = 4
    hand_size: int = 0  # or 0 for the classic lift
    objective: str = "points"  # or "margin"
