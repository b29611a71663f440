"""Which of the user's files a bot imports or opens, as Python's audit events tell it.

This serves a user's own bot, which runs in place. It cannot see what a C library opens, so a stored
run also asks the bot again about its moves before it resumes.
"""

import hashlib
import importlib.util
import os
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

# By path: a hash of the file, or None for one that the bot itself writes.
FilesUsed = dict[str, str | None]

_CACHES = re.compile(r"__pycache__|\.(dist|egg)-info|\.(pyc|nbi|nbc|lock)$")
_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/bin", "/usr/bin", "/usr/lib", "/usr/share")
_EVENTS = frozenset(("exec", "import", "open", "ctypes.dlopen", "os.rename", "os.truncate"))


class FileRecorder:
    """Keeps each of the user's files as it was when first used.

    Args:
        report: Called with a path and its hash at the first use, and with None at the first write.
    """

    def __init__(self, report: Callable[[str, str | None], None] | None = None) -> None:
        self.files: FilesUsed = {}
        self._report = report
        self._first_folder = Path.cwd()

    def note_read(self, path: str) -> None:
        name = self._name_of(path)
        if name not in self.files and is_users(name):
            digest = digest_of(name)
            if digest:
                self.add(name, digest)

    def note_written(self, path: str) -> None:
        name = self._name_of(path)
        if is_users(name):
            self.add(name, None)

    def add(self, name: str, digest: str | None) -> None:
        """Record a file at its first use, and again at its first write."""
        is_first_write = digest is None and self.files.get(name) is not None
        if name not in self.files or is_first_write:
            self.files[name] = digest
            if self._report:
                self._report(name, digest)

    def _name_of(self, path: str) -> str:
        """Leave a relative path as it is, unless the working folder has changed."""
        return path if Path.cwd() == self._first_folder else str(Path(path).absolute())


# This thread's recorders. None while this module itself reads a file.
_thread_recorders: ContextVar[tuple[FileRecorder, ...] | None] = ContextVar("files", default=())
_process_recorders: list[FileRecorder] = []


@contextmanager
def recording(recorder: FileRecorder) -> Iterator[None]:
    """Tell `recorder` of the files that this thread uses meanwhile."""
    _install_audit_hook()
    with _thread_recorders_as((*(_thread_recorders.get() or ()), recorder)):
        yield


def record_every_thread(recorder: FileRecorder) -> None:
    """Tell `recorder` of every file that this process uses from now on."""
    _install_audit_hook()
    _process_recorders.append(recorder)


def note_read(path: str) -> None:
    """Record a file that a bot depends on, though no audit event shows it."""
    for recorder in _active_recorders():
        with suppress(OSError, ValueError):  # most words of a command name no file
            recorder.note_read(path)


def note_used_earlier(files: FilesUsed) -> None:
    """Record the files of a module that was imported earlier, and is being used again."""
    for recorder in _active_recorders():
        for name, digest in files.items():
            recorder.add(name, digest)


def digest_of(path: str | Path) -> str | None:
    """Hash a file, or give None if it cannot be read. Source is the same with any line ends."""
    file = Path(path)
    with _thread_recorders_as(None), suppress(OSError, ValueError):
        if file.is_file() and file.suffix == ".py":
            return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        if file.is_file():
            with file.open("rb") as opened:
                return hashlib.file_digest(opened, "sha256").hexdigest()
    return None


def changed_in(used: FilesUsed, path_of: Callable[[str], Path] = Path) -> list[str]:
    """List the `used` files that have changed or gone, but for those that the bot writes."""
    return [name for name, digest in used.items() if digest and digest_of(path_of(name)) != digest]


def is_users(path: str) -> bool:
    """Say whether a path is the user's own, and not of Python, a library, the system or a cache."""
    absolute = os.path.normcase(Path(path).absolute())
    return not _CACHES.search(absolute) and not absolute.startswith(_non_user_folders())


@cache
def own_folders() -> tuple[Path, Path]:
    """Give the package's folder and the built-in bots', which in a checkout lies beside it."""
    bots = importlib.util.find_spec("ascenseur.bots")
    assert bots and bots.origin
    return Path(__file__).parents[1], Path(bots.origin).parent


@cache
def _non_user_folders() -> tuple[str, ...]:
    folders: list[object] = [*own_folders(), *_SYSTEM_FOLDERS]
    folders += map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib"))
    folders += [site.getusersitepackages(), Path(sys.base_prefix, "DLLs")]
    folders += [each for each in sys.path if Path(each).name in ("site-packages", "dist-packages")]
    return tuple(os.path.normcase(str(folder)) + os.sep for folder in folders)


def _active_recorders() -> tuple[FileRecorder, ...]:
    of_this_thread = _thread_recorders.get()
    if of_this_thread is None:
        return ()
    return (*_process_recorders, *of_this_thread)


@contextmanager
def _thread_recorders_as(recorders: tuple[FileRecorder, ...] | None) -> Iterator[None]:
    token = _thread_recorders.set(recorders)
    try:
        yield
    finally:
        _thread_recorders.reset(token)


@cache
def _install_audit_hook() -> None:
    _non_user_folders()  # finding them opens files, so it must not wait for the first event
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _active_recorders():
        return
    path, is_written = _file_in(event, arguments)
    if not isinstance(path, str | bytes | os.PathLike):
        return
    if not is_written:
        note_read(os.fsdecode(path))
        return
    for recorder in _active_recorders():
        with suppress(OSError, ValueError):
            recorder.note_written(os.fsdecode(path))


def _file_in(event: str, arguments: tuple[Any, ...]) -> tuple[object, bool]:
    """Give the path that an audit event is about, if any, and whether it is being written."""
    if event == "exec":  # a module may be read from its .pyc, but runs under its source's name
        return getattr(arguments[0], "co_filename", None), False
    if event == "import":  # this has a path only for a compiled extension
        return arguments[1], False
    if event == "os.rename":  # which is how careful code writes a file
        return arguments[1], True
    if event == "open":
        path, _, flags = arguments
        return path, bool(flags & (os.O_WRONLY | os.O_RDWR))
    return arguments[0], event == "os.truncate"
