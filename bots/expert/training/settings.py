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
