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
    """A finished game. `names` and `totals` are by seat."""

    rules: Rules
    names: tuple[str, ...]
    rounds: tuple[Round, ...]
    faults: tuple[Fault, ...] = ()

    def __repr__(self) -> str:
        return f"<GameRecord: {len(self.rounds)} rounds, totals {self.totals}>"

    def __str__(self) -> str:
        """The score sheet: each seat's tricks out of its bid, and its total."""
        lines = [
            str(self.rules),
            *(f"Seat {s}: {shown(name)}" for s, name in enumerate(self.names)),
        ]
        lines.append("Cards" + "".join(f"{f'Seat {seat}':>13}" for seat in range(len(self.names))))
        for each in self.rounds:
            results = zip(
                each.tricks_won, each.bids, totals_after([each], len(self.names)), strict=True
            )
            cells = (f"{f'{won}/{bid}':>7}{total:>6}" for won, bid, total in results)
            lines.append(f"{each.hand_size:>5}{''.join(cells)}")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    @property
    def totals(self) -> tuple[int, ...]:
        return totals_after(self.rounds, self.rules.players)

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the highest total."""
        return winning_seats(self.totals)


@attrs.frozen(init=False, repr=False)
class Game:
    """A game in progress, as an immutable value. `move` returns the next one.

    A round's last card deals the next round. `block` and `replay` give the deals and the keys of
    that game of a tournament with this seed.
    """

    rules: Rules
    seed: int
    names: tuple[str, ...]
    block: int
    replay: int
    round: Round  # the one in progress, or the last once the game is over
    rounds: tuple[Round, ...] = ()  # the finished ones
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
        rules, seed = rules_or_classic(rules), checked_seed(seed)
        first, replay = Round.deal(rules, seed, block=block), whole_number("replay", replay, 0)
        self.__attrs_init__(rules, seed, _checked_names(names, rules), block, replay, first)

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
        return self.round.is_over

    @property
    def totals(self) -> tuple[int, ...]:
        """By seat, over the finished rounds."""
        return totals_after(self.rounds, self.rules.players)

    def view(self, seat: int) -> View:
        return self.round.view(seat, self.seed, block=self.block, replay=self.replay)

    def view_of_last_round(self, seat: int) -> View:
        """What a bot's `round_over` is shown of the round that finished last."""
        if not self.rounds:
            raise BadInput("no round has finished yet")
        return self.rounds[-1].view(seat, self.seed, block=self.block, replay=self.replay)

    def move(self, move: int | str) -> Game:
        """The game after a bid or a card, as the phase requires."""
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
        return reduce(Game.move, listed_moves(moves), self)

    def with_faults(self, faults: Iterable[Fault]) -> Game:
        """The game with faults in the round in progress, which their seats forfeit."""
        faults = (*self.faults, *faults)
        return self._with(round=with_forfeits(self.round, faults), faults=faults)

    def record(self) -> GameRecord:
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
        game = object.__new__(type(self))
        for put, value in zip(_SETTERS, _fields_of(self), strict=True):
            put(game, value)
        for name, value in changes.items():
            object.__setattr__(game, name, value)
        return game


class OneRound(Game):
    """A game that is only its round numbered `round_index`."""

    def __init__(self, rules: Rules, seed: int, round_index: int) -> None:
        super().__init__(rules, seed)
        object.__setattr__(self, "round", Round.deal(rules, seed, round_index))

    def _goes_on_after(self, finished: Round) -> bool:
        return False


# A game is copied at every move, and this is quicker than `attrs.evolve`.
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
