"""The rows under the headings, once it is sure that no scores lie anywhere else."""

import attrs

from ....errors import BadInput
from ...names import name_key
from .grids import Grid
from .headings import ONE_GAME, Layout, cell_at, is_heading
from .notes import realigned
from .rows import Row
from .words import meaning_of, speaks_of_total, whole


@attrs.frozen
class Body:
    rows: list[Row]  # without empty rows and repeated headings
    repeats: list[int]  # the numbers of the rows that repeat the headings


def body_of(grid: Grid, layout: Layout) -> Body:
    rows = [Row(index + 1, cells, layout) for index, cells in enumerate(grid.rows) if cells]
    body = Body([], [])
    for row in rows:
        is_below = row.number > layout.first_row
        if is_below and _repeats_headings(row):
            if layout.above and body.rows and _repeats_names(body.rows[-1]):
                body.rows.pop()
            body.repeats.append(row.number)
        elif is_below and is_heading(list(row.unread.values()) if row.is_complete else row.cells):
            raise _second_game(row)
        else:
            source = grid.sources.get(row.number - 1)
            row = realigned(row, source) if source else row
            if is_below:
                body.rows.append(row)
            elif row.number <= layout.top:
                _check_is_a_title(row)
    return body


def _repeats_headings(row: Row) -> bool:
    return all(
        name_key(own) == name_key(first) or (meaning_of(own) or "") == meaning_of(first)
        for column in row.layout.read_columns
        for own, first in [(row.at(column), cell_at(row.layout.headings, column))]
    ) and not is_heading(list(row.unread.values()))


def _repeats_names(row: Row) -> bool:
    """Whether the row over a repeated `bid, tricks` is the players' names. Others are refused."""
    columns = row.layout.entry_columns
    if all(name_key(row.at(c)) == name_key(cell_at(row.layout.above, c)) for c in columns):
        return True
    if row.is_blank or row.is_complete or any(map(speaks_of_total, row.cells[: min(columns)])):
        return False
    raise _second_game(row)


def _second_game(row: Row) -> BadInput:
    return BadInput(f"row {row.number}: other headings start a second game; {ONE_GAME}")


def _check_is_a_title(row: Row) -> None:
    layout = row.layout
    in_a_round = len(layout.entry_columns) + len({"round", "cards"} & set(layout.columns))
    numbers = sum(whole(cell) is not None for cell in row.cells)
    is_totals = any(meaning_of(cell) in ("total", "points") for cell in row.cells)
    is_dealt = row.cards is not None or row.round is not None
    if (row.is_complete or numbers >= in_a_round) and (not is_totals or row.round is not None):
        raise _above_the_headings(row)
    if is_dealt and not is_totals and any(value is not None for value in row.values):
        raise _above_the_headings(row)


def _above_the_headings(row: Row) -> BadInput:
    return BadInput(
        f"row {row.number} looks like scores, but is above the headings in row "
        f"{row.layout.top + 1}; move it below them, or delete it"
    )
