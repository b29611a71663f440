"""Escaping users' text, so that no terminal or spreadsheet acts on it."""

import re

# Control characters, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Give `text` on one line, with its control characters written as escapes such as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """Make each line of `text` printable, and keep the line breaks."""
    return "\n".join(printable(line) for line in text.split("\n"))


def spreadsheet_text(text: str) -> str:
    """Give `text` as a CSV cell that no spreadsheet runs as a formula."""
    return f"'{text}" if _looks_like_formula(text) else text


def text_of_cell(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell.removeprefix("'") if _looks_like_formula(cell) else cell


def _looks_like_formula(text: str) -> bool:
    return text.lstrip(" '").startswith(("=", "+", "-", "@", "\t", "\r"))


# The folders of `/home/Ann Lee/bot.py`, `~/bots/` or `C:\bots\`. They may hold spaces, so they end
# at a quote or a colon. A slash that follows a word, a dot or `<` starts none: 3/4, ../a, </b>.
_ABSOLUTE = r"(?<![\w./\\<])(?:[A-Za-z]:|~)?[/\\]+(?:[^/\\\n'\":]*[^/\\\s'\":][/\\]+)+"
# The folders of `subs/ann/bot.py`. Only the file's suffix tells such a path from `and/or`.
_RELATIVE = r"(?<![\w.~-])(?:[\w.~-]+[/\\]+)+(?=[\w-]+\.[A-Za-z]\w{0,6}\b)"
_FOLDERS = re.compile(f"{_ABSOLUTE}|{_RELATIVE}")


def without_folders(text: str) -> str:
    """Cut each path in `text` down to its last part, for a page that others will read."""
    return _FOLDERS.sub("", text)
