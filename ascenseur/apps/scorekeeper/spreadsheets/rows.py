"""The rows of a sheet, each read through the headings.

`body_of` picks the rows under the headings, and refuses a sheet that has scores anywhere else. In
a text file it also looks at each row's source, since a pasted note may hold a delimiter that shifts
the row's cells, or a quote that hides the next row. `with_hand_column` then settles the one heading
whose meaning only the rows can show.
"""

from collections import defaultdict
from functools import cached_property

import attrs

from ....errors import BadInput, shown
from ...names import name_key
from ..sheet import MISSED, OUT
from .grids import DELIMITERS, Grid, check_calculated
from .headings import ONE_GAME, Layout, cell_at, is_heading
from .words import (
    MADE,
    is_number,
    meaning_of,
    outcome_of,
    parse_whole,
    round_number,
    speaks_of_total,
)


@attrs.frozen
class WrittenEntry:
    """One player's bid and tricks in one round. None stands for a blank cell."""

    row: int
    bid: int | None
    tricks: int | None
    word: str | None = None  # OUT or MISSED, if a cell says so; its number is then stored as 0
    is_marked: bool = False  # as made or missed, in place of a count of tricks


@attrs.define
class WrittenRound:
    """One round as the sheet has it. Its `entries` are by name."""

    row: int  # where it starts, as the spreadsheet numbers rows
    label: str
    cards: int | None = None
    entries: dict[str, WrittenEntry] = attrs.Factory(dict)

    @property
    def number(self) -> int | None:
        """The round's number, if its label is one."""
        return parse_whole(self.label)

    @property
    def last_row(self) -> int:
        """The row in which it ends."""
        return max((each.row for each in self.entries.values()), default=self.row)

    @property
    def tricks_taken(self) -> int:
        """The sum of its tricks."""
        return sum(each.tricks or 0 for each in self.entries.values())

    @property
    def is_played(self) -> bool:
        """Whether any bid or tricks are filled in."""
        return any((each.bid, each.tricks) != (None, None) for each in self.entries.values())


@attrs.frozen(slots=False)
class Row:
    """One row of a sheet. Its `number` counts from 1, as a spreadsheet does."""

    number: int
    cells: list[str]
    layout: Layout

    def text(self, meaning: str) -> str:
        """Give the cell in the column that has this `meaning`, or "" if there is none."""
        return self.at(self.layout.columns.get(meaning))

    def at(self, column: int | None) -> str:
        """Give the cell in a column, or "" if there is none."""
        return cell_at(self.cells, column)

    @cached_property
    def values(self) -> list[int | None]:
        """The bids and tricks, with 0 for a word such as `out` and None for any other text."""
        cells = map(self.at, self.layout.entry_columns)
        return [0 if outcome_of(cell) else parse_whole(cell) for cell in cells]

    @property
    def tricks_taken(self) -> int:
        """The sum of its tricks."""
        tricks = self.values[1::2]  # bids and tricks alternate
        return sum(won or 0 for won in tricks)

    @cached_property
    def cards(self) -> int | None:
        """The number in its cards column, if there is one."""
        return parse_whole(self.text("cards"))

    @cached_property
    def round(self) -> int | None:
        """The number in its round column, if there is one."""
        return round_number(self.text("round"))

    @property
    def label(self) -> str:
        """Its round's number or name, written one way."""
        return name_key(self.text("round")) if self.round is None else str(self.round)

    @property
    def is_blank(self) -> bool:
        """Whether it holds no bid and no tricks."""
        return not any(map(self.at, self.layout.entry_columns))

    @property
    def is_complete(self) -> bool:
        """Whether every bid and count of tricks in it can be read."""
        return None not in self.values

    @property
    def unread(self) -> dict[int, str]:
        """Its filled cells in the columns whose meaning is not known."""
        read = self.layout.read_columns
        return {
            column: cell for column, cell in enumerate(self.cells) if cell and column not in read
        }

    def check_calculated(self) -> None:
        """Refuse the row if a cell that counts is a formula with no stored value."""
        check_calculated(map(self.at, sorted(self.layout.read_columns)))

    def checked_cards(self) -> int | None:
        """Give its cards, or None for a blank. Any other text is refused."""
        return self._checked_number(self.text("cards"), "cards")

    def entry(self, name: str, columns: dict[str, int]) -> WrittenEntry:
        """Read the bid and the tricks of player `name` from their `columns`."""
        bid_text = self.at(columns["bid"])
        tricks_text = self.at(columns["tricks"])
        if {outcome_of(text) for text in (bid_text, tricks_text) if text} == {OUT}:
            return WrittenEntry(self.number, bid=0, tricks=0, word=OUT)
        bid = self._checked_number(bid_text, f"the bid of {name}")
        outcome = outcome_of(tricks_text)
        if outcome == MISSED:
            return WrittenEntry(self.number, bid, tricks=0, word=MISSED, is_marked=True)
        if outcome == MADE:
            return WrittenEntry(self.number, bid, tricks=bid, is_marked=True)
        return WrittenEntry(
            self.number, bid, self._checked_number(tricks_text, f"the tricks of {name}")
        )

    def _checked_number(self, text: str, what: str) -> int | None:
        number = parse_whole(text)
        if number is None and text:
            raise BadInput(
                f"row {self.number}: {what} must be a whole number from 0 up, not {shown(text)}"
            )
        return number


@attrs.frozen
class Body:
    """The rows under the headings."""

    rows: list[Row]  # without empty rows and repeated headings
    repeats: list[int]  # the numbers of the rows that repeat the headings


def body_of(grid: Grid, layout: Layout) -> Body:
    """Give the rows under the headings, and refuse a sheet that has scores anywhere else."""
    rows = [Row(index + 1, cells, layout) for index, cells in enumerate(grid.rows) if cells]
    body = Body(rows=[], repeats=[])
    for row in rows:
        # A row's number counts from 1, and the layout's indexes from 0.
        is_below = row.number > layout.first_row
        if is_below and _repeats_headings(row):
            # With two rows of headings, the row of names has just been taken for scores.
            if layout.above and body.rows and _repeats_names(body.rows[-1]):
                body.rows.pop()
            body.repeats.append(row.number)
        elif is_below and _holds_other_headings(row):
            raise _second_game(row)
        else:
            source = grid.sources.get(row.number - 1)
            row = _realigned(row, source) if source else row
            if is_below:
                body.rows.append(row)
            elif row.number <= layout.top:
                _check_is_a_title(row)
    return body


def _holds_other_headings(row: Row) -> bool:
    """Say whether a row is one of headings, or has some beside its scores."""
    return is_heading(list(row.unread.values()) if row.is_complete else row.cells)


def _repeats_headings(row: Row) -> bool:
    """Say whether a row has the same headings again, as at the top of a new page."""
    for column in row.layout.read_columns:
        cell = row.at(column)
        heading = cell_at(row.layout.headings, column)
        means_the_same = meaning_of(cell) is not None and meaning_of(cell) == meaning_of(heading)
        if name_key(cell) != name_key(heading) and not means_the_same:
            return False
    return not is_heading(list(row.unread.values()))


def _repeats_names(row: Row) -> bool:
    """Say whether the row over a repeated `bid, tricks` has the same names, or refuse others."""
    columns = row.layout.entry_columns
    if all(name_key(row.at(each)) == name_key(cell_at(row.layout.above, each)) for each in columns):
        return True
    if row.is_blank or row.is_complete or any(map(speaks_of_total, row.cells[: min(columns)])):
        return False
    raise _second_game(row)


def _second_game(row: Row) -> BadInput:
    return BadInput(f"row {row.number}: other headings start a second game; {ONE_GAME}")


def _check_is_a_title(row: Row) -> None:
    """Refuse a row above the headings that looks like a round's scores."""
    layout = row.layout
    numbers_in_a_round = len(layout.entry_columns) + len({"round", "cards"} & set(layout.columns))
    numbers = sum(parse_whole(cell) is not None for cell in row.cells)
    is_totals = any(meaning_of(cell) in ("total", "points") for cell in row.cells)
    is_dealt = row.cards is not None or row.round is not None
    has_enough_numbers = row.is_complete or numbers >= numbers_in_a_round
    if has_enough_numbers and (not is_totals or row.round is not None):
        raise _above_the_headings(row)
    if is_dealt and not is_totals and any(value is not None for value in row.values):
        raise _above_the_headings(row)


def _above_the_headings(row: Row) -> BadInput:
    return BadInput(
        f"row {row.number} looks like scores, but is above the headings in row "
        f"{row.layout.top + 1}; move it below them, or delete it"
    )


def _realigned(row: Row, source: str) -> Row:
    """Give `row` with every cell under its heading, or refuse it. `source` is its text."""
    _check_nothing_is_hidden(row, source)
    extra = len(row.cells) - row.layout.width
    if extra < 0 and '"' in source:
        _check_no_cell_is_swallowed(row, source)
    if extra <= 0 or row.is_blank:
        return row

    # The row is too long. That matters only if a note to the left of its numbers has been split.
    last = max(row.layout.read_columns)
    notes = [column for column, cell in row.unread.items() if column < last and not is_number(cell)]
    if not notes:
        return row
    if _is_sound(row):
        if not _may_be_shifted(row, last, extra):
            return row  # it reads well, and nothing was pushed out of its last column
    elif len(notes) == 1:  # then the extra cells can only be pieces of that note
        mended = _without_rest_of_note(row, notes[0], extra)
        if mended:
            return mended
    if not any(row.cells[last + 1 :]):
        return row  # the extra cells are empty
    raise BadInput(
        f"row {row.number} has more cells than the headings, so a note may have shifted its "
        "numbers; put the note in quotes, or delete it"
    )


def _may_be_shifted(row: Row, last: int, extra: int) -> bool:
    """Say whether one of the `extra` cells after column `last` could have come from it."""
    pushed_out = row.cells[last + 1 : last + 1 + extra]
    if last in _numeric_columns(row):
        return any(is_number(cell) for cell in pushed_out)
    return any(pushed_out)


def _without_rest_of_note(row: Row, note: int, extra: int) -> Row | None:
    """Drop the `extra` cells after column `note`, if they are words and that mends the row."""
    start = note + 1
    end = start + extra
    mended = attrs.evolve(row, cells=row.cells[:start] + row.cells[end:])
    are_words = all(cell and not is_number(cell) for cell in row.cells[start:end])
    return mended if are_words and _is_sound(mended) else None


def _numeric_columns(row: Row) -> list[int]:
    general = [row.layout.columns.get(meaning) for meaning in ("round", "cards", "version")]
    return [column for column in general if column is not None] + row.layout.entry_columns


def _is_sound(row: Row) -> bool:
    """Say whether every cell that should hold a number does."""
    return (
        row.is_complete
        and (row.round is not None or not row.text("round"))
        and (row.cards is not None or not row.text("cards"))
    )


def _check_no_cell_is_swallowed(row: Row, source: str) -> None:
    """Refuse a row in which quotes in two notes have made one cell of all between them."""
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
    # There are two ways to hide a row. A stray quote makes one cell of several lines. Or one line
    # has `2;1;1;0` in a sheet of commas, and so is read as a single cell.
    has_every_cell = row.is_complete or (row.round is not None and len(row.cells) == layout.width)
    has_best_delimiter = _count_numbers(row.cells) >= _most_numbers(source)
    if len(lines) == 1 and (has_every_cell or has_best_delimiter):
        return
    numbers_in_a_row = len(layout.entry_columns)
    if len(lines) == 1 and row.is_blank and "cards" in layout.columns:
        numbers_in_a_row += 1  # such a line is most likely a note, unless it has the cards too
    delimiters_in_a_row = max(layout.entry_columns)  # one comes before each column but the first
    rows_of_numbers = sum(
        _most_numbers(line, delimiters_in_a_row) >= numbers_in_a_row for line in lines
    )
    rows_read = 1 if row.is_complete else 0
    if rows_of_numbers > rows_read:
        raise BadInput(
            f"row {row.number}: one cell seems to hold a row of scores; "
            "delete any stray quote, and use the same delimiter throughout"
        )


def _most_numbers(line: str, least_delimiters: int = 0) -> int:
    """Count the numbers in a line, under the delimiter that finds the most."""
    readings = (line.split(each) for each in DELIMITERS if line.count(each) >= least_delimiters)
    return max(map(_count_numbers, readings), default=0)


def _count_numbers(cells: list[str]) -> int:
    return sum(parse_whole(cell.strip()) is not None for cell in cells if cell)


def with_hand_column(layout: Layout, rows: list[Row]) -> Layout:
    """Give `layout` with any `Hand` column read as the cards or the round, as its `rows` show."""
    meanings = [meaning_of(layout.heading(column)) for column in range(layout.width)]
    if meanings.count("hand") != 1:
        return layout
    column = meanings.index("hand")
    if layout.above and min(layout.entry_columns) <= column <= max(layout.entry_columns):
        return layout  # it is one player's column, or a player's name
    by_number = _rows_by_number(rows, column)
    if not by_number:
        return layout
    holds_sizes = "cards" not in layout.columns and _are_sizes(by_number, layout)
    meaning = "cards" if holds_sizes else "round"
    if meaning in layout.columns:
        return layout
    return attrs.evolve(layout, columns=layout.columns | {meaning: column})


def _rows_by_number(rows: list[Row], column: int) -> dict[int, list[Row]]:
    """Sort the full rows by their number in `column`. A blank cell goes with the row above."""
    by_number: dict[int, list[Row]] = defaultdict(list)
    number = None
    for row in rows:
        if row.at(column):
            number = round_number(row.at(column))
        if number is not None and row.is_complete:
            by_number[number].append(row)
    return by_number


def _are_sizes(by_number: dict[int, list[Row]], layout: Layout) -> bool:
    """Say whether each number is the count of the tricks in its finished rounds."""
    names = {name_key(row.text("player")) for rows in by_number.values() for row in rows}
    rows_per_round = 1 if layout.players else len(names)
    for number, rows in by_number.items():
        tricks = sum(row.tricks_taken for row in rows)
        rounds, unfinished = divmod(len(rows), rows_per_round)
        if not unfinished and tricks != number * rounds:
            return False
    return True
