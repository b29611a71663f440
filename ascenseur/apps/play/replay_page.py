"""A recorded game as one page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...engine.game import GameRecord
from ...engine.tricks import trick_winner
from ...reporting.pages import render
from ...reporting.text import printable
from ...reporting.views import description
from .review import Mark, view_of, worst
from .seat_rating import SeatRating, ratings_table
from .story import Scene, scenes


def replay_page(
    record: GameRecord,
    marks: Sequence[Mark],
    reviewer: str | None,
    ratings: Sequence[SeatRating] = (),
) -> str:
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
