"""The points that each decision of a game lost, judged from what its seat could see."""

from collections.abc import Callable, Sequence

import attrs

from ..batch.player import BatchPlayer
from ..engine.game import GameRecord
from ..players.names import Bot
from ..players.values import move_values
from ..reporting.tables import Table
from ..reporting.views import move_text
from ..workers.hosting import Host

WORST = 10


@attrs.frozen(kw_only=True)
class Mark:
    round_index: int
    move_index: int
    seat: int
    made: str
    best: str
    lost: float


def review(
    record: GameRecord,
    bot: Bot,
    samples: int,
    progress: Callable[[int, int], object],
    move_timeout: float | None = None,
    seat: int | None = None,
) -> list[Mark]:
    """A mark for each decision that offered a choice, or for those of one `seat`.

    The best move is chosen on one set of deals and valued on another, so that luck in the samples
    does not pass for a mistake.
    """
    with Host(move_timeout) as host:
        return _marks(record, host.rollout(bot), samples, progress, seat)


def _marks(
    record: GameRecord,
    rollout: BatchPlayer,
    samples: int,
    progress: Callable[[int, int], object],
    seat: int | None,
) -> list[Mark]:
    marks = []
    for finished in record.rounds:
        position = finished.start
        for index, move in enumerate(finished.moves):
            view = position.view(position.to_act or 0)
            position = position.after([move])
            if len(view.legal_bids or view.legal_cards) == 1 or seat not in (None, view.seat):
                continue
            values = move_values(view, samples, rollout, seed=0)
            best, lost = max(values, key=lambda each: (values[each].points, each == move)), 0.0
            if best != move:
                values = move_values(view, samples, rollout, seed=1)
                lost = max(values[best].points - values[move].points, 0.0)
            marks.append(
                Mark(
                    round_index=finished.round_index,
                    move_index=index,
                    seat=view.seat,
                    made=move_text(move),
                    best=move_text(best if lost else move),
                    lost=lost,
                )
            )
        progress(finished.round_index + 1, len(record.rounds))
    return marks


def worst(marks: Sequence[Mark]) -> list[Mark]:
    return sorted((mark for mark in marks if mark.lost), key=lambda mark: -mark.lost)[:WORST]


def worst_table(record: GameRecord, marks: Sequence[Mark]) -> Table:
    lost = [
        sum(mark.lost for mark in marks if mark.seat == seat) for seat in range(len(record.names))
    ]
    return Table(
        title="The costliest decisions",
        headings=["Player", "Made", "Better", "Round", "Move", "Points lost"],
        rows=[
            [
                record.names[m.seat],
                m.made,
                m.best,
                str(m.round_index + 1),
                str(m.move_index + 1),
                f"{m.lost:.1f}",
            ]
            for m in worst(marks)
        ],
        notes=[
            "Lost in all: "
            + ", ".join(f"{n} {p:.1f}" for n, p in zip(record.names, lost, strict=True))
        ],
        text_columns=3,
    )
