"""Hints, reviews and ratings as data for the page. They only read a game, and hold up nobody."""

from functools import lru_cache

from ..engine.game import Game, GameRecord
from ..engine.round import Round
from ..reporting.tables import plain_data
from ..reporting.views import move_text
from ..table.hints import ADVISER, hint
from ..table.review import SAMPLES, Mark, review, worst
from ..table.seat_rating import rate_seat
from .frames import Data, frame, move_data
from .refusals import Refused


def hints(game: Game, seat: int, goal: str) -> list[Data]:
    found = hint(game.view(seat), goal)
    return [
        {
            "move": move_data(move),
            "points": value.points,
            "made": value.made,
            "isBest": move in found.best,
            "goal": found.goal,
            "settledChance": found.settled_chance,
        }
        for move, value in found.items()
    ]


def rating(game: Game, seat: int) -> Data:
    """Over the rounds that are finished."""
    if not game.rounds:
        raise Refused("movedOn", "a rating needs a finished round")
    data: Data = plain_data(_rating(game.rounds, game.names, seat))
    data["isExact"] = data.pop("is_exact")
    return data


_rating = lru_cache(maxsize=64)(rate_seat)


def costliest(game: Game, seat: int, round_index: int | None) -> list[Data]:
    """The seat's costliest decisions in a finished round, or in all of them."""
    rounds = game.rounds
    if round_index is not None:
        if not 0 <= round_index < len(rounds):
            raise Refused("movedOn", "only a finished round can be reviewed")
        rounds = rounds[round_index : round_index + 1]
    marks = [mark for finished in rounds for mark in _marks_in(finished, game.names, seat)]
    return [_decision(mark, game) for mark in worst(marks)]


@lru_cache(maxsize=1024)
def _marks_in(finished: Round, names: tuple[str, ...], seat: int) -> list[Mark]:
    alone = GameRecord(rules=finished.rules, names=names, rounds=(finished,))
    return review(alone, ADVISER, SAMPLES, lambda *_: None, seat=seat)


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
        "kind": mark.kind,
    }
