"""What the rows of a sheet say, round by round, before any rule is checked."""

import re

import attrs

from ...errors import BadInput, shown
from ...reporting.text import text_of_cell
from ..names import name_key
from .grids import Grid
from .headings import Layout, meaning_of


@attrs.frozen
class Entry:
    row: int
    bid: int | None
    tricks: int | None


@attrs.define
class WrittenRound:
    row: int  # where it starts, as the spreadsheet numbers rows
    label: str
    cards: int | None = None
    entries: dict[str, Entry] = attrs.Factory(dict)


@attrs.frozen
class _Row:
    number: int
    cells: list[str]
    layout: Layout

    def text(self, meaning: str) -> str:
        return self.at(self.layout.columns.get(meaning))

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def entry(self, name: str, columns: dict[str, int]) -> Entry:
        bid, tricks = (
            self.whole(self.at(columns[m]), f"the {m} of {name}") for m in ("bid", "tricks")
        )
        return Entry(self.number, bid, tricks)

    def whole(self, text: str, what: str) -> int | None:
        if text and (number := _whole(text)) is None:
            raise BadInput(
                f"row {self.number}: {what} must be a whole number from 0 up, not {shown(text)}"
            )
        return number if text else None

    @property
    def is_blank(self) -> bool:
        """Whether it holds no bid and no tricks."""
        groups = self.layout.players.values() or [self.layout.columns]
        return not any(self.at(columns[m]) for columns in groups for m in ("bid", "tricks"))


def _whole(text: str) -> int | None:
    match = re.fullmatch(r"'?\+?(\d{1,6}(?:[.,]\d{0,15})?(?:[eE]\+?0*\d)?)", text)
    number = float(match[1].replace(",", ".")) if match else None
    return int(number) if number is not None and number.is_integer() else None


def written_rounds(grid: Grid, layout: Layout) -> tuple[list[str], list[WrittenRound]]:
    """The players' names, and the rounds in order."""
    rows = [
        row
        for index in range(layout.first_row, len(grid))
        if _is_about_a_round(row := _Row(index + 1, grid[index], layout))
    ]
    names, rounds = (list(layout.players), _wide(rows)) if layout.players else _long(rows)
    if all(_whole(each.label) is not None for each in rounds):
        rounds.sort(key=lambda each: int(each.label))
    return names, rounds


def setting(grid: Grid, layout: Layout, meaning: str) -> str:
    """The first value in a column, for the columns that an exported sheet adds."""
    values = (_Row(0, cells, layout).text(meaning) for cells in grid[layout.first_row :])
    return next(filter(None, values), "")


def _is_about_a_round(row: _Row) -> bool:
    """False for empty rows, notes, totals and repeated headings."""
    if any(row.cells == heading for heading in row.layout.headings):
        return False
    has_cards = _whole(row.text("cards")) is not None
    if row.is_blank:
        return has_cards or _whole(row.text("round")) is not None
    totals = [
        column
        for column, cell in enumerate(row.cells)
        if meaning_of(cell) == "total" or meaning_of(cell.partition(" ")[0]) == "total"
    ]
    is_a_player = (
        totals == [row.layout.columns.get("player")] and _whole(row.text("round")) is not None
    )
    is_labelled = any(c == 0 or c in row.layout.columns.values() or not has_cards for c in totals)
    return is_a_player or not is_labelled


def _label(row: _Row) -> str:
    number = _whole(row.text("round"))
    return name_key(row.text("round")) if number is None else str(number)


def _wide(rows: list[_Row]) -> list[WrittenRound]:
    rounds: list[WrittenRound] = []
    for row in rows:
        entries = {name: row.entry(name, columns) for name, columns in row.layout.players.items()}
        if row is rows[-1] and not _label(row) and _sums_up(entries, rounds):
            continue
        for earlier in rounds if _label(row) else ():
            if earlier.label == _label(row):
                raise BadInput(
                    f"row {row.number}: round {earlier.label} is also in row {earlier.row}"
                )
        rounds.append(
            WrittenRound(row.number, _label(row), row.whole(row.text("cards"), "cards"), entries)
        )
    return rounds


def _sums_up(entries: dict[str, Entry], rounds: list[WrittenRound]) -> bool:
    """Whether a last row without a label only adds up the rows above."""
    return len(rounds) > 2 and all(
        (entry.bid, entry.tricks)
        == (
            sum(r.entries[name].bid or 0 for r in rounds),
            sum(r.entries[name].tricks or 0 for r in rounds),
        )
        for name, entry in entries.items()
    )


def _long(rows: list[_Row]) -> tuple[list[str], list[WrittenRound]]:
    """A blank round or cards cell goes with the row above, as under a merged cell."""
    spellings: dict[str, str] = {}
    rounds: dict[str, WrittenRound] = {}
    current = None
    for row in rows:
        if not row.text("player") and not row.is_blank:
            raise BadInput(f"row {row.number}: there is a bid or tricks, but no player's name")
        written = text_of_cell(row.text("player"))
        name = spellings.setdefault(name_key(written), written) if written else ""
        label = _label(row)
        if "round" not in row.layout.columns and (current is None or name in current.entries):
            label = str(len(rounds) + 1)
        if label:
            current = rounds.setdefault(label, WrittenRound(row.number, label))
        if current is None:
            raise BadInput(f"row {row.number}: the round's number is missing")
        cards = row.whole(row.text("cards"), "cards")
        if None not in (cards, current.cards) and cards != current.cards:
            raise BadInput(
                f"row {row.number}: round {current.label} has {cards} cards here, "
                f"but {current.cards} above"
            )
        current.cards = current.cards if cards is None else cards
        if name in current.entries:
            raise BadInput(
                f"row {row.number}: {name} is already in round {current.label}, "
                f"at row {current.entries[name].row}"
            )
        if name:
            current.entries[name] = row.entry(name, row.layout.columns)
    return list(spellings.values()), list(rounds.values())
