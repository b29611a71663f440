"""The file in which a game among people and bots is kept."""

from __future__ import annotations

import json
from pathlib import Path

import attrs

from ..engine.game import Game
from ..engine.rules import Rules
from ..engine.seeds import checked_seed
from ..errors import AscenseurError, BadInput, whole_number
from ..players.names import by_name
from ..storage.files import write_text
from ..storage.formats import marking, read_versioned, unstructured
from .identity import check_identity
from .names import YOU

FORMAT, VERSION = "ascenseur-play", 3


@attrs.frozen
class Guest:
    """A seat for a person other than the host."""

    seat: int
    name: str = ""  # none until somebody has sat there
    holder: str = ""  # a hash of that person's token; none while the seat is free
    has_stand_in: bool = False


@attrs.frozen
class SavedGame:
    rules: Rules
    seed: int
    seat: int  # the host's
    bots: list[str]  # specs for the seats that are not people's, in order
    moves: list[list[int]] = attrs.Factory(list)  # for each round begun: bids, then cards' numbers
    name: str = YOU  # the host's
    guests: list[Guest] = attrs.Factory(list)
    hints: bool = True
    id: str | None = None
    date: str | None = None  # when it began

    @classmethod
    def load(cls, path: Path) -> SavedGame:
        saved = read_versioned(path, FORMAT, VERSION, cls)
        try:
            saved.check()
        except AscenseurError as error:
            raise BadInput(f"cannot use {path}: {error}") from error
        return saved

    def check(self) -> None:
        checked_seed(self.seed)
        check_identity(self.id, self.date)
        people = [self.seat, *(guest.seat for guest in self.guests)]
        for seat in people:
            whole_number("seat", seat, 0, self.rules.players - 1)
        if len(set(people)) < len(people):
            raise BadInput("two people have the same seat")
        if len(self.bots) != len(self.bot_seats):
            raise BadInput(
                f"{self.rules.players} players need one bot for every other seat, or "
                f"{len(self.bot_seats)} bots, not {len(self.bots)}"
            )
        self.replayed()

    def replayed(self) -> Game:
        game = Game(self.rules, self.seed, self.names)
        for index, moves in enumerate(self.moves):
            if len(game.rounds) < index:
                raise BadInput(f"round {index} stops before its last card")
            game.round.after(moves)  # a round's moves must not run on into the next
            game = game.after(moves)
        return game

    def save(self, path: Path) -> None:
        marks = marking(FORMAT, self.rules, VERSION if self.guests else 1)
        write_text(path, json.dumps(marks | unstructured(self)) + "\n")

    @property
    def bot_seats(self) -> list[int]:
        people = {self.seat, *(guest.seat for guest in self.guests)}
        return [seat for seat in range(self.rules.players) if seat not in people]

    @property
    def names(self) -> list[str]:
        names = dict(zip(self.bot_seats, by_name(self.bots), strict=True))
        names |= {guest.seat: guest.name or f"Seat {guest.seat + 1}" for guest in self.guests}
        return [names.get(seat, self.name) for seat in range(self.rules.players)]

    def with_guest(self, guest: Guest) -> SavedGame:
        guests = [guest if old.seat == guest.seat else old for old in self.guests]
        return attrs.evolve(self, guests=guests)
