"""Checking the points that a sheet gives itself, since they show which scoring its table played.

A column of points may hold each round's points, a running total or the final total, with or without
adjustments. The sheet agrees with a scoring if each such column fits one of those *readings*. If
it does not, every named scoring is tried, so that the user can be told which one fits.
"""

from itertools import accumulate
from typing import NamedTuple

import attrs

from ....engine.scoring import SCORINGS, ScoringName
from ....errors import BadInput
from ..sheet import Sheet
from .extra_columns import columns_of, player_in
from .grids import column_name
from .rounds import WrittenGame
from .rows import Row
from .words import BID_AND_TRICKS, heads_points, parse_signed


class _Figure(NamedTuple):
    """One cell of points."""

    row: int
    column: int
    player: int
    line: int  # the index of its round
    points: int


class Disagreement(NamedTuple):
    """The first of a sheet's own figures that its scoring does not give."""

    cell: str  # such as "F4"
    written: int
    expected: int
    scoring: str  # the one in force
    fitting: ScoringName | None  # another scoring that gives all the sheet's figures

    def __str__(self) -> str:
        found = f"cell {self.cell} says {self.written}"
        text = f"{found}, but {self.scoring} scoring gives {self.expected}"
        return f"{text}; the sheet's points fit {self.fitting} scoring" if self.fitting else text


def first_disagreement(game: WrittenGame, sheet: Sheet) -> Disagreement | None:
    """Compare the points that are written in a sheet with those that its bids and tricks give.

    Args:
        game: The sheet as it is written.
        sheet: Its finished rounds, under the scoring in force.

    Returns:
        The first cell that disagrees, or None if they all agree or there are none.
    """
    if not sheet.lines:
        return None
    columns = _columns_of_figures(game, len(sheet.lines))
    groups = columns or [_final_totals(game, len(sheet.lines))]
    if _fits(groups, sheet):
        return None
    fitting = next((name for name in SCORINGS if _fits_scoring(groups, sheet, name)), None)
    if not columns and not fitting:
        return None  # a row of totals may add up anything, so it counts only if a scoring fits it
    # The fitting scoring shows best whether a column is of each round's points, or adds them up.
    best_fitting_sheet = _rescored(sheet, fitting) if fitting else sheet
    wrong = []
    for figures in groups:
        expected = _readings(sheet)[_best_reading(figures, best_fitting_sheet)]
        wrong += [
            (each, expected[each.player][each.line]) for each in _wrong_figures(figures, expected)
        ]
    figure, points = min(wrong)
    cell = f"{column_name(figure.column)}{figure.row}"
    return Disagreement(cell, figure.points, points, sheet.scoring, fitting)


def _columns_of_figures(game: WrittenGame, lines: int) -> list[list[_Figure]]:
    """Give the figures of each column of points, over the first `lines` rounds."""
    rows = {row.number: row for row in game.rows}
    columns = []
    for column, owner in columns_of(game, heads_points).items():
        figures = []
        for line, written in enumerate(game.rounds[:lines]):
            for player, name in enumerate(game.names):
                row = rows[written.entries[name].row]
                points = parse_signed(row.at(column))
                if owner in (None, player) and points is not None:
                    figures.append(_Figure(row.number, column, player, line, points))
        if figures:
            columns.append(figures)
    return columns


def _final_totals(game: WrittenGame, lines: int) -> list[_Figure]:
    """Give each player's one figure in the rows of totals under the last round, if all have one."""
    last_row = max(written.last_row for written in game.rounds)
    figures = {}
    rows_below = [row for row in game.totals + game.notes if row.number > last_row]
    for row in rows_below:
        for player, columns in _places_for_totals(game, row).items():
            numbers = {column: parse_signed(row.at(column)) for column in columns if row.at(column)}
            for column, points in numbers.items():
                if len(numbers) == 1 and points is not None:
                    figures[player] = _Figure(row.number, column, player, lines - 1, points)
    return list(figures.values()) if len(figures) == len(game.names) else []


def _places_for_totals(game: WrittenGame, row: Row) -> dict[int, list[int]]:
    """Give the columns in which `row` may hold a total, by the player whose total it would be."""
    layout = game.layout
    points = columns_of(game, heads_points)
    places = {}
    for player, name in enumerate(game.names):
        if layout.players or player_in(game, row) == player:
            entry_columns = [
                layout.players.get(name, layout.columns)[meaning] for meaning in BID_AND_TRICKS
            ]
            own = [column for column, owner in points.items() if owner in (None, player)]
            places[player] = own or entry_columns
    return places


def _readings(sheet: Sheet) -> list[list[list[int]]]:
    """List the six readings of a column of points, each by `[player][line]`."""
    # They are each round's points, running totals and final totals: without adjustments, then with.
    scored = [list(points) for points in zip(*map(sheet.points, sheet.lines), strict=True)]
    adjusted = [list(points) for points in scored]
    for each in sheet.adjustments:
        adjusted[each.player][sheet.row_of(each)] += each.points
    readings = []
    for by_player in (scored, adjusted):
        running = [list(accumulate(points)) for points in by_player]
        final = [[sum(points)] * len(points) for points in by_player]
        readings += [by_player, running, final]
    return readings


def _wrong_figures(figures: list[_Figure], expected: list[list[int]]) -> list[_Figure]:
    return [each for each in figures if each.points != expected[each.player][each.line]]


def _best_reading(figures: list[_Figure], sheet: Sheet) -> int:
    """Give the index of the reading that the most of `figures` agree with."""
    misses = [len(_wrong_figures(figures, expected)) for expected in _readings(sheet)]
    return misses.index(min(misses))


def _fits(groups: list[list[_Figure]], sheet: Sheet) -> bool:
    """Say whether each group of figures agrees with some reading of the sheet."""
    readings = _readings(sheet)
    return all(any(not _wrong_figures(figures, each) for each in readings) for figures in groups)


def _fits_scoring(groups: list[list[_Figure]], sheet: Sheet, scoring: ScoringName) -> bool:
    try:
        return _fits(groups, _rescored(sheet, scoring))
    except BadInput:  # it needs the tricks of a bid that is only marked as missed
        return False


def _rescored(sheet: Sheet, scoring: ScoringName) -> Sheet:
    return attrs.evolve(sheet, rules=attrs.evolve(sheet.rules, scoring=scoring))
