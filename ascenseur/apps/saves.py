"""What the files of all games in progress share, whether played against bots or with real cards.

One command at a time may use a file. A new game never replaces another, which is set aside under a
numbered name. An id and a date tell one game from another, in every copy of its file.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

from ..engine.rules import Rules
from ..errors import BadInput, shown
from ..storage.files import file_errors
from ..storage.settings import rules_to_dict


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other commands from the game at `path`, as each would write over the other's moves."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0)
    with file_errors("write beside", path):
        try:
            lock.acquire()
        except Timeout:
            raise BadInput(
                f"another ascenseur command is using {path}; stop it, or give another with --save"
            ) from None
    try:
        yield
    finally:
        lock.release()


def unused_path(path: Path) -> Path:
    """Give `path`, or the first of `name-2.ext`, `name-3.ext` and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def set_aside(path: Path) -> Path:
    """Rename the game at `path` to make room for a new one, and give its new path."""
    kept = unused_path(path)
    with file_errors("rename", path):
        return path.rename(kept)


def check_same_rules(path: Path, saved: Rules, flags: dict[str, Any]) -> None:
    """Refuse flags that a resumed game would have to ignore."""
    try:
        is_same = type(saved)(**rules_to_dict(saved) | flags) == saved
    except BadInput:
        is_same = False
    if not is_same:
        raise BadInput(
            f"{path} holds a game with other rules ({saved}); drop the flags, or add --new"
        )


def new_id() -> str:
    """Draw an id for a new game."""
    return secrets.token_hex(8)


def date_now() -> str:
    """Give the present time, as a game's file records it."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def check_identity(game_id: str | None, date: str | None) -> None:
    """Refuse a badly written id or date. A file of an early version has neither."""
    if game_id is not None and not re.fullmatch(r"[\w-]{1,64}", game_id, re.ASCII):
        raise BadInput(f"an id is up to 64 letters, digits and hyphens, not {shown(game_id)}")
    try:
        if date is not None:
            datetime.fromisoformat(date)
    except ValueError:
        raise BadInput(f"a date is written as 2027-01-31T20:00:00Z, not {shown(date)}") from None
