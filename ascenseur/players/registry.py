"""Finding the class or function that a spec names, and binding its parameters."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from functools import cache, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..engine.player import has_moves
from ..errors import BadInput, shown, unknown
from .failures import blamed_on
from .importing import OWN_FOLDERS_FILE, ImportedFile, import_file
from .specs import Spec, parameter_value, parse_spec

BOTS, BIDDERS = "ascenseur.bots", "ascenseur.bidders"
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false"}
_OTHER_FORMS = ("my_file.py:Name", "package.module:Name", "exec:COMMAND")


@cache
def registered(*groups: str) -> dict[str, EntryPoint]:
    """What the installed packages offer under some entry-point groups, by name."""
    found = (entry for group in groups for entry in entry_points(group=group))
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


def spec_of(text: str | os.PathLike[str]) -> Spec:
    return parse_spec(os.fspath(text), tuple(registered(BIDDERS, BOTS)))


def find_target(spec: Spec, kind: str, known: Mapping[str, EntryPoint]) -> Any:
    if spec.kind == "registered":
        if spec.where not in known:
            raise unknown(kind, spec.where, [*known, *_OTHER_FORMS])
        with blamed_on(f"cannot load the {kind} {spec.where}"):
            return known[spec.where].load()
    module = imported_file(spec).module if spec.kind == "file" else _import_module(spec.where)
    own = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    if spec.name is None:
        return _the_one_bot(module, spec.where, own if kind == "bidder" else [])
    try:
        return reduce(getattr, spec.name.split("."), module)
    except AttributeError:
        raise unknown(f"name in {spec.where}:", spec.name, own) from None


def imported_file(spec: Spec) -> ImportedFile:
    """A file that is entered as it is, with no class named, runs in its own folder."""
    return import_file(spec.where, at_home=spec.name is None)


def file_holds_a_bot(file: str) -> bool:
    """Import a Python file, and say whether it defines a bot, as a helper module does not."""
    return bool(_bots_in(import_file(file, at_home=True).module, file))


def _bots_in(module: ModuleType, file: str) -> dict[str, type]:
    """Give the bots that a file defines. A `bot.py` may import its bot from the user's others."""
    bots = {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and _is_bot_class(value)
    }
    defined = {name: bot for name, bot in bots.items() if bot.__module__ == module.__name__}
    if defined or Path(file).name.lower() != OWN_FOLDERS_FILE:
        return defined
    return {name: bot for name, bot in bots.items() if not bot.__module__.startswith("ascenseur.")}


def _the_one_bot(module: ModuleType, file: str, otherwise: list[str]) -> Any:
    """Give the file's one bot, not counting its base classes, or else the one of `otherwise`."""
    bots = _bots_in(module, file)
    names = list(bots)
    bases = {base for name in names for base in bots[name].__mro__[1:]}
    names = [name for name in names if bots[name] not in bases]
    names = list({id(vars(module)[name]): name for name in names or otherwise}.values())
    if not names:
        raise BadInput(
            f"{file} holds no bot: it needs a class with bid(view) and play(view), or act(views)"
        )
    if len(names) > 1:
        raise BadInput(
            f"{file} holds several bots ({', '.join(names)}); keep one, start the others' names "
            f"with _, or say which is meant, as in {file}:{names[-1]}"
        )
    return vars(module)[names[0]]


def _is_bot_class(thing: object) -> bool:
    is_concrete = isinstance(thing, type) and not inspect.isabstract(thing)
    return is_concrete and not getattr(thing, "_is_protocol", False) and has_moves(thing)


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
        text = os.path.expanduser(text) if text.startswith("~/") else text  # noqa: PTH111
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
