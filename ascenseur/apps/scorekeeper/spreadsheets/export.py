"""A score sheet as a file for a spreadsheet, in the long form that `reading.py` reads back."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ....engine.scoring import Dials, TablesByHandSize
from ....errors import unknown
from ....reporting.tables import csv_text
from ....reporting.text import printable, spreadsheet_text
from ....storage.files import replacing, write_text
from ..sheet import Sheet

VERSION = 3
_LONGEST_CELL = 32_767  # in a workbook
_ROUND_HEADINGS = ("round", "cards", "player", "bid", "tricks", "points")
_ADJUSTMENT_HEADINGS = ("adjustment", "reason")
_LAST_HEADINGS = ("total", "scoring", "sheet_version")
_SUFFIXES = (".csv", ".tsv", ".xlsx")


def checked_export(path: Path) -> Path:
    """Give `path`, or refuse it unless its suffix is that of a file that can be written."""
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown("kind of file to export", path.suffix, _SUFFIXES)
    return path


def export_sheet(sheet: Sheet, path: Path) -> None:
    """Write a sheet as CSV, TSV or xlsx, by the suffix of `path`."""
    adjustment_headings = () if sheet.is_plain else _ADJUSTMENT_HEADINGS
    headings = (*_ROUND_HEADINGS, *adjustment_headings, *_LAST_HEADINGS)
    rows = [[row.get(heading) for heading in headings] for row in _rows(sheet)]
    suffix = checked_export(path).suffix.lower()
    if suffix == ".xlsx":
        _write_workbook([headings, *rows], path)
    else:  # Excel takes a file for UTF-8 only if it has a byte-order mark
        delimiter = "\t" if suffix == ".tsv" else ","
        write_text(path, "\ufeff" + csv_text(headings, rows, delimiter))


def _rows(sheet: Sheet) -> Iterator[dict[str, Any]]:
    """Yield each row's cells by heading. A sheet without rounds still gives the names."""
    scoring = _scoring_cell(sheet)
    # A whole table of points is too long to repeat, so only the first row has it.
    is_table = scoring != sheet.scoring and not isinstance(sheet.rules.scoring, Dials)
    for index, totals in enumerate(sheet.running_totals()):
        in_round = [each for each in sheet.adjustments if sheet.row_of(each) == index]
        for player, name in enumerate(sheet.names):
            row: dict[str, Any] = {"round": index + 1, "player": name, "sheet_version": VERSION}
            if not is_table or (index, player) == (0, 0):
                row["scoring"] = scoring
            if sheet.lines:
                line = sheet.lines[index]
                row |= {"cards": line.cards, "bid": line.bids[player], "total": totals[player]}
                row |= {"tricks": line.tricks[player], "points": sheet.points(line)[player]}
            own = [each for each in in_round if each.player == player]
            if own:
                row["adjustment"] = sum(each.points for each in own)
                row["reason"] = "; ".join(each.reason for each in own if each.reason)
            yield row


def _scoring_cell(sheet: Sheet) -> str:
    """Spell out the scoring, so that the sheet can be totalled again, if a cell can hold it."""
    rules = sheet.rules
    scoring = sheet.rules.scoring
    if isinstance(scoring, str):
        return scoring
    if not isinstance(scoring, Dials):
        sizes = range(1, max((line.cards for line in sheet.lines), default=1) + 1)
        scoring = TablesByHandSize(tuple(map(rules.points_in_round, sizes)))
    text = json.dumps(scoring.to_dict())
    return text if len(text) <= _LONGEST_CELL else sheet.scoring


def _write_workbook(rows: Sequence[Sequence[Any]], path: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = book.active.cell(number, column)
            if not isinstance(value, str):
                cell.value = value
                continue
            # A quote that is part of a name must not be read back as CSV's formula escape.
            cell.value = printable(spreadsheet_text(value) if value.startswith("'") else value)
            cell.data_type = "s"
            cell.quotePrefix = True  # text, even if it starts with =
    with replacing(path) as partial:
        book.save(partial)
