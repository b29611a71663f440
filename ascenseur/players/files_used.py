"""Which of the user's files some code really imports, reads or looks for."""

import hashlib
import importlib.util
import os
import re
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

# By path as it was given: its `state_of`, or None for a file that the code itself wrote.
FilesUsed = dict[str, str | None]
EXISTS, LISTING = "?", "/*"  # after a path that was only looked for, or a folder that was listed

_CACHES = re.compile(r"__pycache__|\.(dist|egg)-info|\.(pyc|nbi|nbc|lock)\??$")
# Each with the working folder that it began in. None while this module itself reads a file.
_recordings: ContextVar[tuple[tuple[FilesUsed, str], ...] | None] = ContextVar("files", default=())
_lasting: list[tuple[FilesUsed, str]] = []
_listeners: list[int] = []
_LOCK = threading.Lock()
_EVENTS = {"exec", "import", "open", "ctypes.dlopen"}
_EVENTS |= {"os.rename", "os.mkdir", "os.listdir", "os.scandir"}
_QUESTIONS = [
    *((os.path, name, getattr(os.path, name)) for name in ("exists", "isfile", "isdir")),
    *((Path, name, getattr(Path, name)) for name in ("exists", "is_file", "is_dir")),
]
_ON_BEHALF = re.compile(rf"({__name__}|os|pathlib|glob|numpy\.lib|pandas\.io)\b")


@contextmanager
def recording(used: FilesUsed) -> Iterator[None]:
    """Add to `used` what this thread uses meanwhile, as it is when first seen."""
    with _only((*(_recordings.get() or ()), (used, os.getcwd()))):  # noqa: PTH109
        try:
            _listen(1)
            yield
        finally:
            _listen(-1)


def record_for_good(used: FilesUsed) -> None:
    """The same for every thread, in a bot's own process."""
    _listen(1)
    _lasting.append((used, os.getcwd()))  # noqa: PTH109


def note_used(files: FilesUsed) -> None:
    """Tell the recordings under way of files that were used earlier, by a module in a cache."""
    for used, _ in _under_way():
        for path in files.keys() - used.keys():
            used[path] = files[path]


def note(path: str, is_written: bool = False) -> None:
    """A relative path stays so only while the working folder is the one that it began in."""
    for used, began_in in _under_way():
        with suppress(OSError, ValueError):
            name = path if os.getcwd() == began_in else str(Path(path).absolute())  # noqa: PTH109
            if is_written and is_users(name):
                for each in (name + EXISTS, str(Path(name).parent) + LISTING):
                    if used.get(each):
                        used[each] = None
                if used.get(name, True):
                    used[name] = None
            elif name not in used and is_users(name):
                if state := state_of(name):
                    used[name] = state
                elif not name.endswith(LISTING):
                    _note_search(name + EXISTS)


def state_of(path: str) -> str | None:
    """A hash of a file, or None if it cannot be read. Source is the same with any line ends."""
    with _only(None), suppress(OSError, ValueError):
        if path.endswith(EXISTS):
            return "there" if Path(path[:-1]).exists() else "missing"
        if path.endswith("*"):
            names = sorted(each.name for each in Path(path).parent.glob("[!.]*") if each.is_file())
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if path.endswith(".py"):
                    return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def changed_in(used: FilesUsed, path_of: Callable[[str], object] = str) -> list[str]:
    return [name for name, had in used.items() if had and state_of(str(path_of(name))) != had]


def is_users(path: str) -> bool:
    absolute = os.path.normcase(Path(path).absolute())
    return not (_CACHES.search(absolute) or absolute.startswith(_other_folders()))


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


def _under_way() -> tuple[tuple[FilesUsed, str], ...]:
    return () if (own := _recordings.get()) is None else (*_lasting, *own)


@contextmanager
def _only(recordings: Any) -> Iterator[None]:
    token = _recordings.set(recordings)
    try:
        yield
    finally:
        _recordings.reset(token)


def _listen(more: int) -> None:
    """Audit events tell of all but `_QUESTIONS`, which are wrapped while anybody listens."""
    with _LOCK:
        if not _listeners:
            _other_folders()  # finding them opens files
            sys.addaudithook(_on_event)
        _listeners[:] = [sum(_listeners) + more]
        for home, name, question in _QUESTIONS:
            setattr(home, name, _noting(question) if _listeners[0] else question)


@cache
def _noting(question: Callable[..., bool]) -> Callable[..., bool]:
    @wraps(question)
    def noted(path: Any, *others: Any, **named: Any) -> bool:
        if _under_way() and isinstance(path, str | os.PathLike):
            _note_search(os.fsdecode(path) + EXISTS)
        return question(path, *others, **named)

    return noted


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _under_way():
        return
    if isinstance(first := arguments[0] or ".", CodeType):
        note(first.co_filename)  # a module may be read from its .pyc, but runs as its source
    elif event == "import" and arguments[1]:  # a compiled extension
        note(arguments[1])
    elif event == "import":  # a module that is not loaded yet, and may not be there
        folder = next((each for each in sys.path if is_users(f"{each}/module")), ".")
        for ending in (".py", ""):
            _note_search(str(Path(folder, *first.split("."))) + ending + EXISTS)
    elif event == "os.rename":  # how careful code writes a file
        note(os.fsdecode(arguments[1]), is_written=True)
    elif isinstance(first, str | bytes | os.PathLike):
        if event in ("os.listdir", "os.scandir"):
            _note_search(str(Path(os.fsdecode(first))) + LISTING)
        else:
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            note(os.fsdecode(first), is_written=bool(writes) or event == "os.mkdir")


def _note_search(path: str) -> None:
    """Only the bot's own searches count, as imports and libraries look in many places."""
    frame: FrameType | None = sys._getframe()
    while frame and not _is_bots(frame) and _ON_BEHALF.match(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    if frame and _is_bots(frame):
        note(path)


def _is_bots(frame: FrameType) -> bool:
    return frame.f_code.co_filename[:1] != "<" and is_users(frame.f_code.co_filename)
