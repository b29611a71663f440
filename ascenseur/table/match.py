"""A person's game against bots, which is saved after each of their moves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..batch.views import ViewBatch
from ..engine.game import Game
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.seeds import checked_seed
from ..engine.view import View
from ..errors import AscenseurError, BadInput
from ..players.game import move_among, play_on
from ..players.names import by_name
from ..players.seats import Seats
from ..players.values import MoveValue, evaluate_moves, objective_for, ranked
from ..storage.records import write_records
from ..workers.hosting import BotFailed, Host
from ..workers.jobs import DEFAULT_MOVE_TIMEOUT
from . import saves
from .saved_game import SavedGame

DEFAULT_BOT = "expert"
_HINT_SAMPLES = 1_000
_ONLY_SEAT = np.zeros(1, np.int64)


class Match:
    """After `open` and after each `move`, it is the person's turn or the game is over.

    Users' bots play in a worker, which `close` ends.
    """

    def __init__(self, saved: SavedGame, path: Path, host: Host) -> None:
        """Loads the bots, and changes nothing on disk."""
        self.path, self.seat, self._saved = path, saved.seat, saved
        self._host = host
        bots = by_name(saved.bots)
        names = list(bots)
        names.insert(saved.seat, "You")
        self.game = Game(saved.rules, saved.seed, names)
        others = [seat for seat in range(saved.rules.players) if seat != saved.seat]
        self._bots = {
            seat: _Opponent(host.seats(spec, names[seat]))
            for seat, spec in zip(others, bots.values(), strict=True)
        }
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
    ) -> Match:
        """Resume the game at `path`, which must agree with whatever is given, or start one there.

        `bots` are specs, one for all the other seats or one each. `rules` are settings.
        """
        is_resumed = path.exists() and not new
        settings = list(bots), dict(rules or {}), seat, seed
        saved = _resumed(path, *settings) if is_resumed else _new_game(*settings)
        with ExitStack() as on_failure:
            match = cls(saved, path, on_failure.enter_context(Host(move_timeout)))
            if path.exists() and not is_resumed:
                match.earlier_game = saves.set_aside(path)
            saved.save(path)
            match._catch_up()
            on_failure.pop_all()
        return match

    def close(self) -> None:
        self._host.close()

    @property
    def view(self) -> View:
        return self.game.view(self.seat)

    @property
    def just_finished(self) -> Round | None:
        """The round that has ended since the person's last move, if one has."""
        is_news = 0 < len(self._saved.moves) <= len(self.game.rounds)
        return self.game.rounds[-1] if is_news else None

    def move(self, move: int) -> None:
        """Make the person's bid or card, save the game, and let the bots answer."""
        after = self.game.move(self.view.checked_move(move))
        begun = (
            after.rounds
            if len(after.rounds) > len(self.game.rounds)
            else (*after.rounds, after.round)
        )
        self._saved.moves = [[int(made) for made in each.moves] for each in begun]
        self._saved.save(self.path)
        self.game = play_on(move_among(self.game, move, self._bots), self._bots)

    def hint(self, goal: str = "points") -> dict[int, MoveValue]:
        """What each of the person's legal moves is worth, best first.

        That is in expected points, or in the percentage of games won if the `goal` is "win".
        """
        return ranked(
            self.view, evaluate_moves(self.view, _HINT_SAMPLES, objective=objective_for(goal))
        )

    def finish(self) -> Path:
        """Leave a record of the finished game in place of the saved one, and say where."""
        kept = saves.unused_path(self.path.with_name(f"{self.path.stem}-record.jsonl"))
        write_records(kept, [self.game.record()])
        self.path.unlink()
        return kept

    def _catch_up(self) -> None:
        for move in (move for moves in self._saved.moves for move in moves):
            if (seat := self.game.to_act) is not None and seat in self._bots:
                self._bots[seat].remind(self.game.view(seat))
            self.game = move_among(self.game, move, self._bots)
        self.game = play_on(self.game, self._bots)


class _Opponent:
    """A bot in one seat, whose failure says that nothing is lost."""

    def __init__(self, seats: Seats) -> None:
        self._seats = seats

    def bid(self, view: View) -> int:
        with _nothing_lost():
            return int(self._seats.act(ViewBatch.from_views([view]), _ONLY_SEAT)[0])

    play = bid

    def remind(self, view: View) -> None:
        """Show a bot that may have a memory what it saw before the game was resumed."""
        if not self._seats.answers_in_batches:
            self.bid(view)

    def round_over(self, view: View) -> None:
        if self._seats.learns:
            with _nothing_lost():
                self._seats.round_over(ViewBatch.from_views([view]), _ONLY_SEAT)


@contextmanager
def _nothing_lost() -> Iterator[None]:
    """The position is left out, since it shows the bot's hand."""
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
    chosen = Rules(**{"players": len(bots) + 1 if len(bots) > 1 else 4, **rules})
    game = SavedGame(
        chosen, checked_seed(seed), seat or 0, _one_a_seat(bots or [DEFAULT_BOT], chosen)
    )
    game.check()
    return game


def _resumed(
    path: Path, bots: list[str], rules: dict[str, Any], seat: int | None, seed: int | None
) -> SavedGame:
    game = SavedGame.load(path)
    saves.check_same_rules(path, game.rules, rules)
    same_bots = not bots or _one_a_seat(bots, game.rules) == game.bots
    if not same_bots or seat not in (None, game.seat) or seed not in (None, game.seed):
        raise BadInput(
            f"{path} holds a game with other bots, seat or seed; drop those, or add --new"
        )
    return game


def _one_a_seat(specs: list[str], rules: Rules) -> list[str]:
    return specs * (rules.players - 1) if len(specs) == 1 else specs
