"""Hints, reviews and ratings as data for the page. They only read a game, and hold up nobody."""

from functools import lru_cache

from ...engine.game import Game, GameRecord
from ...engine.round import Round
from ...reporting.tables import plain_data
from ...reporting.views import move_text
from ..play.match import Snapshot
from ..play.review import ADVISER, SAMPLES, Mark, hint, review, worst
from ..play.seat_rating import FEWEST_ROUNDS, rate_seat
from .frames import Data, frame, move_data
from .refusals import Refused


def hints(game: Game, seat: int, goal: str) -> list[Data]:
    """Give the value of each legal move of `seat`, for the `goal` of "points" or "win"."""
    move_values = hint(game.view(seat), goal)
    return [
        {
            "move": move_data(move),
            "points": value.points,
            "made": value.made,
            "isBest": move in move_values.best,
            "goal": move_values.goal,
            "settledChance": move_values.settled_chance,
        }
        for move, value in move_values.items()
    ]


def rating(now: Snapshot, seat: int) -> Data | None:
    """Rate a person over the finished rounds in which they made every move themselves.

    Args:
        now: The game.
        seat: The person's seat.

    Returns:
        The rating, or None if a bot or another person moved for them in every round.

    Raises:
        Refused: No round is finished.
    """
    saved, game = now
    if not game.rounds:
        raise Refused("movedOn", "a rating needs a finished round")
    shared_rounds = {round_index for round_index, _ in saved.others_moves(seat)}
    rounds = tuple(each for each in game.rounds if each.round_index not in shared_rounds)
    if not rounds:
        return None
    # Opponents are modelled by their names, and a person may have taken the name of a bot.
    known = {seat, *saved.bot_seats}
    names = tuple(name if each in known else "" for each, name in enumerate(game.names))
    data: Data = plain_data(_cached_rating(rounds, names, seat))
    data["isExact"] = data.pop("is_exact")
    return data | {"roundsLeftOut": len(game.rounds) - len(rounds), "fewestRounds": FEWEST_ROUNDS}


_cached_rating = lru_cache(maxsize=64)(rate_seat)


def costliest(now: Snapshot, seat: int, round_index: int | None) -> Data:
    """Review the decisions that a person made themselves.

    Args:
        now: The game.
        seat: The person's seat.
        round_index: A finished round, or None for all of them.

    Returns:
        The costliest `decisions`, the `frame` at the end of the rounds reviewed, and whether
        others made some of the seat's moves in them.

    Raises:
        Refused: That round is not finished.
    """
    saved, game = now
    rounds = game.rounds
    if round_index is not None:
        if not 0 <= round_index < len(rounds):
            raise Refused("movedOn", "only a finished round can be reviewed")
        rounds = rounds[round_index : round_index + 1]
    others_moves = set(saved.others_moves(seat))
    marks = [mark for finished in rounds for mark in _marks_in(finished, game.names, seat)]
    own = [mark for mark in marks if (mark.round_index, mark.move_index) not in others_moves]
    shared_rounds = {index for index, _ in others_moves}
    return {
        "decisions": [_decision(mark, game) for mark in worst(own)],
        "frame": frame(rounds[-1] if rounds else game.round, seat),
        "hasOthersMoves": any(each.round_index in shared_rounds for each in rounds),
    }


@lru_cache(maxsize=1024)
def _marks_in(finished: Round, names: tuple[str, ...], seat: int) -> list[Mark]:
    one_round_game = GameRecord(rules=finished.rules, names=names, rounds=(finished,))
    return review(one_round_game, ADVISER, SAMPLES, progress=lambda *_: None, seat=seat)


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
