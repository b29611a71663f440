"""Playing, storing and reading an event: one tournament at each of several tables.

Here a table is one set of rules, and a league's round is one whole run of the league.

event.json          the tables' rules, the seed, and the standings of a league's earlier rounds
tables-1/1/, 2/...  each table as a stored run, under the number of the league's round
updates/next/       a league's next round while it is played, as an event
earlier/1/          each of a league's earlier rounds, as an event
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ..engine import seeds
from ..engine.rules import Rules, rules_or_classic
from ..errors import BadInput
from ..reporting.logs import Logs
from ..storage.files import file_errors, write_text
from ..storage.formats import read_versioned, unstructured
from ..storage.settings import rules_to_dict
from .league import UPDATES, earlier_round_of, place_of_next_round
from .overall import EventResult, overall_result
from .plan import Plan, Progress, stored_manifest
from .result import result_so_far, whole_result
from .resuming import CannotResume
from .store.folder import EARLIER, Store, check_empty, lock_folder, put_results_away, remove_pages
from .store.manifest import EVENT_NAME, EarlierRound, Manifest

FORMAT = "ascenseur-event"
VERSION = 1
MAX_TABLES = 50


@attrs.frozen(kw_only=True)
class EventManifest:
    """All that is stored of an event but its tables' runs."""

    rules: list[Rules]
    seed: int
    earlier: list[EarlierRound] = attrs.Factory(list)

    @classmethod
    def read(cls, folder: Path | None) -> EventManifest | None:
        """Read the manifest of the event in `folder`, if that holds one."""
        if not folder or not (folder / EVENT_NAME).exists():
            return None
        manifest = read_versioned(folder / EVENT_NAME, FORMAT, VERSION, cls)
        if not manifest.rules:
            raise BadInput(f"cannot use {folder / EVENT_NAME}: it lists no rules")
        return manifest

    def write(self, folder: Path) -> None:
        """Write the manifest into the event's `folder`."""
        data = {"format": FORMAT, "version": VERSION} | unstructured(self)
        write_text(folder / EVENT_NAME, json.dumps(data, indent=2) + "\n")

    @property
    def league_round(self) -> int:
        return len(self.earlier) + 1

    @property
    def tables_name(self) -> str:
        """The name of the folder for its tables, which differs from round to round of a league."""
        return f"tables-{self.league_round}"

    def table_folders(self, folder: Path) -> list[Path]:
        """List where each table is stored, if the event is in `folder`."""
        numbers = range(1, len(self.rules) + 1)
        return [folder / self.tables_name / str(number) for number in numbers]

    def seed_of(self, rules: Rules) -> int:
        """Draw a table's seed. It does not depend on what other tables there are."""
        return seeds.stream(self.seed, "table " + json.dumps(rules_to_dict(rules), sort_keys=True))


def checked_tables(given: Iterable[Any], rank_by: str) -> list[Rules]:
    """Check the rules of an event's tables, and raise `BadInput` if they cannot make one."""
    tables = [rules_or_classic(rules) for rules in given]
    if not 1 <= len(tables) <= MAX_TABLES:
        raise BadInput(f"an event needs from 1 to {MAX_TABLES} sets of rules, not {len(tables)}")
    for number, rules in enumerate(tables):
        if rules in tables[:number]:
            raise BadInput(f"an event has each set of rules once, and this twice: {rules}")
        if rank_by == "points" and not _score_alike(rules, tables[0]):
            raise BadInput(
                "these tables have different scorings, so their points cannot be added; "
                "rank by wins instead (--rank-by wins)"
            )
    return tables


def seed_to_resume(folder: Path | None, update: bool) -> int | None:
    """Give the seed of the event in `folder` that a call resumes, or None if it starts anew."""
    stored = EventManifest.read(folder)
    if not (folder and stored):
        return None
    if not update:
        return stored.seed
    # An update gets new deals, unless it resumes an update that was interrupted.
    unfinished = EventManifest.read(place_of_next_round(folder))
    if unfinished and unfinished.league_round == stored.league_round + 1:
        return unfinished.seed
    return None


def play_event(
    plan: Plan,
    event: EventManifest,
    folder: Path | None,
    logs: Logs,
    progress: Progress,
    update: bool,
) -> EventResult:
    """Play an event's tables in turn.

    Args:
        plan: Its entrants and settings.
        event: Its rules and seed.
        folder: Where to store it, or to resume it from.
        logs: Has what the entrants printed as they were loaded.
        progress: Hears how far it has come, over all the tables.
        update: Whether to play the next round of the league in `folder`.

    Returns:
        The overall result, with each table's own.

    Raises:
        CannotResume: `folder` holds an event with other settings or bots.
    """
    if folder is None:
        return _play_tables(plan, event, folder=None, first_logs=logs, progress=progress)
    stored = EventManifest.read(folder)
    if stored is None:
        check_empty(folder)
    elif stored.rules != event.rules:
        stored_rules = "; ".join(map(str, stored.rules))
        raise CannotResume(
            f"{folder} holds an event with other tables ({stored_rules}); give those again, "
            "or use another folder"
        )
    with lock_folder(folder):
        if stored and update:
            return _play_next_round(plan, event, stored, folder, logs, progress)
        if stored and stored.seed != event.seed:
            raise CannotResume(
                f"cannot resume {folder}: it was run with seed {stored.seed}, not {event.seed}"
            )
        return _play_tables(plan, stored or event, folder, logs, progress)


def read_event(folder: Path, event: EventManifest) -> EventResult:
    """Give the result of the `event` in `folder`, or raise `BadInput` if a table has no games."""
    results = []
    for rules, table_folder in zip(event.rules, event.table_folders(folder), strict=True):
        manifest = stored_manifest(table_folder)
        result = whole_result(Store(table_folder, manifest)) if manifest else None
        if result is None or not result.standings:
            raise BadInput(
                f"{folder} has no games yet for one of its tables ({rules}); the command that "
                "made the event will play them"
            )
        results.append(result)
    return overall_result(results, event.seed, event.earlier)


def _play_tables(
    plan: Plan, event: EventManifest, folder: Path | None, first_logs: Logs, progress: Progress
) -> EventResult:
    manifests = [plan.manifest(rules, event.seed_of(rules)) for rules in event.rules]
    games = [_games_of(manifest, plan.games) for manifest in manifests]
    folders = event.table_folders(folder) if folder else [None] * len(manifests)
    if folder and not (folder / EVENT_NAME).exists():
        event.write(folder)
    results = []
    for number, (manifest, table_folder) in enumerate(zip(manifests, folders, strict=True)):
        logs = Logs(table_folder)
        if number == 0:
            logs.waiting = dict(first_logs.waiting)  # what was printed as the entrants loaded
        before = sum(games[:number])

        def note_progress(played: int, wanted: int, before: int = before) -> None:
            progress(before + played, sum(games))

        parts_before = _parts_in(table_folder)
        try:
            results.append(plan.play(manifest, table_folder, logs, note_progress))
        finally:
            if folder and _parts_in(table_folder) != parts_before:
                remove_pages(folder)
    return overall_result(results, event.seed, event.earlier)


def _play_next_round(
    plan: Plan,
    event: EventManifest,
    last: EventManifest,
    folder: Path,
    logs: Logs,
    progress: Progress,
) -> EventResult:
    """Play a league's next round in a subfolder, and then put it in place of the `last`."""
    event = attrs.evolve(event, earlier=[*last.earlier, _standings_of(last, folder)])
    update_folder = place_of_next_round(folder)
    result = None
    if EventManifest.read(update_folder) == event:
        # If an entrant has changed again, the unfinished round is of no use.
        with suppress(CannotResume):
            result = _play_tables(plan, event, update_folder, logs, progress)
    if result is None:
        with file_errors("write to", update_folder):
            shutil.rmtree(update_folder, ignore_errors=True)
            update_folder.mkdir(parents=True)
        result = _play_tables(plan, event, update_folder, logs, progress)

    archive = folder / EARLIER / str(last.league_round)
    with file_errors("write to", folder):
        archive.mkdir(parents=True, exist_ok=True)
        last.write(archive)
        put_results_away(folder, archive)
        shutil.rmtree(folder / event.tables_name, ignore_errors=True)  # a crash may have left it
        (update_folder / event.tables_name).rename(folder / event.tables_name)
        event.write(folder)  # the commit point: a crash before it keeps the last round
        if (folder / last.tables_name).exists():
            (folder / last.tables_name).rename(archive / last.tables_name)
    shutil.rmtree(folder / UPDATES, ignore_errors=True)
    return attrs.evolve(read_event(folder, event), games_played=result.games_played)


def _standings_of(event: EventManifest, folder: Path) -> EarlierRound:
    """Give the overall standings of the tables that have been played."""
    results = []
    for table_folder in event.table_folders(folder):
        manifest = stored_manifest(table_folder)
        if manifest:
            results.append(result_so_far(Store(table_folder, manifest)))
    played = [result for result in results if result.games]
    if not played:
        return EarlierRound(games=0, places=[])
    return earlier_round_of(overall_result(played, event.seed))


def _parts_in(table_folder: Path | None) -> set[Path]:
    return set(table_folder.rglob("*.parquet")) if table_folder else set()


def _games_of(manifest: Manifest, games: int) -> int:
    return manifest.blocks_for(games) * len(manifest.seating.replays)


def _score_alike(one: Rules, other: Rules) -> bool:
    sizes = range(1, min(max(one.hand_sizes), max(other.hand_sizes)) + 1)
    return all(one.points_in_round(size) == other.points_in_round(size) for size in sizes)
