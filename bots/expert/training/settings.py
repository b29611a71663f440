"""What defines a training run."""

import attrs


@attrs.frozen
class Settings:
    iterations: int = 3000
    decisions: int = 6000  # at each kind of round
    width: int = 320
    depth: int = 3
    seed: int = 0
    start_from: str = ""  # weights to train further, in place of random ones
