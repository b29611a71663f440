"""Warnings about the columns that are not counted, but look as if they should be."""

from ...errors import shown
from .grids import Uncalculated, column_name
from .headings import Layout, cell_at
from .rows import Row
from .words import ENTRY, is_number, meaning_of, plain

_DERIVED = ("total", "points")
_JOINING_WORDS = {"s", "de", "d", "of", "for", "so", "far"}


def unread_columns(layout: Layout, rows: list[Row], names: list[str]) -> list[str]:
    filled, numeric = set(), set()
    for row in rows:
        for column, cell in row.unread.items():
            filled.add(column)
            if isinstance(cell, Uncalculated) or (is_number(cell) and not _ends_note(row, column)):
                numeric.add(column)
    warnings = []
    for column in sorted(filled):
        heading = _full_heading(layout, column) if column in numeric else layout.heading(column)
        if _should_count(heading, names, column in numeric):
            warnings.append(f"column {column_name(column)} ({shown(heading)}) is not counted")
        elif not heading and column in numeric and column > min(layout.read_columns):
            warnings.append(
                f"column {column_name(column)} has numbers but no heading, and is not counted"
            )
    return warnings


def _ends_note(row: Row, column: int) -> bool:
    """Whether the cell has no heading and follows some text, as in `lucky, 3`."""
    before = row.at(column - 1) if column and not row.layout.heading(column) else ""
    return bool(before) and not is_number(before) and column - 1 not in row.layout.read_columns


def _full_heading(layout: Layout, column: int) -> str:
    """With the name that covers it, in a sheet with two rows of headings."""
    own = cell_at(layout.headings, column)
    if not own or meaning_of(own) == "notes":
        return layout.heading(column)
    return f"{next(filter(None, reversed(layout.above[: column + 1])), '')} {own}".strip()


def _should_count(heading: str, names: list[str], has_numbers: bool) -> bool:
    words = plain(heading).split()
    if has_numbers and "adjustment" in map(meaning_of, words):
        return True
    if meaning_of(heading) in (*_DERIVED, "notes"):
        return False
    rests = [rest for name in names if (rest := _beside(name, heading)) is not None]
    return bool(rests) and not any(map(_is_derived, rests))


def _beside(name: str, heading: str) -> list[str] | None:
    """The other words of a heading that holds `name`."""
    if not plain(name):  # a sign or an emoji
        return plain(heading).split() if name in heading else None
    before, found, after = f" {plain(heading)} ".partition(f" {plain(name)} ")
    return f"{before} {after}".split() if found else None


def _is_derived(words: list[str]) -> bool:
    meanings = {meaning_of(word) for word in words if word not in _JOINING_WORDS}
    return not meanings.isdisjoint(_DERIVED) and meanings <= {*_DERIVED, *ENTRY, "round"}
