"""The one game that a server holds, and what a page may ask of it."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..engine.cards import Card
from ..engine.game import GameRecord
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.seeds import MAX_SEED
from ..errors import AscenseurError, BadInput, unknown, whole_number
from ..players.loading import is_built_in
from ..players.names import by_name
from ..players.registry import BOTS, registered
from ..reporting.views import move_text
from ..storage.records import write_records
from ..storage.settings import RULE_KEYS, read_settings, rules_to_dict
from ..table.match import DEFAULT_BOT, Match
from ..table.review import Mark, review, worst
from ..workers.jobs import DEFAULT_MOVE_TIMEOUT
from .frames import Data, frame, frames_between, game_data, move_data, turn_mark

_REVIEWER, _REVIEW_SAMPLES = "heuristic", 400
_NOISE = 0.1  # points, below which a loss is not worth showing


class OutOfStep(BadInput):
    """A request for a game that has since moved on, or is not there yet."""


class GameStuck(AscenseurError):
    """A bot or the disk has failed. The cause may show a hidden card, so a page is not told it."""


class Session:
    """Its methods take and give the page's data. One is called at a time."""

    def __init__(
        self,
        path: Path,
        bots: Sequence[str] = (),
        rules: Mapping[str, Any] | None = None,
        seed: int | None = None,
        move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    ) -> None:
        """`bots` are specs to offer, `rules` are settings to propose, and `seed` deals one game."""
        self._path, self._seed, self._timeout = path, seed, move_timeout
        specs = list(dict.fromkeys([*bots, *_built_in_bots()]))
        self._offered = dict(zip(by_name(specs), specs, strict=True))
        self._proposed = _as_proposed(dict(rules or {}))
        self._match: Match | None = None
        self._marks: dict[int, list[Mark]] = {}  # by round, once it has been reviewed
        if path.exists():
            self._match = Match.open(path, move_timeout=move_timeout)

    def close(self) -> None:
        if self._match:
            self._match.close()
        self._match = None

    def warm_up(self) -> None:
        """Load each bot, and compile what a move and a hint need, before anyone waits for them."""
        rules = self._proposed | {"schedule": [1], "peak": None}
        with TemporaryDirectory() as folder:
            for number, spec in enumerate(self._offered.values()):
                path = Path(folder, f"{number}.json")
                with closing(Match.open(path, [spec], rules, move_timeout=self._timeout)) as trial:
                    while is_built_in(spec) and not trial.game.is_over:
                        trial.move(next(iter(trial.hint("win"))))

    def choices(self) -> Data:
        return {"bots": list(self._offered), "rules": self._proposed}

    def state(self) -> Data | None:
        if not self._match and not self._path.exists():
            return None
        match = self._opened()
        news = [] if match.game.is_over or not match.just_finished else [match.just_finished]
        frames = [frame(position, match.seat) for position in (*news, match.game.round)]
        return game_data(match.game, match.seat, frames)

    def start(self, bots: Sequence[str], rules: Mapping[str, Any], seat: int) -> Data | None:
        """A game in progress is set aside, and a finished one is kept as a record."""
        for name in set(bots) - set(self._offered):
            raise unknown("bot", name, self._offered)
        settings = read_settings("rule", rules, RULE_KEYS)
        settings["players"] = len(bots) + 1
        whole_number("seat", seat, 0, Rules(**settings).players - 1)
        # A seed short enough to type could be found from the cards that the page is shown.
        seed = secrets.randbelow(MAX_SEED) if self._seed is None else self._seed
        if self._match and self._match.game.is_over:
            self._match.finish()
        self.close()
        self._seed, self._marks = None, {}
        self._opened([self._offered[name] for name in bots], settings, seat, seed, new=True)
        return self.state()

    def move(self, turn: str, move: int | str) -> Data:
        match = self._at(turn)
        before = match.game
        if isinstance(move, str) == before.round.is_bidding:
            raise BadInput("a bid is a number, and a card is text such as QS")
        checked = match.view.checked_move(Card.parse(move) if isinstance(move, str) else move)
        try:
            match.move(checked)
        except AscenseurError as error:
            self.close()  # the next request takes the game up from its file
            raise GameStuck(error) from error
        return game_data(match.game, match.seat, [*frames_between(before, match.game, match.seat)])

    def hint(self, turn: str, goal: str = "points") -> list[Data]:
        return [
            {"move": move_data(move), "points": value.points, "made": value.made}
            for move, value in self._at(turn).hint(goal).items()
        ]

    def review(self, round_index: int | None) -> list[Data]:
        """The person's costliest decisions in a finished round, or in all of them."""
        match = self._opened()
        rounds = match.game.rounds
        if round_index is not None:
            if not 0 <= round_index < len(rounds):
                raise OutOfStep("only a finished round can be reviewed")
            rounds = rounds[round_index : round_index + 1]
        marks = [mark for finished in rounds for mark in self._marks_in(finished, match)]
        return [_decision(mark, match) for mark in worst(marks) if mark.lost >= _NOISE]

    def record(self) -> bytes:
        game = self._opened().game
        if not game.is_over:
            raise OutOfStep("only a finished game has a record")
        with TemporaryDirectory() as folder:
            write_records(file := Path(folder, "record.jsonl"), [game.record()])
            return file.read_bytes()

    def _marks_in(self, finished: Round, match: Match) -> list[Mark]:
        if finished.round_index not in self._marks:
            alone = GameRecord(rules=finished.rules, names=match.game.names, rounds=(finished,))
            self._marks[finished.round_index] = review(
                alone, _REVIEWER, _REVIEW_SAMPLES, lambda *_: None, seat=match.seat
            )
        return self._marks[finished.round_index]

    def _opened(self, *settings: Any, new: bool = False) -> Match:
        """`settings` are those of `Match.open`."""
        if self._match is None:
            if not new and not self._path.exists():
                raise OutOfStep("no game has been started")
            try:
                self._match = Match.open(self._path, *settings, new=new, move_timeout=self._timeout)
            except AscenseurError as error:
                raise GameStuck(error) from error
        return self._match

    def _at(self, turn: str) -> Match:
        match = self._opened()
        if match.game.is_over or turn != turn_mark(match.game, match.seat):
            raise OutOfStep("the game has moved on since that position")
        return match


def _built_in_bots() -> list[str]:
    """Another package's bots are programs too, and are offered only when named."""
    own = filter(is_built_in, registered(BOTS))
    return sorted(own, key=lambda name: name != DEFAULT_BOT)


def _as_proposed(settings: dict[str, Any]) -> Data:
    """Only what was given, so that the rest follows whatever is then chosen in the page."""
    checked = rules_to_dict(Rules(**settings))
    return {key: value for key, value in checked.items() if key in {*settings, "players"}}


def _decision(mark: Mark, match: Match) -> Data:
    finished = match.game.rounds[mark.round_index]
    position = finished.start.after(finished.moves[: mark.move_index])
    legal = position.legal_bids or position.legal_cards
    by_text = {move_text(move): move_data(move) for move in legal}
    return {
        "frame": frame(position, match.seat),
        "made": by_text[mark.made],
        "best": by_text[mark.best],
        "lost": mark.lost,
    }
