"""Notes pasted into a text file, whose quotes can hide a row and whose delimiters can shift one."""

import attrs

from ....errors import BadInput
from .delimited import DELIMITERS
from .rows import Row
from .words import is_number, whole


def realigned(row: Row, source: str) -> Row:
    """`row` with every cell under its heading. `source` is its text in the file."""
    _check_nothing_is_hidden(row, source)
    extra = len(row.cells) - row.layout.width
    if extra < 0 and '"' in source:
        _check_no_cell_is_swallowed(row, source)
    if extra <= 0 or row.is_blank:
        return row
    last = max(row.layout.read_columns)
    notes = [column for column, cell in row.unread.items() if column < last and not is_number(cell)]
    if not notes:
        return row
    if _is_sound(row):
        pushed_out = row.cells[last + 1 : last + 1 + extra]
        if not any(map(is_number if last in _numeric_columns(row) else bool, pushed_out)):
            return row
    elif len(notes) == 1:
        start, end = notes[0] + 1, notes[0] + 1 + extra
        joined = attrs.evolve(row, cells=row.cells[:start] + row.cells[end:])
        if all(cell and not is_number(cell) for cell in row.cells[start:end]) and _is_sound(joined):
            return joined
    if not any(row.cells[last + 1 :]):
        return row
    raise BadInput(
        f"row {row.number} has more cells than the headings, so a note may have shifted its "
        "numbers; put the note in quotes, or delete it"
    )


def _numeric_columns(row: Row) -> list[int]:
    general = [row.layout.columns.get(meaning) for meaning in ("round", "cards", "version")]
    return [column for column in general if column is not None] + row.layout.entry_columns


def _is_sound(row: Row) -> bool:
    return (
        row.is_complete
        and (row.round is not None or not row.text("round"))
        and (row.cards is not None or not row.text("cards"))
    )


def _check_no_cell_is_swallowed(row: Row, source: str) -> None:
    """Quotes in two notes of a row make one cell of all that lies between them."""
    for delimiter in DELIMITERS:
        unquoted = attrs.evolve(row, cells=[cell.strip(' "') for cell in source.split(delimiter)])
        if len(unquoted.cells) < row.layout.width or unquoted.values == row.values:
            continue
        if _is_sound(unquoted) or not (row.is_complete or row.is_blank):
            raise BadInput(
                f"row {row.number}: quotes seem to join several cells; delete any stray quote"
            )


def _check_nothing_is_hidden(row: Row, source: str) -> None:
    """Refuse text that holds more rows of numbers without its quotes, or by another delimiter."""
    lines = source.split("\n")
    layout = row.layout
    is_whole = row.is_complete or (row.round is not None and len(row.cells) == layout.width)
    if len(lines) == 1 and (is_whole or _count_numbers(row.cells) >= _most_numbers(source)):
        return
    enough = len(layout.entry_columns)
    if len(lines) == 1 and row.is_blank:  # most likely a note, so ask for more
        enough += "cards" in layout.columns
    rows_of_numbers = sum(
        _most_numbers(line, max(layout.entry_columns)) >= enough for line in lines
    )
    if rows_of_numbers > row.is_complete:
        raise BadInput(
            f"row {row.number}: one cell seems to hold a row of scores; "
            "delete any stray quote, and use the same delimiter throughout"
        )


def _most_numbers(line: str, least_delimiters: int = 0) -> int:
    readings = (line.split(each) for each in DELIMITERS if line.count(each) >= least_delimiters)
    return max(map(_count_numbers, readings), default=0)


def _count_numbers(cells: list[str]) -> int:
    return sum(whole(cell.strip()) is not None for cell in cells if cell)
