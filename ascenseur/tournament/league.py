"""A league's next round: not a round of cards, but the whole tournament played anew.

It is played as a run of its own, in a subfolder. The stored run is untouched until that is whole,
so an update that is stopped loses nothing, and the same command resumes it. Then the stored run
moves to `earlier/`, and the new one takes its place.
"""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from ..errors import BadInput
from ..reporting.text import printable
from ..storage.files import file_errors
from .contest import Contest
from .result import Ranking, result_so_far
from .resuming import CannotResume, open_store
from .store.folder import Store
from .store.manifest import NAME, EarlierRound, Manifest, Place

UPDATES = "updates"


def round_under_way(folder: Path, last: Manifest) -> Manifest | None:
    """Give the manifest of the round after `last`, if one has been begun in the run's `folder`."""
    if not (place_of_next_round(folder) / NAME).exists():
        return None
    unfinished = Manifest.read(place_of_next_round(folder))
    return unfinished if unfinished.league_round == last.league_round + 1 else None


@contextmanager
def next_round(
    folder: Path, wanted: Manifest, contest: Contest, workers: int | None
) -> Iterator[Store]:
    """Give the store in which to play a league's next round. It replaces the last once it is whole.

    Args:
        folder: Where the league is stored.
        wanted: The round's settings and bots.
        contest: Its entrants.
        workers: How many bots to ask again at once, if the round has been begun.

    Yields:
        The new round's store. If an interrupted update can be resumed, it holds that one's games.

    Raises:
        BadInput: The rules are not those of the league.
    """
    last = Store(folder, Manifest.read(folder))
    conflict = last.manifest.other_setting(wanted, "rules")
    if conflict:
        raise BadInput(f"cannot update {folder}: {conflict}; restore that, or use another folder")
    with last.locked():
        _warn_of_departures(last.manifest, wanted)
        earlier = [*last.manifest.earlier, earlier_round_of(result_so_far(last))]
        wanted = attrs.evolve(wanted, earlier=earlier, generation=last.schedule + 1)
        store = _resume_or_start_update(last, wanted, contest, workers)
        yield store
        last.replace_with(store)
        shutil.rmtree(folder / UPDATES, ignore_errors=True)


def place_of_next_round(folder: Path) -> Path:
    """Give the subfolder in which the next round of the league in `folder` is played."""
    return folder / UPDATES / "next"


def _resume_or_start_update(
    last: Store, wanted: Manifest, contest: Contest, workers: int | None
) -> Store:
    place = place_of_next_round(last.folder)
    if round_under_way(last.folder, last.manifest):
        try:
            store = open_store(place, wanted, contest, workers)
        except CannotResume:
            pass  # an entrant has changed again, so the unfinished round is of no use
        else:
            # The last round may have been extended meanwhile.
            store.update_manifest(attrs.evolve(store.manifest, earlier=wanted.earlier))
            if store.manifest.generation == wanted.generation:
                return store
    if place.exists():
        with file_errors("remove", place):
            shutil.rmtree(place)
    return Store.new(place, wanted)


def earlier_round_of(result: Ranking) -> EarlierRound:
    """Give what a league's later rounds remember of `result`."""
    places = [
        Place(standing.name, standing.rank, standing.mean_score, standing.win_rate)
        for standing in result.standings
        if standing.rank
    ]
    return EarlierRound(result.games, places)


def _warn_of_departures(last: Manifest, wanted: Manifest) -> None:
    still_here = {*wanted.names, *(each.name for each in wanted.set_aside)}
    for name in last.entered:
        if name not in still_here:
            warnings.warn(printable(f"{name} is no longer entered"), stacklevel=1)
