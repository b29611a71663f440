"""A spreadsheet file as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ...errors import BadInput
from ...storage.files import decoded, encodings_of, read_bytes
from ..names import tidy

Grid = list[list[str]]

MAX_BYTES = 2_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_ROWS, MAX_COLUMNS = 20_000, 256
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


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
        for delimiter in ",;\t|":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            try:
                yield _grid(rows)
            except csv.Error as error:
                raise BadInput(f"row {rows.line_num} cannot be read: {error}") from None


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
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for tab in book.worksheets:
                tab.reset_dimensions()  # some programs write wrong ones
            return {tab.title: _grid(tab.iter_rows(values_only=True)) for tab in book.worksheets}
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise BadInput(
            f"it is not a readable .xlsx file ({error}); save it as .xlsx or CSV"
        ) from error


def _grid(rows: Iterable[Iterable[object]]) -> Grid:
    """Empty rows are kept, so that row numbers are the spreadsheet's, but for those at the end."""
    grid: Grid = []
    for number, row in enumerate(rows, 1):
        cells = ["" if cell is None else _text(cell) for cell in islice(row, MAX_COLUMNS)]
        if any(cells):
            if number > MAX_ROWS:
                raise BadInput(f"it has more than the limit of {MAX_ROWS:,} rows")
            grid += [[] for _ in range(number - 1 - len(grid))] + [cells]
    return grid


def _text(cell: object) -> str:
    text = tidy(str(cell))
    as_formula = re.fullmatch(r'="([^"]*)"', text)  # how some exports keep a cell as text
    return as_formula[1] if as_formula else text
