"""Running a tournament."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput, one_of, truth_value, whole_number
from ..players.names import Bot, by_name
from ..reporting.logs import Logs
from ..runtime.forking import sharing_fork_servers
from ..runtime.jobs import Limits
from ..storage.files import PathLike
from .contest import Contest
from .entrants import entrants_of
from .examining import examined
from .faults import Notices
from .folders import SetAside, admitted, entries_of
from .identity import BotEntry
from .result import TournamentResult
from .schedule import Schedule
from .store.manifest import NAME, Manifest
from .tally import RANKINGS

MAX_ENTRANTS = 200
MAX_GAMES = 10**9


@sharing_fork_servers()
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Rules | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    *,
    field: Bot | Sequence[Bot] | None = None,
    rank_by: str = "points",
    update: bool = False,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    keep_games: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> TournamentResult:
    """Play `games` games, rounded up to whole blocks of duplicate deals, and rank the bots.

    A folder stands for all the bots in it. With a `field`, each bot plays `games` games alone
    against that. Each user's bot gets a process of its own, with `move_timeout` seconds for a move
    and `memory_limit` megabytes. `workers` is one a core by default; 0 plays in this process, where
    a debugger can reach the bots. `out` is a folder to store the run in, to resume it from, or to
    `update` with bots that have changed. Without one, the games go to a temporary file for
    `.record`, unless `keep_games` is false. `progress` is called with the games played and wanted.
    """
    entries, opponents = entries_of(bots), _field_by_name(field)
    _check_count(len(entries.bots), bool(opponents), entries.set_aside)
    for name in entries.bots.keys() & opponents.keys():
        raise BadInput(f"{name} is the name of the field; give the entrant another")
    rules, games = rules_or_classic(rules), whole_number("games", games, 1, MAX_GAMES)
    rank_by, limits = one_of("ranking", rank_by, RANKINGS), Limits(move_timeout, memory_limit)
    if truth_value("update", update) and out is None:
        raise BadInput("--update needs --out, the folder of the run to update")
    folder = None if out is None else Path(out).expanduser().absolute()
    stored = Manifest.read(folder) if folder and (folder / NAME).exists() else None
    seed = checked_seed(stored.seed if stored and seed is None else seed)

    entrants, logs = entrants_of(entries.bots | opponents, entries.from_folders), Logs(folder)
    hashes_neighbours = stored is not None and stored.hashes_neighbours
    found = [BotEntry(each.name, each.spec, {}, "") for each in entrants]
    set_aside = entries.set_aside
    if folder or entries.from_folders:
        exams = examined(entrants, workers, limits, logs, hashes_neighbours)
        loaded, set_aside = admitted(entrants, exams, entries)
        entrants, found = tuple(each for each, _ in loaded), [entry for _, entry in loaded]
        _check_count(len(entrants) - len(opponents), bool(opponents), set_aside)
    manifest = Manifest(
        rules=rules,
        seed=seed,
        bots=found,
        move_timeout=move_timeout,
        field=len(opponents),
        rank_by=rank_by,
        set_aside=set_aside,
        passed_over=entries.passed_over,
        hashes_neighbours=hashes_neighbours,
        memory_limit=memory_limit,
    )
    contest = Contest(
        rules=rules,
        seed=seed,
        entrants=entrants,
        seating=manifest.seating,
        limits=limits,
        on_fault=on_fault,
        is_stored=folder is not None,
    )
    schedule = Schedule(
        contest=contest,
        workers=workers,
        scheduler=scheduler,
        keep_games=keep_games,
        progress=progress or (lambda *_: None),
        notices=Notices(logs),
    )
    if folder is None:
        return schedule.play(manifest, games, None)

    from .store.folder import Store
    from .store.update import update_run

    homes = [each.home for each in entrants]
    if update and stored:
        update_run(folder, manifest, homes, games, schedule.play, logs)
    store = Store.for_run(folder, manifest, homes)
    with store.writing(logs):
        return schedule.play(store.manifest, games, store)


def _field_by_name(field: Bot | Sequence[Bot] | None) -> dict[str, Bot]:
    """Its names never depend on the entrants', so that none is renamed by another's coming."""
    if field is None:
        return {}
    if not (listed := list(field) if isinstance(field, list | tuple) else [field]):
        raise BadInput("the field needs at least one bot")
    return {f"{name} (field)": bot for name, bot in by_name(listed).items()}


def _check_count(count: int, has_field: bool, set_aside: Sequence[SetAside]) -> None:
    if not (fewest := 1 if has_field else 2) <= count <= MAX_ENTRANTS:
        lines = [f"a tournament needs from {fewest} to {MAX_ENTRANTS} bots, not {count}"]
        raise BadInput("\n".join([*lines, *map(str, set_aside)]))
