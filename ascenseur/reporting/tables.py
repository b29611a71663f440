"""One description of a table, shown as text, HTML or CSV. Its text is escaped in all three."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from ..engine.rules import Rules
from ..storage.settings import rules_to_dict
from .text import printable, spreadsheet_text

_WHITE = 255
_BLUE = (100, 170, 220)
_ORANGE = (240, 150, 90)


@attrs.frozen(kw_only=True)
class Table:
    """A table of text, with a title above it and notes below."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1  # these come first and align left; the rest hold numbers
    shades: Mapping[tuple[int, int], float] = attrs.Factory(dict)  # by row and column: −1 to 1

    def background(self, row: int, column: int) -> str | None:
        """Give a cell's colour in a heat map, as `#rrggbb`: blue above zero, and orange below."""
        shade = self.shades.get((row, column))
        if shade is None:
            return None
        strongest = _BLUE if shade > 0 else _ORANGE
        strength = math.sqrt(abs(shade))  # so that small figures show beside a large one
        channels = (round(_WHITE + (channel - _WHITE) * strength) for channel in strongest)
        return "#" + bytes(channels).hex()

    def as_text(self, in_colour: bool = False) -> str:
        """Lay the table out in columns. `in_colour` adds a terminal's codes for its shades."""
        from rich.cells import cell_len
        from rich.color import ColorSystem
        from rich.style import Style

        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(index: int, cell: str) -> str:
            gap = " " * (widths[index] - cell_len(cell))
            return cell + gap if index < self.text_columns else gap + cell

        cells = [list(map(padded, range(len(widths)), line)) for line in lines]
        for row, column in self.shades if in_colour else ():
            style = Style(color="#000000", bgcolor=self.background(row, column))
            row_cells = cells[row + 1]  # line 0 holds the headings
            row_cells[column] = style.render(row_cells[column], color_system=ColorSystem.EIGHT_BIT)
        body = ["  ".join(line).rstrip() for line in cells]
        body.insert(1, "  ".join("-" * width for width in widths))
        return "\n".join([printable(self.title), *body, *map(printable, self.notes)])


class Tabular:
    """What every result can do. Each prints as its tables, in a terminal or in a notebook."""

    def tables(self) -> list[Table]:
        """Give the tables that show this result."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Give the public fields as data for JSON, with None for a figure that is not finite."""
        data: dict[str, Any] = plain_data(self)
        return data

    def rows(self) -> list[dict[str, Any]]:
        """Give the rows of `to_arrow`: by default a single row, of the scalar fields."""
        fields = self.to_dict().items()
        return [{name: value for name, value in fields if not isinstance(value, dict | list)}]

    def to_arrow(self) -> Any:
        """Give the result as an Arrow table, for `.to_pandas()` or `polars.from_arrow`."""
        import pyarrow as pa

        return pa.Table.from_pylist(plain_data(self.rows()))

    def as_text(self, in_colour: bool = False) -> str:
        """Give the tables as text, with a terminal's codes for their shades if `in_colour`."""
        return "\n\n".join(table.as_text(in_colour) for table in self.tables())

    def as_page(self, title: str) -> str:
        """Give the tables as a whole web page, headed `title`."""
        from .pages import render

        return render(Path(__file__).with_name("tables.html"), heading=title, tables=self.tables())

    def __repr__(self) -> str:
        return self.as_text()

    def _repr_html_(self) -> str:
        from .pages import render

        return render(Path(__file__).with_name("notebook.html"), tables=self.tables())


def plain_data(value: Any) -> Any:
    """Turn a result, or any part of one, into data for JSON."""
    if isinstance(value, Rules):
        return rules_to_dict(value)
    if attrs.has(type(value)):
        names = (field.name for field in attrs.fields(type(value)))
        return {name: plain_data(getattr(value, name)) for name in names if name[0] != "_"}
    if isinstance(value, dict):
        return {key: plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def csv_text(
    headings: Sequence[str], rows: Sequence[Sequence[object]], delimiter: str = ","
) -> str:
    """Write a table as CSV, in which numbers stay numbers and no text passes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    for row in (headings, *plain_data(rows)):
        writer.writerow(
            spreadsheet_text(printable(cell)) if isinstance(cell, str) else cell for cell in row
        )
    return text.getvalue()


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it, as in `3.4 µs`."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            decimals = 1 if seconds < 10 * size else 0
            return f"{seconds / size:.{decimals}f} {unit}"
    return f"{seconds * 1e9:.0f} ns"
