"""The file in which a game among people and bots is kept, and the games that it has replaced.

A `SavedGame` holds only the seed and the moves, from which the game is replayed. When a new game
takes its path, `put_away` keeps the old one beside it: as it is if unfinished, and otherwise as a
record. `earlier_games` lists those.
"""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

import attrs

from ...engine.game import Game, GameRecord
from ...engine.rules import Rules
from ...engine.seeds import checked_seed
from ...errors import AscenseurError, BadInput, whole_number
from ...players.names import by_name
from ...players.specs import present_spec
from ...storage.files import file_errors, write_text
from ...storage.formats import read_versioned, unstructured
from ...storage.records import read_records, write_records
from .. import saves
from ..names import YOU, different_name, seat_name_key
from ..saves import check_identity

FORMAT = "ascenseur-play"
VERSION = 4

MovePlace = tuple[int, int]  # the index of a round, and of a move in it

_RECORD_SUFFIX = ".jsonl"
_FILES_CACHED = 512  # reading a game replays its moves, which is too slow for every listing


@attrs.frozen
class Guest:
    """A seat for a person other than the host."""

    seat: int
    name: str = ""  # empty until somebody has sat there
    holder: str = ""  # a hash of that person's token; empty while the seat is free
    has_stand_in: bool = False
    # Versions 1 to 3 lack these two, so there every move counts as the guest's own.
    others_moves: tuple[MovePlace, ...] = ()  # made in this seat by a bot or an earlier person
    replaced_bot: str = ""  # the spec of a bot whose seat this was, which is never run again


@attrs.frozen
class SavedGame:
    """All that is needed to resume a game. The host is the person who started it."""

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
        """Read and check the game at `path`, which may be of any version."""
        saved = read_versioned(path, FORMAT, VERSION, cls)
        try:
            saved.check()
        except AscenseurError as error:
            raise BadInput(f"cannot use {path}: {error}") from error
        return _with_present_names(saved)

    def check(self) -> None:
        """Refuse a game whose seats do not add up, or whose moves break the rules."""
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
        """Deal from the seed and make the saved moves, to give the game as it stands."""
        game = Game(self.rules, self.seed, self.names)
        for index, moves in enumerate(self.moves):
            if len(game.rounds) < index:
                raise BadInput(f"round {index} stops before its last card")
            game.round.after(moves)  # raises if the moves run on into the next round
            game = game.after(moves)
        return game

    def save(self, path: Path) -> None:
        """Write the game to `path`."""
        header = {"format": FORMAT, "version": VERSION}
        write_text(path, json.dumps(header | unstructured(self)) + "\n")

    @property
    def bot_seats(self) -> list[int]:
        """The seats that are not people's, in the order of `bots`."""
        people = {self.seat, *(guest.seat for guest in self.guests)}
        return [seat for seat in range(self.rules.players) if seat not in people]

    @property
    def names(self) -> list[str]:
        """A name for each seat, no two alike. If a bot's is a person's, it is numbered."""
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
        replaced_bot = bots.pop(self.bot_seats.index(seat))
        guest = attrs.evolve(guest, replaced_bot=replaced_bot)
        return attrs.evolve(self, bots=bots, guests=[*self.guests, guest])

    def _bot_names(self) -> dict[int, str]:
        """Name the bots by seat. A replaced bot still counts, so that no other is renumbered."""
        bot_seats = self.bot_seats
        specs = dict(zip(bot_seats, self.bots, strict=True))
        specs |= {guest.seat: guest.replaced_bot for guest in self.guests if guest.replaced_bot}
        seats = sorted(specs)
        names = dict(zip(seats, by_name([specs[seat] for seat in seats]), strict=True))
        return {seat: names[seat] for seat in bot_seats}

    def _moves_of(self, seat: int) -> tuple[MovePlace, ...]:
        """List every move that has been made in `seat`."""
        game = Game(self.rules, self.seed)
        places = []
        for round_index, moves in enumerate(self.moves):
            for move_index, move in enumerate(moves):
                if game.to_act == seat:
                    places.append((round_index, move_index))
                game = game.move(move)
        return tuple(places)


def _with_present_names(saved: SavedGame) -> SavedGame:
    """Rewrite any spec that uses a parameter's old name, so that no other code meets it."""
    bots = [present_spec(spec) for spec in saved.bots]
    guests = [
        attrs.evolve(old, replaced_bot=present_spec(old.replaced_bot)) for old in saved.guests
    ]
    return attrs.evolve(saved, bots=bots, guests=guests)


@attrs.frozen
class EarlierGame:
    """A game in a file beside the saved one."""

    path: Path
    stamp: str  # differs once the file has changed, or its name has passed to another game
    date: str
    game: Game | GameRecord
    saved: SavedGame | None  # None for a record, which cannot be played on


def put_away(path: Path) -> Path | None:
    """Make room for a new game, and say where any that was at `path` is kept."""
    if not path.exists():
        return None
    try:
        record = SavedGame.load(path).replayed().record()
    except BadInput:  # unfinished, or not ours to read
        return saves.set_aside(path)
    kept = saves.unused_path(path.with_name(f"{path.stem}-record{_RECORD_SUFFIX}"))
    write_records(kept, [record])
    with file_errors("remove", path):
        path.unlink()
    return kept


def earlier_games(path: Path) -> list[EarlierGame]:
    """List every game that has been put away.

    Args:
        path: Where the game being played is saved.

    Returns:
        The games, the last played first. A file that holds anything but one game is left out.
    """
    stem = re.escape(path.stem)
    set_aside_pattern = rf"{stem}-\d+{re.escape(path.suffix)}"
    record_pattern = rf"{stem}-record(-\d+)?{re.escape(_RECORD_SUFFIX)}"
    timed_games = []
    with file_errors("read", path.parent):
        for file in path.parent.iterdir():
            is_record = bool(re.fullmatch(record_pattern, file.name))
            if (is_record or re.fullmatch(set_aside_pattern, file.name)) and file.is_file():
                status = file.stat()
                stamp = f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
                game = _read_earlier_game(file.absolute(), is_record, stamp, status.st_mtime)
                timed_games.append((status.st_mtime_ns, game))
    timed_games.sort(key=lambda pair: pair[0], reverse=True)
    return [game for _, game in timed_games if game]


@lru_cache(maxsize=_FILES_CACHED)
def _read_earlier_game(
    file: Path, is_record: bool, stamp: str, changed_at: float
) -> EarlierGame | None:
    """Read a game that was put away. The `stamp` keeps the cache from giving a stale one."""
    file_date = datetime.fromtimestamp(changed_at, UTC).isoformat()
    try:
        if not is_record:
            saved = SavedGame.load(file)
            return EarlierGame(file, stamp, saved.date or file_date, saved.replayed(), saved)
        records = list(islice(read_records(file), 2))
    except BadInput:
        return None
    if len(records) != 1:  # deleting such a file would delete games that the list does not show
        return None
    return EarlierGame(file, stamp, file_date, records[0], saved=None)
