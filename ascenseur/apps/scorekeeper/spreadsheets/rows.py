"""One row of a sheet, seen through the headings."""

from functools import cached_property

import attrs

from ....errors import BadInput, shown
from ...names import name_key
from ..counts import MISSED, OUT
from .grids import check_calculated
from .headings import Layout, cell_at
from .words import ENTRY, MADE, outcome_of, round_number, whole


@attrs.frozen
class Entry:
    row: int
    bid: int | None
    tricks: int | None
    word: str | None = None  # OUT or MISSED, where that stands for what is here 0
    is_marked: bool = False  # as made or missed, in place of a count of tricks


@attrs.define
class WrittenRound:
    row: int  # where it starts, as the spreadsheet numbers rows
    label: str
    cards: int | None = None
    entries: dict[str, Entry] = attrs.Factory(dict)

    @property
    def number(self) -> int | None:
        return whole(self.label)

    @property
    def last_row(self) -> int:
        return max((each.row for each in self.entries.values()), default=self.row)

    @property
    def tricks_taken(self) -> int:
        return sum(each.tricks or 0 for each in self.entries.values())

    @property
    def is_played(self) -> bool:
        return any((each.bid, each.tricks) != (None, None) for each in self.entries.values())


@attrs.frozen(slots=False)
class Row:
    number: int
    cells: list[str]
    layout: Layout

    def text(self, meaning: str) -> str:
        return self.at(self.layout.columns.get(meaning))

    def at(self, column: int | None) -> str:
        return cell_at(self.cells, column)

    @cached_property
    def values(self) -> list[int | None]:
        """The bids and tricks, with 0 for a word such as `out` and None for any other text."""
        cells = map(self.at, self.layout.entry_columns)
        return [0 if outcome_of(cell) else whole(cell) for cell in cells]

    @cached_property
    def cards(self) -> int | None:
        return whole(self.text("cards"))

    @cached_property
    def round(self) -> int | None:
        return round_number(self.text("round"))

    @property
    def label(self) -> str:
        return name_key(self.text("round")) if self.round is None else str(self.round)

    @property
    def is_blank(self) -> bool:
        """Whether it holds no bid and no tricks."""
        return not any(map(self.at, self.layout.entry_columns))

    @property
    def is_complete(self) -> bool:
        return None not in self.values

    @property
    def unread(self) -> dict[int, str]:
        read = self.layout.read_columns
        return {c: cell for c, cell in enumerate(self.cells) if cell and c not in read}

    def check_calculated(self) -> None:
        check_calculated(map(self.at, sorted(self.layout.read_columns)))

    def checked_cards(self) -> int | None:
        return self._checked(self.text("cards"), "cards")

    def entry(self, name: str, columns: dict[str, int]) -> Entry:
        bid_text, tricks_text = (self.at(columns[meaning]) for meaning in ENTRY)
        if {outcome_of(text) for text in (bid_text, tricks_text) if text} == {OUT}:
            return Entry(self.number, 0, 0, OUT)
        bid, outcome = self._checked(bid_text, f"the bid of {name}"), outcome_of(tricks_text)
        if outcome == MISSED:
            return Entry(self.number, bid, 0, MISSED, is_marked=True)
        tricks = bid if outcome == MADE else self._checked(tricks_text, f"the tricks of {name}")
        return Entry(self.number, bid, tricks, is_marked=outcome == MADE)

    def _checked(self, text: str, what: str) -> int | None:
        if (number := whole(text)) is None and text:
            raise BadInput(
                f"row {self.number}: {what} must be a whole number from 0 up, not {shown(text)}"
            )
        return number
