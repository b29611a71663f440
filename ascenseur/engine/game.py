"""A whole game, in progress or finished."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import attrgetter
from typing import Any

import attrs

from ..errors import BadInput, shown, whole_number
from .round import Round, listed_moves
from .rules import Rules, rules_or_classic
from .seeds import checked_seed
from .view import View


@attrs.frozen(kw_only=True)
class Fault:
    """A move that a bot failed to make. `move` counts from the round's first bid, from 0."""

    round_index: int
    move: int
    seat: int
    kind: str  # "exception", "illegal", "timeout" or "died"
    message: str


@attrs.frozen(kw_only=True, repr=False)
class GameRecord:
    """A finished game.

    Attributes:
        rules: The rules that it was played under.
        names: The players' names, by seat.
        rounds: Each round, as it ended.
        faults: The moves that bots failed to make.
    """

    rules: Rules
    names: tuple[str, ...]
    rounds: tuple[Round, ...]
    faults: tuple[Fault, ...] = ()

    def __repr__(self) -> str:
        return f"<GameRecord: {len(self.rounds)} rounds, totals {self.totals}>"

    def __str__(self) -> str:
        """Show the score sheet: each seat's tricks out of its bid, and its total."""
        players = len(self.names)
        lines = [str(self.rules)]
        lines += [f"Seat {seat}: {shown(name)}" for seat, name in enumerate(self.names)]
        lines.append("Cards" + "".join(f"Seat {seat}".rjust(13) for seat in range(players)))
        for finished in self.rounds:
            line = f"{finished.hand_size:>5}"
            for seat, total in enumerate(totals_after([finished], players)):
                result = f"{finished.tricks_won[seat]}/{finished.bids[seat]}"
                line += f"{result:>7}{total:>6}"
            lines.append(line)
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's score."""
        return totals_after(self.rounds, self.rules.players)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the highest total."""
        return winning_seats(self.totals)


@attrs.frozen(init=False, repr=False)
class Game:
    """A game in progress, as an immutable value. `move` gives the game after a move.

    Args:
        rules: The classic game for four, by default.
        seed: Fixes the deals. By default a random seed is drawn.
        names: The players' names by seat, which only the game's record uses.
        block: Play the deals of this block of a tournament that has the same seed.
        replay: Which game of that block to take the views' keys from.

    Attributes:
        round: The round in progress, or the last round once the game is over.
        rounds: The finished rounds.
    """

    rules: Rules
    seed: int
    names: tuple[str, ...]
    block: int
    replay: int
    round: Round
    rounds: tuple[Round, ...] = ()
    faults: tuple[Fault, ...] = ()

    def __init__(
        self,
        rules: Rules | None = None,
        seed: int | None = None,
        names: Iterable[str] | None = None,
        *,
        block: int = 0,
        replay: int = 0,
    ) -> None:
        rules = rules_or_classic(rules)
        seed = checked_seed(seed)
        first_round = Round.deal(rules, seed, block=block)
        replay = whole_number("replay", replay, 0)
        names = _checked_names(names, rules)
        self.__attrs_init__(rules, seed, names, block, replay, first_round)

    def __repr__(self) -> str:
        stage = f"round {self.round.round_index + 1} of {len(self.rules.hand_sizes)}"
        turn = "over" if self.is_over else f"{stage}, seat {self.to_act} to act"
        return f"<Game: {turn}, totals {self.totals}>"

    @property
    def to_act(self) -> int | None:
        """The seat to move, or None when the game is over."""
        return self.round.to_act

    @property
    def is_over(self) -> bool:
        """Whether the last round has ended."""
        return self.round.is_over

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points from the finished rounds."""
        return totals_after(self.rounds, self.rules.players)

    def view(self, seat: int) -> View:
        """Give what `seat` may know of the round in progress."""
        return self.round.view(seat, self.seed, block=self.block, replay=self.replay)

    def view_of_last_round(self, seat: int) -> View:
        """Give `seat`'s view of the last finished round, which a bot's `round_over` is passed."""
        if not self.rounds:
            raise BadInput("no round has finished yet")
        return self.rounds[-1].view(seat, self.seed, block=self.block, replay=self.replay)

    def move(self, move: int | str) -> Game:
        """Make a bid or play a card. A round's last card deals the next round.

        Args:
            move: The bid or the card, whichever is due.

        Returns:
            The game after it. A move that the rules forbid raises `IllegalMove`.
        """
        position = self.round.move(move)
        if not position.is_over:
            return self._with(round=position)
        rounds = (*self.rounds, position)
        if self._goes_on_after(position):
            totals = totals_after(rounds, self.rules.players)
            position = Round.deal(
                self.rules, self.seed, len(rounds), block=self.block, totals=totals
            )
        return self._with(round=position, rounds=rounds)

    def after(self, moves: Iterable[int | str]) -> Game:
        """Give the game after several `moves`."""
        return reduce(Game.move, listed_moves(moves), self)

    def with_faults(self, faults: Iterable[Fault]) -> Game:
        """Give the game with `faults` added. Each seat at fault forfeits the round in progress."""
        faults = (*self.faults, *faults)
        return self._with(round=with_forfeits(self.round, faults), faults=faults)

    def record(self) -> GameRecord:
        """Give the record of a finished game, or raise `BadInput`."""
        if not self.is_over:
            raise BadInput(
                f"only a finished game has a record, and this is in round {len(self.rounds) + 1} "
                f"of {len(self.rules.hand_sizes)}"
            )
        return GameRecord(
            rules=self.rules, names=self.names, rounds=self.rounds, faults=self.faults
        )

    def _goes_on_after(self, finished: Round) -> bool:
        return finished.round_index + 1 < len(self.rules.hand_sizes)

    def _with(self, **changes: Any) -> Game:
        """Copy the game with some changes, faster than `attrs.evolve`. Every move does this."""
        game = object.__new__(type(self))
        for put, value in zip(_SETTERS, _fields_of(self), strict=True):
            put(game, value)
        for name, value in changes.items():
            object.__setattr__(game, name, value)
        return game


class OneRound(Game):
    """A game of a single round: the one numbered `round_index` in the rules' schedule."""

    def __init__(self, rules: Rules, seed: int, round_index: int) -> None:
        super().__init__(rules, seed)
        object.__setattr__(self, "round", Round.deal(rules, seed, round_index))

    def _goes_on_after(self, finished: Round) -> bool:
        return False


# These read and write a game's slots for `Game._with`, although the class is frozen.
_fields_of = attrgetter(*attrs.fields_dict(Game))
_SETTERS = [getattr(Game, name).__set__ for name in attrs.fields_dict(Game)]


def _checked_names(names: Iterable[str] | None, rules: Rules) -> tuple[str, ...]:
    if names is None:
        return tuple(f"Seat {seat}" for seat in range(rules.players))
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else ()
    if len(listed) != rules.players or not all(isinstance(name, str) for name in listed):
        raise BadInput(f"names must be a list of {rules.players} texts, not {shown(names)}")
    return listed


def totals_after(rounds: Sequence[Round], players: int) -> tuple[int, ...]:
    """Give each seat's points after the last of a game's `rounds`."""
    if not rounds:
        return (0,) * players
    return tuple(map(sum, zip(rounds[-1].totals, rounds[-1].scores, strict=True)))


def winning_seats(totals: Sequence[int]) -> tuple[int, ...]:
    """List the seats that have the highest of `totals`."""
    return tuple(seat for seat, total in enumerate(totals) if total == max(totals))


def with_forfeits(finished: Round, faults: Sequence[Fault]) -> Round:
    """Copy a round, so that each seat with a fault in that round gets the lowest score."""
    seats = frozenset(fault.seat for fault in faults if fault.round_index == finished.round_index)
    return attrs.evolve(finished, forfeits=seats)
