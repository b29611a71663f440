"""Reading a spreadsheet file as a score sheet, and checking its rounds against the rules."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs

from ....engine.rules import MAX_ROUNDS, MIN_PLAYERS, CardlessRules, Rules
from ....errors import BadInput, shown, unknown
from ..sheet import MISSED, OUT, Line, Sheet, TricksDoNotAddUp, check_tricks, most_cards, points_of
from .export import VERSION
from .extra_columns import read_adjustments, unread_columns
from .grids import Grid, check_calculated, is_workbook, read_data, text_readings, workbook_tabs
from .headings import Layout, find_layout
from .own_points import first_disagreement
from .rounds import WrittenGame, written_game
from .rows import WrittenRound

_SETTINGS_THAT_LIMIT_HANDS = {"peak", "schedule", "scoring"}


def read_sheet(path: Path, rules: dict[str, Any] | None = None, tab: str | None = None) -> Sheet:
    """Read and check a score sheet.

    Args:
        path: A CSV, TSV or xlsx file.
        rules: Settings for `Rules`. The sheet itself gives the players and the hand sizes.
        tab: The tab to read, of a workbook that has several games.

    Returns:
        Its finished rounds, with warnings about whatever looks wrong.

    Raises:
        BadInput: Its totals would be a guess.
    """
    data = read_data(path)
    try:
        grid, layout = _from_workbook(data, tab) if is_workbook(data) else _from_text(data)
        grid.check_limits()
        settings = rules or {}
        schedule = settings.get("schedule")
        listed_hands = schedule if isinstance(schedule, list | tuple) else ()
        game = written_game(grid, layout, listed_hands)
        sheet = _checked_sheet(game, _rules(settings, game))
        return _with_own_points_checked(sheet, game, is_scoring_given="scoring" in settings)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


def _from_text(data: bytes) -> tuple[Grid, Layout]:
    """Give the first reading of a text file in which headings are found."""
    excess = ""
    for grid in text_readings(data):
        layout = find_layout(grid)
        if layout:
            return grid, layout
        excess = excess or grid.excess
    raise BadInput(excess) if excess else _no_headings()


def _from_workbook(data: bytes, tab: str | None) -> tuple[Grid, Layout]:
    """Give the chosen `tab` of a workbook, or else the only one that has headings."""
    tabs = workbook_tabs(data)
    if tab is not None:
        if tab not in tabs:
            raise unknown("tab", tab, tabs)
        tabs = {tab: tabs[tab]}
    found = {}
    for title, grid in tabs.items():
        layout = find_layout(grid)
        if layout:
            found[title] = (grid, layout)
    if len(found) > 1:
        raise BadInput(f"several tabs hold a game ({', '.join(found)}); choose one with --tab")
    if not found:
        for grid in tabs.values():  # either of these may be why no headings were found
            grid.check_limits()
            check_calculated(cell for row in grid.rows for cell in row)
        raise _no_headings()
    return next(iter(found.values()))


def _no_headings() -> BadInput:
    return BadInput(
        "no row of headings was found. A long sheet has the columns round, cards, player, bid and "
        "tricks; a wide one has cards, and 'NAME bid' and 'NAME tricks' for each player"
    )


def _rules(given: dict[str, Any], game: WrittenGame) -> Rules:
    """Make the rules from the `given` settings, and the sheet's own players and scoring."""
    names = game.names
    most = CardlessRules.MOST_PLAYERS
    if not MIN_PLAYERS <= len(names) <= most:
        raise BadInput(
            f"a game has {MIN_PLAYERS} to {most} players, not {len(names)}: {shown(names)}"
        )
    if given.get("players", len(names)) != len(names):
        raise BadInput(f"it has {len(names)} players, but the rules are for {given['players']}")
    version = game.setting("version")
    whole_part = version.replace(",", ".").partition(".")[0]  # a spreadsheet may write 3.0 or 3,0
    known_versions = [str(number) for number in range(1, VERSION + 1)]
    if whole_part and whole_part not in known_versions:
        raise BadInput(
            f"its sheet_version is {shown(version)}, and this release reads up to {VERSION}; "
            "upgrade"
        )
    scoring = _parse_scoring(game.setting("scoring") or "classic")
    if scoring == "custom" and "scoring" not in given:
        raise BadInput("it was scored by a table of its own; give the rules file with --rules")
    has_tables = isinstance(scoring, dict) and "by_hand_size" in scoring
    if has_tables and _SETTINGS_THAT_LIMIT_HANDS.isdisjoint(given):
        given = {"peak": 1, **given}  # the tables may stop short of the usual peak
    return CardlessRules(**{"scoring": scoring, **given, "players": len(names)})


def _parse_scoring(text: str) -> Any:
    """Read a scoring's name, or the dials or tables that an export wrote."""
    try:
        return json.loads(text) if text.startswith("{") else text
    except (ValueError, RecursionError):
        raise BadInput(f"its scoring, {shown(text)}, is neither a name nor dials") from None


def _checked_sheet(game: WrittenGame, rules: Rules) -> Sheet:
    """Make a sheet of the finished rounds, with a warning for each thing that looks wrong."""
    names = game.names
    rounds = list(game.rounds)
    has_cards = "cards" in game.layout.columns
    if len(rounds) > MAX_ROUNDS:
        raise BadInput(f"it has more than the limit of {MAX_ROUNDS:,} rounds")
    while rounds and not rounds[-1].is_played:
        rounds.pop()  # its row was prepared, but it has not been played
    lines = []
    warnings = [] if has_cards else ["there is no cards column, so the tricks could not be checked"]
    for number, written in enumerate(rounds, 1):
        where = f"row {written.row} (round {written.label or number})"
        if written is rounds[-1] and _is_in_progress(written, names):
            warnings.append(f"{where} is not finished, and is not counted")
            continue
        line = _checked_line(written, names, where, rules, has_cards)
        lines.append(line)
        try:
            check_tricks(line.cards, line.bids, line.tricks)
        except TricksDoNotAddUp as error:
            warnings.append(f"{where}: {error}; the marks are counted as written")
        if line.breaks_hook(rules):
            warnings.append(f"{where}: the bids add up to {line.cards}, which the hook forbids")
    numbers = sorted(each.number for each in rounds if each.number is not None)
    missing = [one + 1 for one, other in pairwise(numbers) if other > one + 1]
    if missing:
        warnings.append(f"round {missing[0]} is missing")
    adjustment_columns = read_adjustments(game, len(lines))
    warnings += adjustment_columns.warnings
    warnings += unread_columns(
        game.layout, game.rows + game.notes, names, adjustment_columns.columns
    )
    return Sheet(
        rules, tuple(names), tuple(lines), tuple(warnings), tuple(adjustment_columns.adjustments)
    )


def _with_own_points_checked(sheet: Sheet, game: WrittenGame, is_scoring_given: bool) -> Sheet:
    """Refuse a sheet whose points do not fit the default scoring. If one was named, only warn."""
    names_its_scoring = bool(game.setting("scoring"))
    if is_scoring_given and names_its_scoring:
        return sheet  # an export, which is being scored another way on purpose
    disagreement = first_disagreement(game, sheet)
    if disagreement is None:
        return sheet
    if is_scoring_given or names_its_scoring:
        warnings = (*sheet.warnings, str(disagreement))
        return attrs.evolve(sheet, warnings=warnings, is_disputed=bool(disagreement.fitting))
    if disagreement.fitting:
        raise BadInput(f"{disagreement}, so give --scoring {disagreement.fitting}")
    raise BadInput(
        f"{disagreement}; correct the cell, give your table's scoring with --scoring or --rules, "
        f"or give --scoring {sheet.scoring} to total the bids and tricks regardless"
    )


def _is_in_progress(written: WrittenRound, names: list[str]) -> bool:
    """Say whether a round lacks some tricks. If the others add up, a blank may be a zero."""
    tricks = [entry.tricks for entry in written.entries.values() if entry.tricks is not None]
    return not tricks or (len(tricks) < len(names) and sum(tricks) < (written.cards or 0))


def _checked_line(
    written: WrittenRound, names: list[str], where: str, rules: Rules, has_cards: bool
) -> Line:
    """Check one round, and give it as a line of the sheet. `where` places it for errors."""
    bids = []
    tricks = []
    words = []
    for name in names:
        entry = written.entries.get(name)
        if entry is None:
            raise BadInput(
                f"{where}: there is no row for {name}, only for {shown(list(written.entries))}; "
                "write each name, and each round's number, the same way throughout, "
                f"and '{OUT}' for a player who sat out"
            )
        if entry.bid is None or entry.tricks is None:
            blank = "bid" if entry.bid is None else "tricks"
            raise BadInput(
                f"row {entry.row}: the {blank} cell of {name} is blank; write 0 for none, "
                f"or '{OUT}' for a player who sat out"
            )
        bids.append(entry.bid)
        tricks.append(entry.tricks)
        words.append(entry.word)
    if MISSED in words and not has_cards:
        raise BadInput(f"{where}: '{MISSED}' in place of tricks needs a cards column")
    cards = written.cards if has_cards else sum(tricks)
    most = most_cards(rules)
    if cards is None or not 1 <= cards <= most:
        given = "blank" if cards is None else cards
        raise BadInput(f"{where}: the cards in a hand must be from 1 to {most}, not {given}")
    for name, bid in zip(names, bids, strict=True):
        if bid > cards:
            raise BadInput(
                f"row {written.entries[name].row}: {name} bids {bid} with only {cards} cards"
            )
    counted = [each.tricks or 0 for each in written.entries.values() if not each.is_marked]
    if sum(counted) > cards or (len(counted) == len(names) and sum(counted) < cards):
        raise BadInput(f"{where}: the tricks add up to {sum(tricks)}, but {cards} cards were dealt")
    line = Line(
        cards,
        tuple(OUT if word == OUT else bid for word, bid in zip(words, bids, strict=True)),
        tuple(word or won for word, won in zip(words, tricks, strict=True)),
    )
    try:
        for bid, won in zip(line.bids, line.tricks, strict=True):
            points_of(rules, cards, bid, won)  # raises if the scoring cannot score "missed"
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from error
    return line
