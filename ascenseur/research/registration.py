"""Registering the environments with Gymnasium, without being the one to import it."""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

# The defaults of the single-agent environments, whether Gymnasium or `gym_env` makes them.
DEFAULT_OPPONENTS = "heuristic"
DEFAULT_SEAT = 0
DEFAULT_STRICT = False


def register_with_gymnasium() -> None:
    """Register the environments now if Gymnasium is imported, or else as soon as it is."""
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium:
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _OnImport())


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        "Ascenseur-v1",
        f"{__package__}.gymnasium_envs:SeatEnv",
        vector_entry_point=f"{__package__}.gymnasium_envs:VectorSeatEnv",
    )


class _OnImport:
    """An import hook that registers the environments just after Gymnasium has loaded."""

    _is_finding = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_finding:
            return None
        self._is_finding = True  # so that the search below passes over this hook
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_register(module: ModuleType) -> None:
            execute(module)
            _register(module)

        spec.loader.exec_module = execute_and_register
        return cast(ModuleSpec, spec)
