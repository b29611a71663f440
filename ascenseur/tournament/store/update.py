"""Bringing a stored run up to date with its entrants.

The update is a run of its own in a subfolder, which copies the games that still stand. The old run
is untouched until that is whole, and an update that was stopped lends its games to the next.
"""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

import attrs

from ...reporting.logs import Logs, log_file
from ...reporting.text import printable
from .earlier import EarlierGames, EarlierRun
from .folder import Store
from .manifest import FIXED_SETTINGS, NAME, Manifest, Withdrawal

_UPDATES = "updates"

# Plays some number of games of a run into its store, keeping what it can of earlier games.
Play = Callable[[Manifest, int, Store, EarlierGames], object]


def update_run(
    folder: Path, wanted: Manifest, homes: Sequence[Path], games: int, play: Play, logs: Logs
) -> None:
    """Does nothing to a run that can be resumed as it is, or that an update cannot help."""
    old = Store(folder, Manifest.read(folder))
    has_changed = old.manifest.conflict_with(wanted, homes) or any(b.is_opaque for b in wanted.bots)
    if old.manifest.other_setting(wanted, *FIXED_SETTINGS) or not has_changed:
        return
    with old.writing(logs):
        manifests = sorted(folder.glob(f"{_UPDATES}/*/{NAME}"))
        stores = [old, *(Store(path.parent, Manifest.read(path.parent)) for path in manifests)]
        runs = [EarlierRun(store, wanted, homes) for store in stores]
        place = next(path for n in count(1) if not (path := folder / _UPDATES / str(n)).exists())
        update = Store(place, _carried_over(wanted, runs, old.schedule + 1))
        for name in old.manifest.names:
            if name not in wanted.names and name not in (each.name for each in wanted.set_aside):
                warnings.warn(printable(f"{name} is no longer entered; its games go"), stacklevel=1)
        for name in {*wanted.names, *(each.name for each in wanted.set_aside)}:
            if not any(name in run.unchanged for run in runs):
                log_file(folder, name).unlink(missing_ok=True)  # it was an earlier version's
        with update.writing(logs):
            play(update.manifest, max(games, _games_of(old)), update, EarlierGames(runs))
        old.become(update)
        shutil.rmtree(folder / _UPDATES, ignore_errors=True)


def _carried_over(wanted: Manifest, runs: Sequence[EarlierRun], generation: int) -> Manifest:
    """An entrant that has not changed keeps the record of its files, and what was found of it."""
    withdrawn: dict[str, Withdrawal] = {}
    marks: dict[str, str] = {}
    for run in runs:
        wanted = wanted.with_files({name: had.files or {} for name, had in run.unchanged.items()})
        withdrawn |= {
            each.name: each for each in run.store.manifest.withdrawn if each.name in run.unchanged
        }
        marks |= {
            n: why for n, why in run.store.manifest.unrepeatable.items() if n in run.unchanged
        }
    return attrs.evolve(
        wanted, withdrawn=list(withdrawn.values()), unrepeatable=marks, generation=generation
    )


def _games_of(store: Store) -> int:
    """As `--games` counts them. An update never makes a run shorter."""
    manifest = store.manifest
    return store.blocks * (
        manifest.rules.players if manifest.field else len(manifest.seating.replays)
    )
