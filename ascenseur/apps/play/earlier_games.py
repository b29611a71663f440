"""The games that a new one has replaced: set aside if unfinished, and otherwise as records."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

import attrs

from ...engine.game import Game, GameRecord
from ...errors import BadInput
from ...storage.files import file_errors
from ...storage.records import read_records, write_records
from .. import saves
from .saved_game import SavedGame

_RECORD_SUFFIX = ".jsonl"
_FILES_CACHED = 512  # reading one replays its moves, which a long list would wait for each time


@attrs.frozen
class EarlierGame:
    """A game in a file beside the saved one."""

    path: Path
    stamp: str  # differs once the file has changed, or its name has passed to another game
    date: str
    game: Game | GameRecord
    saved: SavedGame | None  # None for a record, which cannot be played on


def put_away(path: Path) -> Path | None:
    """Make room for a new game, and say where any that was at `path` is kept."""
    if not path.exists():
        return None
    try:
        record = SavedGame.load(path).replayed().record()
    except BadInput:  # unfinished, or not ours to read
        return saves.set_aside(path)
    kept = saves.unused_path(path.with_name(f"{path.stem}-record{_RECORD_SUFFIX}"))
    write_records(kept, [record])
    with file_errors("remove", path):
        path.unlink()
    return kept


def earlier_games(path: Path) -> list[EarlierGame]:
    """List every game that has been put away.

    Args:
        path: Where the game being played is saved.

    Returns:
        The games, the last played first. A file that holds anything but one game is left out.
    """
    stem = re.escape(path.stem)
    set_aside = rf"{stem}-\d+{re.escape(path.suffix)}"
    record = rf"{stem}-record(-\d+)?{re.escape(_RECORD_SUFFIX)}"
    found = []
    with file_errors("read", path.parent):
        for file in path.parent.iterdir():
            is_record = bool(re.fullmatch(record, file.name))
            if (is_record or re.fullmatch(set_aside, file.name)) and file.is_file():
                status = file.stat()
                stamp = f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
                game = _read(file.absolute(), is_record, stamp, status.st_mtime)
                found.append((status.st_mtime_ns, game))
    found.sort(key=lambda pair: pair[0], reverse=True)
    return [game for _, game in found if game]


@lru_cache(maxsize=_FILES_CACHED)
def _read(file: Path, is_record: bool, stamp: str, changed_at: float) -> EarlierGame | None:
    file_date = datetime.fromtimestamp(changed_at, UTC).isoformat()
    try:
        if not is_record:
            saved = SavedGame.load(file)
            return EarlierGame(file, stamp, saved.date or file_date, saved.replayed(), saved)
        records = list(islice(read_records(file), 2))
    except BadInput:
        return None
    if len(records) != 1:  # deleting it would take more than the list shows
        return None
    return EarlierGame(file, stamp, file_date, records[0], None)
