"""Hints and reviews as data for the page. They only read a game, so they hold up nobody."""

from functools import lru_cache

from ..engine.game import Game, GameRecord
from ..engine.round import Round
from ..reporting.views import move_text
from ..table.match import hint
from ..table.review import Mark, review, worst
from .frames import Data, frame, move_data
from .refusals import Refused

_REVIEWER, _REVIEW_SAMPLES = "heuristic", 400
_NOISE = 0.1  # points, below which a loss is not worth showing


def hints(game: Game, seat: int, goal: str) -> list[Data]:
    return [
        {"move": move_data(move), "points": value.points, "made": value.made}
        for move, value in hint(game.view(seat), goal).items()
    ]


def costliest(game: Game, seat: int, round_index: int | None) -> list[Data]:
    """The seat's costliest decisions in a finished round, or in all of them."""
    rounds = game.rounds
    if round_index is not None:
        if not 0 <= round_index < len(rounds):
            raise Refused("movedOn", "only a finished round can be reviewed")
        rounds = rounds[round_index : round_index + 1]
    marks = [mark for finished in rounds for mark in _marks_in(finished, game.names, seat)]
    return [_decision(mark, game) for mark in worst(marks) if mark.lost >= _NOISE]


@lru_cache(maxsize=1024)
def _marks_in(finished: Round, names: tuple[str, ...], seat: int) -> list[Mark]:
    alone = GameRecord(rules=finished.rules, names=names, rounds=(finished,))
    return review(alone, _REVIEWER, _REVIEW_SAMPLES, lambda *_: None, seat=seat)


def _decision(mark: Mark, game: Game) -> Data:
    finished = game.rounds[mark.round_index]
    position = finished.start.after(finished.moves[: mark.move_index])
    legal = position.legal_bids or position.legal_cards
    by_text = {move_text(move): move_data(move) for move in legal}
    return {
        "frame": frame(position, mark.seat),
        "made": by_text[mark.made],
        "best": by_text[mark.best],
        "lost": mark.lost,
    }
