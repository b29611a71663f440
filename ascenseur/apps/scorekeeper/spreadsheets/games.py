"""Noticing a second game under the first, where no round numbers give it away."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ....errors import BadInput
from .headings import ONE_GAME
from .rows import Row, WrittenRound
from .words import meaning_of

_LIFTS = {(), (0,), (1,), (-1,), (1, -1), (-1, 1), (1, 0), (-1, 0), (1, 0, -1), (-1, 0, 1)}
_SHORTEST_LIFT = 2  # steps from one hand size to the next


def check_one_game(
    rounds: list[WrittenRound], rows: list[Row], breaks: list[int], schedule: Sequence[int]
) -> None:
    """Refuse rounds that seem to be those of two games.

    Args:
        rounds: The rounds, in the order in which they are written.
        rows: The rows of those rounds.
        breaks: The numbers of the rows that repeat the headings, or hold totals.
        schedule: The hand sizes of one game, if the user has listed them.
    """
    played = [each for each in rounds if each.is_played]
    by_number = {row.number: row for row in rows}
    _check_game_column([by_number[each.row] for each in played])
    _check_same_players(played)
    hands = [each.cards or each.tricks_taken for each in played]
    if hands == list(schedule[: len(hands)]):
        return
    after_break = _unless_everywhere(
        [_has_break(breaks, before.last_row, after.row) for before, after in pairwise(played)]
    )
    after_gap = _unless_everywhere([each.row - 1 not in by_number for each in played[1:]])
    for index in sorted({*_restarts(hands, after_break, after_gap), *_second_lifts(hands)}):
        if not all(by_number[each.row].label for each in played[index - 1 : index + 1]):
            raise BadInput(
                f"row {played[index].row} may start a second game; {ONE_GAME}. If it is all one "
                "game, number the rounds in a round column, or list its hands with --schedule"
            )


def _has_break(breaks: list[int], one_row: int, later_row: int) -> bool:
    return bisect_right(breaks, one_row) < bisect_right(breaks, later_row)


def _unless_everywhere(marks: list[bool]) -> list[bool]:
    """What comes between all the rounds is only the sheet's style."""
    return [False] * len(marks) if len(marks) > 1 and all(marks) else marks


def _restarts(hands: list[int], after_break: list[bool], after_gap: list[bool]) -> Iterator[int]:
    """The rounds whose hands do not follow on. A gap, an empty row or a note, says less."""
    steps = [after - before for before, after in pairwise(hands)]
    is_one_lift, was_regular = _is_one_lift(steps), True
    for index, step in enumerate(steps, 1):
        starts_again = hands[index] == hands[0]
        if after_break[index - 1]:
            if not is_one_lift or step == 0 or (starts_again and index == 2):
                yield index
        elif after_gap[index - 1] and index > 1 and not is_one_lift:
            is_back = hands[index - 1] == hands[0] != hands[1]
            if is_back or (was_regular and (starts_again or abs(step) > 1)):
                yield index
        was_regular &= abs(step) <= 1


def _second_lifts(hands: list[int]) -> Iterator[int]:
    """Yield the rounds at which the hands, after a whole lift, set off on another."""
    steps = [after - before for before, after in pairwise(hands)]
    moves: list[int] = []  # the steps so far that changed the hand's size
    for index, (step, next_step) in enumerate(pairwise(steps), 1):
        if len(moves) >= _SHORTEST_LIFT and abs(step) != 1:
            starts_again = hands[index] == hands[0] and next_step == moves[0]
            was_over = hands[index - 1] == hands[0]
            if starts_again or (was_over and step and abs(next_step) == 1):
                yield index
        if abs(step) > 1:
            return  # these hands follow no lift, so they say nothing more
        if step:
            moves.append(step)


def _check_same_players(rounds: list[WrittenRound]) -> None:
    """Other players' rounds 1, 2, 3 would join the first's, with no cards to show it."""
    if len(rounds) > 1 and rounds[0].cards is None:
        rows = sorted(entry.row for entry in rounds[0].entries.values())
        early = [row for row in rows if row < rounds[1].row]
        if 1 < len(early) < len(rows) - 1:
            raise BadInput(
                f"row {rows[len(early)]} may start a second game; {ONE_GAME}, or add a cards column"
            )


def _is_one_lift(steps: list[int]) -> bool:
    """Whether the hands go one card at a time, and turn round at most once."""
    directions = [step for step, _ in groupby(steps)]
    return tuple(directions) in _LIFTS


def _check_game_column(first_rows: list[Row]) -> None:
    """Some people call each round a game, so a game must have several rounds to count."""
    for column, heading in enumerate(first_rows[0].layout.headings if first_rows else ()):
        if meaning_of(heading) == "game":
            named = [row for row in first_rows if row.at(column)]
            others = [row for row in named if row.at(column) != named[0].at(column)]
            if others and len({row.at(column) for row in named}) < len(first_rows):
                raise BadInput(f"row {others[0].number} starts a second game; {ONE_GAME}")
