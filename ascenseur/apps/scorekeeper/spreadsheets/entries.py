"""What the rows of a sheet say, round by round, before any rule is checked."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import attrs

from ....errors import BadInput, shown
from ....reporting.text import text_of_cell
from ...names import name_key
from .body import body_of
from .games import check_one_game
from .grids import Grid
from .hand_column import with_hand_column
from .headings import ONE_GAME, Layout
from .rows import Row, WrittenRound
from .sums import LongSums, WideSums, is_headed_total, without_sum_columns
from .words import speaks_of_total


@attrs.define
class WrittenGame:
    layout: Layout
    names: list[str] = attrs.Factory(list)
    rounds: list[WrittenRound] = attrs.Factory(list)
    rows: list[Row] = attrs.Factory(list)  # those of the rounds
    totals: list[Row] = attrs.Factory(list)
    notes: list[Row] = attrs.Factory(list)

    def setting(self, meaning: str) -> str:
        """The value in one of the columns that an exported sheet adds."""
        rows = [row for row in self.rows if row.text(meaning)]
        for row in rows:
            if name_key(row.text(meaning)) != name_key(rows[0].text(meaning)):
                raise BadInput(
                    f"row {row.number}: the {meaning} is {shown(row.text(meaning))} here, but "
                    f"{shown(rows[0].text(meaning))} above; write the same one throughout"
                )
        return rows[0].text(meaning) if rows else ""


def written_game(grid: Grid, layout: Layout, schedule: Sequence[int] = ()) -> WrittenGame:
    """Read the rows of a sheet into rounds.

    Args:
        grid: The sheet's cells.
        layout: Its headings.
        schedule: The hand sizes, if the user has listed them. Rounds that follow it are one game.
    """
    body = body_of(grid, layout)
    layout = without_sum_columns(layout, body.rows)
    layout = with_hand_column(layout, [attrs.evolve(row, layout=layout) for row in body.rows])
    game = WrittenGame(layout)
    rows: list[Row] = []
    for row in (attrs.evolve(each, layout=game.layout) for each in body.rows):
        if is_headed_total(row):
            game.totals.append(row)
        else:
            (game.notes if _is_a_note(row) else rows).append(row)
    (_read_wide if layout.players else _read_long)(rows, game)
    breaks = sorted(body.repeats + [row.number for row in game.totals])
    check_one_game(game.rounds, game.rows, breaks, schedule)
    if all(each.number is not None for each in game.rounds):
        game.rounds.sort(key=lambda each: each.number or 0)
    return game


def _is_a_note(row: Row) -> bool:
    if row.round is not None or row.cards is not None:
        return False
    entries = [row.at(column) for column in row.layout.entry_columns]
    return not all(entries) and all(map(_is_prose, entries))


def _is_prose(cell: str) -> bool:
    has_words = " " in cell and any(map(str.isalpha, cell))
    return has_words or not any(map(str.isdigit, cell))


def _last_with_entries(rows: list[Row]) -> Row | None:
    return next((row for row in reversed(rows) if not row.is_blank), None)


def _read_wide(rows: list[Row], game: WrittenGame) -> None:
    game.names = list(game.layout.players)
    sums, last = WideSums([0] * len(game.layout.entry_columns)), _last_with_entries(rows)
    first_rows: dict[str, int] = {}
    for row in rows:
        if sums.are_in(row, row is last):
            game.totals.append(row)
            continue
        row.check_calculated()
        if row.label and first_rows.setdefault(row.label, row.number) != row.number:
            raise BadInput(
                f"row {row.number}: round {row.label} is also in row {first_rows[row.label]}; "
                f"renumber it, or {ONE_GAME}"
            )
        entries = {name: row.entry(name, columns) for name, columns in row.layout.players.items()}
        game.rounds.append(WrittenRound(row.number, row.label, row.checked_cards(), entries))
        game.rows.append(row)
        sums.add(row)


def _read_long(rows: list[Row], game: WrittenGame) -> None:
    """A blank round or cards cell goes with the row above, as under a merged cell."""
    spellings: dict[str, str] = {}
    rounds: dict[str, WrittenRound] = {}
    sums, last = LongSums(), _last_with_entries(rows)
    current = None
    is_numbered = "round" in game.layout.columns
    is_by_player = _is_sorted_by_player(rows)
    rows_so_far: Counter[str] = Counter()
    for row in rows:
        written = text_of_cell(row.text("player"))
        name = spellings.get(name_key(written), written)
        if sums.are_in(row, name, current, row is last):
            game.totals.append(row)
            continue
        row.check_calculated()
        if not name and not row.is_blank:
            raise BadInput(f"row {row.number}: there is a bid or tricks, but no player's name")
        label = row.label
        if not is_numbered and is_by_player:
            rows_so_far[name] += 1
            label = str(rows_so_far[name])
        elif not is_numbered and (current is None or name in current.entries):
            label = str(len(rounds) + 1)
        if label:
            current = rounds.setdefault(label, WrittenRound(row.number, label))
        if current is None:
            raise BadInput(f"row {row.number}: the round's number is missing")
        _add_to(current, row, name)
        game.rows.append(row)
        if name:
            spellings[name_key(name)] = name
            sums.add(row, current.label)
    game.names, game.rounds = list(spellings.values()), list(rounds.values())


def _is_sorted_by_player(rows: list[Row]) -> bool:
    """Say whether each player's rows stand together, so that their order gives the rounds."""
    names = [name_key(row.text("player")) for row in rows if not row.is_blank]
    runs = [(name, len(list(run))) for name, run in groupby(names) if not speaks_of_total(name)]
    is_grouped = len(runs) == len(dict(runs))
    return is_grouped and sum(length > 1 for _, length in runs) > 1


def _add_to(current: WrittenRound, row: Row, name: str) -> None:
    if name in current.entries:
        raise BadInput(
            f"row {row.number}: {name} is already in round {current.label}, "
            f"at row {current.entries[name].row}; correct the name or the round, or {ONE_GAME}"
        )
    cards = row.checked_cards()
    if None not in (cards, current.cards) and cards != current.cards:
        raise BadInput(
            f"row {row.number}: round {current.label} has {cards} cards here, "
            f"but {current.cards} above"
        )
    current.cards = current.cards if cards is None else cards
    if name:
        current.entries[name] = row.entry(name, row.layout.columns)
