"""What defines a training run."""

import attrs

from ascenseur.botkit import BadInput, unknown, whole_number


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

    def check(self) -> None:
        for name in ("iterations", "decisions", "width", "depth", "seed", "hand_size"):
            whole_number(name, getattr(self, name), 0 if name in ("seed", "hand_size") else 1)
        for name, known in (("rounds", ("usual", "rare")), ("objective", ("points", "margin"))):
            if getattr(self, name) not in known:
                raise unknown(name, getattr(self, name), known)
        for name in ("rounds",) if self.against else ("players", "hand_size", "objective"):
            if getattr(self, name) != getattr(Settings(), name):
                how = "without" if self.against else "with"
                raise BadInput(f"--{name.replace('_', '-')} is only for training {how} --against")
