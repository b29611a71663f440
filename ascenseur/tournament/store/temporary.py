"""The games of a run that has no folder, kept in a temporary file so that memory stays flat."""

import pickle
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterator

import attrs
import numpy as np

from ...storage.files import file_errors
from ..games import GameBatch

_IN_MEMORY = 8_000_000  # bytes


class TemporaryGames:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._first_blocks: list[int] = []
        self._offsets: list[int] = []

    def __reduce__(self) -> tuple[object, ...]:
        return _holding, (list(self.parts()),)

    def add(self, batch: GameBatch) -> None:
        self._first_blocks.append(batch.blocks.start)
        self._offsets.append(self._file.seek(0, 2))
        with file_errors("keep the games in", tempfile.gettempdir()):
            pickle.dump(_with_lineups_as(np.int16, batch), self._file, pickle.HIGHEST_PROTOCOL)

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        for offset in self._offsets[max(bisect_right(self._first_blocks, from_block) - 1, 0) :]:
            self._file.seek(offset)
            yield _with_lineups_as(np.int64, pickle.load(self._file))


def _with_lineups_as(kind: type, batch: GameBatch) -> GameBatch:
    return attrs.evolve(batch, lineups=batch.lineups.astype(kind))


def _holding(parts: list[GameBatch]) -> TemporaryGames:
    spool = TemporaryGames()
    for batch in parts:
        spool.add(batch)
    return spool
