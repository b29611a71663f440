"""A bot that is a Python object, in a form that can be sent to another process."""

import importlib.machinery
import os
import pickle
import sys
import threading
from types import ModuleType

import attrs
import cloudpickle

from ..players.failures import blamed_on
from ..players.loading import Pairing, definition_of
from ..players.names import Bot

_PICKLING = threading.RLock()  # since cloudpickle has one list of modules for all threads


@attrs.frozen
class PackedBot:
    """A pickled bot. Unpickling runs the bot's imports, so it waits for the bot's own process."""

    name: str
    data: bytes


def sendable(name: str, bot: Bot) -> str | PackedBot:
    """Give `bot` as a spec or as a pickle, or raise a `BadInput` that calls it `name`."""
    if isinstance(bot, str | os.PathLike):
        return os.fspath(bot)
    if isinstance(bot, PackedBot):
        return bot
    with _PICKLING:
        return PackedBot(name, _pickled(name, bot))


def unpack_bot(bot: Bot) -> Bot:
    """Undo `sendable`. Any other `bot` is given back as it is."""
    if not isinstance(bot, PackedBot):
        return bot
    with blamed_on(f"{bot.name} cannot be loaded in a process of its own"):
        return pickle.loads(bot.data)


def _pickled(name: str, bot: Bot) -> bytes:
    """Pickle a bot, together with its code if another process could not import that by name."""
    unimportable = [module for module in _defining_modules(bot) if not _is_importable(module)]
    try:
        for module in unimportable:
            cloudpickle.register_pickle_by_value(module)
        with blamed_on(f"{name} cannot be sent to a worker process (workers=0 needs none)"):
            return bytes(cloudpickle.dumps(bot))
    finally:
        for module in unimportable:
            cloudpickle.unregister_pickle_by_value(module)


def _defining_modules(bot: Bot) -> list[ModuleType]:
    """List the loaded modules that define a bot's class or function, and its base classes."""
    parts = [bot, bot.bidder] if isinstance(bot, Pairing) else [bot]
    names = set()
    for definition in map(definition_of, parts):
        for base in getattr(definition, "__mro__", [definition]):
            names.add(base.__module__)
    return [sys.modules[name] for name in names if name in sys.modules]


def _is_importable(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    is_known = package in sys.stdlib_module_names or package in ("ascenseur", "__main__")
    if is_known or not getattr(module, "__file__", None):
        return True
    # Finders that are instances were added by this program, so a new process would lack them.
    finders = [finder for finder in sys.meta_path if isinstance(finder, type)]
    return any(
        finder.find_spec(package, None)
        for finder in finders
        if finder is not importlib.machinery.BuiltinImporter
    )
