"""Running a tournament."""

from __future__ import annotations

import secrets
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import MAX_SEED, checked_seed
from ..errors import BadInput, one_of, truth_value, whole_number
from ..players.names import Bot, by_name
from ..reporting.logs import Logs
from ..runtime.fork_server import sharing_fork_servers
from ..runtime.watchdog import Limits
from ..storage.files import PathLike
from .contest import Entrant, entrants_of
from .entries import Entries, entered
from .examining import Admitted, admitted
from .folders import SetAside
from .identity import BotEntry
from .overall import EventResult
from .plan import Plan, stored_manifest
from .result import TournamentResult
from .store.manifest import Manifest
from .tally import RANKINGS

MAX_ENTRANTS = 200
MAX_GAMES = 10**9
# An entrant can test a guess at the seed against its view's key, billions of times a second.
_GUESSABLE_SEEDS = 2**48


class GuessableSeedWarning(UserWarning):
    """An entrant could find a league's seed by trying, and would then know every hand."""


@overload
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Rules | None = ...,
    games: int = ...,
    seed: int | None = ...,
    workers: int | None = ...,
    out: PathLike | None = ...,
    *,
    field: Bot | Sequence[Bot] | None = ...,
    rank_by: str = ...,
    update: bool = ...,
    trust: bool = ...,
    move_timeout: float | None = ...,
    memory_limit: float | None = ...,
    on_fault: str = ...,
    scheduler: Any = ...,
    keep_games: bool = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> TournamentResult: ...


@overload
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Sequence[Rules],
    games: int = ...,
    seed: int | None = ...,
    workers: int | None = ...,
    out: PathLike | None = ...,
    *,
    field: Bot | Sequence[Bot] | None = ...,
    rank_by: str = ...,
    update: bool = ...,
    trust: bool = ...,
    move_timeout: float | None = ...,
    memory_limit: float | None = ...,
    on_fault: str = ...,
    scheduler: Any = ...,
    keep_games: bool = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> EventResult: ...


@sharing_fork_servers()
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Rules | Sequence[Rules] | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    *,
    field: Bot | Sequence[Bot] | None = None,
    rank_by: str = "points",
    update: bool = False,
    trust: bool = False,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    keep_games: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> TournamentResult | EventResult:
    """Play a tournament on duplicate deals, and rank the bots.

    Args:
        bots: A list of bots, or a dict by name. A folder stands for all the bots in it, and makes
            the tournament a league. Its entrants play confined, from private copies.
        rules: The classic game for four, by default. A list of rules makes an event, which has a
            tournament at each of those tables and an overall standing.
        games: How many to play at each table, rounded up to whole blocks. With a `field`, each
            bot plays so many.
        seed: Fixes the deals. By default it is that of the stored run, or else one is drawn.
        workers: One for each core by default. 0 plays in this process, where a debugger can reach
            your own bots.
        out: A folder to store the run in, or to resume it from.
        field: One bot or a list, against which each entrant plays alone.
        rank_by: "points" or "wins".
        update: Whether to play the next round of the league in `out`: everything again, and on new
            deals unless `seed` is given.
        trust: Whether a folder's entrants run unconfined, in their own places.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold: by default, what is free.
        on_fault: "forfeit" gives a failing bot the round's lowest score, and "stop" ends the run.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.
        keep_games: Whether a run without `out` keeps its games in a temporary file, for `.record`.
        progress: Called with the games played and the games wanted.

    Returns:
        The standings, and the differences between the bots.

    Raises:
        BadInput: An argument cannot be used, a bot that was named directly does not load, or
            `out` holds a run with other settings or bots.
        BotFault: A bot failed under `on_fault="stop"`, or the field kept hanging or dying.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    rank_by = one_of("ranking", rank_by, RANKINGS)
    limits = Limits(move_timeout, memory_limit)
    if truth_value("update", update) and out is None:
        raise BadInput("--update needs --out, the folder of the league to update")
    folder = None if out is None else Path(out).expanduser().absolute()
    if isinstance(rules, list | tuple):
        from . import events

        tables = events.checked_tables(rules, rank_by)
        begun: Any = events.begun_in(folder, update)
    else:
        tables = [rules_or_classic(rules)]  # type: ignore[arg-type]
        begun = _begun_in(folder, update)
    opponents = entrants_of(_field_by_name(field))
    logs = Logs(folder)
    progress = progress or (lambda played, wanted: None)

    with entered(bots, trust=truth_value("trust", trust), run=folder) as entries:
        seed = _seed_for(begun.seed if begun and seed is None else seed, entries.is_league)
        plan = Plan(
            playing=_admit(entries, opponents, folder is not None, workers, limits, logs),
            field=len(opponents),
            is_league=entries.is_league,
            passed_over=entries.passed_over,
            games=games,
            rank_by=rank_by,
            limits=limits,
            on_fault=on_fault,
            workers=workers,
            scheduler=scheduler,
            keep_games=keep_games,
        )
        if isinstance(rules, list | tuple):
            event = events.EventManifest(rules=tables, seed=seed)
            return events.play_event(plan, event, folder, logs, progress, update)
        is_next_round = update and stored_manifest(folder) is not None
        return plan.play(plan.manifest(tables[0], seed), folder, logs, progress, is_next_round)


def _begun_in(folder: Path | None, update: bool) -> Manifest | None:
    """Give the run that a command would go on with: the stored one, or its next round."""
    stored = stored_manifest(folder)
    if not (folder and stored and update):
        return stored
    from .league import round_under_way

    return round_under_way(folder, stored)


def _seed_for(seed: int | None, is_league: bool) -> int:
    if not is_league:
        return checked_seed(seed)
    if seed is None:
        return secrets.randbelow(MAX_SEED + 1)
    seed = checked_seed(seed)
    if seed < _GUESSABLE_SEEDS:
        warnings.warn(
            "this league's seed is small enough for an entrant to guess, and it would then know "
            "every hand. For a league that counts, give no seed",
            GuessableSeedWarning,
            stacklevel=1,
        )
    return seed


def _admit(
    entries: Entries,
    opponents: Sequence[Entrant],
    is_stored: bool,
    workers: int | None,
    limits: Limits,
    logs: Logs,
) -> Admitted:
    """Find who plays. Only a league or a stored run needs its bots loaded beforehand."""
    field_names = {opponent.name for opponent in opponents}
    for entrant in entries.entrants:
        if entrant.name in field_names:
            raise BadInput(f"{entrant.name} is the name of the field; give the entrant another")
    _check_count(len(entries.entrants), bool(opponents), entries.set_aside)
    everyone = (*entries.entrants, *opponents)
    if not is_stored and not entries.is_league:
        return Admitted(everyone, [BotEntry(name=e.name, spec=e.spec) for e in everyone], [])
    playing = admitted(everyone, workers, limits, logs, entries.advice)
    set_aside = sorted(entries.set_aside + playing.set_aside, key=lambda each: each.name)
    _check_count(len(playing.entrants) - len(opponents), bool(opponents), set_aside)
    return playing._replace(set_aside=set_aside)


def _field_by_name(field: Bot | Sequence[Bot] | None) -> dict[str, Bot]:
    """Name the field apart from the entrants, so that none is renamed by another's coming."""
    if field is None:
        return {}
    listed = list(field) if isinstance(field, list | tuple) else [field]
    if not listed:
        raise BadInput("the field needs at least one bot")
    return {f"{name} (field)": bot for name, bot in by_name(listed).items()}


def _check_count(count: int, has_field: bool, set_aside: Sequence[SetAside]) -> None:
    fewest = 1 if has_field else 2
    if not fewest <= count <= MAX_ENTRANTS:
        problem = f"a tournament needs from {fewest} to {MAX_ENTRANTS} bots, not {count}"
        if count == 1 and not set_aside:
            problem += "; for the games of one bot among copies of itself, use ascenseur.simulate"
        raise BadInput("\n".join([problem, *map(str, set_aside)]))
