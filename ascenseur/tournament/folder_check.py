"""The contract, for all the bots of a folder at once."""

import warnings
from collections.abc import Mapping
from typing import Any

from ..engine.rules import Rules
from ..reporting.tables import duration
from ..storage.files import PathLike
from ..workers.hosting import Host
from ..workers.jobs import DEFAULT_MOVE_TIMEOUT
from .contract import ADVICE_ON_RANDOMNESS, Check, rows_stand_alone, short_games
from .entrants import entrants_of
from .examining import examined
from .faults import FaultWarning
from .folders import admitted, entries_of
from .result import TournamentResult
from .run import run_tournament

_SEED, _GAMES = 1, 8


def check_folder(folder: PathLike, move_timeout: float, settings: Mapping[str, Any]) -> list[Check]:
    """A check for each entrant, under its name. They share their workers."""
    entries, games = entries_of(folder), short_games(settings)
    entrants = entrants_of(entries.bots)
    exams = examined(entrants, None, from_folders=entries.from_folders, move_timeout=move_timeout)
    loaded, set_aside = admitted(entrants, exams, entries.from_folders)
    failures = {each.name: each.reason for each in set_aside}
    standing = {entrant.name: entrant.bot for entrant, _ in loaded}
    seconds: dict[str, float] = {}
    moves: dict[str, bytes] = {}
    for attempt, rules in enumerate([games[0], *games]):
        if not standing:
            break
        with warnings.catch_warnings(action="ignore", category=FaultWarning):
            result = run_tournament(
                standing, rules, _GAMES, _SEED, field="random", move_timeout=move_timeout
            )
        for each in result.standings:
            seconds[each.name] = max(seconds.get(each.name, 0), each.seconds_a_move)
            if each.faults:
                failures[each.name] = (
                    f"at {rules.players} seats, {each.fault_reports[0].fault.message}"
                )
            elif (
                attempt < 2
                and moves.setdefault(each.name, own := _moves_of(each.name, result)) != own
            ):
                failures[each.name] = f"it is not repeatable. {ADVICE_ON_RANDOMNESS}"
        standing = {name: bot for name, bot in standing.items() if name not in failures}
    with Host(max(move_timeout, DEFAULT_MOVE_TIMEOUT)) as host:
        for name, bot in standing.items():
            if (player := host.seats(bot, name)).answers_in_batches:
                check = rows_stand_alone(player, games[0] if settings else Rules(peak=4))
                failures |= {} if check.passed else {name: check.detail}
    return [
        Check(name, name not in failures, failures.get(name) or f"{duration(seconds[name])} a move")
        for name in entries.bots
        if name in failures or name in standing
    ]


def _moves_of(name: str, result: TournamentResult) -> bytes:
    entrant = result.names.index(name)
    return b"".join(
        part.moves[(part.lineups == entrant).any(axis=1)].tobytes() for part in result.parts()
    )
