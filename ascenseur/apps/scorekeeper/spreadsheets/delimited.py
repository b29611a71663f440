"""Reading CSV text in which a note may hold a quote that closes nothing."""

import csv
import io
import re
from collections.abc import Iterator

DELIMITERS = ",;\t|"


def records(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and the text that they came from."""
    lines, start = text.split("\n"), 0
    reader = csv.reader(io.StringIO(_defused(text, delimiter)), delimiter=delimiter)
    for cells in reader:
        yield cells, "\n".join(lines[start : reader.line_num])
        start = reader.line_num


def _defused(text: str, delimiter: str) -> str:
    """Quotes count only around a whole cell. After a space, `csv` takes any other as text."""
    spaces, edge = r"[^\S\t\n]*+", rf"[^{re.escape(delimiter)}\n]"
    opening = rf'(?<!{edge})(?:{spaces}("(?:[^"]++|"")*+"){spaces}(?!{edge})|(?="))'
    return re.sub(opening, lambda found: found[1] or " ", text) if '"' in text else text
