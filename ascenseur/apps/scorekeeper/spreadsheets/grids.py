"""A spreadsheet file as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs

from ....errors import BadInput
from ....storage.files import decoded, encodings_of, read_bytes
from ...names import tidy
from .delimited import DELIMITERS, records

MAX_BYTES = 2_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS, MAX_COLUMNS = 20_000, 256
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how some exports keep a cell as text


@attrs.define
class Grid:
    """Empty rows are kept, so that row numbers are the spreadsheet's, but for those at the end."""

    rows: list[list[str]] = attrs.Factory(list)
    sources: dict[int, str] = attrs.Factory(dict)  # by row index, as written in a text file
    excess: str = ""  # the limit at which reading stopped

    def check_limits(self) -> None:
        if self.excess:
            raise BadInput(self.excess)


class Uncalculated(str):
    """A formula whose value the workbook does not store. Its text is the cell's address."""

    def error(self) -> BadInput:
        return BadInput(
            f"cell {self} is a formula with no stored value; "
            "open the workbook in a spreadsheet program and save it, or type the value"
        )


def check_calculated(cells: Iterable[str]) -> None:
    for cell in cells:
        if isinstance(cell, Uncalculated):
            raise cell.error()


def column_name(column: int) -> str:
    """A for the first column, as a spreadsheet has it."""
    before, letter = divmod(column, 26)
    return (column_name(before - 1) if before else "") + chr(ord("A") + letter)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_data(path: Path) -> bytes:
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(_OLD_EXCEL):
        raise BadInput(f"{path} is an old or a locked Excel file; save it as .xlsx or CSV")
    return data


def text_readings(data: bytes) -> Iterator[Grid]:
    """Every way to read a text file as a grid. The headings show which is right."""
    for text in (decoded(data, each) for each in encodings_of(data, ("cp1252", "cp1251"))):
        for delimiter in DELIMITERS:
            if delimiter in text:
                try:
                    yield _grid(records(text, delimiter))
                except csv.Error:
                    limit = f"the limit of {csv.field_size_limit():,} characters"
                    yield Grid(excess=f"a cell has more than {limit}")


def workbook_tabs(data: bytes) -> dict[str, Grid]:
    import openpyxl

    try:
        if (
            sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > MAX_UNPACKED_BYTES
        ):
            raise BadInput(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            stored, typed = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=only).worksheets
                for only in (True, False)
            )
            return {
                tab.title: _grid((row, "") for row in _tab_rows(tab, as_typed))
                for tab, as_typed in zip(stored, typed, strict=True)
            }
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise BadInput(
            f"it is not a readable .xlsx file ({error}); save it as .xlsx or CSV"
        ) from error


def _tab_rows(stored: Any, typed: Any) -> Iterator[list[str]]:
    for tab in (stored, typed):
        tab.reset_dimensions()  # some programs write wrong ones
    for cells, sources in zip(stored.iter_rows(), typed.iter_rows(values_only=True), strict=True):
        # One cell far to the right pads its row with thousands of empty ones.
        is_padded = sources[MAX_COLUMNS:].count(None) == len(sources) - MAX_COLUMNS
        yield list(map(_stored_value, cells[: MAX_COLUMNS if is_padded else None], sources))


def _stored_value(cell: Any, source: object) -> str:
    if cell.value is not None:
        return str(cell.value)
    gives_empty_text = cell.data_type in ("str", "s", "inlineStr")
    return Uncalculated(cell.coordinate) if source and not gives_empty_text else ""


def _grid(rows: Iterable[tuple[list[str], str]]) -> Grid:
    grid = Grid()
    for index, (row, source) in enumerate(rows):
        cells = [cell and _text(cell) for cell in row[:MAX_COLUMNS]]
        if any(map(tidy, filter(None, row[MAX_COLUMNS:]))):
            grid.excess = (
                f"row {index + 1} goes past the limit of {MAX_COLUMNS} columns; "
                f"delete what is to the right of column {column_name(MAX_COLUMNS - 1)}"
            )
        if any(cells):
            if index >= MAX_ROWS:
                grid.excess = f"it has more than the limit of {MAX_ROWS:,} rows"
                break
            grid.rows += [[] for _ in range(index - len(grid.rows))] + [cells]
            if source:
                grid.sources[index] = source
    return grid


def _text(cell: str) -> str:
    if isinstance(cell, Uncalculated) or cell.isdigit():
        return cell
    text = tidy(cell)
    return kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(text)) else text
