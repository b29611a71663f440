"""A run's folder.

manifest.json
rounds/0-000000000-000000024.parquet    the schedule's number, then its first and last block
set-aside/                              the parts of schedules that seated a withdrawn bot
logs/NAME.log                           what each entrant printed
updates/next/                           a league's next round while it is played, as a run
earlier/1/                              each of a league's earlier rounds, as a run
report.html, report-NAME.html           pages, which are removed as soon as they are out of date

A *part* is one Parquet file of consecutive blocks. A *schedule* is one seating of the entrants:
when a bot is withdrawn, the others start again under the next schedule's number.
"""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from ...errors import BadInput
from ...reporting import logs as log_files
from ...reporting.logs import Logs
from ...storage.files import file_errors, replacing
from ..games import GameBatch
from ..identity import FileLedger
from .manifest import EVENT_NAME, NAME, Manifest
from .parquet import read_part, write_part

_PART = re.compile(r"(\d+)-(\d+)-(\d+)\.parquet")
_ROUNDS = "rounds"
_SET_ASIDE = "set-aside"
EARLIER = "earlier"
_LOCK = ".lock"
_PAGES = ("report.html", "report-*.html")
_OTHER_RESULTS = ("*.html", "*.csv")  # which a user may have had written into the folder
_ROWS_PER_PART = 250_000
# Games wait in memory for at most this long, so that a killed run loses little.
_SECONDS_PER_PART = 8  # even with the longest task after it, well within half a minute
_MOST_AT_RISK = 0.25  # as a share of the run's time so far


class Part(NamedTuple):
    """One Parquet file of a run."""

    path: Path
    blocks: range
    first_new: int  # the first block that no earlier part holds


class _PartFile(NamedTuple):
    path: Path
    schedule: int
    blocks: range


class Store:
    """The run in `folder`, which `manifest` describes. Write to it only within `writing`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self._waiting: list[GameBatch] = []
        self._is_manifest_due = False
        self._opened_at = time.monotonic()
        self._last_written_at = self._opened_at

    @classmethod
    def new(cls, folder: Path, manifest: Manifest) -> Store:
        """Give the store for a new run, or raise `BadInput` if `folder` holds other files."""
        check_empty(folder)
        return cls(folder, manifest.with_new_id())

    @property
    def schedule(self) -> int:
        """The number of the present schedule. A withdrawal or an update begins another."""
        return self.manifest.generation + len(self.manifest.withdrawn)

    @property
    def blocks(self) -> int:
        return sum(part.blocks.stop - part.first_new for part in self.listing())

    def listing(self) -> list[Part]:
        """List the present schedule's parts in order. Where some overlap, a block counts once."""
        parts: list[Part] = []
        for file in self._part_files():
            reached = parts[-1].blocks.stop if parts else 0
            first_new = max(reached, file.blocks.start)
            if file.schedule == self.schedule and file.blocks.stop > first_new:
                parts.append(Part(file.path, file.blocks, first_new))
        return parts

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        """Yield the games in order, from the part that holds `from_block`."""
        for part in self.listing():
            if part.blocks.stop > from_block:
                yield read_part(part.path, self.manifest, part.blocks).since(part.first_new)

    def last_blocks(self, count: int) -> GameBatch | None:
        """Give up to `count` consecutive blocks from the run's end, or None if it has no games."""
        listing = self.listing()
        if not listing:
            return None
        first = listing[-1].blocks.stop - count
        consecutive: list[GameBatch] = []
        for batch in self.parts(first):
            if consecutive and consecutive[-1].blocks.stop != batch.blocks.start:
                consecutive.clear()
            consecutive.append(batch.since(first))
        return GameBatch.joined(consecutive)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out of the folder, or raise `BadInput` if one is there."""
        with lock_folder(self.folder):
            self._tidy()
            yield

    @contextmanager
    def writing(self, logs: Logs, ledger: FileLedger) -> Iterator[None]:
        """Hold the folder. Whatever ends the run, waiting games are written if they can be.

        Args:
            logs: What the bots print, to be written along with the games.
            ledger: Gets the files that the run has recorded, and gives those that it finds.
        """
        self._logs = logs
        self._ledger = ledger
        for bot in self.manifest.bots:
            ledger.add_entry(bot)
        with self.locked():
            try:
                yield
            finally:
                self.flush()

    def update_manifest(self, manifest: Manifest) -> None:
        """Take a new manifest, to be written at the next flush."""
        self._is_manifest_due |= manifest != self.manifest
        self.manifest = manifest

    def add(self, batch: GameBatch) -> None:
        """Take some games. Parts start small and grow with the run, so a kill loses little."""
        self._waiting.append(batch)
        longest_wait = min(
            (self._last_written_at - self._opened_at) * _MOST_AT_RISK, _SECONDS_PER_PART
        )
        rows = sum(waiting.bids.size for waiting in self._waiting)
        if rows >= _ROWS_PER_PART or time.monotonic() - self._last_written_at >= longest_wait:
            self.flush()

    def flush(self) -> None:
        """Write the manifest, the logs and the games that are waiting."""
        has_manifest = (self.folder / NAME).exists()
        if not (has_manifest or self._is_manifest_due or self._waiting or self._logs.waiting):
            return
        self.update_manifest(self.manifest.with_files(self._ledger))
        if self._is_manifest_due or self._waiting:
            remove_pages(self.folder)
        if self._is_manifest_due or not has_manifest:
            self.manifest.write(self.folder)
            self._is_manifest_due = False
        self._logs.write(self.folder)
        if not self._waiting:
            return
        batch = GameBatch.joined(self._waiting)
        self._waiting = []
        name = f"{self.schedule}-{batch.blocks.start:09}-{batch.blocks[-1]:09}.parquet"
        with replacing(self.folder / _ROUNDS / name, scratch=self.folder) as partial:
            (self.folder / _ROUNDS).mkdir(exist_ok=True)
            write_part(batch, self.manifest, partial)
        self._last_written_at = time.monotonic()

    def start_again(self, manifest: Manifest) -> None:
        """Begin the schedule that follows the withdrawal in `manifest`."""
        self.flush()
        self.update_manifest(manifest)
        self.flush()
        self._tidy()

    def replace_with(self, update: Store) -> None:
        """Move this run to `earlier/`, and take the games of a league's finished next round.

        Until the new manifest is written, this run still stands, so a crash loses neither.
        """
        archive = self.folder / EARLIER / str(self.manifest.league_round)
        outdated_parts = [file.path for file in self._part_files()]
        with file_errors("write to", self.folder):
            self._copy_to(archive)
            put_results_away(self.folder, archive)
            (self.folder / _ROUNDS).mkdir(exist_ok=True)
            for part in update.listing():
                with replacing(self.folder / _ROUNDS / part.path.name, self.folder) as partial:
                    shutil.copyfile(part.path, partial)

            update.manifest.write(self.folder)

            for path in outdated_parts:
                path.unlink()
            for name in (log_files.FOLDER, _SET_ASIDE):
                shutil.rmtree(self.folder / name, ignore_errors=True)
                if (update.folder / name).exists():
                    (update.folder / name).rename(self.folder / name)
        self.manifest = update.manifest
        update.folder = self.folder  # where its result now finds its games

    def _copy_to(self, archive: Path) -> None:
        archive.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.folder / NAME, archive / NAME)
        for name in (_ROUNDS, _SET_ASIDE, log_files.FOLDER):
            if (self.folder / name).exists():
                shutil.copytree(self.folder / name, archive / name, dirs_exist_ok=True)

    def _part_files(self) -> list[_PartFile]:
        """List the parts of all schedules by their first block, and then the longest first."""
        files = []
        for path in sorted(self.folder.glob(f"{_ROUNDS}/*")):
            match = _PART.fullmatch(path.name)
            if match:
                schedule, first, last = map(int, match.groups())
                files.append(_PartFile(path, schedule, range(first, last + 1)))
        return sorted(files, key=lambda file: (file.blocks.start, -file.blocks.stop))

    def _tidy(self) -> None:
        """Remove unfinished files, and move the parts of other schedules out of the data set."""
        with file_errors("write to", self.folder):
            for partial in self.folder.glob(".*.partial"):
                partial.unlink(missing_ok=True)
            for file in self._part_files():
                if file.schedule != self.schedule:
                    (self.folder / _SET_ASIDE).mkdir(exist_ok=True)
                    file.path.replace(self.folder / _SET_ASIDE / file.path.name)


def check_empty(folder: Path) -> None:
    """Raise `BadInput` unless a new run or event may be begun in `folder`."""
    if (folder / EVENT_NAME).exists() or (folder / NAME).exists():
        kind = "a run at one table" if (folder / NAME).exists() else "an event over several tables"
        raise BadInput(
            f"{folder} holds {kind}; give its rules again, --players included, "
            "or use another folder"
        )
    with file_errors("use the folder", folder):
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise BadInput(f"{folder} holds other files and no stored run; use an empty folder")


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Make `folder` and keep other runs out of it, or raise `BadInput` if one is there."""
    lock = FileLock(folder / _LOCK, timeout=0)
    with file_errors("write to", folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise BadInput(f"another run is writing to {folder}") from None
    try:
        yield
    finally:
        lock.release()


def remove_pages(folder: Path) -> None:
    """Remove the pages that `report` has written into a run's `folder`."""
    with file_errors("write to", folder):
        for pattern in _PAGES:
            for page in folder.glob(pattern):
                page.unlink()


def put_results_away(folder: Path, archive: Path) -> None:
    """Leave no outdated result in a league's `folder`. Those that a user named go to `archive`."""
    remove_pages(folder)
    for pattern in _OTHER_RESULTS:
        for path in folder.glob(pattern):
            path.replace(archive / path.name)
