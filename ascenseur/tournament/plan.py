"""A tournament's entrants and settings, ready to be played under any rules."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ..engine.rules import Rules
from ..reporting.logs import Logs
from ..runtime.watchdog import Limits
from .contest import Contest
from .examining import Roster
from .faults import Notices
from .identity import FileLedger
from .result import TournamentResult
from .schedule import Schedule
from .store.manifest import NAME, Manifest

if TYPE_CHECKING:
    from .store.folder import Store

_UPDATE_ADVICE = "add --update to play the league's next round, "

Progress = Callable[[int, int], object]  # is called with the games played and the games wanted


@attrs.frozen(kw_only=True)
class Plan:
    """All that `run_tournament` was given but its rules, its seed and its folder."""

    roster: Roster  # the entrants, and then the field's bots
    field_size: int  # how many bots at the end of the roster are the field
    is_league: bool
    passed_over: list[str]
    games: int
    rank_by: str
    limits: Limits
    on_fault: str
    workers: int | None
    scheduler: Any
    keep_games: bool

    def manifest(self, rules: Rules, seed: int) -> Manifest:
        """Describe the run that these entrants would begin with `rules` and `seed`."""
        return Manifest(
            rules=rules,
            seed=seed,
            bots=self.roster.bots,
            field=self.field_size,
            move_timeout=self.limits.move_timeout,
            memory_limit=self.limits.memory_limit,
            rank_by=self.rank_by,
            is_league=self.is_league,
            set_aside=self.roster.set_aside,
            passed_over=self.passed_over,
        )

    def play(
        self,
        manifest: Manifest,
        folder: Path | None,
        logs: Logs,
        progress: Progress,
        is_update: bool = False,
    ) -> TournamentResult:
        """Play the tournament under one set of rules.

        Args:
            manifest: Its rules and seed, from the method `manifest`.
            folder: Where to store it, or to resume it from.
            logs: Takes what the bots print.
            progress: Hears how far it has come.
            is_update: Whether it is the next league round after the run that `folder` holds.

        Returns:
            That tournament's result.
        """
        contest = Contest(
            rules=manifest.rules,
            seed=manifest.seed,
            entrants=self.roster.entrants,
            seating=manifest.seating,
            limits=self.limits,
            on_fault=self.on_fault,
        )
        schedule = Schedule(
            contest=contest,
            workers=self.workers,
            scheduler=self.scheduler,
            notices=Notices(logs),
            keep_games=self.keep_games,
            progress=progress,
        )
        if folder is None:
            return schedule.play(manifest, self.games)

        # These load Arrow, which a run that is not stored does without.
        from .league import next_round
        from .resuming import open_store

        with ExitStack() as stack:
            if is_update:
                store = stack.enter_context(next_round(folder, manifest, contest, self.workers))
            else:
                store = open_store(folder, manifest, contest, self.workers, _UPDATE_ADVICE)
            stored_schedule = attach_store(store, schedule, logs, stack)
            return stored_schedule.play(store.manifest, self.games)


def stored_manifest(folder: Path | None) -> Manifest | None:
    """Give the manifest of the run in `folder`, if there is one."""
    return Manifest.read(folder) if folder and (folder / NAME).exists() else None


def attach_store(store: Store, schedule: Schedule, logs: Logs, stack: ExitStack) -> Schedule:
    """Give a copy of `schedule` that writes its games and `logs` to `store`."""
    # The store's folder stays locked until `stack` closes.
    from .resuming import contest_of

    ledger = FileLedger(watches_data=True)
    stack.enter_context(store.writing(logs, ledger))
    contest = contest_of(store.manifest, attrs.evolve(schedule.contest, is_stored=True))
    return attrs.evolve(schedule, contest=contest, store=store, notices=Notices(logs, ledger))
