"""What a user's bot finds around it, kept apart from what every other bot finds.

Python has one working folder, one import path and one table of modules for a process. So each bot
has its own swapped in while it is loaded or called, and swapped out again.
"""

from __future__ import annotations

import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from .files_used import is_users


class Surroundings:
    """A context manager. `folder` holds the bot's helper modules, if it was loaded from a file.

    A bot `at_home` starts with that as its working folder. One that `shares` it with other authors
    finds the standard library first, whatever they have called their files.
    """

    def __init__(
        self, folder: Path | None = None, at_home: bool = False, shares: bool = False
    ) -> None:
        self._folder, self._shares = folder, shares
        self._working_folder = str(folder) if at_home else None
        self._modules: dict[str, ModuleType] = {}
        self._import_path: list[str] | None = None
        self._helpers = _importable_from(folder) if folder else set()
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        self._outside = os.getcwd(), sys.stdout, sys.stderr  # noqa: PTH109
        if self._working_folder:
            os.chdir(self._working_folder)
        if self._folder:
            self._swap_modules_in(self._folder)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        if self._folder:
            self._swap_modules_out(self._folder)
        outside, sys.stdout, sys.stderr = self._outside
        try:
            inside = os.getcwd()  # noqa: PTH109
        except OSError:  # the bot has removed its own folder
            os.chdir(outside)
            return
        if self._working_folder or inside != outside:
            self._working_folder = inside
            os.chdir(outside)

    def _swap_modules_in(self, folder: Path) -> None:
        clashing = {
            name for name in self._helpers if name in sys.modules and self._hides(name, folder)
        }
        hidden = (
            [name for name in sys.modules if name.partition(".")[0] in clashing] if clashing else []
        )
        hidden += [name for name in self._modules if name in sys.modules and name not in hidden]
        self._hidden = {name: sys.modules.pop(name) for name in hidden}
        sys.modules.update(self._modules)
        self._count = len(sys.modules)
        if self._import_path is None:
            first = [
                each
                for each in sys.path
                if self._shares and not is_users(str(Path(each, "module")))
            ]
            self._import_path = [
                *first,
                str(folder),
                *(str(Path(each).absolute()) for each in sys.path if each not in first),
            ]
        self._outer_path, sys.path = sys.path, self._import_path
        # A file handed in again within a second would pass for its old compiled form.
        self._wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True

    def _swap_modules_out(self, folder: Path) -> None:
        sys.dont_write_bytecode = self._wrote_bytecode
        self._import_path, sys.path = sys.path, self._outer_path
        if len(sys.modules) != self._count:
            newest = list(sys.modules.items())[min(self._count, len(sys.modules)) :]
            self._modules.update(
                {
                    name: module
                    for name, module in newest
                    if _is_from(module, folder) and not name.startswith(OWN_NAME)
                }
            )
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)

    def _hides(self, name: str, folder: Path) -> bool:
        """Whether a helper takes the place of the module of that name that is loaded already."""
        module = sys.modules[name]
        if name in _NEVER_HIDDEN or not (file := getattr(module, "__file__", None)):
            return False
        if is_users(file):
            return not _is_from(module, folder)
        return self._working_folder is not None and not self._shares


OWN_NAME = "ascenseur_file_"  # what the names of bots' own files start with, as modules
_NEVER_HIDDEN = ("__main__", "ascenseur", "numba", "numpy")


def _importable_from(folder: Path) -> set[str]:
    with suppress(OSError):
        return {module.name for module in pkgutil.iter_modules([str(folder)])}
    return set()


def _is_from(module: ModuleType, folder: Path) -> bool:
    found = getattr(module, "__dict__", {})
    place = found.get("__file__") or next(iter(found.get("__path__", ())), None)
    return isinstance(place, str) and Path(place).is_relative_to(folder) and is_users(place)
