"""The file in which a game among people and bots is kept."""

from __future__ import annotations

import json
from pathlib import Path

import attrs

from ...engine.game import Game
from ...engine.rules import Rules
from ...engine.seeds import checked_seed
from ...errors import AscenseurError, BadInput, whole_number
from ...players.names import by_name
from ...storage.files import write_text
from ...storage.formats import read_versioned, unstructured
from ..identity import check_identity
from ..names import YOU, different_name, seat_name_key

FORMAT = "ascenseur-play"
VERSION = 4

MovePlace = tuple[int, int]  # the index of a round, and of a move in it


@attrs.frozen
class Guest:
    """A seat for a person other than the host."""

    seat: int
    name: str = ""  # none until somebody has sat there
    holder: str = ""  # a hash of that person's token; none while the seat is free
    has_stand_in: bool = False
    # Versions 1 to 3 lack these two, so there every move counts as the guest's own.
    others_moves: tuple[MovePlace, ...] = ()  # made in this seat by a bot or an earlier person
    replaced_bot: str = ""  # the spec of a bot whose seat this was, which is never run again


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
        marks = {"format": FORMAT, "version": VERSION}
        write_text(path, json.dumps(marks | unstructured(self)) + "\n")

    @property
    def bot_seats(self) -> list[int]:
        people = {self.seat, *(guest.seat for guest in self.guests)}
        return [seat for seat in range(self.rules.players) if seat not in people]

    @property
    def names(self) -> list[str]:
        """A name for each seat, no two alike. People come first to a name that a bot has too."""
        wanted = {self.seat: self.name}
        wanted |= {guest.seat: guest.name or f"Seat {guest.seat + 1}" for guest in self.guests}
        wanted |= self._bot_names()
        names: dict[int, str] = {}
        for seat, name in wanted.items():
            names[seat] = different_name(name, names.values())
        return [names[seat] for seat in range(self.rules.players)]

    def guest_at(self, seat: int) -> Guest | None:
        """Give the guest in `seat`, or None if it is the host's or a bot's."""
        return next((guest for guest in self.guests if guest.seat == seat), None)

    def others_moves(self, seat: int) -> tuple[MovePlace, ...]:
        """List the moves of `seat` that the person who sits there did not make."""
        guest = self.guest_at(seat)
        return guest.others_moves if guest else ()

    def with_guest(self, guest: Guest) -> SavedGame:
        """Give the game with `guest` in place of the guest who had that seat."""
        guests = [guest if old.seat == guest.seat else old for old in self.guests]
        return attrs.evolve(self, guests=guests)

    def with_person(self, seat: int, name: str, holder: str) -> SavedGame:
        """Put a person in a guest's seat or a bot's, from the next move on.

        Args:
            seat: The seat.
            name: Their name. If it is that of the last person there, they are the same person.
            holder: The hash of their token.

        Returns:
            The game with them in that seat.
        """
        old = self.guest_at(seat)
        if old and seat_name_key(old.name) == seat_name_key(name):
            return self.with_guest(attrs.evolve(old, name=name, holder=holder, has_stand_in=False))
        guest = Guest(seat, name, holder, others_moves=self._moves_of(seat))
        if old:
            return self.with_guest(attrs.evolve(guest, replaced_bot=old.replaced_bot))
        bots = list(self.bots)
        guest = attrs.evolve(guest, replaced_bot=bots.pop(self.bot_seats.index(seat)))
        return attrs.evolve(self, bots=bots, guests=[*self.guests, guest])

    def _bot_names(self) -> dict[int, str]:
        """Name the bots by seat. One that has left still counts, so that no other is renumbered."""
        bot_seats = self.bot_seats
        specs = dict(zip(bot_seats, self.bots, strict=True))
        specs |= {guest.seat: guest.replaced_bot for guest in self.guests if guest.replaced_bot}
        seats = sorted(specs)
        names = dict(zip(seats, by_name([specs[seat] for seat in seats]), strict=True))
        return {seat: names[seat] for seat in bot_seats}

    def _moves_of(self, seat: int) -> tuple[MovePlace, ...]:
        game = Game(self.rules, self.seed)
        places = []
        for round_index, moves in enumerate(self.moves):
            for move_index, move in enumerate(moves):
                if game.to_act == seat:
                    places.append((round_index, move_index))
                game = game.move(move)
        return tuple(places)
