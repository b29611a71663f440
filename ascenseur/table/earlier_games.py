"""The games that a new one has replaced: set aside if unfinished, and otherwise as records."""

import re
from contextlib import suppress
from pathlib import Path

from ..errors import BadInput
from ..storage.files import file_errors
from ..storage.records import write_records
from . import saves
from .saved_game import SavedGame

_LISTED = 20


def put_away(path: Path) -> Path | None:
    """Make room for a new game, and say where any that was at `path` is kept."""
    if not path.exists():
        return None
    try:
        record = SavedGame.load(path).replayed().record()
    except BadInput:  # unfinished, or not ours to read
        return saves.set_aside(path)
    kept = saves.unused_path(path.with_name(f"{path.stem}-record.jsonl"))
    write_records(kept, [record])
    with file_errors("remove", path):
        path.unlink()
    return kept


def games_set_aside(path: Path) -> dict[Path, SavedGame]:
    """The latest few, the last played first."""
    numbered = re.compile(rf"{re.escape(path.stem)}-\d+{re.escape(path.suffix)}")
    with file_errors("read", path.parent):
        files = [f for f in path.parent.iterdir() if numbered.fullmatch(f.name) and f.is_file()]
        files.sort(key=lambda file: -file.stat().st_mtime)
    games = {}
    for file in files[:_LISTED]:
        with suppress(BadInput):
            games[file] = SavedGame.load(file)
    return games
