"""Finding a sheet's headings, and what each column holds."""

from functools import cached_property

import attrs

from ....errors import BadInput, shown
from ....reporting.text import text_of_cell
from ...names import name_key
from .grids import Grid, check_calculated, column_name
from .owners import Owned, owned_columns
from .words import ENTRY, meaning_of

_LOOKS_AHEAD = 200  # rows in which the headings must come
_GENERAL = ("round", "cards", "scoring", "version")
ONE_GAME = "keep each game in a file or a tab of its own"


@attrs.frozen(slots=False)
class Layout:
    """A long sheet has the columns "player", "bid" and "tricks". A wide one has `players`."""

    top: int  # the index of the first row of headings
    first_row: int  # the index of the row after the headings
    headings: list[str]
    columns: dict[str, int]
    players: dict[str, dict[str, int]]  # by name, the columns of "bid" and "tricks"
    above: list[str] = attrs.Factory(list)  # the row of names, where there is one

    @cached_property
    def entry_columns(self) -> list[int]:
        groups = self.players.values() or [self.columns]
        return [columns[meaning] for columns in groups for meaning in ENTRY if meaning in columns]

    @cached_property
    def read_columns(self) -> set[int]:
        return {*self.entry_columns, *self.columns.values()}

    @cached_property
    def width(self) -> int:
        return max(len(self.headings), len(self.above))

    def heading(self, column: int) -> str:
        return cell_at(self.headings, column) or cell_at(self.above, column)


def cell_at(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def find_layout(grid: Grid) -> Layout | None:
    filled = [index for index, row in enumerate(grid.rows[:_LOOKS_AHEAD]) if row]
    for position, index in enumerate(filled):
        row = grid.rows[index]
        below = filled[position + 1 : position + 2]
        if below and needs_names_above(grid.rows[below[0]]):
            return _in_two_rows(grid, index, below[0])
        if needs_names_above(row):
            raise _nobody_above(index, [meaning_of(cell) in ENTRY for cell in row].index(True))
        if is_heading(row):
            return _in_one_row(row, index)
    return None


def is_heading(row: list[str]) -> bool:
    return _is_long(row) or needs_names_above(row) or bool(owned_columns(row))


def needs_names_above(row: list[str]) -> bool:
    meanings = [meaning_of(cell) for cell in row]
    return min(map(meanings.count, ENTRY)) > max(1, meanings.count("player"))


def _is_long(row: list[str]) -> bool:
    return {"player", *ENTRY} <= set(map(meaning_of, row))


def _in_one_row(row: list[str], index: int) -> Layout:
    check_calculated(row)
    meanings, owned = [meaning_of(cell) for cell in row], owned_columns(row)
    if not owned:
        return Layout(index, index + 1, row, _columns(meanings, index, "player", *ENTRY), {})
    for each in owned:
        meanings[each.column] = None
    if {"player", *ENTRY} <= set(meanings):
        raise BadInput(f"row {index + 1} heads both a long and a wide sheet; {ONE_GAME}")
    return Layout(index, index + 1, row, _columns(meanings, index), _players(owned, index))


def _in_two_rows(grid: Grid, top: int, index: int) -> Layout:
    """A name in the row above covers the columns up to the next name, as a merged cell does."""
    above, row = grid.rows[top], grid.rows[index]
    check_calculated(above + row)
    meanings = [meaning_of(cell_at(row, column)) for column in range(max(len(above), len(row)))]
    owned, name = [], ""
    for column, own in enumerate(meanings):
        over = cell_at(above, column)
        if own is None and meaning_of(over) in _GENERAL:
            meanings[column] = meaning_of(over)
        name = "" if meanings[column] in _GENERAL else over or name
        if own in ENTRY:
            if not name:
                raise _nobody_above(index, column)
            owned.append(Owned(name, str(own), column))
    return Layout(top, index + 1, row, _columns(meanings, index), _players(owned, index), above)


def _nobody_above(index: int, column: int) -> BadInput:
    return BadInput(
        f"row {index + 1}: the row above must name the player of column {column_name(column)}"
    )


def _columns(meanings: list[str | None], index: int, *more: str) -> dict[str, int]:
    wanted = (*_GENERAL, *more)
    for meaning in wanted:
        if meanings.count(meaning) > 1:
            raise BadInput(
                f"row {index + 1}: two columns could be the {meaning}; rename one, or {ONE_GAME}"
            )
    return {meaning: meanings.index(meaning) for meaning in wanted if meaning in meanings}


def _players(owned: list[Owned], index: int) -> dict[str, dict[str, int]]:
    """Columns called `Total` are among them, as only the rows can show whether that is a name."""
    spellings: dict[str, str] = {}
    players: dict[str, dict[str, int]] = {}
    for each in owned:
        name = spellings.setdefault(name_key(each.name), text_of_cell(each.name))
        if players.setdefault(name, {}).setdefault(each.meaning, each.column) != each.column:
            raise BadInput(
                f"row {index + 1}: {shown(name)} has two {each.meaning} columns; "
                f"rename one, or {ONE_GAME}"
            )
    for name, columns in players.items():
        for missing in set(ENTRY) - set(columns) if meaning_of(name) != "total" else ():
            raise BadInput(f"row {index + 1}: {shown(name)} has no {missing} column")
    return players
