"""Finding a sheet's headings, and what each column holds.

The headings are the first row that has one of three shapes:

- `player, bid, tricks` heads a long sheet.
- `Ann bid, Ann tricks, Bo bid, Bo tricks` heads a wide one.
- `bid, tricks, bid, tricks` heads a wide one too, under a row that names the players.

In the second shape, each heading must be cut into a name and a label. People write `Zoé bid`,
`Plis (Marc)` or `bid_Ann`, and a name may itself be a word such as `Won`. So `_player_columns`
lists every cut of every heading, and takes those that give each player both a bid and tricks.
"""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest

import attrs

from ....errors import BadInput, shown
from ....reporting.text import text_of_cell
from ...names import name_key
from .grids import Grid, check_calculated, column_name
from .words import BID_AND_TRICKS, meaning_of

_ROWS_SEARCHED = 200  # the headings must be within so many rows of the top
_GENERAL = ("round", "cards", "scoring", "version")  # the columns that belong to no player
ONE_GAME = "keep each game in a file or a tab of its own"

_LONGEST_HEADING = 200
_FEWEST_PLAYER_COLUMNS = 3  # two players have four, and a missing one is then reported
# What joins a name to its label. Anything else is part of the name.
_BEFORE_LABEL = re.compile(r"(?: ?[(\[]| [-–—/:_]+ ?|[-–—/:_. ])$")
_AFTER_LABEL = re.compile(r"^(?: [-–—/:_]+ |[-–—/:_] |[-–—/:_. ])")
# A *wrapping* is text around a name, such as the 's of `Ann's bid` or the brackets of `Bid (Ann)`.
# It may also be part of the name. The key here is whether the name comes before the label.
_USUAL_WRAPPING = {
    True: re.compile(r"(.+)['’][sS]|(.+[sS])['’]"),
    False: re.compile(r"(?:de |d['’]|of |for )(.+)|\( ?(.+?) ?\)|\[(.+)\]"),
}
_ANY_WRAPPING = re.compile(
    r"(?:de |d['’]|of |for )(.+)|\( ?(.+?) ?\)|\[(.+)\]|(.+)(?:['’]s|[-–—/:_])", re.IGNORECASE
)


@attrs.frozen(slots=False)
class Layout:
    """Where a sheet's headings are, and which column holds what.

    A long sheet has "player", "bid" and "tricks" among its `columns`. A wide one has `players`.
    """

    top: int  # the index of the first row of headings
    first_row: int  # the index of the row after the headings
    headings: list[str]
    columns: dict[str, int]  # by meaning
    players: dict[str, dict[str, int]]  # by name, the columns of "bid" and "tricks"
    above: list[str] = attrs.Factory(list)  # the row of names, where there is one

    @cached_property
    def entry_columns(self) -> list[int]:
        """The columns of bids and tricks: each bid's, and then that of its tricks."""
        groups = self.players.values() or [self.columns]
        return [
            columns[meaning]
            for columns in groups
            for meaning in BID_AND_TRICKS
            if meaning in columns
        ]

    @cached_property
    def read_columns(self) -> set[int]:
        """All the columns whose meaning is known."""
        return {*self.entry_columns, *self.columns.values()}

    @cached_property
    def width(self) -> int:
        """How many columns the headings span."""
        return max(len(self.headings), len(self.above))

    def heading(self, column: int) -> str:
        """Give a column's heading, or else the cell above it."""
        return cell_at(self.headings, column) or cell_at(self.above, column)


def cell_at(cells: list[str], column: int | None) -> str:
    """Give the text in a column, which is empty if there is no such cell."""
    return cells[column] if column is not None and column < len(cells) else ""


def find_layout(grid: Grid) -> Layout | None:
    """Find the headings near the top of a grid, or give None if it has none."""
    filled = [index for index, row in enumerate(grid.rows[:_ROWS_SEARCHED]) if row]
    for index, below in zip_longest(filled, filled[1:]):
        row = grid.rows[index]
        if below is not None and _needs_names_above(grid.rows[below]):
            return _read_two_rows(grid, index, below)
        if _needs_names_above(row):
            is_entry = [meaning_of(cell) in BID_AND_TRICKS for cell in row]
            raise _nobody_above(index, is_entry.index(True))
        if is_heading(row):
            return _read_one_row(row, index)
    return None


def is_heading(row: list[str]) -> bool:
    """Say whether a row has any of the three shapes of headings."""
    return _is_long(row) or _needs_names_above(row) or bool(_player_columns(row))


def _needs_names_above(row: list[str]) -> bool:
    """Say whether a row repeats `bid, tricks` with nothing to say whose they are."""
    meanings = [meaning_of(cell) for cell in row]
    pairs = min(meanings.count("bid"), meanings.count("tricks"))
    return pairs > 1 and pairs > meanings.count("player")


def _is_long(row: list[str]) -> bool:
    return {"player", *BID_AND_TRICKS} <= set(map(meaning_of, row))


def _read_one_row(row: list[str], index: int) -> Layout:
    """Read one row of headings, of a long sheet or a wide one."""
    check_calculated(row)
    meanings = [meaning_of(cell) for cell in row]
    player_columns = _player_columns(row)
    if not player_columns:
        columns = _columns(meanings, index, "player", *BID_AND_TRICKS)
        return Layout(index, index + 1, row, columns, players={})
    for each in player_columns:
        meanings[each.column] = None
    if {"player", *BID_AND_TRICKS} <= set(meanings):
        raise BadInput(f"row {index + 1} heads both a long and a wide sheet; {ONE_GAME}")
    return Layout(index, index + 1, row, _columns(meanings, index), _players(player_columns, index))


def _read_two_rows(grid: Grid, top: int, index: int) -> Layout:
    """Read headings under a row of names. A name covers the columns up to the next one."""
    above = grid.rows[top]
    row = grid.rows[index]
    check_calculated(above + row)
    meanings = [meaning_of(cell_at(row, column)) for column in range(max(len(above), len(row)))]
    player_columns = []
    name = ""
    for column, own in enumerate(meanings):
        over = cell_at(above, column)
        if own is None and meaning_of(over) in _GENERAL:
            meanings[column] = meaning_of(over)
        if meanings[column] in _GENERAL:
            name = ""
        elif over:
            name = over
        if own in BID_AND_TRICKS:
            if not name:
                raise _nobody_above(index, column)
            player_columns.append(_PlayerColumn(name, str(own), column))
    return Layout(
        top, index + 1, row, _columns(meanings, index), _players(player_columns, index), above
    )


def _nobody_above(index: int, column: int) -> BadInput:
    return BadInput(
        f"row {index + 1}: the row above must name the player of column {column_name(column)}"
    )


def _columns(meanings: list[str | None], index: int, *more: str) -> dict[str, int]:
    """Find the general columns and some `more`, by meaning. The headings are in row `index`."""
    wanted = (*_GENERAL, *more)
    for meaning in wanted:
        if meanings.count(meaning) > 1:
            raise BadInput(
                f"row {index + 1}: two columns could be the {meaning}; rename one, or {ONE_GAME}"
            )
    return {meaning: meanings.index(meaning) for meaning in wanted if meaning in meanings}


def _players(player_columns: list[_PlayerColumn], index: int) -> dict[str, dict[str, int]]:
    """Group columns by player. `Total` counts as a player until the rows show otherwise."""
    spellings: dict[str, str] = {}
    players: dict[str, dict[str, int]] = {}
    for each in player_columns:
        name = spellings.setdefault(name_key(each.name), text_of_cell(each.name))
        columns = players.setdefault(name, {})
        if each.meaning in columns:
            raise BadInput(
                f"row {index + 1}: {shown(name)} has two {each.meaning} columns; "
                f"rename one, or {ONE_GAME}"
            )
        columns[each.meaning] = each.column
    for name, columns in players.items():
        missing = [meaning for meaning in BID_AND_TRICKS if meaning not in columns]
        if missing and meaning_of(name) != "total":
            raise BadInput(f"row {index + 1}: {shown(name)} has no {missing[0]} column")
    return players


@attrs.frozen
class _PlayerColumn:
    """A column of one player's bids or tricks."""

    name: str
    meaning: str  # "bid" or "tricks"
    column: int


@attrs.frozen
class _Split:
    """One way to cut a heading into a name and a label. `Bid won` has two."""

    name: str
    meaning: str
    name_is_first: bool

    @property
    def bare_name(self) -> str:
        """The name without any wrapping: `Ann` for `Ann's` or `(Ann)`."""
        found = _USUAL_WRAPPING[self.name_is_first].fullmatch(self.name)
        found = found or _ANY_WRAPPING.fullmatch(self.name)
        return next(filter(None, found.groups())) if found else self.name

    @property
    def wrapping(self) -> str:
        """The wrapping alone, with a star for the name."""
        return self.name.replace(self.bare_name, "*", 1).casefold()


def _player_columns(row: list[str]) -> list[_PlayerColumn]:
    """Find the columns that a row heads with a name and a label, if it heads a wide sheet."""
    options = {column: _splits(cell) for column, cell in enumerate(row) if _splits(cell)}
    if len(options) < _FEWEST_PLAYER_COLUMNS:
        return []
    chosen = _likeliest_splits(options)

    # A name keeps its wrapping only if the player's other column is written the same way.
    written = {_key(each.name, each.meaning) for each in chosen.values()}
    unwrapped = _splits_to_unwrap(list(chosen.values()))
    player_columns = []
    for column, each in chosen.items():
        is_as_written = each not in unwrapped and _partner(each.name, each.meaning) in written
        name = each.name if is_as_written else each.bare_name
        player_columns.append(_PlayerColumn(name, each.meaning, column))

    keys = {_key(each.name, each.meaning) for each in player_columns}
    paired = {each for each in player_columns if _partner(each.name, each.meaning) in keys}
    if not paired:
        return []
    # On its own, a heading such as `Tricks won` is nobody's.
    return [each for each in player_columns if each in paired or not meaning_of(row[each.column])]


def _likeliest_splits(options: dict[int, tuple[_Split, ...]]) -> dict[int, _Split]:
    """Choose each column's cut: one that has a partner, or else one in the row's usual order."""
    name_is_first = _order_score(options, name_is_first=True) >= _order_score(
        options, name_is_first=False
    )
    possible = {_key(each.bare_name, each.meaning) for found in options.values() for each in found}

    def merit(split: _Split) -> tuple[bool, bool]:
        has_partner = _partner(split.bare_name, split.meaning) in possible
        return has_partner, split.name_is_first == name_is_first

    return {column: max(found, key=merit) for column, found in options.items()}


def _key(name: str, meaning: str) -> tuple[str, str]:
    return name_key(name), meaning


def _partner(name: str, meaning: str) -> tuple[str, str]:
    """Give the key of the same player's other column."""
    return _key(name, "bid" if meaning == "tricks" else "tricks")


def _order_score(options: dict[int, tuple[_Split, ...]], name_is_first: bool) -> tuple[int, int]:
    """Score one order of name and label, for comparison with the other order."""
    # Count the headings that can be cut in this order, then the neighbours that share a name.
    names = []
    for splits in options.values():
        fitting = [each for each in splits if each.name_is_first == name_is_first]
        if fitting:
            names.append(name_key(fitting[0].name))
    return len(names), sum(one == other for one, other in pairwise(names))


def _splits_to_unwrap(splits: list[_Split]) -> set[_Split]:
    """Find the cuts whose wrapping is the sheet's style, and no part of a name."""
    # `Ann's bid` is Ann's beside `Bo's bid`, but beside `Bo bid` the name is `Ann's`.
    found: set[_Split] = set()
    for name_is_first, usual in _USUAL_WRAPPING.items():
        alike = [each for each in splits if each.name_is_first == name_is_first]
        wrappings = {each.wrapping for each in alike}
        names = {each.name for each in alike}
        wrapped = [each for each in alike if usual.fullmatch(each.name)]
        # An 's must be on every name. A wrapping after the label need only be on most.
        is_the_style = wrapped == alike if name_is_first else len(wrapped) > len(alike) / 2
        if len(wrappings) == 1 and len(names) > 1:
            found.update(alike)
        elif is_the_style:
            found.update(wrapped)
    return found


@lru_cache(maxsize=4096)
def _splits(cell: str) -> tuple[_Split, ...]:
    """List the ways to cut a heading into a name and a label of two words or one."""
    if len(cell) > _LONGEST_HEADING or cell.isalnum():
        return ()
    words = list(re.finditer(r"[^\W_]+", cell))
    splits = []
    for label_words in (2, 1):
        if label_words > len(words):
            continue
        start = words[-label_words].start()  # of a label that comes last
        end = words[label_words - 1].end()  # of a label that comes first
        for name, label, name_is_first in (
            (_BEFORE_LABEL.sub("", cell[:start]), cell[start:], True),
            (_AFTER_LABEL.sub("", cell[end:]), cell[:end], False),
        ):
            meaning = meaning_of(label)
            if name.strip() and meaning in BID_AND_TRICKS:
                splits.append(_Split(name.strip(), str(meaning), name_is_first))
    return tuple(splits)
