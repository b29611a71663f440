"""Opening a run's folder, to begin a run there or to go on with the one that it holds.

A run goes on only with the bots that began it. Their settings and files are compared first. That
cannot see everything, such as a database that a C library reads or an upgraded package, so each bot
is then asked again about a sample of its stored moves.
"""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path

import attrs

from ..errors import BadInput
from ..runtime.bot_process import Lost
from ..runtime.client import BotClient, BotPool
from .contest import Contest
from .examining import side_by_side
from .games import GameBatch
from .identity import FileLedger
from .referee import Referee, StruckOut, Task
from .repeating import Repeater, Replay, trial_pool
from .store.folder import Store
from .store.manifest import NAME, Manifest

_SAMPLE_GAMES = 1_000  # of the whole run. Every view in them is held in memory
_SECONDS_PER_BOT = 2.0  # of thinking, going by its speed in the run
_FEWEST_GAMES = 2  # for a bot, however slow
_TRIAL_BLOCKS = 4  # are played afresh, to tell a bot that has changed from one that never repeats


class CannotResume(BadInput):
    """A stored run was begun with other settings or other bots."""


def open_store(
    folder: Path, wanted: Manifest, contest: Contest, workers: int | None, advice: str = ""
) -> Store:
    """Give the store of a new run, or of one to resume. Nothing on disk changes yet.

    Args:
        folder: Where the run is kept.
        wanted: The run as it would be begun today.
        contest: Its entrants.
        workers: How many bots to ask again at once. 0 asks the user's own in this process.
        advice: Another remedy for the error to offer, if the bots have changed.

    Returns:
        The store, whose `writing` block has yet to be entered.

    Raises:
        CannotResume: The folder holds a run that these bots cannot go on with.
        BadInput: It holds other files.
    """
    if not (folder / NAME).exists():
        return Store.new(folder, wanted)
    stored = Manifest.read(folder)
    conflict = stored.conflict_with(wanted, [entrant.home for entrant in contest.entrants])
    store = Store(folder, stored)
    if not conflict:
        conflict = _find_changed_bot(store, contest_of(stored, contest), workers)
    if conflict:
        raise CannotResume(
            f"cannot resume {folder}: {conflict}; restore that, {advice}or use another folder"
        )
    store.update_manifest(store.manifest.resumed_as(wanted))
    return store


def contest_of(manifest: Manifest, contest: Contest) -> Contest:
    """Give `contest` with the names and the seating of the run that `manifest` describes."""
    entrants = tuple(
        attrs.evolve(entrant, name=name)
        for entrant, name in zip(contest.entrants, manifest.names, strict=True)
    )
    return attrs.evolve(contest, entrants=entrants, seating=manifest.seating)


def _find_changed_bot(store: Store, contest: Contest, workers: int | None) -> str | None:
    """Say which bot now makes other moves than the stored ones, if any does."""
    # A bot that never repeats its moves has not changed. It is marked as unrepeatable instead.
    manifest = store.manifest
    if not contest.seating.entrants:
        return None
    games = store.last_blocks(max(_SAMPLE_GAMES // contest.games_per_block, 1))
    if games is None:
        return None
    replay = Replay(games, contest)
    asked = [n for n in contest.seating.entrants if manifest.names[n] not in manifest.unrepeatable]
    ledger = FileLedger()
    for entry in manifest.bots:
        ledger.add_entry(entry)
    with trial_pool(contest, workers, ledger) as pool:
        # One thread is enough for the built-in bots, which run in this process.
        threads = workers if contest.users_bots else 1
        places = side_by_side(
            lambda n: _find_differing_move(n, contest, replay, pool), asked, threads, pool
        )
    differing = {number: place for number, place in zip(asked, places, strict=True) if place}
    unrepeatable = _unrepeatable_among(list(differing), contest, workers, ledger)
    for number, place in differing.items():
        if manifest.names[number] not in unrepeatable:
            return f"{manifest.names[number]} has changed: it now makes another move ({place})"
    store.update_manifest(manifest.with_unrepeatable(unrepeatable))
    return None


def _find_differing_move(
    number: int, contest: Contest, replay: Replay, pool: BotPool
) -> str | None:
    """Ask one entrant about stored games, and say where it first moves otherwise, if it does."""
    entrant = contest.entrants[number]
    chairs = replay.one_seat_per_block(number) if entrant.is_confined else replay.seats_of(number)
    affordable = chairs[: _games_to_ask(number, replay.games)]
    # A hang or a death is not another move. The run will judge that for itself.
    with closing(BotClient(pool, entrant.bot, entrant.name)) as bot, suppress(Lost):
        bot.load()
        if bot.traits.is_repeatable:
            return replay.first_difference(bot, affordable)
    return None


def _games_to_ask(entrant: int, games: GameBatch) -> int | None:
    """Count the games that an entrant can replay in its time, or give None for no limit."""
    seconds = float(games.seconds[entrant])
    if not seconds:
        return None
    seats_held = int((games.lineups == entrant).sum())
    return max(int(seats_held * _SECONDS_PER_BOT / seconds), _FEWEST_GAMES)


def _unrepeatable_among(
    suspects: list[int], contest: Contest, workers: int | None, ledger: FileLedger
) -> dict[str, str]:
    """Play some games afresh, and find which of the `suspects` do not even repeat those."""
    # A run that was stopped has not yet checked its bots for that.
    suspects = [number for number in suspects if number in contest.users_bots]
    if not suspects:
        return {}
    repeater = Repeater(contest)
    with trial_pool(contest, workers, ledger, fresh=False) as pool, suppress(StruckOut):
        referee = Referee(attrs.evolve(contest, on_fault="forfeit"), pool, lambda notice: None)
        repeater.add(referee(Task(range(_TRIAL_BLOCKS))))
    with trial_pool(contest, workers, ledger) as pool:
        reasons = {
            number: repeater.ask_again(number, pool, _SECONDS_PER_BOT) for number in suspects
        }
    return {contest.entrants[number].name: why for number, why in reasons.items() if why}
