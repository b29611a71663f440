"""The mistakes of a game, judged from what each seat could see."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from ...batch.views import ViewBatch
from ...engine import seeds
from ...engine.game import GameRecord
from ...engine.round import Round
from ...engine.view import View
from ...errors import whole_number
from ...players.names import Bot
from ...reporting.tables import Table
from ...reporting.views import describe, move_text
from ...runtime.client import BotPool
from ...search.judge import MAX_SAMPLES, Judge
from ...search.kinds import KINDS, kinds_of
from .hints import is_advised

WORST = 10
SAMPLES = 128


@attrs.frozen(kw_only=True)
class Mark:
    """A decision. Unless it is a mistake, `best` is the move made and nothing is `lost`."""

    round_index: int
    move_index: int
    seat: int
    made: str
    best: str
    lost: float
    kind: str | None = None


def review(
    record: GameRecord,
    bot: Bot,
    samples: int,
    progress: Callable[[int, int], object],
    move_timeout: float | None = None,
    seat: int | None = None,
) -> list[Mark]:
    """A mark for each decision that offered a choice, or for those of one `seat`."""
    marks, samples = [], whole_number("samples", samples, 1, MAX_SAMPLES)
    with BotPool(move_timeout) as pool:
        judge = Judge.trusting(pool.rollout(bot), samples)
        for done, finished in enumerate(record.rounds, 1):
            marks += marks_in(finished, judge, seat)
            progress(done, len(record.rounds))
    return marks


def marks_in(
    finished: Round, judge: Judge, seat: int | None, spares_hints: bool = True
) -> list[Mark]:
    """A hint may play for the game, or on other deals, so its move is never called a mistake."""
    if not (chosen := choices_in(finished, seat)):
        return []
    views = ViewBatch.from_views(chosen.values())
    made = np.array([finished.moves[index] for index in chosen], np.int64)
    root = seeds.stream(0, "review")
    keys = np.array([seeds.draw(root, finished.round_index, index) for index in chosen])
    verdicts = judge.verdicts(views, keys, made)
    kinds, marks = kinds_of(views, made, verdicts.best), []
    for row, (index, view) in enumerate(chosen.items()):
        move = finished.moves[index]
        is_mistake = verdicts.is_mistake[row] and not (spares_hints and is_advised(view, move))
        marks.append(
            Mark(
                round_index=finished.round_index,
                move_index=index,
                seat=view.seat,
                made=move_text(move),
                best=move_text(view.checked_move(int(verdicts.best[row])) if is_mistake else move),
                lost=float(verdicts.lost[row]) if is_mistake else 0.0,
                kind=KINDS[kinds[row]] if is_mistake else None,
            )
        )
    return marks


def choices_in(finished: Round, seat: int | None) -> dict[int, View]:
    """By the move's number: the views that had more than one legal move."""
    found, position = {}, finished.start
    for index, move in enumerate(finished.moves):
        if len(position.legal_moves) > 1 and seat in (None, position.to_act):
            found[index] = position.view(position.to_act or 0)
        position = position.move(move)
    return found


def view_of(mark: Mark, rounds: Sequence[Round]) -> View:
    finished = rounds[mark.round_index]
    return finished.start.after(finished.moves[: mark.move_index]).view(mark.seat)


def worst(marks: Sequence[Mark]) -> list[Mark]:
    return sorted((mark for mark in marks if mark.lost), key=lambda mark: -mark.lost)[:WORST]


def worst_table(record: GameRecord, marks: Sequence[Mark]) -> Table:
    lost = [
        sum(mark.lost for mark in marks if mark.seat == seat) for seat in range(len(record.names))
    ]
    listed = list(enumerate(worst(marks), 1))
    return Table(
        title="The costliest mistakes" if listed else "No move was a clear mistake",
        headings=["#", "Player", "Chosen", "Better", "Kind", "Round", "Move", "Points lost"],
        rows=[
            [
                *(str(number), record.names[m.seat], m.made, m.best, str(m.kind)),
                *(str(m.round_index + 1), str(m.move_index + 1), f"{m.lost:.1f}"),
            ]
            for number, m in listed
        ],
        notes=[
            "Lost to mistakes: "
            + ", ".join(f"{n} {p:.1f}" for n, p in zip(record.names, lost, strict=True)),
            *(f"{number}. {describe(view_of(m, record.rounds))}" for number, m in listed),
        ],
        text_columns=5,
    )
