"""What defines a training run. It stands apart so that it can be read without torch."""

import attrs

from ascenseur.errors import BadInput, unknown, whole_number


@attrs.frozen
class Settings:
    """A run's settings, each of which is a flag of the command."""

    iterations: int = 700
    decisions: int = 6000  # under each set of rules in an iteration
    width: int = 256  # the units in each of the trunk's layers
    depth: int = 2  # how many of those layers
    seed: int = 0
    start_from: str = ""  # weights to train further, in place of random weights
    rounds: str = "usual"  # or "rare": only the rounds that have a network of their own
    # The rest are for a best response: one seat learns, among copies of the built-in bot `against`.
    against: str = ""
    players: int = 4
    hand_size: int = 0  # 0 means every hand size of the classic game
    objective: str = "points"  # or "margin"

    def check(self) -> None:
        """Raise `BadInput` if a setting is out of range, or does not go with the others."""
        for name in ("iterations", "decisions", "width", "depth"):
            whole_number(name, getattr(self, name), 1)
        for name in ("seed", "hand_size"):
            whole_number(name, getattr(self, name), 0)
        for name, known in (("rounds", ("usual", "rare")), ("objective", ("points", "margin"))):
            if getattr(self, name) not in known:
                raise unknown(name, getattr(self, name), known)
        out_of_place = ["rounds"] if self.against else ["players", "hand_size", "objective"]
        for name in out_of_place:
            if getattr(self, name) != getattr(Settings(), name):
                how = "without" if self.against else "with"
                raise BadInput(f"--{name.replace('_', '-')} is only for training {how} --against")
