"""A score sheet as a file for a spreadsheet, in the long form that `reading.py` reads back."""

from pathlib import Path
from typing import Any

from ...errors import unknown
from ...reporting.tables import csv_text
from ...reporting.text import printable, spreadsheet_text
from ...storage.files import replacing, write_text
from ..sheet import Sheet

VERSION = 1
_HEADINGS = (
    "round",
    "cards",
    "player",
    "bid",
    "tricks",
    "points",
    "total",
    "scoring",
    "sheet_version",
)
_SUFFIXES = (".csv", ".tsv", ".xlsx")


def checked_export(path: Path) -> Path:
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown("kind of file to export", path.suffix, _SUFFIXES)
    return path


def export_sheet(sheet: Sheet, path: Path) -> None:
    rows: list[list[Any]] = []
    totals = [0] * len(sheet.names)
    for number, line in enumerate(sheet.lines, 1):
        for player, points in enumerate(sheet.points(line)):
            totals[player] += points
            entry = (
                sheet.names[player],
                line.bids[player],
                line.tricks[player],
                points,
                totals[player],
            )
            rows.append([number, line.cards, *entry, sheet.scoring, VERSION])
    rows = rows or [
        [1, None, name, None, None, None, None, sheet.scoring, VERSION] for name in sheet.names
    ]
    suffix = checked_export(path).suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(rows, path)
    else:  # Excel takes a file for UTF-8 only if it has a byte-order mark
        write_text(path, "\ufeff" + csv_text(_HEADINGS, rows, "\t" if suffix == ".tsv" else ","))


def _write_workbook(rows: list[list[Any]], path: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    for number, row in enumerate([list(_HEADINGS), *rows], 1):
        for column, value in enumerate(row, 1):
            cell = book.active.cell(number, column)
            if not isinstance(value, str):
                cell.value = value
                continue
            # A quote that is part of a name must not be taken for the one that CSV adds.
            cell.value = printable(spreadsheet_text(value) if value.startswith("'") else value)
            cell.data_type, cell.quotePrefix = "s", True  # text, even if it starts with =
    with replacing(path) as partial:
        book.save(partial)
