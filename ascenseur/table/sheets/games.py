"""Noticing a second game under the first, where no round numbers give it away."""

from bisect import bisect_right
from itertools import groupby, pairwise

from ...errors import BadInput
from .headings import ONE_GAME
from .rows import Row, WrittenRound
from .words import meaning_of

_LIFTS = {(), (0,), (1,), (-1,), (1, -1), (-1, 1), (1, 0), (-1, 0), (1, 0, -1), (-1, 0, 1)}


def check_one_game(rounds: list[WrittenRound], rows: list[Row], breaks: list[int]) -> None:
    """`rows` are those of the `rounds`, and `breaks` the numbers of rows of headings or totals."""
    played = [each for each in rounds if each.is_played]
    by_number = {row.number: row for row in rows}
    _check_game_column([by_number[each.row] for each in played])
    hands = [each.cards or 0 for each in played]
    steps = [after - before for before, after in pairwise(hands)]
    is_one_lift = _is_one_lift(steps)
    gaps = [after.row - 1 not in by_number for after in played[1:]]
    is_spaced = len(gaps) > 2 and all(gaps)
    regular = next((i for i, step in enumerate(steps) if abs(step) != 1), len(steps))
    for index, (before, after) in enumerate(pairwise(played)):
        if by_number[before.row].label and by_number[after.row].label:
            continue
        starts_again = hands[index + 1] == hands[0]
        end = max((entry.row for entry in before.entries.values()), default=before.row)
        if bisect_right(breaks, end) < bisect_right(breaks, after.row):
            goes_on = is_one_lift and steps[index] != 0 and not (starts_again and index == 1)
        else:  # an empty row or a note says less
            is_marked = gaps[index] and not is_spaced and index > 0
            is_over = index <= regular or hands[index] == hands[0] != hands[1]
            goes_on = is_one_lift or not (is_marked and starts_again and is_over)
        if not goes_on:
            raise BadInput(
                f"row {after.row} may start a second game; {ONE_GAME}, "
                "or number the rounds in a round column"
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
