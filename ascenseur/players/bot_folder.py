"""A bot's own working folder, modules and streams.

A process has only one working folder, one `sys.modules` and one pair of output streams. A bot with
a process of its own takes those over for good. In the caller's process, which many bots and threads
share, a bot's own are swapped in for the length of each call, one bot at a time.
"""

from __future__ import annotations

import io
import os
import pkgutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from .files_used import is_users

SWAP_LOCK = threading.RLock()  # held while a bot's folder stands in for the caller's
_CALLERS: list[_Caller] = []  # the state saved by each bot call under way, the outermost first
# Streams that bots put in place of the caller's. A dropped wrapper would close the stream it wraps.
_REPLACEMENTS: list[object] = []
_working_folder = os.getcwd  # several times as quick as `Path.cwd`, and asked at every move
_NEVER_HIDDEN = ("__main__", "ascenseur", "numba", "numpy")
_STDOUT = 1
_STDERR = 2


class _Caller(NamedTuple):
    """What the process had before a bot's call, and gets back after it."""

    working_folder: str
    stdout: Any
    stderr: Any


class BotFolder:
    """A context in which a bot has its own working folder, helper modules and streams.

    Args:
        folder: Where its helper modules are, if it was loaded from a file.
        at_home: Whether the bot starts with `folder` as its working folder.
        is_shared: Whether other authors have files in `folder` too. Then libraries come first on
            the import path, so that somebody's `random.py` cannot shadow one.
    """

    def __init__(self, folder: Path | None = None, at_home: bool = False, is_shared: bool = False):
        self._arguments = (folder, at_home, is_shared)
        self._folder = folder
        self._is_shared = is_shared
        self._working_folder = str(folder) if folder and at_home else None
        self._modules: dict[str, ModuleType] = {}
        self._import_path: list[str] | None = None
        self._streams = (_forwarding_stream(_STDOUT), _forwarding_stream(_STDERR))
        self._first_streams = self._streams  # they must outlive any wrapper that the bot puts on
        self._helpers: set[str] = set()
        if folder:
            self._helpers = {module.name for module in pkgutil.iter_modules([str(folder)])}
        self._depth = 0  # of nested calls

    def __reduce__(self) -> tuple[Any, ...]:
        return BotFolder, self._arguments

    def add_module(self, module: ModuleType) -> None:
        """Have `module` stand under its name whenever the bot is in a call."""
        self._modules[module.__name__] = module

    def settle(self) -> None:
        """Enter for good, in a process that has no other bot."""
        self.__enter__()
        if self._keeps_lock:
            SWAP_LOCK.release()

    def __enter__(self) -> None:
        SWAP_LOCK.acquire()
        self._depth += 1
        if self._depth == 1:
            self._caller = _Caller(_working_folder(), sys.stdout, sys.stderr)
            self._keeps_lock = bool(self._folder or self._working_folder)
            if self._working_folder:
                with suppress(OSError):  # it has been removed
                    os.chdir(self._working_folder)
            if self._folder:
                sys.stdout, sys.stderr = self._streams
                _CALLERS.append(self._caller)
                self._swap_modules_in(self._folder)
        if not self._keeps_lock:  # with nothing swapped, other threads' bots need not wait
            SWAP_LOCK.release()

    def __exit__(self, *_: object) -> None:
        if not self._keeps_lock:
            SWAP_LOCK.acquire()
        try:
            self._depth -= 1
            if not self._depth:
                self._leave()
        finally:
            SWAP_LOCK.release()

    def _leave(self) -> None:
        if self._folder:
            self._swap_modules_out(self._folder)
            _CALLERS.pop()
        self._streams = (sys.stdout, sys.stderr)
        if not self._folder and self._streams != (self._caller.stdout, self._caller.stderr):
            _REPLACEMENTS.append(self._streams)
        sys.stdout = self._caller.stdout
        sys.stderr = self._caller.stderr
        with suppress(OSError):  # its working folder has been removed
            bots_folder = _working_folder()
            if bots_folder == self._caller.working_folder:
                return
            self._working_folder = bots_folder
        os.chdir(self._caller.working_folder)

    def _swap_modules_in(self, folder: Path) -> None:
        self._hidden = {name: sys.modules.pop(name) for name in self._modules_in_the_way(folder)}
        sys.modules.update(self._modules)
        self._modules_before_call = len(sys.modules)
        if self._import_path is None:
            self._import_path = self._first_import_path(folder)
        self._callers_path = sys.path
        sys.path = self._import_path
        # A file handed in again within a second would be loaded from its stale `.pyc`.
        self._callers_dont_write_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True

    def _modules_in_the_way(self, folder: Path) -> list[str]:
        """List the loaded modules that have the name of one of the bot's own."""
        clashing = {name for name in self._helpers if self._hides(name, folder)}
        names = []
        if clashing:
            names = [name for name in sys.modules if name.partition(".")[0] in clashing]
        return names + [name for name in self._modules if name in sys.modules and name not in names]

    def _first_import_path(self, folder: Path) -> list[str]:
        libraries = []
        if self._is_shared:
            libraries = [entry for entry in sys.path if not is_users(f"{entry}/module")]
        others = [str(Path(entry).absolute()) for entry in sys.path if entry not in libraries]
        return [*libraries, str(folder), *others]

    def _swap_modules_out(self, folder: Path) -> None:
        sys.dont_write_bytecode = self._callers_dont_write_bytecode
        self._import_path = sys.path
        sys.path = self._callers_path
        if len(sys.modules) > self._modules_before_call:
            imported_meanwhile = list(sys.modules.items())[self._modules_before_call :]
            for name, module in imported_meanwhile:
                if _is_from(module, folder):
                    self._modules[name] = module
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)

    def _hides(self, name: str, folder: Path) -> bool:
        """Say whether a helper takes the place of a module of that name that is loaded."""
        file = getattr(sys.modules.get(name), "__file__", None)
        if name in _NEVER_HIDDEN or not file:
            return False
        if is_users(file):
            return not _is_from(sys.modules[name], folder)
        return self._working_folder is not None and not self._is_shared


def _is_from(module: ModuleType, folder: Path) -> bool:
    found = getattr(module, "__dict__", {})
    place = found.get("__file__") or next(iter(found.get("__path__", ())), None)
    return isinstance(place, str) and Path(place).is_relative_to(folder) and is_users(place)


class _ForwardingStream(io.RawIOBase):
    """The caller's stream, in a form that a bot may wrap, detach or close."""

    def __init__(self, descriptor: int) -> None:
        self.name = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.name

    def write(self, data: Any) -> int:
        caller = _CALLERS[0] if _CALLERS else _Caller("", sys.__stdout__, sys.__stderr__)
        stream = caller.stdout if self.name == _STDOUT else caller.stderr
        print(bytes(data).decode(errors="replace"), end="", file=stream, flush=True)
        return len(data)


def _forwarding_stream(descriptor: int) -> Any:
    """Give a text stream that passes on to the caller's stream of that number."""
    return io.TextIOWrapper(
        _ForwardingStream(descriptor),
        encoding="utf-8",
        errors="replace",
        newline="",
        write_through=True,
    )
