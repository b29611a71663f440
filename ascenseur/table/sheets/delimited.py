"""Cutting CSV text into rows, where a note may hold a quote that closes nothing."""

import re
from collections.abc import Iterator

DELIMITERS = ",;\t|"


def records(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and the text that they came from.

    Quotes count only around a whole cell. The `csv` module would let any other take in the rows
    that follow it.
    """
    spaces, stop = r"[^\S\t\n]*+", re.escape(delimiter) + r"\n"
    cell = re.compile(rf'(?:{spaces}"((?:[^"]++|"")*+)"{spaces}|([^{stop}]*+))([{stop}])')
    line_without_quotes = re.compile(r'([^"\n]*+)\n')
    text, start = text.removesuffix("\n") + "\n", 0
    while start < len(text):
        if found := line_without_quotes.match(text, start):
            cells = found[1].split(delimiter)
        else:
            cells = []
            for found in cell.finditer(text, start):
                cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
                if found[3] == "\n":
                    break
        assert found  # every line has an end
        yield cells, text[start : found.end() - 1]
        start = found.end()
