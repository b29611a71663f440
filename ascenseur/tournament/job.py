"""Refereeing a contest, as a job for this process, for workers or for a cluster."""

from __future__ import annotations

import platform
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import attrs

from ..runtime.bundle import Bundle
from ..runtime.workers import Notify, Work
from .contest import Contest
from .entries import ConfinementWarning, gaps_notice
from .examining import admitted
from .identity import FileLedger, FileUsed, path_of
from .referee import Referee, StruckOut, Task


class _RefereeWithOwnPool(Referee):
    def close(self) -> None:
        self.pool.close()


@attrs.frozen
class RefereeJob:
    """Starts a `Referee` wherever it is sent."""

    contest: Contest
    at_once: int = 1  # how many users' bots may think at the same time; 0 keeps them in the process
    root: Path | None = None  # where its bots' files are, on a machine that they were sent to

    def start(self, notify: Notify) -> Work:
        """Load the bots, and give their referee."""
        if self.root and self.contest.has_confined_entrants:
            notice = gaps_notice(f"The Dask worker {platform.node()}")
            if notice:
                notify(ConfinementWarning(notice))
        with ExitStack() as on_failure:
            pool = self.contest.pool(in_process=self.at_once == 0, printed=notify)
            on_failure.enter_context(pool)
            referee = _RefereeWithOwnPool(
                self.contest, pool, notify, max(self.at_once, 1), self.root
            )
            on_failure.pop_all()
        return referee

    def files(self) -> list[Path]:
        """List the files that a cluster needs: the submissions, and what the user's bots use."""
        seated = [self.contest.entrants[number] for number in self.contest.seating.entrants]
        confined = [entrant for entrant in seated if entrant.is_confined]
        others = [entrant for entrant in seated if not entrant.is_confined]
        ledger = FileLedger()
        for entry in admitted(others, 1, self.contest.limits).bots:
            ledger.add_entry(entry)
        if len(self.contest.users_bots) > len(confined):
            self._play_a_block(ledger)
        paths = [archive.path for entrant in confined for archive in entrant.bot.archives]
        for entrant in others:
            paths += [path_of(name, entrant.home) for name in ledger.files_of(entrant.name)]
        return paths

    def relocated(self, bundle: Bundle, root: Path) -> RefereeJob:
        """Give the job as it is where `bundle` has been unpacked in `root`."""
        entrants = tuple(entrant.relocated(bundle, root) for entrant in self.contest.entrants)
        return RefereeJob(attrs.evolve(self.contest, entrants=entrants), root=root)

    def _play_a_block(self, ledger: FileLedger) -> None:
        """Play some games here, since a bot may open a file only when it needs it."""

        def note_files(notice: object) -> None:
            if isinstance(notice, FileUsed):
                ledger.add(notice)

        with closing(self.start(note_files)) as referee, suppress(StruckOut):
            referee(Task(range(1)))
