"""Warnings about the columns that are not counted, but look as if they should be."""

from ....errors import shown
from .grids import Uncalculated, column_name
from .headings import Layout, cell_at
from .rows import Row
from .words import ENTRY, is_number, meaning_of, plain

_DERIVED = ("total", "points")
_JOINING_WORDS = {"s", "de", "d", "of", "for", "so", "far"}


def unread_columns(layout: Layout, rows: list[Row], names: list[str], read: set[int]) -> list[str]:
    filled, numeric = set(), set()
    for row in rows:
        for column, cell in row.unread.items():
            if column in read:
                continue
            filled.add(column)
            if isinstance(cell, Uncalculated) or (is_number(cell) and not _ends_note(row, column)):
                numeric.add(column)
    headings = {
        column: full_heading(layout, column) if column in numeric else layout.heading(column)
        for column in sorted(filled)
    }
    pairs = {
        each
        for column in numeric
        if column + 1 in numeric and _may_head_a_player(headings[column], headings[column + 1])
        for each in (column, column + 1)
    }
    warnings = [
        f"column {column_name(column)} ({shown(heading)}) is not counted"
        for column, heading in headings.items()
        if column in pairs or _should_count(heading, names, column in numeric)
    ]
    first = min(layout.read_columns)  # numbers to the left of it only count the rows
    if bare := [column_name(c) for c in sorted(numeric) if c > first and not headings[c]]:
        more = f", like {len(bare) - 1} more to its right" if bare[1:] else ""
        warnings.append(f"column {bare[0]} has numbers but no heading, and is not counted{more}")
    return warnings


def _may_head_a_player(one: str, other: str) -> bool:
    """As `Di guess` and `Di got` do."""
    words, other_words = plain(one).split(), plain(other).split()
    is_derived = any(meaning_of(word) in _DERIVED for word in words + other_words)
    shared = [word for word in words if word in other_words and not meaning_of(word)]
    return bool(shared) and not is_derived


def _ends_note(row: Row, column: int) -> bool:
    """Whether the cell has no heading and follows some text, as in `lucky, 3`."""
    before = row.at(column - 1) if column and not row.layout.heading(column) else ""
    return bool(before) and not is_number(before) and column - 1 not in row.layout.read_columns


def full_heading(layout: Layout, column: int) -> str:
    """With the name that covers it, in a sheet with two rows of headings."""
    own = cell_at(layout.headings, column)
    if not own or meaning_of(own) == "notes":
        return layout.heading(column)
    return f"{next(filter(None, reversed(layout.above[: column + 1])), '')} {own}".strip()


def _should_count(heading: str, names: list[str], has_numbers: bool) -> bool:
    words = plain(heading).split()
    if has_numbers and {"adjustment", "bonus"} & set(map(meaning_of, words)):
        return True
    if meaning_of(heading) in (*_DERIVED, "notes"):
        return False
    rests = [rest for name in names if (rest := words_beside(name, heading)) is not None]
    return bool(rests) and not any(map(_is_derived, rests))


def words_beside(name: str, heading: str) -> list[str] | None:
    """The other words of a heading that holds `name`, but for those that only join."""
    if not plain(name):  # a sign or an emoji
        return plain(heading).split() if name in heading else None
    before, found, after = f" {plain(heading)} ".partition(f" {plain(name)} ")
    words = f"{before} {after}".split()
    return [word for word in words if word not in _JOINING_WORDS] if found else None


def _is_derived(words: list[str]) -> bool:
    meanings = set(map(meaning_of, words))
    return not meanings.isdisjoint(_DERIVED) and meanings <= {*_DERIVED, *ENTRY, "round"}
