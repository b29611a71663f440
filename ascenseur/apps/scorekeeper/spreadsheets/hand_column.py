"""What a column headed `Hand` holds: the round's number, the hand's size, or its cards."""

from collections import defaultdict

import attrs

from ...names import name_key
from .headings import Layout
from .rows import Row
from .words import meaning_of, round_number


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
    rows_a_round = 1 if layout.players else len(names)
    for number, rows in by_number.items():
        tricks = sum(won or 0 for row in rows for won in row.values[1::2])
        rounds, unfinished = divmod(len(rows), rows_a_round)
        if not unfinished and tricks != number * rounds:
            return False
    return True
