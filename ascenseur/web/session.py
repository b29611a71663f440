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

from ..engine.cards import Card
from ..engine.rules import Rules
from ..engine.seeds import MAX_SEED
from ..errors import AscenseurError, BadInput, unknown
from ..players.loading import is_built_in
from ..players.names import by_name
from ..players.registry import BOTS, registered
from ..reporting.text import printable_lines
from ..runtime.watchdog import DEFAULT_MOVE_TIMEOUT
from ..storage.records import write_records
from ..storage.settings import RULE_KEYS, read_settings, rules_to_dict
from ..table.earlier_games import games_set_aside, put_away
from ..table.identity import date_now, new_id
from ..table.match import DEFAULT_BOT, Match, Snapshot
from ..table.saved_bots import Consent, check_consent, needing_consent, nobody_to_ask
from ..table.saved_game import Guest, SavedGame
from . import advice, seating
from .frames import Data, frames_between, game_data, opening_frames, turn_mark
from .refusals import Refused
from .seating import HOST, Visitor, own_seat

_GAMES_REMEMBERED = 20  # finished ones, for the tabs that still show them


class Session:
    """Changes are made one at a time. Whatever only reads takes `now`, and waits for nothing."""

    def __init__(
        self,
        path: Path,
        bots: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
        consent: Consent = nobody_to_ask,
    ) -> None:
        """`bots` are specs to offer, `rules` are settings to propose, and `seed` deals one game."""
        self._path, self._seed, self._timeout = path, seed, move_timeout
        specs = list(dict.fromkeys([*bots, *_built_in_bots()]))
        self._offered = dict(zip(by_name(specs), specs, strict=True))
        self._proposed = _as_proposed(dict(rules or {}))
        self._lock, self._is_closed = RLock(), False
        self._match: Match | None = None
        self._finished: dict[str | None, Snapshot] = {}
        self.now: Snapshot | None = None
        self.is_stuck = False
        self.company: list[Guest] = []  # of the last game that had any, for the next
        self.on_change: Callable[[], object] = lambda: None
        if path.exists():
            saved = SavedGame.load(path)
            check_consent(path, saved.bots, bots, consent)
            self._play(saved, new=False)

    def close(self) -> None:
        """It does not wait for a bot that is thinking."""
        self._is_closed = True
        self._drop_match()

    def warm_up(self) -> None:
        """Load each bot, and compile what a move and a hint need, before anyone waits for them."""
        rules = self._proposed | {"schedule": [1], "peak": None}
        with TemporaryDirectory() as folder:
            for number, spec in enumerate(self._offered.values()):
                path = Path(folder, f"{number}.json")
                with closing(Match.open(path, [spec], rules, move_timeout=self._timeout)) as trial:
                    while is_built_in(spec) and not trial.game.is_over:
                        trial.move(next(iter(trial.hint("win"))))

    def has_seat(self, visitor: Visitor) -> bool:
        now = self.now
        return visitor == HOST or bool(now and seating.seat_of(now.saved, visitor) is not None)

    def state(self, visitor: Visitor) -> Data | None:
        with self._lock:
            if not self.now:
                return None
            now = self._opened().now
        seat = own_seat(now.saved, visitor)
        return game_data(now, seat, opening_frames(now.game, seat))

    def move(self, visitor: Visitor, turn: str, move: int | str) -> Data:
        with self._lock:
            match = self._opened()
            before, seat = match.game, _seat_to_act(match.now, visitor, turn)
            if isinstance(move, str) == before.round.is_bidding:
                raise BadInput("a bid is a number, and a card is text such as QS")
            checked = match.view.checked_move(Card.parse(move) if isinstance(move, str) else move)
            with self._stuck_on_failure():
                match.move(checked)
            after = match.now
        return game_data(after, seat, [*frames_between(before, after.game, seat)])

    def hint(self, visitor: Visitor, turn: str, goal: str) -> list[Data]:
        now = self._game()
        seat = _seat_to_act(now, visitor, turn)
        if not now.saved.hints:
            raise Refused("hintsOff", "the host has turned hints off")
        return advice.hints(now.game, seat, goal)

    def review(self, visitor: Visitor, game_id: str | None, round_index: int | None) -> list[Data]:
        saved, game = self._game(game_id)
        return advice.costliest(game, own_seat(saved, visitor), round_index)

    def rating(self, visitor: Visitor, game_id: str | None) -> Data:
        saved, game = self._game(game_id)
        return advice.rating(game, own_seat(saved, visitor))

    def record(self, visitor: Visitor, game_id: str | None) -> bytes:
        saved, game = self._game(game_id)
        own_seat(saved, visitor)
        if not game.is_over:
            raise Refused("movedOn", "only a finished game has a record")
        with TemporaryDirectory() as folder:
            write_records(file := Path(folder, "record.jsonl"), [game.record()])
            return file.read_bytes()

    def sit(self, visitor: Visitor, seat: int, name: str) -> None:
        self._rearrange(lambda saved: seating.with_seat_taken(saved, visitor, seat, name))

    # The routes leave the rest to the host alone.

    def choices(self) -> Data:
        return {"bots": list(self._offered), "rules": self._proposed}

    def start(
        self,
        bots: Sequence[str],
        rules: Mapping[str, Any],
        seat: int,
        guests: Sequence[tuple[int, str]] = (),
        name: str | None = None,
        hints: bool = True,
    ) -> Data | None:
        """`guests` are seats, each with the name of one who keeps playing, or none."""
        for bot in set(bots) - set(self._offered):
            raise unknown("bot", bot, self._offered)
        try:
            settings = read_settings("rule", rules, RULE_KEYS)
            settings["players"] = 1 + len(bots) + len(guests)
            chosen = Rules(**settings)
        except BadInput as error:
            raise Refused("badRules", str(error)) from None
        with self._lock:
            # A seed short enough to type could be found from the cards that the page is shown.
            seed = secrets.randbelow(MAX_SEED) if self._seed is None else self._seed
            specs, people = [self._offered[b] for b in bots], seating.invited(guests, self.company)
            saved = SavedGame(
                chosen, seed, seat, specs, guests=people, hints=hints, id=new_id(), date=date_now()
            )
            saved.check()
            if name or guests:
                saved = seating.with_host_named(saved, name or "Host")
            with self._stuck_on_failure():
                self._play(saved, new=True)
            self._seed = None
            return self.state(HOST)

    def end(self) -> None:
        with self._lock, self._stuck_on_failure():
            self._drop_match()
            put_away(self._path)
            self._show(None)

    def earlier_games(self) -> list[Data]:
        return [
            {"file": path.name, "date": saved.date, "names": saved.names}
            | {"round": max(len(saved.moves), 1), "rounds": len(saved.rules.hand_sizes)}
            for path, saved in self._set_aside().items()
        ]

    def reopen(self, file: str) -> Data | None:
        with self._lock:
            path = self._path.parent / file
            if (saved := self._set_aside().get(path)) is None:
                raise Refused("badFile", "no such game is set aside here")
            with self._stuck_on_failure():
                self._play(saved, new=True, taken_from=path)
            return self.state(HOST)

    def change_seat(self, seat: int, change: seating.SeatChange) -> None:
        self._rearrange(lambda saved: seating.with_seat_changed(saved, seat, change))

    def allow_hints(self, allowed: bool) -> None:
        self._rearrange(lambda saved: attrs.evolve(saved, hints=allowed))

    def _set_aside(self) -> dict[Path, SavedGame]:
        """A page may run only the bots on offer, through an earlier game as through a new one."""
        return {
            path: saved
            for path, saved in games_set_aside(self._path).items()
            if not needing_consent(saved.bots, self._offered.values())
        }

    def _rearrange(self, changed: Callable[[SavedGame], SavedGame]) -> None:
        with self._lock:
            match = self._opened()
            saved = changed(match.now.saved)
            with self._stuck_on_failure():
                match.rearrange(saved)

    def _game(self, game_id: str | None = None) -> Snapshot:
        now = self.now
        if now and game_id in (None, now.saved.id):
            return now
        if game_id is None:
            raise Refused("movedOn", "no game has been started")
        if (finished := self._finished.get(game_id)) is None:
            raise Refused("gameGone", "that game has been put away, beside the saved one")
        return finished

    def _opened(self) -> Match:
        """After a failure the bots are loaded again, in case they have been mended."""
        if self._match is None:
            saved = self._game().saved
            with self._stuck_on_failure():
                return self._play(saved, new=False)
        return self._match

    def _play(self, saved: SavedGame, *, new: bool, taken_from: Path | None = None) -> Match:
        self._drop_match()
        match = self._match = Match(saved, self._path, self._timeout, self._show)
        try:
            match.begin(new=new, taken_from=taken_from)
        except BaseException:
            self._drop_match()
            raise
        return match

    def _drop_match(self) -> None:
        match, self._match = self._match, None
        if match:
            match.close()

    def _show(self, now: Snapshot | None) -> None:
        self.now, self.is_stuck = now, False
        if now and now.saved.guests:
            self.company = [guest for guest in now.saved.guests if guest.holder]
        if now and now.game.is_over:
            kept = list(self._finished.items())[1 - _GAMES_REMEMBERED :]
            self._finished = dict(kept) | {now.saved.id: now}
        self.on_change()

    @contextmanager
    def _stuck_on_failure(self) -> Iterator[None]:
        """Of a bot or the disk. The cause may show a hidden card, so a page is not told it."""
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
    seat = own_seat(now.saved, visitor)
    if now.game.to_act != seat or now.is_played_by_bot(seat) or turn != turn_mark(now, seat):
        raise Refused("movedOn", "the game has moved on since that position")
    return seat


def _built_in_bots() -> list[str]:
    """Another package's bots are programs too, and are offered only when named."""
    own = filter(is_built_in, registered(BOTS))
    return sorted(own, key=lambda name: name != DEFAULT_BOT)


def _as_proposed(settings: dict[str, Any]) -> Data:
    """Only what was given, so that the rest follows whatever is then chosen in the page."""
    checked = rules_to_dict(Rules(**settings))
    return {key: value for key, value in checked.items() if key in {*settings, "players"}}
