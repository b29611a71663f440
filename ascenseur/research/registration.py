"""Registering the environments with Gymnasium, without being the one to import it."""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# The defaults of a table with one seat to learn in, however it is made.
OPPONENTS = "heuristic"
SEAT = 0
STRICT = False


def register_with_gymnasium() -> None:
    """Now if it has been imported, and otherwise as soon as it is."""
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _OnImport())


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        "Ascenseur-v1",
        f"{__package__}.seat_env:SeatEnv",
        vector_entry_point=f"{__package__}.seats_env:SeatsEnv",
    )


class _OnImport:
    _is_finding = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_finding:
            return None
        self._is_finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), _register(module))  # type: ignore[func-returns-value]
        return spec  # type: ignore[no-any-return]
