"""Points added or taken away by hand, under `adjustment` or `Ann adjustment`."""

from bisect import bisect_right
from collections.abc import Iterator

import attrs

from ...engine.scoring import MAX_POINTS
from ...errors import BadInput, shown
from ...reporting.text import text_of_cell
from ..names import name_key
from ..sheet import Adjustment
from .entries import WrittenGame
from .grids import check_calculated, column_name
from .headings import cell_at
from .rows import Row
from .unread import full_heading, words_beside
from .words import meaning_of, signed


@attrs.frozen
class Adjustments:
    found: list[Adjustment]
    columns: set[int]  # those that were read
    warnings: list[str]


def read_adjustments(game: WrittenGame, lines: int) -> Adjustments:
    """One written beside a round that is not among the first `lines` goes with the last of them."""
    owners, reasons = _columns(game, "adjustment"), _columns(game, "reason")
    starts = sorted(
        (row, index)
        for index, written in enumerate(game.rounds)
        for row in {written.row, *(entry.row for entry in written.entries.values())}
    )
    found, warnings = [], []
    for column, owner in owners.items():
        written = list(_figures(game.rows + game.notes, column))
        for row, points in written:
            above = bisect_right(starts, row.number, key=lambda start: start[0])
            line = max(min(starts[above - 1][1] if above else 0, lines - 1), 0)
            reason = " ".join(row.at(c) for c, whose in reasons.items() if whose in (owner, None))
            player = _player(game, row) if owner is None else owner
            found.append(Adjustment(line, player, points, text_of_cell(reason.strip())))
        warnings += [
            f"row {row.number} adds up others, so its adjustment is not counted"
            for row in game.totals
            if signed(row.at(column)) and not written
        ]
    found.sort(key=lambda each: (each.line, each.player))
    return Adjustments(found, {*owners, *reasons}, warnings)


def _figures(rows: list[Row], column: int) -> Iterator[tuple[Row, int]]:
    for row in rows:
        check_calculated([text := row.at(column)])
        points = signed(text) if text.strip("-−–—") else 0
        if points is None or abs(points) > MAX_POINTS:
            raise BadInput(
                f"row {row.number}: the adjustment in column {column_name(column)} must be a "
                f"whole number such as -5, not {shown(text)}"
            )
        if points:
            yield row, points


def _player(game: WrittenGame, row: Row) -> int:
    keys, name = [name_key(each) for each in game.names], text_of_cell(row.text("player"))
    if name_key(name) not in keys:
        raise BadInput(f"row {row.number}: there is an adjustment, but no player's name beside it")
    return keys.index(name_key(name))


def _columns(game: WrittenGame, meaning: str) -> dict[int, int | None]:
    """The columns that hold `meaning`, each with its player, or None if it is everyone's."""
    layout, found = game.layout, dict[int, int | None]()
    for column in sorted(set(range(layout.width)) - layout.read_columns):
        heading = full_heading(layout, column)
        if meaning_of(heading) == meaning and (meaning == "reason" or not layout.players):
            found[column] = None
        for player, name in enumerate(game.names):
            if meaning_of(" ".join(words_beside(name, heading) or ())) == meaning:
                found[column] = player
    if layout.above and len(found) == 1:
        # After the last player's columns, a lone one may be the whole table's.
        (column,) = found
        if column > max(layout.entry_columns) and not cell_at(layout.above, column):
            return {}
    return found
