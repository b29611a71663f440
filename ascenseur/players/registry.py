"""Finding the class or function that a spec names, and binding its parameters."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cache, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import BadInput, shown, unknown
from .importing import blamed_on, import_file
from .specs import Spec, parameter_value

BOTS, BIDDERS = "ascenseur.bots", "ascenseur.bidders"
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false"}
_OTHER_FORMS = ("my_file.py:Name", "package.module:Name", "exec:COMMAND")


@cache
def registered(*groups: str) -> dict[str, EntryPoint]:
    """What the installed packages offer under some entry-point groups, by name."""
    found = (entry for group in groups for entry in entry_points(group=group))
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


def find_target(spec: Spec, kind: str, known: Mapping[str, EntryPoint]) -> Any:
    if spec.kind == "registered":
        if spec.where not in known:
            raise unknown(kind, spec.where, [*known, *_OTHER_FORMS])
        with blamed_on(f"cannot load the {kind} {spec.where}"):
            return known[spec.where].load()
    module = import_file(Path(spec.where)) if spec.kind == "file" else _import_module(spec.where)
    own = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    if spec.name is None:
        raise BadInput(
            f"say which {kind} in {spec.where} is meant, as in {spec.where}:{(own or ['Name'])[0]}"
        )
    try:
        return reduce(getattr, spec.name.split("."), module)
    except AttributeError:
        raise unknown(f"name in {spec.where}:", spec.name, own) from None


def parameters_of(target: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(target).parameters)
    except (TypeError, ValueError):
        return {}


def default_settings(target: Callable[..., Any]) -> dict[str, object]:
    """The parameters that a spec can set, with their defaults."""
    defaults = {name: each.default for name, each in parameters_of(target).items()}
    return {name: value for name, value in defaults.items() if isinstance(value, str | int | float)}


def keyword_arguments(target: Callable[..., Any], given: Mapping[str, str]) -> dict[str, object]:
    """A spec's parameters as arguments for `target`. One declared as text stays text."""
    declared = parameters_of(target)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
    arguments: dict[str, object] = {}
    for key, text in given.items():
        if key not in declared and not takes_any:
            raise unknown(f"parameter of {getattr(target, '__name__', 'the bot')}:", key, declared)
        annotation = declared[key].annotation if key in declared else None
        kind = annotation.__name__ if isinstance(annotation, type) else str(annotation)
        arguments[key] = text if kind == "str" else parameter_value(text)
        if kind in _KINDS and isinstance(arguments[key], str):
            raise BadInput(f"the parameter {key} must be {_KINDS[kind]}, not {shown(text)}")
    return arguments


def _import_module(name: str) -> ModuleType:
    if "" not in sys.path and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # as `python -m` would, but shadowing nothing
    try:
        with blamed_on(f"cannot import {name}"):
            return importlib.import_module(name)
    except BadInput as error:
        if getattr(error.__cause__, "name", None) != name:
            raise
        raise unknown("bot or module", name, [*registered(BOTS), *_OTHER_FORMS]) from None
