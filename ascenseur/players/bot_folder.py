"""A bot's own working folder, modules and streams.

In a process of its own, the bot settles there for good. The caller's process has only one of each
for all its bots and threads, so there they are swapped in for a call, one bot at a time.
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
from typing import Any

from .files_used import is_users

TURN = threading.RLock()  # held while a bot's folder stands in for the caller's
_CALLERS_STREAMS: list[tuple[Any, ...]] = []  # by descriptor, outside each bot that is in a call
_REPLACEMENTS: list[object] = []  # kept, since a wrapper that is dropped closes what it wraps
_working_folder = os.getcwd  # several times as quick as `Path.cwd`, and asked at every move
_NEVER_HIDDEN = ("__main__", "ascenseur", "numba", "numpy")


class BotFolder:
    """A context manager. `folder` holds the bot's helper modules, if it was loaded from a file.

    A bot `at_home` starts with that as its working folder. One that `shares` it with other authors
    finds the standard library first, whatever they have called their files.
    """

    def __init__(self, folder: Path | None = None, at_home: bool = False, shares: bool = False):
        self._given, self._folder, self._shares = (folder, at_home, shares), folder, shares
        self._working_folder = str(folder) if folder and at_home else None
        self._modules: dict[str, ModuleType] = {}
        self._import_path: list[str] | None = None
        self._streams = self._first_streams = _lent(1), _lent(2)  # which must outlive a wrapper
        self._helpers = {each.name for each in pkgutil.iter_modules([str(folder)] * bool(folder))}
        self._depth = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return BotFolder, self._given

    def add_module(self, module: ModuleType) -> None:
        """Have `module` stand under its name whenever the bot is in a call."""
        self._modules[module.__name__] = module

    def settle(self) -> None:
        """Enter for good, in a process that has no other bot."""
        self.__enter__()
        if self._keeps_turn:
            TURN.release()

    def __enter__(self) -> None:
        TURN.acquire()
        self._depth += 1
        if self._depth == 1:
            self._outside = _working_folder(), sys.stdout, sys.stderr
            self._keeps_turn = bool(self._folder or self._working_folder)
            if self._working_folder:
                with suppress(OSError):  # it has been removed
                    os.chdir(self._working_folder)
            if self._folder:
                sys.stdout, sys.stderr = self._streams
                _CALLERS_STREAMS.append(self._outside)
                self._swap_modules_in(self._folder)
        if not self._keeps_turn:  # with nothing swapped, other threads' bots need not wait
            TURN.release()

    def __exit__(self, *_: object) -> None:
        if not self._keeps_turn:
            TURN.acquire()
        try:
            self._depth -= 1
            if not self._depth:
                self._leave()
        finally:
            TURN.release()

    def _leave(self) -> None:
        if self._folder:
            self._swap_modules_out(self._folder)
            _CALLERS_STREAMS.pop()
        self._streams = sys.stdout, sys.stderr
        if not self._folder and self._streams != self._outside[1:]:
            _REPLACEMENTS.append(self._streams)
        outside, sys.stdout, sys.stderr = self._outside
        with suppress(OSError):
            if (inside := _working_folder()) == outside:
                return
            self._working_folder = inside
        os.chdir(outside)

    def _swap_modules_in(self, folder: Path) -> None:
        clashing = {name for name in self._helpers if self._hides(name, folder)}
        hidden = [n for n in sys.modules if n.partition(".")[0] in clashing] if clashing else []
        hidden += [name for name in self._modules if name in sys.modules and name not in hidden]
        self._hidden = {name: sys.modules.pop(name) for name in hidden}
        sys.modules.update(self._modules)
        self._count = len(sys.modules)
        if self._import_path is None:
            first = [each for each in sys.path if self._shares and not is_users(f"{each}/module")]
            others = (str(Path(each).absolute()) for each in sys.path if each not in first)
            self._import_path = [*first, str(folder), *others]
        self._outer_path, sys.path = sys.path, self._import_path
        # A file handed in again within a second would pass for its old compiled form.
        self._wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True

    def _swap_modules_out(self, folder: Path) -> None:
        sys.dont_write_bytecode = self._wrote_bytecode
        self._import_path, sys.path = sys.path, self._outer_path
        newest = list(sys.modules.items())[self._count :] if len(sys.modules) > self._count else []
        for name, module in newest:
            if _is_from(module, folder):
                self._modules[name] = module
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)

    def _hides(self, name: str, folder: Path) -> bool:
        """Whether a helper takes the place of a module of that name that is loaded already."""
        if name in _NEVER_HIDDEN or not (file := getattr(sys.modules.get(name), "__file__", None)):
            return False
        if is_users(file):
            return not _is_from(sys.modules[name], folder)
        return self._working_folder is not None and not self._shares


def _is_from(module: ModuleType, folder: Path) -> bool:
    found = getattr(module, "__dict__", {})
    place = found.get("__file__") or next(iter(found.get("__path__", ())), None)
    return isinstance(place, str) and Path(place).is_relative_to(folder) and is_users(place)


class _Passing(io.RawIOBase):
    """The caller's stream, in a form that a bot may wrap, detach or close."""

    def __init__(self, descriptor: int) -> None:
        self.name = descriptor

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.name

    def write(self, data: Any) -> int:
        stream = (*_CALLERS_STREAMS, (None, sys.__stdout__, sys.__stderr__))[0][self.name]
        print(bytes(data).decode(errors="replace"), end="", file=stream, flush=True)
        return len(data)


def _lent(descriptor: int) -> Any:
    return io.TextIOWrapper(_Passing(descriptor), "utf-8", "replace", "", write_through=True)
