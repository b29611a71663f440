"""Playing a run's whole schedule, from what is stored and what is missing."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import attrs

from ..players.failures import STRIKES
from ..reporting.text import printable
from ..runtime.bot_process import prepare_fresh_start
from .contest import Contest
from .dispatch import Strikes, Withdrawn, play_blocks
from .faults import BotFault, FaultLog, FaultWarning, Notices
from .games import GameBatch, TemporaryGames
from .repeating import Repeater
from .result import TournamentResult, result_of
from .store.manifest import Manifest, Withdrawal
from .tally import Tally

if TYPE_CHECKING:
    from .store.folder import Store


@attrs.define(kw_only=True)
class Schedule:
    """How a contest's games get played, and where they go."""

    contest: Contest
    workers: int | None
    scheduler: Any
    notices: Notices
    store: Store | None = None
    keep_games: bool = False  # in a temporary file, if there is no store
    progress: Callable[[int, int], object] = lambda played, wanted: None
    games_played: int = 0

    def play(self, manifest: Manifest, games: int) -> TournamentResult:
        """Play `games` games of the run, starting again without any bot that is withdrawn."""
        strikes = Strikes(manifest.strikes)
        while True:
            tally = Tally(manifest.rules, len(manifest.bots))
            self.contest = attrs.evolve(self.contest, seating=manifest.seating)
            try:
                return self._play_through(manifest, manifest.blocks_for(games), tally, strikes)
            except Withdrawn as withdrawn:
                if withdrawn.bot not in manifest.entered:
                    raise BotFault(
                        f"the field hung or died {STRIKES} times, so there is no result: "
                        f"{strikes.reports[-1]}"
                    ) from None
                manifest = _withdraw(withdrawn, manifest, tally.faults, strikes)
                if self.store:
                    self.store.start_again(manifest)

    def games(self, blocks: int, strikes: Strikes) -> Generator[GameBatch, None, None]:
        """Yield the first `blocks` blocks: the stored ones, and new ones to fill any gap."""
        reached = 0
        for stored in self.store.parts() if self.store else ():
            if stored.blocks.start >= blocks:
                break
            yield from self._play_new_games(range(reached, stored.blocks.start), strikes)
            strikes.add(stored.faults)
            yield stored.before(blocks)
            reached = stored.blocks.stop
        yield from self._play_new_games(range(reached, blocks), strikes)

    def games_of_all(self, blocks: int) -> Generator[GameBatch, None, None]:
        """Yield as `games` does, but raise `BotFault` if any bot is withdrawn."""
        strikes = Strikes()
        try:
            yield from self.games(blocks, strikes)
        except Withdrawn as withdrawn:
            raise BotFault(
                f"a bot hung or died {STRIKES} times, so there is no result: {strikes.reports[-1]}"
            ) from withdrawn

    def _play_through(
        self, manifest: Manifest, blocks: int, tally: Tally, strikes: Strikes
    ) -> TournamentResult:
        temporary = TemporaryGames() if self.keep_games and not self.store else None
        repeater = Repeater(self.contest)
        will_ask_again = self.contest.users_bots and blocks > manifest.blocks_asked_again
        if will_ask_again and self.workers != 0:
            prepare_fresh_start(for_entrants=self.contest.has_confined_entrants)
        games_wanted = blocks * self.contest.games_per_block
        self.progress(0, games_wanted)
        with closing(self.games(blocks, strikes)) as batches:
            for batch in batches:
                tally.add(batch)
                repeater.add(batch)
                if temporary:
                    temporary.add(batch)
                self.progress(batch.games.stop, games_wanted)
        if will_ask_again:
            unrepeatable = repeater.unrepeatable(self.workers, self.notices.ledger)
            manifest = manifest.with_unrepeatable(unrepeatable)
            manifest = attrs.evolve(manifest, blocks_asked_again=blocks)
            if self.store:
                self.store.update_manifest(manifest)
        return result_of(manifest, tally, self.store or temporary, self.games_played)

    def _play_new_games(self, blocks: range, strikes: Strikes) -> Iterator[GameBatch]:
        if not blocks:
            return
        played = play_blocks(
            self.contest, blocks, strikes, self.notices, self.workers, self.scheduler
        )
        with closing(played):
            for batch in played:
                self.games_played += len(batch.games)
                if self.store:
                    self.store.add(batch)
                yield batch
        if self.store:
            self.store.flush()


def _withdraw(
    withdrawn: Withdrawn, manifest: Manifest, log: FaultLog, strikes: Strikes
) -> Manifest:
    """Give the manifest with one more entrant withdrawn."""
    name = withdrawn.bot
    notice = printable(f"{name} is withdrawn; the others start again without it")
    warnings.warn(notice, FaultWarning, stacklevel=1)
    log.add(withdrawn.faults)
    # These are from schedules that were given up when other bots were withdrawn.
    earlier = [report for report in strikes.of(name) if report not in log.reports[name]]
    withdrawal = Withdrawal(name, len(earlier) + log.counts[name], earlier + log.reports[name])
    return attrs.evolve(
        manifest, withdrawn=[*manifest.withdrawn, withdrawal], strikes=list(strikes.reports)
    )
