"""Hints during a game, and a review of its mistakes afterwards.

A review replays each round, and stops wherever a seat had a choice. The judge deals the cards that
the seat could not see in many ways, and plays each deal on. So a move is judged by what the seat
knew, and not by how the cards lay. Only a move that is clearly worse than another is a mistake.
"""

from collections.abc import Callable, Sequence
from functools import cache

import attrs
import numpy as np

from ...analysis.advice import Advice, advice
from ...analysis.decisions import joined, recorded_decisions
from ...batch.player import BatchPlayer
from ...engine import seeds
from ...engine.game import GameRecord
from ...engine.round import Round
from ...engine.view import View
from ...errors import whole_number
from ...players.loading import load_bot
from ...players.names import Bot
from ...reporting.tables import Table
from ...reporting.views import describe, move_text
from ...runtime.client import BotPool
from ...search.judge import KINDS, MAX_SAMPLES, Judge, kinds_of
from ...search.winning import GOALS

ADVISER = "heuristic"  # the rollout bot: it is quick, and plays under any scoring
SAMPLES = 128  # the deals that a review tries for each decision
_HINT_SAMPLES = 1_000
_MISTAKES_LISTED = 10


@attrs.frozen(kw_only=True)
class Mark:
    """The verdict on one decision. Unless it is a mistake, `best` is the move made."""

    round_index: int
    move_index: int
    seat: int
    made: str
    best: str
    lost: float
    kind: str | None = None


def hint(view: View, goal: str) -> Advice:
    """Value each move in expected points, or in the percentage of games won if `goal` is "win"."""
    return advice(view, _adviser(), _HINT_SAMPLES, seed=0, goal=goal)


@cache
def _adviser() -> BatchPlayer:
    player: BatchPlayer = load_bot(ADVISER)
    return player


def review(
    record: GameRecord,
    bot: Bot,
    samples: int,
    progress: Callable[[int, int], object],
    move_timeout: float | None = None,
    seat: int | None = None,
) -> list[Mark]:
    """Judge each decision of a game that offered a choice.

    Args:
        record: The game.
        bot: The bot that plays on after each move that is tried.
        samples: How many deals of the hidden cards to try for each decision.
        progress: Is told after each round how many are done, and how many there are.
        move_timeout: The seconds that the bot may take over a move.
        seat: The one seat to review, or None for all.

    Returns:
        A mark for each decision, in the order of play.
    """
    marks = []
    samples = whole_number("samples", samples, 1, MAX_SAMPLES)
    with BotPool(move_timeout) as pool:
        judge = Judge.trusting(pool.rollout(bot), samples)
        for done, finished in enumerate(record.rounds, 1):
            marks += marks_in(finished, judge, seat)
            progress(done, len(record.rounds))
    return marks


def marks_in(
    finished: Round, judge: Judge, seat: int | None, spares_hints: bool = True
) -> list[Mark]:
    """Judge the decisions of one round.

    Args:
        finished: The round.
        judge: Values the moves.
        seat: The one seat to review, or None for all.
        spares_hints: Whether a move that a hint advises is never called a mistake. A hint may
            play for the whole game, or try other deals, and so disagree with the judge.

    Returns:
        A mark for each decision that offered a choice.
    """
    steps = list(recorded_decisions([finished], seat))
    if not steps:
        return []
    # Each step holds one position. Its count of moves is the index of the move being judged.
    move_indexes = [len(step.positions.moves[0]) for step in steps]
    positions, made, _ = joined(steps)
    views = positions.views()
    root_key = seeds.stream(0, "review")
    keys = np.array([seeds.draw(root_key, finished.round_index, index) for index in move_indexes])
    verdicts = judge.verdicts(views, keys, made)
    kinds = kinds_of(views, made, verdicts.best)

    marks = []
    for row, index in enumerate(move_indexes):
        move = finished.moves[index]
        mark = Mark(
            round_index=finished.round_index,
            move_index=index,
            seat=int(views.seat[row]),
            made=move_text(move),
            best=move_text(move),
            lost=0.0,
        )
        if verdicts.is_mistake[row]:
            view = _view_in(finished, mark)
            if not (spares_hints and _is_advised(view, move)):
                best = move_text(view.checked_move(int(verdicts.best[row])))
                lost = float(verdicts.lost[row])
                mark = attrs.evolve(mark, best=best, lost=lost, kind=KINDS[kinds[row]])
        marks.append(mark)
    return marks


def _is_advised(view: View, move: int) -> bool:
    return any(move in hint(view, goal).best for goal in GOALS)


def view_of(mark: Mark, rounds: Sequence[Round]) -> View:
    """Give what the seat saw at a marked decision, from among all the `rounds` of its game."""
    return _view_in(rounds[mark.round_index], mark)


def _view_in(finished: Round, mark: Mark) -> View:
    return finished.start.after(finished.moves[: mark.move_index]).view(mark.seat)


def worst(marks: Sequence[Mark]) -> list[Mark]:
    """List the costliest mistakes, the worst first."""
    mistakes = [mark for mark in marks if mark.lost]
    mistakes.sort(key=lambda mark: -mark.lost)
    return mistakes[:_MISTAKES_LISTED]


def worst_table(record: GameRecord, marks: Sequence[Mark]) -> Table:
    """Make a table of the costliest mistakes, with each one's position in a note below."""
    losses = []
    for seat, name in enumerate(record.names):
        lost = sum(mark.lost for mark in marks if mark.seat == seat)
        losses.append(f"{name} {lost:.1f}")
    notes = [f"Lost to mistakes: {', '.join(losses)}"]
    rows = []
    for number, mark in enumerate(worst(marks), 1):
        rows.append(
            [
                str(number),
                record.names[mark.seat],
                mark.made,
                mark.best,
                str(mark.kind),
                str(mark.round_index + 1),
                str(mark.move_index + 1),
                f"{mark.lost:.1f}",
            ]
        )
        notes.append(f"{number}. {describe(view_of(mark, record.rounds))}")
    return Table(
        title="The costliest mistakes" if rows else "No move was a clear mistake",
        headings=["#", "Player", "Chosen", "Better", "Kind", "Round", "Move", "Points lost"],
        rows=rows,
        notes=notes,
        text_columns=5,
    )
