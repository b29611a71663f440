"""Running a tournament, and reading a stored one."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ..engine.game import GameRecord
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput, whole_number
from ..players.names import Bot, by_name
from ..reporting.text import printable
from ..storage.files import PathLike
from .contest import Contest
from .dispatch import Strikes, Withdrawn, play_blocks
from .entrants import entrants_of
from .faults import FaultLog, FaultWarning, Warner
from .games import GameBatch
from .identity import BotEntry, examined
from .result import Games, TournamentResult
from .standings import Standing, differences, ranked
from .store.manifest import NAME, Manifest, Withdrawal
from .store.temporary import TemporaryGames
from .tally import Tally

if TYPE_CHECKING:
    from .store.folder import Store

MAX_ENTRANTS = 200
MAX_GAMES = 10**9


def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot],
    rules: Rules | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    *,
    move_timeout: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    keep_games: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> TournamentResult:
    """Play `games` games, rounded up to whole blocks of duplicate deals, and rank the bots.

    `workers` is one a core by default; 0 plays in this process, where a debugger can reach the
    bots. `out` is a folder to store the run in, or to resume it from. Without one, the games go
    to a temporary file for `.record`, unless `keep_games` is false. `progress` is called with the
    games played and the games wanted.
    """
    named = by_name(bots)
    if not 2 <= len(named) <= MAX_ENTRANTS:
        raise BadInput(f"a tournament needs from 2 to {MAX_ENTRANTS} bots, not {len(named)}")
    rules, games = rules_or_classic(rules), whole_number("games", games, 1, MAX_GAMES)
    stored = Manifest.read(Path(out)) if out is not None and Path(out, NAME).exists() else None
    entrants, seed = (
        entrants_of(named),
        checked_seed(stored.seed if stored and seed is None else seed),
    )
    entries = [BotEntry(each.name, each.spec, {}, "") for each in entrants]
    if out is not None:
        is_first_release = stored is not None and any(bot.files is None for bot in stored.bots)
        entries = examined(entrants, in_worker=workers != 0, as_first_released=is_first_release)
    manifest = Manifest(rules=rules, seed=seed, bots=entries, move_timeout=move_timeout)
    contest = Contest(
        rules=rules,
        seed=seed,
        entrants=entrants,
        seating=manifest.seating,
        move_timeout=move_timeout,
        on_fault=on_fault,
        is_stored=out is not None,
    )
    store = None
    if out is not None:
        from .store.folder import Store

        store = Store.for_run(Path(out).absolute(), manifest, [each.home for each in entrants])
        manifest = store.manifest
    run = _Run(contest, games, workers, scheduler, store, keep_games, progress or (lambda *_: None))
    with store.writing() if store else nullcontext():
        return run.play(manifest)


def read_run(folder: PathLike) -> TournamentResult:
    """The result of a stored run, finished or not. It needs none of the bots."""
    store = _stored(Path(folder))
    tally = Tally(store.manifest.rules, len(store.manifest.bots))
    for batch in store.parts():
        if batch.blocks.start != tally.blocks:
            raise BadInput(
                f"{folder} lacks the part with block {tally.blocks}; the command that made the run "
                "will play it again"
            )
        tally.add(batch)
    return _result(store.manifest, tally, store)


def stored_record(folder: Path, game: int) -> GameRecord:
    """One game of a stored run, from only the part that holds it."""
    store = _stored(folder)
    games_a_block = len(store.manifest.seating.replays)
    for batch in islice(store.parts(whole_number("the game", game, 0) // games_a_block), 1):
        if game in batch.games:
            return batch.record(game, store.manifest.names)
    games = sum(part.blocks.stop - part.first_new for part in store.listing()) * games_a_block
    raise BadInput(f"{folder} holds {games:,} games, numbered from 0, and no game {game}")


def _stored(folder: Path) -> Store:
    from .store.folder import Store

    return Store(folder.absolute(), Manifest.read(folder))


@attrs.frozen
class _Run:
    contest: Contest
    games: int
    workers: int | None
    scheduler: Any
    store: Store | None
    keep_games: bool
    progress: Callable[[int, int], object]
    warn: Warner = attrs.Factory(Warner)

    def play(self, manifest: Manifest) -> TournamentResult:
        """Play the whole schedule, starting again without any bot that has to be withdrawn."""
        strikes = Strikes(manifest.strikes)
        while True:
            tally = Tally(manifest.rules, len(manifest.bots))
            temporary = TemporaryGames() if self.keep_games and not self.store else None
            contest = attrs.evolve(self.contest, seating=manifest.seating)
            blocks = -(-self.games // contest.games_a_block) if contest.seating.entrants else 0
            try:
                self.progress(0, blocks * contest.games_a_block)
                with closing(self._games(contest, blocks, strikes)) as parts:
                    for batch in parts:
                        tally.add(batch)
                        if temporary:
                            temporary.add(batch)
                        self.progress(batch.games.stop, blocks * contest.games_a_block)
                return _result(manifest, tally, self.store or temporary)
            except Withdrawn as withdrawn:
                manifest = _without(withdrawn, manifest, tally.faults, strikes)
                if self.store:
                    self.store.start_again(manifest)

    def _games(
        self, contest: Contest, blocks: int, strikes: Strikes
    ) -> Generator[GameBatch, None, None]:
        """The stored games, with new ones played wherever they are missing."""
        reached = 0
        for stored in self.store.parts() if self.store else ():
            if stored.blocks.start >= blocks:
                break
            yield from self._new_games(contest, range(reached, stored.blocks.start), strikes)
            strikes.add(stored.faults)
            yield stored.before(blocks)
            reached = stored.blocks.stop
        yield from self._new_games(contest, range(reached, blocks), strikes)

    def _new_games(self, contest: Contest, blocks: range, strikes: Strikes) -> Iterator[GameBatch]:
        with closing(
            play_blocks(contest, blocks, strikes, self.warn, self.workers, self.scheduler)
        ) as parts:
            for batch in parts:
                if self.store:
                    self.store.add(batch)
                yield batch
        if self.store:
            self.store.flush()


def _without(withdrawn: Withdrawn, manifest: Manifest, log: FaultLog, strikes: Strikes) -> Manifest:
    name = withdrawn.bot
    warnings.warn(
        printable(f"{name} is withdrawn; the others start again without it"), FaultWarning, 1
    )
    log.add(withdrawn.faults)
    earlier = [report for report in strikes.of(name) if report not in log.reports[name]]
    withdrawal = Withdrawal(name, len(earlier) + log.counts[name], earlier + log.reports[name])
    return attrs.evolve(
        manifest, withdrawn=[*manifest.withdrawn, withdrawal], strikes=strikes.reports[:]
    )


def _result(manifest: Manifest, tally: Tally, kept: Games | None) -> TournamentResult:
    seating, names = manifest.seating, manifest.names
    standings = ranked(tally, names, seating.entrants) if tally.blocks else []
    unranked = [
        Standing(
            name=each.name, faults=each.faults, withdrawn=True, fault_reports=tuple(each.reports)
        )
        for each in manifest.withdrawn
    ]
    return TournamentResult(
        rules=manifest.rules,
        seed=manifest.seed,
        games=tally.blocks * len(seating.replays),
        blocks=tally.blocks,
        digest=tally.digest,
        repeatable=tally.is_repeatable and not unranked,
        standings=(*standings, *unranked),
        differences=tuple(differences(tally, manifest.bots, standings)),
        names=names,
        kept=kept,
    )
