"""A game among people and bots, which is saved after every move."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from ...analysis.advice import Advice
from ...batch.views import ViewBatch
from ...engine.game import Game
from ...engine.round import Round
from ...engine.rules import Rules
from ...engine.seeds import checked_seed
from ...engine.view import View
from ...errors import AscenseurError, BadInput
from ...players.adapters import Seats
from ...players.names import by_name
from ...runtime.client import BotFailed, BotPool
from ...runtime.watchdog import DEFAULT_MOVE_TIMEOUT
from ...storage.files import file_errors
from .. import saves
from ..saves import date_now, new_id
from .review import hint
from .saved_bots import Consent, check_consent, nobody_to_ask
from .saved_game import SavedGame, put_away

DEFAULT_BOT = "expert"  # which also stands in for a person who has gone
_USUAL_PLAYERS = 4
_ONLY_SEAT = np.zeros(1, np.int64)  # the seat ids to pass to a bot that plays a single seat


class Snapshot(NamedTuple):
    """A match at one moment, which another thread may read while it goes on."""

    saved: SavedGame
    game: Game

    def is_played_by_bot(self, seat: int) -> bool:
        """Say whether a bot moves for `seat`, as its own or as a guest's stand-in."""
        has_stand_in = any(each.seat == seat and each.has_stand_in for each in self.saved.guests)
        return has_stand_in or seat in self.saved.bot_seats


class Match:
    """A game being played, with its bots loaded.

    Call `open`, and then `move` until the game is over. The bots answer within each call, so that
    it is then always a person's turn. Users' bots play in other processes, which `close` ends.
    """

    def __init__(
        self,
        saved: SavedGame,
        path: Path,
        move_timeout: float,
        on_change: Callable[[Snapshot], object] = lambda _: None,
    ) -> None:
        """Prepare a match, which `begin` then starts.

        Args:
            saved: The game.
            path: Where to save it.
            move_timeout: The seconds that a bot may take over a move.
            on_change: Is called after each move or other change has been saved.
        """
        self.path = path
        self.seat = saved.seat
        self._on_change = on_change
        self._pool = BotPool(move_timeout)
        self._bots: dict[int, _Opponent] = {}
        saved = attrs.evolve(saved, id=saved.id or new_id())
        self.now = Snapshot(saved, Game(saved.rules, saved.seed, saved.names))
        self.earlier_game: Path | None = None  # where a game that this one replaced is kept

    @classmethod
    def open(
        cls,
        path: Path,
        bots: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        seat: int | None = None,
        seed: int | None = None,
        *,
        new: bool = False,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
        consent: Consent = nobody_to_ask,
    ) -> Match:
        """Resume one person's game at `path`, which must agree with what is given, or start one.

        Args:
            path: Where the game is saved.
            bots: Specs, one for all the other seats or one for each.
            rules: Settings of the rules.
            seat: The person's seat.
            seed: What fixes the deals.
            new: Whether to set a saved game aside and start another.
            move_timeout: The seconds that a bot may take over a move.
            consent: Asks the user about saved bots that are neither harmless nor among `bots`.

        Returns:
            The match, at the person's turn or at its end.
        """
        settings = dict(rules or {})
        is_resumed = path.exists() and not new
        if is_resumed:
            saved = _load_matching_game(path, list(bots), settings, seat, seed)
            check_consent(path, saved.bots, bots, consent)
        else:
            saved = _new_game(list(bots), settings, seat, seed)
        match = cls(saved, path, move_timeout)
        with ExitStack() as on_failure:
            on_failure.callback(match.close)
            match.begin(new=not is_resumed)
            on_failure.pop_all()
        return match

    def begin(self, *, new: bool, taken_from: Path | None = None) -> None:
        """Load the bots, and play until it is a person's turn.

        Nothing changes on disk until the bots have loaded.

        Args:
            new: Whether another game may be at the path, which is then put away first.
            taken_from: A file in which this game was set aside, to be moved to the path.
        """
        saved = self.now.saved
        for seat, (name, spec) in zip(saved.bot_seats, by_name(saved.bots).items(), strict=True):
            self._bots[seat] = _Opponent(self._pool.player(spec, name))
        for guest in saved.guests:
            self._bots[guest.seat] = _Opponent(self._pool.player(DEFAULT_BOT))
        if new:
            self.earlier_game = put_away(self.path)
        if taken_from:
            with file_errors("rename", taken_from):
                taken_from.rename(self.path)
        self._save_and_announce(saved, saved.replayed())
        self._remind_bots(saved)
        self._let_bots_play()

    def close(self) -> None:
        """End the bots' processes."""
        self._pool.close()

    @property
    def game(self) -> Game:
        """The game as it stands."""
        return self.now.game

    @property
    def view(self) -> View:
        """The view of the seat whose turn it is, or the host's once the game is over."""
        return self.game.view(self.seat if self.game.to_act is None else self.game.to_act)

    @property
    def just_finished(self) -> Round | None:
        """The round that has ended since the host's last move, if one has."""
        return unseen_result(self.game, self.seat)

    def move(self, move: int) -> None:
        """Make a person's bid or card, and let the bots answer."""
        self._make_move(self.view.checked_move(move))
        self._let_bots_play()

    def rearrange(self, saved: SavedGame) -> None:
        """Continue as `saved`: the same game, with a change of people, stand-ins or hints."""
        taken_by_people = set(self.now.saved.bot_seats) - set(saved.bot_seats)
        for seat in taken_by_people:  # a guest may leave, so each such seat needs a stand-in
            self._bots[seat] = _Opponent(self._pool.player(DEFAULT_BOT))
        has_same_names = saved.names == self.now.saved.names
        self._save_and_announce(saved, self.game if has_same_names else saved.replayed())
        self._let_bots_play()

    def hint(self, goal: str = "points") -> Advice:
        """Advise the person whose turn it is, for the `goal` of "points" or "win"."""
        return hint(self.view, goal)

    def finish(self) -> Path:
        """Leave a record of the finished game in place of the saved one, and say where."""
        self.now.saved.save(self.path)  # in case it has been moved away
        kept = put_away(self.path)
        assert kept
        return kept

    def _remind_bots(self, saved: SavedGame) -> None:
        """Take the bots through the saved moves, since a bot may remember what it has seen."""
        game = Game(saved.rules, saved.seed, saved.names)
        for move in chain.from_iterable(saved.moves):
            seat = game.to_act
            if seat is not None and seat in self._bots:
                self._bots[seat].remind(game.view(seat))
            before = game
            game = game.move(move)
            self._show_round_if_over(before, game)

    def _let_bots_play(self) -> None:
        while True:
            seat = self.game.to_act
            if seat is None or not self.now.is_played_by_bot(seat):
                return
            self._make_move(self._bots[seat].move(self.view))

    def _make_move(self, move: int) -> None:
        saved, before = self.now
        round_index = len(before.rounds)
        moves_in_round = [int(each) for each in (*before.round.moves, move)]
        moves = [*saved.moves[:round_index], moves_in_round]
        guest = saved.guest_at(self.view.seat)
        if guest and guest.has_stand_in:
            place = (round_index, len(before.round.moves))
            saved = saved.with_guest(attrs.evolve(guest, others_moves=(*guest.others_moves, place)))
        self._save_and_announce(attrs.evolve(saved, moves=moves), before.move(move))
        self._show_round_if_over(before, self.game)

    def _save_and_announce(self, saved: SavedGame, game: Game) -> None:
        """Save a change and only then announce it, so that nobody sees a move that may be lost."""
        saved.save(self.path)
        self.now = Snapshot(saved, game)
        self._on_change(self.now)

    def _show_round_if_over(self, before: Game, after: Game) -> None:
        if len(after.rounds) > len(before.rounds):
            for seat, bot in self._bots.items():
                bot.round_over(after.view_of_last_round(seat))


def unseen_result(game: Game, seat: int) -> Round | None:
    """Give the round that has ended since the last move of `seat`, if one has."""
    is_news = game.rounds and (game.is_over or game.round.bids[seat] is None)
    return game.rounds[-1] if is_news else None


class _Opponent:
    """A bot in one seat. If it fails, the error says that the game is saved."""

    def __init__(self, seats: Seats) -> None:
        self._seats = seats

    def move(self, view: View) -> int:
        with _failure_explained():
            return int(self._seats.act(ViewBatch.from_views([view]), _ONLY_SEAT)[0])

    def remind(self, view: View) -> None:
        """Show a bot that may have a memory what it saw before the game was resumed."""
        if not self._seats.answers_in_batches:
            self.move(view)  # the move itself is already saved, so the answer is dropped

    def round_over(self, view: View) -> None:
        if self._seats.learns:
            with _failure_explained():
                self._seats.round_over(ViewBatch.from_views([view]), _ONLY_SEAT)


@contextmanager
def _failure_explained() -> Iterator[None]:
    """Reword a bot's failure for a player, without the position, which shows the bot's hand."""
    try:
        yield
    except BotFailed as failed:
        raise AscenseurError(
            f"{failed.name} failed ({failed.reason}). The game is saved: mend the bot, and the "
            "same command resumes it"
        ) from failed


def _new_game(
    bots: list[str], rules: dict[str, Any], seat: int | None, seed: int | None
) -> SavedGame:
    players = len(bots) + 1 if len(bots) > 1 else _USUAL_PLAYERS
    table_rules = Rules(**{"players": players, **rules})
    specs = _one_spec_per_seat(bots or [DEFAULT_BOT], table_rules)
    game = SavedGame(
        table_rules, checked_seed(seed), seat or 0, specs, id=new_id(), date=date_now()
    )
    game.check()
    return game


def _load_matching_game(
    path: Path, bots: list[str], rules: dict[str, Any], seat: int | None, seed: int | None
) -> SavedGame:
    """Load the game at `path`, and refuse it unless it agrees with all else that is given."""
    game = SavedGame.load(path)
    if game.guests:
        raise BadInput(f"{path} holds a game of several people; ascenseur web --lan resumes it")
    saves.check_same_rules(path, game.rules, rules)
    same_bots = not bots or _one_spec_per_seat(bots, game.rules) == game.bots
    if not same_bots or seat not in (None, game.seat) or seed not in (None, game.seed):
        raise BadInput(
            f"{path} holds a game with other bots, seat or seed; drop those, or add --new"
        )
    return game


def _one_spec_per_seat(specs: list[str], rules: Rules) -> list[str]:
    """Repeat a lone spec for every seat but the person's."""
    return specs * (rules.players - 1) if len(specs) == 1 else specs
