"""One description of a table, shown as text, HTML or CSV. Names stay text in all three."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from ..engine.rules import Rules
from ..storage.settings import rules_to_dict
from .text import printable, spreadsheet_text


@attrs.frozen(kw_only=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1  # these come first and align left; the rest hold numbers

    def as_text(self) -> str:
        from rich.cells import cell_len

        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

        def padded(index: int, cell: str) -> str:
            gap = " " * (widths[index] - cell_len(cell))
            return cell + gap if index < self.text_columns else gap + cell

        body = ["  ".join(map(padded, range(len(widths)), line)).rstrip() for line in lines]
        body.insert(1, "  ".join("-" * width for width in widths))
        return "\n".join([printable(self.title), *body, *map(printable, self.notes)])


class Tabular:
    """A result that prints as its tables, in a terminal or in a notebook."""

    def tables(self) -> list[Table]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The public fields as data for JSON, with None for a figure that is not finite."""
        data: dict[str, Any] = plain_data(self)
        return data

    def rows(self) -> list[dict[str, Any]]:
        """What `to_arrow` holds: by default one row, of the fields that are single values."""
        return [{k: v for k, v in self.to_dict().items() if not isinstance(v, dict | list)}]

    def to_arrow(self) -> Any:
        """A pyarrow table, for `.to_pandas()` or `polars.from_arrow`."""
        import pyarrow as pa

        return pa.Table.from_pylist(plain_data(self.rows()))

    def __repr__(self) -> str:
        return "\n\n".join(table.as_text() for table in self.tables())

    def _repr_html_(self) -> str:
        from .pages import render

        return render(Path(__file__).with_name("notebook.html"), tables=self.tables())


def plain_data(value: Any) -> Any:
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
    """Numbers stay numbers, and no text can be taken for a formula."""
    text = io.StringIO()
    for row in (headings, *plain_data(rows)):
        csv.writer(text, delimiter=delimiter).writerow(
            spreadsheet_text(printable(c)) if isinstance(c, str) else c for c in row
        )
    return text.getvalue()


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"
    return f"{seconds * 1e9:.0f} ns"
