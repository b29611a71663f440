"""Gathering the rows of a sheet into the rounds of one game, before any rule is checked.

`written_game` sets totals and notes aside, and reads the other rows as a wide or a long sheet.

People often write a second game under the first, and adding the two together would give wrong
totals. Where no round numbers give that away, the sizes of the hands do. A game is one *lift*: its
hands go up or down a card at a time, and turn round at most once. So `check_one_game` looks for a
round at which the hands start again.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import attrs

from ....engine.rules import MIN_PLAYERS
from ....errors import BadInput, shown
from ....reporting.text import text_of_cell
from ...names import name_key
from .grids import Grid
from .headings import ONE_GAME, Layout
from .rows import Row, WrittenRound, body_of, with_hand_column
from .totals import LongSums, WideSums, is_headed_total, without_sum_columns
from .words import meaning_of, speaks_of_total

# The directions in which a lift's hands may go, in order: 1 is up, -1 is down and 0 is level.
_LIFTS = {(), (0,), (1,), (-1,), (1, -1), (-1, 1), (1, 0), (-1, 0), (1, 0, -1), (-1, 0, 1)}
_SHORTEST_LIFT = 2  # steps from one hand size to the next


@attrs.define
class WrittenGame:
    """What a sheet says, with its rows sorted into rounds, totals and notes."""

    layout: Layout
    names: list[str] = attrs.Factory(list)
    rounds: list[WrittenRound] = attrs.Factory(list)
    rows: list[Row] = attrs.Factory(list)  # those of the rounds
    totals: list[Row] = attrs.Factory(list)
    notes: list[Row] = attrs.Factory(list)

    def setting(self, meaning: str) -> str:
        """Give the one value in a column that an export adds, such as the scoring."""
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

    Returns:
        The game as it is written.
    """
    body = body_of(grid, layout)
    layout = without_sum_columns(layout, body.rows)
    layout = with_hand_column(layout, [attrs.evolve(row, layout=layout) for row in body.rows])
    game = WrittenGame(layout)
    rows: list[Row] = []
    for each in body.rows:
        row = attrs.evolve(each, layout=layout)
        if is_headed_total(row):
            game.totals.append(row)
        elif _is_a_note(row):
            game.notes.append(row)
        else:
            rows.append(row)
    if layout.players:
        _read_wide(rows, game)
    else:
        _read_long(rows, game)
    breaks = sorted(body.repeats + [row.number for row in game.totals])
    check_one_game(game.rounds, game.rows, breaks, schedule)
    if all(each.number is not None for each in game.rounds):
        game.rounds.sort(key=lambda each: each.number or 0)
    return game


def _is_a_note(row: Row) -> bool:
    """Say whether a row has only words or blanks where a round has numbers."""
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
    """Add to `game` a round for each row."""
    game.names = list(game.layout.players)
    sums = WideSums([0] * len(game.layout.entry_columns))
    last = _last_with_entries(rows)
    first_rows: dict[str, int] = {}
    for row in rows:
        if sums.is_totals_row(row, is_last=row is last):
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
    """Add to `game` the rounds of rows that each hold one player's bid and tricks."""
    spellings: dict[str, str] = {}
    rounds: dict[str, WrittenRound] = {}
    sums = LongSums()
    last = _last_with_entries(rows)
    current = None
    is_numbered = "round" in game.layout.columns
    is_by_player = _is_sorted_by_player(rows)
    rows_so_far: Counter[str] = Counter()
    for row in rows:
        written = text_of_cell(row.text("player"))
        name = spellings.get(name_key(written), written)
        if sums.is_totals_row(row, name, current, is_last=row is last):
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
        if label:  # or else it goes with the row above, as under a merged cell
            current = rounds.setdefault(label, WrittenRound(row.number, label))
        if current is None:
            raise BadInput(f"row {row.number}: the round's number is missing")
        _add_to(current, row, name)
        game.rows.append(row)
        if name:
            spellings[name_key(name)] = name
            sums.add(row, current.label)
    game.names = list(spellings.values())
    game.rounds = list(rounds.values())


def _is_sorted_by_player(rows: list[Row]) -> bool:
    """Say whether each player's rows stand together, so that their order gives the rounds."""
    names = [name_key(row.text("player")) for row in rows if not row.is_blank]
    runs = [(name, len(list(run))) for name, run in groupby(names) if not speaks_of_total(name)]
    is_grouped = len(runs) == len(dict(runs))
    return is_grouped and sum(length > 1 for _, length in runs) > 1


def _add_to(current: WrittenRound, row: Row, name: str) -> None:
    """Add the row of player `name` to a round, unless it contradicts an earlier row."""
    if name in current.entries:
        raise BadInput(
            f"row {row.number}: {name} is already in round {current.label}, "
            f"at row {current.entries[name].row}; correct the name or the round, or {ONE_GAME}"
        )
    cards = row.checked_cards()
    if cards is not None and current.cards not in (None, cards):
        raise BadInput(
            f"row {row.number}: round {current.label} has {cards} cards here, "
            f"but {current.cards} above"
        )
    if cards is not None:
        current.cards = cards
    if name:
        current.entries[name] = row.entry(name, row.layout.columns)


def check_one_game(
    rounds: list[WrittenRound], rows: list[Row], breaks: list[int], schedule: Sequence[int]
) -> None:
    """Refuse rounds that seem to be those of two games.

    Args:
        rounds: The rounds, in the order in which they are written.
        rows: The rows of those rounds.
        breaks: The numbers of the rows that repeat the headings, or hold totals.
        schedule: The hand sizes of one game, if the user has listed them.

    Raises:
        BadInput: Some row seems to start a second game.
    """
    played = [each for each in rounds if each.is_played]
    by_number = {row.number: row for row in rows}
    _check_game_column([by_number[each.row] for each in played])
    _check_same_players(played)
    hands = [each.cards or each.tricks_taken for each in played]
    if hands == list(schedule[: len(hands)]):
        return
    after_break = _unless_everywhere(
        [_has_break(breaks, before.last_row, after.row) for before, after in pairwise(played)]
    )
    after_gap = _unless_everywhere([each.row - 1 not in by_number for each in played[1:]])
    for index in sorted({*_restarts(hands, after_break, after_gap), *_second_lifts(hands)}):
        # If both rounds have labels, a second game would have repeated a label and been refused.
        if not all(by_number[each.row].label for each in (played[index - 1], played[index])):
            raise BadInput(
                f"row {played[index].row} may start a second game; {ONE_GAME}. If it is all one "
                "game, number the rounds in a round column, or list its hands with --schedule"
            )


def _has_break(breaks: list[int], one_row: int, later_row: int) -> bool:
    """Say whether any of the sorted `breaks` lies between two rows."""
    return bisect_right(breaks, one_row) < bisect_right(breaks, later_row)


def _unless_everywhere(marks: list[bool]) -> list[bool]:
    """Clear the marks if all are set: a divider between every two rounds is only a style."""
    return [False] * len(marks) if len(marks) > 1 and all(marks) else marks


def _restarts(hands: list[int], after_break: list[bool], after_gap: list[bool]) -> Iterator[int]:
    """Find the rounds that follow some division of the sheet, and whose hands do not follow on.

    Args:
        hands: The size of each round.
        after_break: For each round but the first, whether headings or totals come before it.
        after_gap: Likewise for an empty row or a note, which is weaker evidence.

    Yields:
        The index of each such round.
    """
    steps = [after - before for before, after in pairwise(hands)]
    is_one_lift = _is_one_lift(steps)
    went_by_ones = True  # so far
    for index, step in enumerate(steps, 1):
        starts_again = hands[index] == hands[0]
        if after_break[index - 1]:
            # Even one lift is suspect if it pauses at the break, or is as short as 1, 2, 1.
            if not is_one_lift or step == 0 or (starts_again and index == 2):
                yield index
        elif after_gap[index - 1] and index > 1 and not is_one_lift:
            had_come_back = hands[index - 1] == hands[0] and hands[1] != hands[0]
            if had_come_back or (went_by_ones and (starts_again or abs(step) > 1)):
                yield index
        if abs(step) > 1:
            went_by_ones = False


def _second_lifts(hands: list[int]) -> Iterator[int]:
    """Yield the rounds at which the hands, after a whole lift, set off on another."""
    steps = [after - before for before, after in pairwise(hands)]
    moves: list[int] = []  # the steps so far that changed the hand's size
    for index, (step, next_step) in enumerate(pairwise(steps), 1):
        if len(moves) >= _SHORTEST_LIFT and abs(step) != 1:
            starts_again = hands[index] == hands[0] and next_step == moves[0]
            was_over = hands[index - 1] == hands[0]
            if starts_again or (was_over and step and abs(next_step) == 1):
                yield index
        if abs(step) > 1:
            return  # these hands follow no lift, so they say nothing more
        if step:
            moves.append(step)


def _check_same_players(rounds: list[WrittenRound]) -> None:
    """Refuse a first round that gains players far below, where they start a game of their own."""
    # A cards column would show this anyway, as the tricks would not add up.
    if len(rounds) < 2 or rounds[0].cards is not None:
        return
    rows = sorted(entry.row for entry in rounds[0].entries.values())
    early = [row for row in rows if row < rounds[1].row]
    late = rows[len(early) :]
    if len(early) >= MIN_PLAYERS and len(late) >= MIN_PLAYERS:
        raise BadInput(f"row {late[0]} may start a second game; {ONE_GAME}, or add a cards column")


def _is_one_lift(steps: list[int]) -> bool:
    """Say whether the hands go one card at a time, and turn round at most once."""
    directions = [step for step, _ in groupby(steps)]
    return tuple(directions) in _LIFTS


def _check_game_column(first_rows: list[Row]) -> None:
    """Refuse a sheet whose `Game` column names several games. Each round's top row is read."""
    if not first_rows:
        return
    for column, heading in enumerate(first_rows[0].layout.headings):
        if meaning_of(heading) != "game":
            continue
        named = [row for row in first_rows if row.at(column)]
        others = [row for row in named if row.at(column) != named[0].at(column)]
        # Some people call each round a game, so a game must have several rounds to count.
        games = {row.at(column) for row in named}
        if others and len(games) < len(first_rows):
            raise BadInput(f"row {others[0].number} starts a second game; {ONE_GAME}")
