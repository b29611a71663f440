"""A run's folder.

manifest.json
rounds/0-000000000-000000024.parquet    the schedule's number, then its first and last block
set-aside/                              the parts of schedules that seated a withdrawn bot
logs/NAME.log                           what each entrant printed
updates/1/                              an update under way, as a run of its own
"""

from __future__ import annotations

import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import attrs
from filelock import FileLock, Timeout

from ...errors import BadInput
from ...players.files_used import FilesUsed
from ...reporting.logs import Logs
from ...storage.files import file_errors, replacing
from ..games import GameBatch
from .manifest import FIXED_SETTINGS, NAME, Manifest
from .parquet import read_part, write_part

_PART = re.compile(r"(\d+)-(\d+)-(\d+)\.parquet")
_LOCK = ".lock"
_ROWS_A_PART = 250_000
_SECONDS_A_PART = 8  # with the longest order after it, well within half a minute


class Part(NamedTuple):
    path: Path
    blocks: range
    first_new: int  # the first block that no earlier part holds


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._waiting: list[GameBatch] = []
        self._is_manifest_due = False
        self._opened = self._written = time.monotonic()

    @classmethod
    def for_run(cls, folder: Path, wanted: Manifest, homes: Sequence[Path]) -> Store:
        """The store of a new run, or of one to resume. It changes nothing on disk."""
        if (folder / NAME).exists():
            found = Manifest.read(folder)
            if conflict := found.conflict_with(wanted, homes):
                can_update = not found.other_setting(wanted, *FIXED_SETTINGS)
                raise BadInput(
                    f"cannot resume {folder}: {conflict}; restore that, "
                    + "add --update to play only what has changed, " * can_update
                    + "or use another folder"
                )
            unranked = {"set_aside": wanted.set_aside, "passed_over": wanted.passed_over}
            store = cls(folder, attrs.evolve(found, rank_by=wanted.rank_by, **unranked))  # type: ignore[arg-type]
            store._is_manifest_due = store.manifest != found
            return store
        with file_errors("use the folder", folder):
            if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
                raise BadInput(f"{folder} holds other files and no stored run; use an empty folder")
        return cls(folder, wanted)

    @contextmanager
    def writing(self, logs: Logs) -> Iterator[None]:
        """Hold the folder. Whatever ends the run, waiting games are written if they can be."""
        lock = FileLock(self.folder / _LOCK, timeout=0)
        with file_errors("write to", self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise BadInput(f"another run is writing to {self.folder}") from None
        self._logs = logs
        try:
            self._tidy()
            yield
        finally:
            try:
                self.flush()
            finally:
                lock.release()

    def add(self, batch: GameBatch) -> None:
        """Parts start small and grow with the run, so a kill loses a fraction of it at most."""
        if (manifest := self.manifest.with_files(batch.files)) != self.manifest:
            self.manifest, self._is_manifest_due = manifest, True
        self._waiting.append(batch)
        patience = min((self._written - self._opened) / 4, _SECONDS_A_PART)
        rows = sum(part.bids.size for part in self._waiting)
        if rows >= _ROWS_A_PART or time.monotonic() - self._written >= patience:
            self.flush()

    def flush(self) -> None:
        has_news = self._waiting or self._logs.waiting
        if self._is_manifest_due or (has_news and not (self.folder / NAME).exists()):
            self.manifest.write(self.folder)
            self._is_manifest_due = False
        self._logs.write()
        if not self._waiting:
            return
        batch, self._waiting = GameBatch.joined(self._waiting), []
        name = f"{self.schedule}-{batch.blocks.start:09}-{batch.blocks[-1]:09}.parquet"
        with replacing(self.folder / "rounds" / name, scratch=self.folder) as partial:
            (self.folder / "rounds").mkdir(exist_ok=True)
            write_part(batch, self.manifest, partial)
        self._written = time.monotonic()

    def note(self, manifest: Manifest) -> None:
        """Take what the run has learnt of its bots, but for their files, which are known here."""
        self.manifest = attrs.evolve(manifest, bots=self.manifest.bots)
        self.manifest.write(self.folder)

    def start_again(self, manifest: Manifest, files: dict[str, FilesUsed]) -> None:
        """Begin the schedule that follows a withdrawal."""
        self.flush()
        self.manifest = self.manifest.with_files(files)
        self.note(manifest)
        self._tidy()

    def become(self, update: Store) -> None:
        """Take a finished update's games. Until the manifest is written, the old run stands."""
        outdated = [path for _, _, path in self._files()]
        with file_errors("write to", self.folder):
            (self.folder / "rounds").mkdir(exist_ok=True)
            for part in update.listing():
                with replacing(self.folder / "rounds" / part.path.name, self.folder) as partial:
                    shutil.copyfile(part.path, partial)
            update.manifest.write(self.folder)
            self.manifest = update.manifest
            for path in outdated:
                path.unlink()

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        for part in self.listing():
            if part.blocks.stop > from_block:
                yield read_part(part.path, self.manifest, part.blocks).since(part.first_new)

    def listing(self) -> list[Part]:
        """The current schedule's parts in order. Where some overlap, each block counts once."""
        parts: list[Part] = []
        for schedule, blocks, path in self._files():
            reached = parts[-1].blocks.stop if parts else 0
            if schedule == self.schedule and blocks.stop > max(reached, blocks.start):
                parts.append(Part(path, blocks, max(reached, blocks.start)))
        return parts

    @property
    def blocks(self) -> int:
        return sum(part.blocks.stop - part.first_new for part in self.listing())

    @property
    def schedule(self) -> int:
        return self.manifest.generation + len(self.manifest.withdrawn)

    def _files(self) -> list[tuple[int, range, Path]]:
        matches = (
            (_PART.fullmatch(path.name), path) for path in sorted(self.folder.glob("rounds/*"))
        )
        files = [(int(m[1]), range(int(m[2]), int(m[3]) + 1), path) for m, path in matches if m]
        return sorted(files, key=lambda file: (file[1].start, -file[1].stop))

    def _tidy(self) -> None:
        with file_errors("write to", self.folder):
            for partial in self.folder.glob(".*.partial"):
                with suppress(FileNotFoundError):
                    partial.unlink()
            for schedule, _, path in self._files():
                if schedule != self.schedule:
                    (self.folder / "set-aside").mkdir(exist_ok=True)
                    path.replace(self.folder / "set-aside" / path.name)
