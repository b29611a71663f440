"""The one game that a server holds, and what each visitor may ask of it."""

import secrets
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import attrs

from ...engine.cards import Card
from ...engine.rules import Rules
from ...engine.seeds import MAX_SEED
from ...errors import AscenseurError, BadInput
from ...players.loading import is_built_in
from ...reporting.text import printable_lines
from ...runtime.watchdog import DEFAULT_MOVE_TIMEOUT
from ...storage.files import file_errors
from ...storage.records import write_records
from ...storage.settings import RULE_KEYS, read_settings
from ..names import YOU
from ..play.match import Match, Snapshot
from ..play.saved_bots import Consent, check_consent, needing_consent, nobody_to_ask
from ..play.saved_game import EarlierGame, SavedGame, earlier_games, put_away
from ..saves import date_now, locked, new_id
from . import advice, seating
from .frames import Data, earlier_game_data, frames_between, game_data, opening_frames, turn_mark
from .refusals import Refused
from .seating import HOST, Visitor, own_seat
from .table import Table

_GAMES_REMEMBERED = 20  # finished games stay in memory for the tabs that still show them
_UNNAMED_HOST = "Host"


class Session:
    """The game at a server's table.

    Requests come from many threads. Those that change the game take a lock, one at a time. Those
    that only read it take the snapshot `now`, and wait for nothing. If a bot or the disk fails,
    the game is *stuck* until a later request loads it again.
    """

    def __init__(
        self,
        path: Path,
        bots: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
        consent: Consent = nobody_to_ask,
    ) -> None:
        """Lay the table, and resume any game that is saved.

        Args:
            path: Where the game is saved.
            bots: Specs to offer, besides the built-in bots.
            rules: Settings to propose.
            seed: What fixes the deals of the next new game.
            move_timeout: The seconds that a bot may take over a move.
            consent: Asks the user about saved bots that are neither harmless nor among `bots`.
        """
        self._path = path
        self._seed = seed
        self._timeout = move_timeout
        self._lock = RLock()
        self._is_closed = False
        self._match: Match | None = None
        self._finished: dict[str | None, Snapshot] = {}
        self.table = Table(bots, rules or {})
        # `warm_up` plays a game of a single one-card round with each bot.
        self._trial_rules = {**(rules or {}), "schedule": [1], "peak": None}
        self._trial_bots = list(self.table.offered.values())
        self.now: Snapshot | None = None
        self.is_stuck = False
        self.was_ended = False  # by the host, who has not dealt since
        self.on_change: Callable[[], object] = lambda: None
        if path.exists():
            saved = SavedGame.load(path)
            check_consent(path, saved.bots, bots, consent)
            self._start_match(saved, new=False)

    def close(self) -> None:
        """End the bots' processes, without waiting for one that is thinking."""
        self._is_closed = True
        self._drop_match()

    def warm_up(self) -> None:
        """Load each bot, and compile what a move and a hint need, before anyone waits for them."""
        rules = self._trial_rules
        with TemporaryDirectory() as folder:
            for number, spec in enumerate(self._trial_bots):
                path = Path(folder, f"{number}.json")
                with closing(Match.open(path, [spec], rules, move_timeout=self._timeout)) as trial:
                    while is_built_in(spec) and not trial.game.is_over:
                        advised = next(iter(trial.hint("win")))
                        trial.move(advised)

    def has_seat(self, visitor: Visitor) -> bool:
        """Say whether `visitor` is the host, or a guest who has a seat."""
        now = self.now
        return visitor == HOST or bool(now and seating.seat_of(now.saved, visitor) is not None)

    def state(self, visitor: Visitor) -> Data | None:
        """Give the game as `visitor` sees it, or None if there is no game."""
        with self._lock:
            if not self.now:
                return None
            now = self._open_match().now
        seat = own_seat(now.saved, visitor)
        return game_data(now, seat, opening_frames(now.game, seat))

    def move(self, visitor: Visitor, turn: str, move: int | str) -> Data:
        """Make a move at the position marked `turn`, and give the game with the bots' answers."""
        with self._lock:
            match = self._open_match()
            before = match.game
            seat = _seat_to_act(match.now, visitor, turn)
            is_a_bid = not isinstance(move, str)
            if is_a_bid != before.round.is_bidding:
                raise BadInput("a bid is a number, and a card is text such as QS")
            parsed = Card.parse(move) if isinstance(move, str) else move
            checked = match.view.checked_move(parsed)
            with self._stuck_on_failure():
                match.move(checked)
            after = match.now
        return game_data(after, seat, [*frames_between(before, after.game, seat)])

    def hint(self, visitor: Visitor, turn: str, goal: str) -> list[Data]:
        """Value the moves of `visitor` at the position marked `turn`."""
        now = self._snapshot()
        seat = _seat_to_act(now, visitor, turn)
        self._check_hints_are_on()
        hints = advice.hints(now.game, seat, goal)
        self._check_hints_are_on()  # they may have been turned off while this one was worked out
        return hints

    def review(self, visitor: Visitor, game_id: str | None, round_index: int | None) -> Data:
        """Review the moves of `visitor` in one finished round, or in all of them."""
        now = self._snapshot(game_id)
        return advice.costliest(now, own_seat(now.saved, visitor), round_index)

    def rating(self, visitor: Visitor, game_id: str | None) -> Data | None:
        """Rate `visitor` in the game that has this id, or else in the present one."""
        now = self._snapshot(game_id)
        return advice.rating(now, own_seat(now.saved, visitor))

    def record(self, visitor: Visitor, game_id: str | None) -> bytes:
        """Give the record of a finished game, to someone who had a seat in it."""
        saved, game = self._snapshot(game_id)
        own_seat(saved, visitor)  # raises for anyone who had no seat
        if not game.is_over:
            raise Refused("movedOn", "only a finished game has a record")
        with TemporaryDirectory() as folder:
            file = Path(folder, "record.jsonl")
            write_records(file, [game.record()])
            return file.read_bytes()

    def sit(self, visitor: Visitor, seat: int | None, typed_name: str) -> None:
        """Seat a guest, or have them wait.

        Args:
            visitor: The guest.
            seat: The seat that they chose, or None to wait for the host to give them one. A freed
                seat that has their name comes before either.
            typed_name: Their name.

        Raises:
            Refused: They have a seat already, or cannot have that seat or that name.
        """
        with self._lock:
            if self.has_seat(visitor):
                raise Refused("seatTaken", "you already have a seat")
            name = seating.checked_name(typed_name)
            kept_seat = seating.seat_kept_for(self.now.saved, name) if self.now else None
            chosen_seat = seat if kept_seat is None else kept_seat
            if chosen_seat is None:
                self.table.add_waiting(visitor, name)
                self.on_change()
            else:
                self._rearrange(
                    lambda saved: seating.with_seat_taken(saved, visitor, chosen_seat, name)
                )

    # The routes let only the host call the public methods below.

    def start(
        self,
        bots: Sequence[str],
        rules: Mapping[str, Any],
        seat: int,
        guests: Sequence[tuple[int, Visitor | None]] = (),
        name: str | None = None,
        hints: bool | None = None,
    ) -> Data | None:
        """Deal a new game, and put any other away.

        Args:
            bots: Names of bots on offer, for the seats that are not people's.
            rules: Settings of the rules.
            seat: The host's seat.
            guests: Seats, each with the friend who is to sit there, or None to leave it free.
            name: The host's name, or None to keep it.
            hints: Whether hints are on, or None to keep them as they are.

        Returns:
            The game as the host sees it.

        Raises:
            Refused: The rules cannot be played, the seating is impossible, or a bot fails.
        """
        specs = [self.table.spec_of(bot) for bot in bots]
        try:
            settings = read_settings("rule", rules, RULE_KEYS)
            settings["players"] = 1 + len(bots) + len(guests)
            table_rules = Rules(**settings)
        except BadInput as error:
            raise Refused("badRules", str(error)) from None
        with self._lock:
            # A seed short enough to type could be found from the cards that the page is shown.
            seed = secrets.randbelow(MAX_SEED) if self._seed is None else self._seed
            hints_are_on = self.table.hints if hints is None else hints
            saved = SavedGame(
                table_rules,
                seed,
                seat,
                specs,
                guests=self.table.guests(guests),
                hints=hints_are_on,
                id=new_id(),
                date=date_now(),
            )
            saved.check()
            if name:
                saved = seating.with_host_named(saved, name)
            saved = self._with_host_known(saved)
            self.table.forget_flags()
            with self._stuck_on_failure():
                self._start_match(saved, new=True)
            self._seed = None
            return self.state(HOST)

    def end(self) -> None:
        """Put the game away, and leave the table without one."""
        with self._lock, self._stuck_on_failure():
            self._drop_match()
            put_away(self._path)
            self._publish(None)

    def earlier_games(self) -> list[Data]:
        """Describe every game that has been put away, the last played first."""
        with self._lock:
            games = earlier_games(self._path)
        return [earlier_game_data(each, self._bots_to_name(each)) for each in games]

    def earlier_record(self, file: str) -> bytes:
        """Give the record in `file`. An unfinished game's file would give away its cards."""
        earlier = self._find_earlier_game(file)
        if earlier.saved:
            raise Refused("movedOn", "only a finished game has a record")
        with file_errors("read", earlier.path):
            return earlier.path.read_bytes()

    def reopen(self, file: str) -> Data | None:
        """Go on with the game that is set aside in `file`, and give it as the host sees it."""
        with self._lock:
            earlier = self._find_earlier_game(file)
            if earlier.saved is None:
                raise Refused("badFile", "that game is finished")
            if self._bots_to_name(earlier):
                raise Refused("botsNotNamed", "the command line must name that game's bots")
            saved = attrs.evolve(earlier.saved, hints=earlier.saved.hints and self.table.hints)
            with locked(earlier.path), self._stuck_on_failure():
                self._start_match(saved, new=True, taken_from=earlier.path)
            return self.state(HOST)

    def delete(self, file: str, stamp: str) -> None:
        """Delete the earlier game in `file`, if it is still the one listed with `stamp`."""
        with self._lock:
            earlier = self._find_earlier_game(file)
            if earlier.stamp != stamp:
                raise Refused("badFile", "that file now holds another game")
            # It may be the saved game of another table in this folder.
            with locked(earlier.path), file_errors("remove", earlier.path):
                earlier.path.unlink()

    def give_seat(self, seat: int, person: Visitor) -> None:
        """Seat a `person` who is waiting, in a `seat` that is free or in which a bot plays."""
        with self._lock:
            waiting = self.table.waiting.get(person)
            if waiting is None:
                raise Refused("notWaiting", "that person is no longer waiting")

            def seat_person(saved: SavedGame) -> SavedGame:
                seated = seating.with_seat_given(saved, person, seat, waiting.name)
                return self._with_host_known(seated)

            self._rearrange(seat_person)

    def change_seat(self, seat: int, change: seating.SeatChange) -> None:
        """Free a guest's seat, have a bot stand in there, or give it back."""
        self._rearrange(lambda saved: seating.with_seat_changed(saved, seat, change))

    def allow_hints(self, allowed: bool) -> None:
        """Turn hints on or off for everyone."""
        self._rearrange(lambda saved: attrs.evolve(saved, hints=allowed))

    def _check_hints_are_on(self) -> None:
        if not self.table.hints:
            raise Refused("hintsOff", "the host has turned hints off")

    def _with_host_known(self, saved: SavedGame) -> SavedGame:
        """Give the host a name that others can read, once a game has guests."""
        if saved.guests and saved.name == YOU:
            return attrs.evolve(saved, name=self.table.host_name or _UNNAMED_HOST)
        return saved

    def _find_earlier_game(self, file: str) -> EarlierGame:
        for earlier in earlier_games(self._path):
            if earlier.path.name == file:
                return earlier
        raise Refused("badFile", "no such game is set aside here")

    def _bots_to_name(self, earlier: EarlierGame) -> list[str]:
        """List a game's bots that need consent, which a page cannot give."""
        bots = earlier.saved.bots if earlier.saved else []
        return needing_consent(bots, self.table.offered.values())

    def _rearrange(self, change: Callable[[SavedGame], SavedGame]) -> None:
        """Go on with the game that `change` makes of the present one."""
        with self._lock:
            match = self._open_match()
            saved = change(match.now.saved)
            with self._stuck_on_failure():
                match.rearrange(saved)

    def _snapshot(self, game_id: str | None = None) -> Snapshot:
        """Give the present game, or the recently finished one that has this id."""
        now = self.now
        if now and game_id in (None, now.saved.id):
            return now
        if game_id is None:
            raise Refused("movedOn", "no game has been started")
        finished = self._finished.get(game_id)
        if finished is None:
            raise Refused("gameGone", "that game has been put away, beside the saved one")
        return finished

    def _open_match(self) -> Match:
        """Give the match. After a failure its bots are loaded again, as they may be mended."""
        if self._match is None:
            saved = self._snapshot().saved
            with self._stuck_on_failure():
                return self._start_match(saved, new=False)
        return self._match

    def _start_match(self, saved: SavedGame, *, new: bool, taken_from: Path | None = None) -> Match:
        """Start a match in place of any other. The keywords are those of `Match.begin`."""
        self._drop_match()
        match = Match(saved, self._path, self._timeout, self._publish)
        self._match = match
        try:
            match.begin(new=new, taken_from=taken_from)
        except BaseException:
            self._drop_match()
            raise
        return match

    def _drop_match(self) -> None:
        match = self._match
        self._match = None
        if match:
            match.close()

    def _publish(self, now: Snapshot | None) -> None:
        """Make `now` the game that readers see, and tell the pages."""
        if now:
            self.table.follow(now.saved)
        self.now = now
        self.is_stuck = False
        self.was_ended = now is None
        if now and now.game.is_over:
            room_for_others = _GAMES_REMEMBERED - 1
            kept = list(self._finished.items())[-room_for_others:]
            self._finished = dict(kept) | {now.saved.id: now}
        self.on_change()

    @contextmanager
    def _stuck_on_failure(self) -> Iterator[None]:
        """Print a failure, but tell pages only that the game is stuck: errors may reveal cards."""
        try:
            yield
        except Exception as error:
            if not self._is_closed:
                if not isinstance(error, AscenseurError):
                    raise
                print(f"Error: {printable_lines(str(error))}", file=sys.stderr)
                self._drop_match()
                self.is_stuck = self.now is not None
                self.on_change()
            message = "the game cannot go on; the terminal where the server runs says why"
            raise Refused("stuck", message) from error


def _seat_to_act(now: Snapshot, visitor: Visitor, turn: str) -> int:
    """Give the seat of `visitor`, or refuse unless it is their move at the position `turn`."""
    seat = own_seat(now.saved, visitor)
    if now.game.to_act != seat or now.is_played_by_bot(seat) or turn != turn_mark(now, seat):
        raise Refused("movedOn", "the game has moved on since that position")
    return seat
