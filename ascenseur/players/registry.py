"""Finding the class or function that a spec names, and binding its parameters."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import AscenseurError, BadInput, shown, unknown
from ..storage.files import file_errors
from .specs import Spec, parameter_value

BOTS, BIDDERS = "ascenseur.bots", "ascenseur.bidders"
_OTHER_FORMS = ("my_file.py:Name", "package.module:Name", "exec:COMMAND")


@cache
def registered(*groups: str) -> dict[str, EntryPoint]:
    """What the installed packages offer under some entry-point groups, by name."""
    found = (entry for group in groups for entry in entry_points(group=group))
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn whatever users' code raises while it is loaded into one message."""
    try:
        yield
    except AscenseurError as error:
        raise BadInput(f"{what}: {error}") from error
    except (Exception, SystemExit) as error:
        raise BadInput(f"{what}: {type(error).__name__}: {error}") from error


def find_target(spec: Spec, kind: str, known: Mapping[str, EntryPoint]) -> Any:
    if spec.kind == "registered":
        if spec.where not in known:
            raise unknown(kind, spec.where, [*known, *_OTHER_FORMS])
        with blamed_on(f"cannot load the {kind} {spec.where}"):
            return known[spec.where].load()
    module = _import_file(Path(spec.where)) if spec.kind == "file" else _import_module(spec.where)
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
        is_text = key in declared and declared[key].annotation in (str, "str")
        arguments[key] = text if is_text else parameter_value(text)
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


def _import_file(path: Path) -> ModuleType:
    """Import a file under a name of its own, again whenever its contents change."""
    with file_errors("read", path):
        path = path.expanduser().resolve()
        source = path.read_bytes()
    name = "ascenseur_file_" + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            with blamed_on(f"cannot load {shown(path.name)}"), _own_neighbours(path.parent):
                exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextmanager
def _own_neighbours(folder: Path) -> Iterator[None]:
    """Let a file import the files beside it, though another author's may have the same names."""
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports made later, inside a method
        for name in set(sys.modules) - before:
            if getattr(sys.modules[name], "__file__", None) == str(folder / f"{name}.py"):
                del sys.modules[name]
