"""A whole game: its rounds, its totals and its winners."""

from collections.abc import Sequence

import attrs

from .round import Round
from .rules import Rules


@attrs.frozen(kw_only=True)
class Fault:
    """A move that a bot failed to make. `move` counts from the round's first bid, from 0."""

    round_index: int
    move: int
    seat: int
    kind: str  # "exception", "illegal", "timeout" or "died"
    message: str


@attrs.frozen(kw_only=True)
class GameRecord:
    """A finished game. `names` and `totals` are by seat."""

    rules: Rules
    names: tuple[str, ...]
    rounds: tuple[Round, ...]
    faults: tuple[Fault, ...] = ()

    @property
    def totals(self) -> tuple[int, ...]:
        return totals_after(self.rounds, self.rules.players)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the highest total."""
        return winning_seats(self.totals)


def totals_after(rounds: Sequence[Round], players: int) -> tuple[int, ...]:
    """Each seat's points after the last of a game's `rounds`."""
    if not rounds:
        return (0,) * players
    return tuple(map(sum, zip(rounds[-1].totals, rounds[-1].scores, strict=True)))


def winning_seats(totals: Sequence[int]) -> tuple[int, ...]:
    return tuple(seat for seat, total in enumerate(totals) if total == max(totals))


def with_forfeits(finished: Round, faults: Sequence[Fault]) -> Round:
    """`finished`, with the lowest score for each seat that committed a fault in it."""
    seats = frozenset(fault.seat for fault in faults if fault.round_index == finished.round_index)
    return attrs.evolve(finished, forfeits=seats)
