"""A recorded game as the steps that a replay goes through."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import attrs

from ...engine.cards import Card
from ...engine.game import GameRecord, totals_after
from ...engine.round import Round
from ...errors import BadInput, whole_number
from ...storage.records import read_records
from ...tournament.reading import stored_record
from ..names import does
from ..scorekeeper.sheet import result_line
from .review import Mark


@attrs.frozen
class Scene:
    position: Round
    totals: tuple[int, ...]
    caption: str
    lost: float = 0.0


def scenes(record: GameRecord, marks: Sequence[Mark]) -> Iterator[Scene]:
    """Each deal, and the position after each move."""
    marked = {(mark.round_index, mark.move_index): mark for mark in marks}
    faulted = {(fault.round_index, fault.move): fault for fault in record.faults}
    for finished in record.rounds:
        position, names = finished.start, record.names
        yield Scene(position, position.totals, f"{does(names[position.dealer], 'deal')}.")
        for index, move in enumerate(finished.moves):
            verb = "play" if isinstance(move, Card) else "bid"
            caption = f"{does(names[position.to_act or 0], verb)} {move}."
            position, totals = position.after([move]), position.totals
            if fault := faulted.get((finished.round_index, index)):
                caption += f" The move was made for it, after a fault: {fault.message}."
            if mark := marked.get((finished.round_index, index)):
                caption += (
                    f" Lost {mark.lost:.1f} points; better: {mark.best}."
                    if mark.lost
                    else " No mistake."
                )
            if position.is_over:
                totals = totals_after([finished], record.rules.players)
                if finished is record.rounds[-1]:
                    caption += " " + result_line(
                        [names[seat] for seat in record.winners], max(totals)
                    )
            yield Scene(position, totals, caption, mark.lost if mark else 0.0)


def find_game(source: Path, game: int) -> GameRecord:
    """Game number `game`, from 0, of a file of records or of a stored run."""
    if source.is_dir():
        return stored_record(source, game)
    count = 0
    for count, record in enumerate(
        islice(read_records(source), whole_number("--game", game, 0, 10**9) + 1), 1
    ):
        if count == game + 1:
            return record
    raise BadInput(f"{source} holds {count} games, numbered from 0, so there is no game {game}")
