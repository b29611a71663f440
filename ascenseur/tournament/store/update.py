"""Bringing a stored run up to date with its entrants.

The update is a run of its own in a subfolder, which copies the games that still stand. The old run
is untouched until that is whole, and an update that was stopped lends its games to the next.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

import attrs

from .earlier import EarlierGames, EarlierRun
from .folder import Store
from .manifest import FIXED_SETTINGS, NAME, Manifest, Withdrawal

_UPDATES = "updates"

# Plays some number of games of a run into its store, keeping what it can of earlier games.
Play = Callable[[Manifest, int, Store, EarlierGames], object]


def update_run(
    folder: Path, wanted: Manifest, homes: Sequence[Path], games: int, play: Play
) -> None:
    """Does nothing to a run that can be resumed as it is, or that an update cannot help."""
    old = Store(folder, Manifest.read(folder))
    if old.manifest.other_setting(wanted, *FIXED_SETTINGS) or not old.manifest.conflict_with(
        wanted, homes
    ):
        return
    with old.writing():
        manifests = sorted(folder.glob(f"{_UPDATES}/*/{NAME}"))
        stores = [old, *(Store(path.parent, Manifest.read(path.parent)) for path in manifests)]
        runs = [EarlierRun(store, wanted, homes) for store in stores]
        place = next(path for n in count(1) if not (path := folder / _UPDATES / str(n)).exists())
        update = Store(place, _carried_over(wanted, runs, old.schedule + 1))
        with update.writing():
            play(update.manifest, max(games, _games_of(old)), update, EarlierGames(runs))
        old.become(update)
        shutil.rmtree(folder / _UPDATES, ignore_errors=True)


def _carried_over(wanted: Manifest, runs: Sequence[EarlierRun], generation: int) -> Manifest:
    """An entrant that has not changed keeps the record of its files, and stays withdrawn."""
    withdrawn: dict[str, Withdrawal] = {}
    for run in runs:
        wanted = wanted.with_files({name: had.files or {} for name, had in run.unchanged.items()})
        withdrawn |= {
            each.name: each for each in run.store.manifest.withdrawn if each.name in run.unchanged
        }
    return attrs.evolve(wanted, withdrawn=list(withdrawn.values()), generation=generation)


def _games_of(store: Store) -> int:
    """As `--games` counts them. An update never makes a run shorter."""
    manifest = store.manifest
    return store.blocks * (
        manifest.rules.players if manifest.field else len(manifest.seating.replays)
    )
