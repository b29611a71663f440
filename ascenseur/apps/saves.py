"""Where games in progress are kept, without ever replacing one with another."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ..engine.rules import Rules
from ..errors import BadInput
from ..storage.files import file_errors
from ..storage.settings import rules_to_dict


@contextmanager
def held(path: Path) -> Iterator[None]:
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
    """`path`, or the first of `name-2.ext`, `name-3.ext`... that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(each for each in numbered if not each.exists())


def set_aside(path: Path) -> Path:
    """Make room for a new game without losing the old one."""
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
