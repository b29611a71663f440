"""The columns beside the bids and the tricks.

`read_adjustments` reads the points that were added or taken away by hand, under a heading such as
`adjustment` or `Ann adjustment`. `unread_columns` then warns of any other column that looks as if
it should count, so that nothing is left out of a total in silence.
"""

from collections.abc import Callable

import attrs

from ....engine.scoring import MAX_POINTS
from ....errors import shown
from ....reporting.text import text_of_cell
from ...names import name_key
from ..sheet import Adjustment
from .grids import Uncalculated, column_name
from .headings import Layout, cell_at
from .rounds import WrittenGame
from .rows import Row
from .words import BID_AND_TRICKS, is_number, meaning_of, parse_signed, plain_words

_DASHES_AND_ZERO = "-−–—0"  # a cell of only these means no adjustment
_DERIVED = ("total", "points")  # the meanings of columns that are worked out from the others
_JOINING_WORDS = {"s", "de", "d", "of", "for", "so", "far"}


@attrs.frozen
class AdjustmentColumns:
    """What the columns of adjustments hold."""

    adjustments: list[Adjustment]
    columns: set[int]  # the columns that were read
    warnings: list[str]


def read_adjustments(game: WrittenGame, lines: int) -> AdjustmentColumns:
    """Read the adjustments of a game, of which the first `lines` rounds are finished."""
    owners = columns_of(game, lambda heading: meaning_of(heading) == "adjustment")
    reasons = columns_of(game, lambda heading: meaning_of(heading) == "reason", may_be_shared=True)
    rows = sorted(game.rows + game.notes + game.totals, key=lambda row: row.number)
    rows_of_totals = {row.number for row in game.totals}
    line_of = _lines_by_row(game, rows, lines)
    adjustments: list[Adjustment] = []
    warnings = []
    for column, owner in owners.items():
        reason_columns = [each for each, whose in reasons.items() if whose in (owner, None)]
        sum_above = 0
        for row in rows:
            is_in_totals = row.number in rows_of_totals
            if not row.at(column).strip(_DASHES_AND_ZERO) or (is_in_totals and sum_above):
                continue
            points = parse_signed(row.at(column))
            player = player_in(game, row) if owner is None else owner
            doubt = _why_not_counted(row, points, player, sum_above, is_in_totals)
            if doubt:
                warnings.append(f"cell {column_name(column)}{row.number} is not counted: {doubt}")
            elif points and player is not None:
                reason = text_of_cell(" ".join(map(row.at, reason_columns)).strip())
                adjustments.append(Adjustment(line_of[row.number], player, points, reason))
                sum_above += points
    adjustments.sort(key=lambda each: (each.line, each.player))
    return AdjustmentColumns(adjustments, {*owners, *reasons}, warnings)


def _why_not_counted(
    row: Row, points: int | None, player: int | None, sum_above: int, is_in_totals: bool
) -> str:
    """Say why an adjustment cannot be counted, or give "" if it can."""
    if points is None or abs(points) > MAX_POINTS:
        return "an adjustment is a whole number, such as -5"
    is_alone_in_row = sum(1 for cell in row.cells if cell) == 1
    if is_in_totals or (points == sum_above and is_alone_in_row):
        return "it may add up other adjustments; write it beside a round"
    return "no player is named beside it" if player is None else ""


def _lines_by_row(game: WrittenGame, rows: list[Row], lines: int) -> dict[int, int]:
    """Map each row to the round that it is in or under, at most the last finished round."""
    round_of_row = {
        entry.row: index
        for index, written in enumerate(game.rounds)
        for entry in written.entries.values()
    }
    line_by_row = {}
    index = 0
    for row in rows:
        index = round_of_row.get(row.number, index)
        line_by_row[row.number] = min(index, max(lines - 1, 0))
    return line_by_row


def player_in(game: WrittenGame, row: Row) -> int | None:
    """Give the index of the player whom a long sheet's row names, if it names one."""
    keys = [name_key(each) for each in game.names]
    name = text_of_cell(row.text("player"))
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
    layout = game.layout
    owners: dict[int, int | None] = {}
    for column in sorted(set(range(layout.width)) - layout.read_columns):
        heading = full_heading(layout, column)
        if is_wanted(heading) and (may_be_shared or not layout.players):
            owners[column] = None
        for player, name in enumerate(game.names):
            if is_wanted(" ".join(words_beside(name, heading) or ())):
                owners[column] = player
    if layout.above and len(owners) == 1:
        # After the last player's columns, a lone column may be everyone's and not that player's.
        (column,) = owners
        if column > max(layout.entry_columns) and not cell_at(layout.above, column):
            return {}
    return owners


def unread_columns(layout: Layout, rows: list[Row], names: list[str], read: set[int]) -> list[str]:
    """Warn of the columns that are not counted, but look as if they should be.

    Args:
        layout: The sheet's headings.
        rows: Its rounds and notes.
        names: Its players.
        read: The columns that were read as adjustments.

    Returns:
        The warnings.
    """
    filled = set()
    numeric = set()
    for row in rows:
        for column, cell in row.unread.items():
            if column in read:
                continue
            filled.add(column)
            if isinstance(cell, Uncalculated) or (is_number(cell) and not _ends_note(row, column)):
                numeric.add(column)
    headings = {
        column: full_heading(layout, column) if column in numeric else layout.heading(column)
        for column in sorted(filled)
    }
    like_a_player: set[int] = set()
    for column in numeric:
        if column + 1 in numeric and _may_head_a_player(headings[column], headings[column + 1]):
            like_a_player |= {column, column + 1}
    warnings = [
        f"column {column_name(column)} ({shown(heading)}) is not counted"
        for column, heading in headings.items()
        if column in like_a_player or _should_count(heading, names, column in numeric)
    ]

    first = min(layout.read_columns)  # numbers to the left of it only count the rows
    unheaded = [column for column in sorted(numeric) if column > first and not headings[column]]
    if unheaded:
        warning = (
            f"column {column_name(unheaded[0])} has numbers but no heading, and is not counted"
        )
        if len(unheaded) > 1:
            warning += f", like {len(unheaded) - 1} more to its right"
        warnings.append(warning)
    return warnings


def _may_head_a_player(one: str, other: str) -> bool:
    """Say whether two headings share a name, as `Di guess` and `Di got` do."""
    words = plain_words(one).split()
    other_words = plain_words(other).split()
    is_derived = any(meaning_of(word) in _DERIVED for word in words + other_words)
    shared = [word for word in words if word in other_words and not meaning_of(word)]
    return bool(shared) and not is_derived


def _ends_note(row: Row, column: int) -> bool:
    """Say whether a cell has no heading and follows some text, as in `lucky, 3`."""
    before = row.at(column - 1) if column and not row.layout.heading(column) else ""
    return bool(before) and not is_number(before) and column - 1 not in row.layout.read_columns


def full_heading(layout: Layout, column: int) -> str:
    """Give a column's heading, after the name that covers it if a row of names lies above."""
    own = cell_at(layout.headings, column)
    if not own or meaning_of(own) == "notes":
        return layout.heading(column)
    names_so_far = [cell for cell in layout.above[: column + 1] if cell]
    return f"{names_so_far[-1]} {own}".strip() if names_so_far else own.strip()


def _should_count(heading: str, names: list[str], has_numbers: bool) -> bool:
    """Say whether a heading speaks of a bonus, or of a player and more than their points."""
    words = plain_words(heading).split()
    if has_numbers and {"adjustment", "bonus"} & set(map(meaning_of, words)):
        return True
    if meaning_of(heading) in (*_DERIVED, "notes"):
        return False
    beside_each_name = [words_beside(name, heading) for name in names]
    other_words = [each for each in beside_each_name if each is not None]
    return bool(other_words) and not any(map(_is_derived, other_words))


def words_beside(name: str, heading: str) -> list[str] | None:
    """List the other words of a heading, less joining ones. Give None if it lacks `name`."""
    if not plain_words(name):  # a sign or an emoji
        return plain_words(heading).split() if name in heading else None
    before, found, after = f" {plain_words(heading)} ".partition(f" {plain_words(name)} ")
    words = f"{before} {after}".split()
    return [word for word in words if word not in _JOINING_WORDS] if found else None


def _is_derived(words: list[str]) -> bool:
    """Say whether some words, such as `total tricks`, head a column that is worked out."""
    meanings = set(map(meaning_of, words))
    return not meanings.isdisjoint(_DERIVED) and meanings <= {*_DERIVED, *BID_AND_TRICKS, "round"}
