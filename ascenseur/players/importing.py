"""Importing a user's file or module, and finding the bot in it that a spec names."""

import importlib
import inspect
import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ..engine.player import has_moves
from ..errors import BadInput, unknown
from ..storage.files import file_errors
from .bot_folder import SWAP_LOCK, BotFolder
from .failures import blamed_on
from .files_used import FileRecorder, FilesUsed, changed_in, is_users, note_used_earlier, recording
from .specs import BOTS, OWN_FOLDERS_FILE, Spec, registered

_OTHER_FORMS = ("my_file.py:Name", "package.module:Name", "exec:COMMAND")


class ImportedFile(NamedTuple):
    """A user's file as a module, with the folder to enter around each call of its bot."""

    module: ModuleType
    folder: BotFolder
    source: bytes
    used: FilesUsed


_imported: dict[tuple[Path, bool], ImportedFile] = {}


def import_file(given: str, at_home: bool) -> ImportedFile:
    """Import a file, and again whenever it or a file that it used has changed.

    Args:
        given: Its path.
        at_home: Whether its own folder becomes its working folder.

    Returns:
        The module, and all that goes with it.

    Raises:
        BadInput: It cannot be read, or it raises as it is imported.
    """
    with SWAP_LOCK:
        with file_errors("read", given):
            path = Path(given).expanduser().resolve()
            source = path.read_bytes()
        imported = _imported.get((path, at_home))
        if not imported or imported.source != source or changed_in(imported.used):
            with blamed_on(f"cannot load {given}"):
                imported = _run_source(source, path, at_home)
            _imported[path, at_home] = imported
        note_used_earlier(imported.used)
        return imported


def _run_source(source: bytes, path: Path, at_home: bool) -> ImportedFile:
    name = _module_name(path)
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    module = module_from_spec(spec)
    is_shared = at_home and path.name.lower() != OWN_FOLDERS_FILE
    folder = BotFolder(path.parent, at_home, is_shared)
    folder.add_module(module)
    recorder = FileRecorder()
    importlib.invalidate_caches()
    with recording(recorder), folder:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return ImportedFile(module, folder, source, recorder.files)


def _module_name(path: Path) -> str:
    """Name a module after its file, as pickles, process pools and numba's cache expect."""
    # A file such as `random.py` gets another name, so that the library can still be imported.
    name = path.stem.replace(".", "_")
    libraries = [folder for folder in sys.path if not is_users(f"{folder}/module")]
    is_reserved = name in sys.stdlib_module_names or name in ("ascenseur", "__main__")
    if is_reserved or PathFinder.find_spec(name, libraries):
        return f"users_{name}"
    return name


def find_target(spec: Spec, kind: str, known: Mapping[str, EntryPoint]) -> Any:
    """Import the class, function or instance that a spec names.

    Args:
        spec: A registered name, a file or a module.
        kind: "bot" or "bidder". A bidder's file may hold just a function.
        known: The registered names that it may be.

    Returns:
        What it names, without its parameters.

    Raises:
        BadInput: There is no such thing, or it fails as it is imported.
    """  # noqa: DOC501
    if spec.kind == "registered":
        if spec.where not in known:
            raise unknown(kind, spec.where, [*known, *_OTHER_FORMS])
        with blamed_on(f"cannot load the {kind} {spec.where}"):
            return known[spec.where].load()
    module = imported_file(spec).module if spec.kind == "file" else _import_module(spec.where)
    defined = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    if spec.name is None:
        return _the_one_bot(module, spec.where, fallback_names=defined if kind == "bidder" else [])
    try:
        return attrgetter(spec.name)(module)
    except AttributeError:
        raise unknown(f"name in {spec.where}:", spec.name, defined) from None


def imported_file(spec: Spec) -> ImportedFile:
    """Import the file that `spec` names. With no class named, its bot runs in its own folder."""
    return import_file(spec.where, at_home=spec.name is None)


def file_holds_a_bot(file: str) -> bool:
    """Import a Python file, and say whether it defines a bot, as a helper module does not."""
    return bool(_bots_in(import_file(file, at_home=True).module, file))


def _bots_in(module: ModuleType, file: str) -> dict[str, type]:
    """Give the bots that a file defines. A `bot.py` may import its bot from another file."""
    bots = {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_") and _is_bot_class(value)
    }
    defined = {name: bot for name, bot in bots.items() if bot.__module__ == module.__name__}
    if defined or Path(file).name.lower() != OWN_FOLDERS_FILE:
        return defined
    return {name: bot for name, bot in bots.items() if not bot.__module__.startswith("ascenseur.")}


def _the_one_bot(module: ModuleType, file: str, fallback_names: list[str]) -> Any:
    """Give the file's one bot, not counting its base classes, or else its one fallback name."""
    bots = _bots_in(module, file)
    bases = {base for bot in bots.values() for base in bot.__mro__[1:]}
    candidates = [name for name, bot in bots.items() if bot not in bases] or fallback_names
    # One bot under two names, as after `Best = MyBot`, counts once.
    name_by_bot = {id(vars(module)[name]): name for name in candidates}
    names = list(name_by_bot.values())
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
