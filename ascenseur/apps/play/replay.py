"""Replaying a recorded game: finding it, cutting it into scenes, and writing those as one page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from ...engine.cards import Card
from ...engine.game import GameRecord, totals_after
from ...engine.round import Round
from ...engine.tricks import trick_winner
from ...errors import BadInput, whole_number
from ...reporting.pages import render
from ...reporting.text import printable
from ...reporting.views import description
from ...storage.records import read_records
from ...tournament.reading import stored_record
from ..names import result_line, with_verb
from .review import Mark, view_of, worst
from .seat_rating import SeatRating, ratings_table

_LAST_GAME_NUMBER = 10**9


@attrs.frozen
class Scene:
    """One step of a replay: a position, and a sentence on how it came about."""

    position: Round
    totals: tuple[int, ...]
    caption: str
    lost: float = 0.0  # the points that a review says the last move cost


def scenes(record: GameRecord, marks: Sequence[Mark]) -> Iterator[Scene]:
    """Yield a scene for each deal and each move, with any of a review's `marks` in its caption."""
    names = record.names
    mark_at = {(mark.round_index, mark.move_index): mark for mark in marks}
    fault_at = {(fault.round_index, fault.move): fault for fault in record.faults}
    for finished in record.rounds:
        position = finished.start
        yield Scene(position, position.totals, f"{with_verb(names[position.dealer], 'deal')}.")
        for index, move in enumerate(finished.moves):
            verb = "play" if isinstance(move, Card) else "bid"
            caption = f"{with_verb(names[position.to_act or 0], verb)} {move}."
            fault = fault_at.get((finished.round_index, index))
            if fault:
                caption += f" The move was made for it, after a fault: {fault.message}."
            mark = mark_at.get((finished.round_index, index))
            if mark and mark.lost:
                caption += f" Lost {mark.lost:.1f} points; better: {mark.best}."
            elif mark:
                caption += " No mistake."

            totals = position.totals
            position = position.after([move])
            if position.is_over:
                totals = totals_after([finished], record.rules.players)
                if finished is record.rounds[-1]:
                    winners = [names[seat] for seat in record.winners]
                    caption += " " + result_line(winners, max(totals))
            yield Scene(position, totals, caption, mark.lost if mark else 0.0)


def find_game(source: Path, game: int) -> GameRecord:
    """Read game number `game`, counted from 0, from a file of records or a stored run."""
    if source.is_dir():
        return stored_record(source, game)
    game = whole_number("--game", game, 0, _LAST_GAME_NUMBER)
    count = 0
    for record in read_records(source):
        if count == game:
            return record
        count += 1
    raise BadInput(f"{source} holds {count} games, numbered from 0, so there is no game {game}")


def replay_page(
    record: GameRecord,
    marks: Sequence[Mark],
    reviewer: str | None,
    ratings: Sequence[SeatRating] = (),
) -> str:
    """Write a game as one HTML page that steps through it.

    Args:
        record: The game.
        marks: The marks of a review, if there was one.
        reviewer: The bot that played on in the review, or None to show no review.
        ratings: The ratings to show with the review.

    Returns:
        The page's text.
    """
    return render(
        Path(__file__).with_name("replay.html"),
        record=record,
        names=[printable(name) for name in record.names],
        scenes=[_scene_data(scene) for scene in scenes(record, marks)],
        reviewer=reviewer,
        worst=[(mark, description(view_of(mark, record.rounds))) for mark in worst(marks)],
        ratings=ratings_table(ratings) if ratings else None,
    )


def _scene_data(scene: Scene) -> dict[str, Any]:
    """Give a scene in the shape that the script in `replay.html` reads."""
    position = scene.position
    # A finished trick stays on the table until the next card is led.
    trick = position.trick or position.plays[-position.rules.players :]
    return {
        "round": position.round_index,
        "move": len(position.moves),
        "dealer": position.dealer,
        "order": position.rules.bidding_order(position.dealer),
        "turned": position.turned,
        "trumps": str(position.trump) if position.trump else None,
        "toAct": position.to_act,
        "hands": [hand[::-1] for hand in position.hands],
        "bids": position.bids,
        "won": position.tricks_won,
        "totals": scene.totals,
        "trick": trick,
        "winner": trick_winner(trick, position.trump) if trick and not position.trick else None,
        "caption": printable(scene.caption),
        "costly": scene.lost > 0,
    }
