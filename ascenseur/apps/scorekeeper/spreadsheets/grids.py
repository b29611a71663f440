"""Reading a spreadsheet file, whether delimited text or a workbook, as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import attrs

from ....errors import BadInput
from ....storage.files import decoded, encodings_of, read_bytes
from ...names import tidy

MAX_BYTES = 2_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 256
DELIMITERS = ",;\t|"

# These are the first bytes of each kind of workbook.
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZIP = b"PK\x03\x04"
_LEGACY_ENCODINGS = ("cp1252", "cp1251")  # Western and Cyrillic Windows
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how some exports keep a cell as text


@attrs.define
class Grid:
    """A sheet's cells. Empty rows are kept, except at the end, so row numbers stay true."""

    rows: list[list[str]] = attrs.Factory(list)
    sources: dict[int, str] = attrs.Factory(dict)  # by row index, as written in a text file
    excess: str = ""  # the error message, if reading stopped at a limit on size

    def check_limits(self) -> None:
        """Refuse a grid that was too large to be read whole."""
        if self.excess:
            raise BadInput(self.excess)


class Uncalculated(str):
    """A formula whose value the workbook does not store. Its text is the cell's address."""


def check_calculated(cells: Iterable[str]) -> None:
    """Refuse any cell that is a formula with no stored value."""
    for cell in cells:
        if isinstance(cell, Uncalculated):
            raise BadInput(
                f"cell {cell} is a formula with no stored value; "
                "open the workbook in a spreadsheet program and save it, or type the value"
            )


def column_name(column: int) -> str:
    """Name a column as a spreadsheet does: A for index 0, and AA after Z."""
    before, letter = divmod(column, len(ascii_uppercase))
    prefix = column_name(before - 1) if before else ""
    return prefix + ascii_uppercase[letter]


def is_workbook(data: bytes) -> bool:
    """Say whether a file's bytes are those of an xlsx workbook."""
    return data.startswith(_ZIP)


def read_data(path: Path) -> bytes:
    """Read a file's bytes, unless it is too large or of a kind that cannot be opened."""
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(_OLD_EXCEL):
        raise BadInput(f"{path} is an old or a locked Excel file; save it as .xlsx or CSV")
    return data


def text_readings(data: bytes) -> Iterator[Grid]:
    """Yield a text file under each encoding and delimiter. The headings show which is right."""
    for encoding in encodings_of(data, _LEGACY_ENCODINGS):
        text = decoded(data, encoding)
        for delimiter in DELIMITERS:
            if delimiter not in text:
                continue
            try:
                yield _grid(_delimited_rows(text, delimiter))
            except csv.Error:
                limit = f"the limit of {csv.field_size_limit():,} characters"
                yield Grid(excess=f"a cell has more than {limit}")


def workbook_tabs(data: bytes) -> dict[str, Grid]:
    """Read each tab of an xlsx workbook, by its title."""
    import openpyxl

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise BadInput(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            # It is opened twice: for the values that are stored, and for the formulas as typed.
            stored = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            typed = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=False)
            return {
                tab.title: _grid((row, "") for row in _tab_rows(tab, as_typed))
                for tab, as_typed in zip(stored.worksheets, typed.worksheets, strict=True)
            }
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise BadInput(
            f"it is not a readable .xlsx file ({error}); save it as .xlsx or CSV"
        ) from error


def _tab_rows(stored: Any, typed: Any) -> Iterator[list[str]]:
    for tab in (stored, typed):
        tab.reset_dimensions()  # some programs store wrong dimensions
    for cells, sources in zip(stored.iter_rows(), typed.iter_rows(values_only=True), strict=True):
        # One cell far to the right pads its row with thousands of empty ones.
        is_padded = sources[MAX_COLUMNS:].count(None) == len(sources) - MAX_COLUMNS
        kept = cells[:MAX_COLUMNS] if is_padded else cells
        yield list(map(_stored_value, kept, sources))


def _stored_value(cell: Any, source: object) -> str:
    if cell.value is not None:
        return str(cell.value)
    gives_empty_text = cell.data_type in ("str", "s", "inlineStr")
    return Uncalculated(cell.coordinate) if source and not gives_empty_text else ""


def _grid(rows: Iterable[tuple[list[str], str]]) -> Grid:
    """Make a grid from each row's cells and source text, as far as the limits allow."""
    grid = Grid()
    for index, (row, source) in enumerate(rows):
        cells = [cell and _text(cell) for cell in row[:MAX_COLUMNS]]
        if any(tidy(cell) for cell in row[MAX_COLUMNS:] if cell):
            grid.excess = (
                f"row {index + 1} goes past the limit of {MAX_COLUMNS} columns; "
                f"delete what is to the right of column {column_name(MAX_COLUMNS - 1)}"
            )
        if any(cells):
            if index >= MAX_ROWS:
                grid.excess = f"it has more than the limit of {MAX_ROWS:,} rows"
                break
            while len(grid.rows) < index:
                grid.rows.append([])
            grid.rows.append(cells)
            if source:
                grid.sources[index] = source
    return grid


def _text(cell: str) -> str:
    if isinstance(cell, Uncalculated) or cell.isdigit():
        return cell
    text = tidy(cell)
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return kept[1] if kept else text


def _delimited_rows(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Yield each row's cells, and the text that they came from."""
    lines = text.split("\n")
    start = 0
    reader = csv.reader(
        io.StringIO(_with_stray_quotes_as_text(text, delimiter)), delimiter=delimiter
    )
    for cells in reader:
        yield cells, "\n".join(lines[start : reader.line_num])
        start = reader.line_num


def _with_stray_quotes_as_text(text: str, delimiter: str) -> str:
    """Make quotes count only around a whole cell, since a note may hold one that closes nothing."""
    if '"' not in text:
        return text
    spaces = r"[^\S\t\n]*+"
    inside_cell = rf"[^{re.escape(delimiter)}\n]"
    cell_start = rf"(?<!{inside_cell})"
    cell_end = rf"(?!{inside_cell})"
    quoted_cell = rf'{spaces}("(?:[^"]++|"")*+"){spaces}{cell_end}'
    before_stray_quote = r'(?=")'
    pattern = rf"{cell_start}(?:{quoted_cell}|{before_stray_quote})"
    # A quoted cell loses the spaces around it. A stray quote gets one, so `csv` takes it as text.
    return re.sub(pattern, lambda found: found[1] or " ", text)
