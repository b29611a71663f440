"""Points added or taken away by hand, under `adjustment` or `Ann adjustment`."""

from collections.abc import Callable

import attrs

from ....engine.scoring import MAX_POINTS
from ....reporting.text import text_of_cell
from ...names import name_key
from ..sheet import Adjustment
from .entries import WrittenGame
from .grids import column_name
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
    """`lines` is how many of the rounds are finished."""
    owners = columns_of(game, lambda heading: meaning_of(heading) == "adjustment")
    reasons = columns_of(game, lambda heading: meaning_of(heading) == "reason", may_be_shared=True)
    rows = sorted(game.rows + game.notes + game.totals, key=lambda row: row.number)
    sums, line_of = {row.number for row in game.totals}, _lines_by_row(game, rows, lines)
    found: list[Adjustment] = []
    warnings = []
    for column, owner in owners.items():
        above = 0
        for row in (row for row in rows if row.at(column).strip("-−–—0")):
            points = signed(row.at(column))
            player = player_in(game, row) if owner is None else owner
            if row.number in sums and above:
                continue
            if doubt := _doubt(row, points, player, above, row.number in sums):
                warnings.append(f"cell {column_name(column)}{row.number} is not counted: {doubt}")
            elif points and player is not None:
                cells = (row.at(c) for c, whose in reasons.items() if whose in (owner, None))
                reason = text_of_cell(" ".join(cells).strip())
                found.append(Adjustment(line_of[row.number], player, points, reason))
                above += points
    found.sort(key=lambda each: (each.line, each.player))
    return Adjustments(found, {*owners, *reasons}, warnings)


def _doubt(row: Row, points: int | None, player: int | None, above: int, is_sum: bool) -> str:
    """Why a figure is left out, when those `above` it in its column add up to so much."""
    if points is None or abs(points) > MAX_POINTS:
        return "an adjustment is a whole number, such as -5"
    if is_sum or (points == above and sum(map(bool, row.cells)) == 1):
        return "it may add up other adjustments; write it beside a round"
    return "no player is named beside it" if player is None else ""


def _lines_by_row(game: WrittenGame, rows: list[Row], lines: int) -> dict[int, int]:
    """The round that each row is in or under, or else the last that is finished."""
    own = {e.row: n for n, written in enumerate(game.rounds) for e in written.entries.values()}
    found, index = {}, 0
    for row in rows:
        index = own.get(row.number, index)
        found[row.number] = min(index, max(lines - 1, 0))
    return found


def player_in(game: WrittenGame, row: Row) -> int | None:
    """Give the index of the player whom a long sheet's row names, if it names one."""
    keys, name = [name_key(each) for each in game.names], text_of_cell(row.text("player"))
    return keys.index(name_key(name)) if name_key(name) in keys else None


def columns_of(
    game: WrittenGame, is_wanted: Callable[[str], bool], may_be_shared: bool = False
) -> dict[int, int | None]:
    """Find the columns of one kind, beside those of the bids and the tricks.

    Args:
        game: The sheet as it is written.
        is_wanted: Says whether a heading, without any player's name, is of that kind.
        may_be_shared: Whether a wide sheet may have one such column for all its players.

    Returns:
        Each column with the index of its player, or with None if it is everyone's.
    """
    layout, found = game.layout, dict[int, int | None]()
    for column in sorted(set(range(layout.width)) - layout.read_columns):
        heading = full_heading(layout, column)
        if is_wanted(heading) and (may_be_shared or not layout.players):
            found[column] = None
        for player, name in enumerate(game.names):
            if is_wanted(" ".join(words_beside(name, heading) or ())):
                found[column] = player
    if layout.above and len(found) == 1:
        # After the last player's columns, a lone one may be the whole table's.
        (column,) = found
        if column > max(layout.entry_columns) and not cell_at(layout.above, column):
            return {}
    return found
