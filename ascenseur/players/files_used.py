"""Which of the user's files some code really imports and reads, as Python's audit events show."""

import hashlib
import importlib.util
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from ..storage.files import PathLike

# By path as it was opened: a hash of the contents, or None for a file that the code itself wrote.
FilesUsed = dict[str, str | None]

_CACHES = re.compile(r"__pycache__|\.(dist|egg)-info|\.(pyc|nbi|nbc|lock)$")
_recordings: list[FilesUsed] = []
_started_in: list[str] = []  # the working folder, when the first of them began


@contextmanager
def recording(used: FilesUsed) -> Iterator[None]:
    """Add to `used` what is imported or opened meanwhile, as it is when first seen."""
    _listen()
    if not _recordings:
        _started_in[:] = [os.getcwd()]  # noqa: PTH109
    _recordings.append(used)
    try:
        yield
    finally:
        _recordings.pop()


def note_used(used: FilesUsed) -> None:
    """Tell the recordings under way of files that were used earlier, by a module in a cache."""
    for each in _recordings:
        each.update({path: digest for path, digest in used.items() if path not in each})


def note_read(path: str) -> None:
    path = _anchored(path)
    is_new = any(path not in used for used in _recordings)
    if is_new and is_users(path) and (digest := file_digest(path)):
        note_used({path: digest})


def is_users(path: str) -> bool:
    absolute = os.path.normcase(Path(path).absolute())
    return not (_CACHES.search(absolute) or absolute.startswith(_other_folders()))


def file_digest(path: PathLike) -> str | None:
    """None if it is not a file that can be read. Source is the same with any line ends."""
    under_way, _recordings[:] = _recordings[:], []
    try:
        if not Path(path).is_file():
            return None
        with Path(path).open("rb") as file:
            if Path(path).suffix == ".py":
                return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None
    finally:
        _recordings[:] = under_way


def has_changed(used: FilesUsed) -> bool:
    return any(digest and file_digest(path) != digest for path, digest in used.items())


@cache
def own_folders() -> tuple[Path, Path]:
    """The package's, and the built-in bots', which in a checkout lies beside it."""
    bots = importlib.util.find_spec("ascenseur.bots")
    assert bots and bots.origin
    return Path(__file__).parents[1], Path(bots.origin).parent


@cache
def _other_folders() -> tuple[str, ...]:
    folders = (
        *own_folders(),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        site.getusersitepackages(),
        Path(sys.base_prefix, "DLLs"),
        *(folder for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")),
        *("/proc", "/sys", "/dev", "/etc", "/bin", "/usr/bin", "/usr/lib", "/usr/share"),
    )
    return tuple(os.path.normcase(str(folder)) + os.sep for folder in folders)


@cache
def _listen() -> None:
    _other_folders()  # finding them opens files
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _recordings:
        return
    if event == "exec" and isinstance(code := arguments[0], CodeType):
        note_read(code.co_filename)  # a module may be read from its .pyc, but runs as its source
    elif event == "import" and arguments[1]:  # a compiled extension
        note_read(arguments[1])
    elif event == "os.rename":  # how careful code writes a file
        _note_written(os.fsdecode(arguments[1]))
    elif event in ("open", "ctypes.dlopen") and isinstance(arguments[0], str | bytes | os.PathLike):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        (_note_written if writes else note_read)(os.fsdecode(arguments[0]))


def _anchored(path: str) -> str:
    """A relative path stays so only while the working folder is the one that it began in."""
    with suppress(OSError):
        return path if [os.getcwd()] == _started_in else str(Path(path).absolute())  # noqa: PTH109
    return path


def _note_written(path: str) -> None:
    path = _anchored(path)
    for used in _recordings if is_users(path) else ():
        used[path] = None
