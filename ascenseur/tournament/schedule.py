"""Playing a run's whole schedule, from what is stored and what is missing."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import attrs

from ..players.failures import STRIKES
from ..reporting.text import printable
from .contest import Contest
from .dispatch import Earlier, Strikes, Withdrawn, play_blocks
from .faults import BotFault, FaultLog, FaultWarning, Notices
from .games import GameBatch
from .repeating import Repeater
from .result import TournamentResult, result_of
from .store.manifest import Manifest, Withdrawal
from .store.temporary import TemporaryGames
from .tally import Tally

if TYPE_CHECKING:
    from .store.folder import Store


@attrs.define(kw_only=True)
class Schedule:
    contest: Contest
    workers: int | None
    scheduler: Any
    keep_games: bool
    progress: Callable[[int, int], object]
    notices: Notices
    games_played: int = 0

    def play(
        self, manifest: Manifest, games: int, store: Store | None, earlier: Earlier | None = None
    ) -> TournamentResult:
        """Play the whole schedule, starting again without any bot that has to be withdrawn."""
        strikes = Strikes(manifest.strikes)
        while True:
            tally = Tally(manifest.rules, len(manifest.bots))
            temporary = TemporaryGames() if self.keep_games and not store else None
            contest = attrs.evolve(self.contest, seating=manifest.seating)
            blocks, repeater = manifest.blocks_for(games), Repeater(contest)
            try:
                self.progress(0, blocks * contest.games_a_block)
                with closing(self.games(contest, blocks, strikes, store, earlier)) as parts:
                    for batch in parts:
                        tally.add(batch)
                        repeater.add(batch)
                        if temporary:
                            temporary.add(batch)
                        self.progress(batch.games.stop, blocks * contest.games_a_block)
                if contest.users_bots and blocks > manifest.blocks_asked_again:
                    manifest = manifest.asked_again(blocks, repeater.unrepeatable(self.workers))
                    if store:
                        store.note(manifest)
                return result_of(manifest, tally, store or temporary, self.games_played)
            except Withdrawn as withdrawn:
                if manifest.names.index(withdrawn.bot) not in manifest.ranked:
                    raise BotFault(
                        f"the field hung or died {STRIKES} times, so there is no result: "
                        f"{strikes.reports[-1]}"
                    ) from None
                manifest = _without(withdrawn, manifest, tally.faults, strikes)
                if store:
                    store.start_again(manifest, withdrawn.files)

    def games(
        self,
        contest: Contest,
        blocks: int,
        strikes: Strikes,
        store: Store | None,
        earlier: Earlier | None,
    ) -> Generator[GameBatch, None, None]:
        """The stored games, with new ones played wherever they are missing."""
        reached = 0
        for stored in store.parts() if store else ():
            if stored.blocks.start >= blocks:
                break
            yield from self._new_games(
                contest, range(reached, stored.blocks.start), strikes, store, earlier
            )
            strikes.add(stored.faults, {})
            yield stored.before(blocks)
            reached = stored.blocks.stop
        yield from self._new_games(contest, range(reached, blocks), strikes, store, earlier)

    def _new_games(
        self,
        contest: Contest,
        blocks: range,
        strikes: Strikes,
        store: Store | None,
        earlier: Earlier | None,
    ) -> Iterator[GameBatch]:
        with closing(
            play_blocks(
                contest, blocks, strikes, self.notices, self.workers, self.scheduler, earlier
            )
        ) as parts:
            for batch in parts:
                self.games_played += len(batch.games) - batch.kept
                if store:
                    store.add(batch)
                yield batch
        if store:
            store.flush()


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
