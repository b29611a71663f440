"""A bot in a form that can be sent to another process."""

import importlib.machinery
import os
import pickle
import sys
from types import ModuleType

import attrs
import cloudpickle

from ..players.failures import blamed_on
from ..players.loading import Pairing, definition_of
from ..players.names import Bot


@attrs.frozen
class PackedBot:
    """Unpacking runs the bot's imports, so it waits for the bot's own process."""

    name: str
    data: bytes

    def unpacked(self) -> Bot:
        with blamed_on(f"{self.name} cannot be loaded in a process of its own"):
            return pickle.loads(self.data)


def sendable(name: str, bot: Bot) -> str | PackedBot:
    bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
    return bot if isinstance(bot, str | PackedBot) else PackedBot(name, _pickled(name, bot))


def received(bot: Bot) -> Bot:
    return bot.unpacked() if isinstance(bot, PackedBot) else bot


def _is_importable(name: str, module: ModuleType) -> bool:
    top = name.partition(".")[0]
    is_loaded_by_path = getattr(module, "__file__", None) and top not in sys.stdlib_module_names
    if not is_loaded_by_path or top in ("ascenseur", "__main__"):
        return True
    finders = (
        f
        for f in sys.meta_path
        if isinstance(f, type) and f is not importlib.machinery.BuiltinImporter
    )
    return any(finder.find_spec(top, None) for finder in finders)


def _pickled(name: str, bot: Bot) -> bytes:
    """The bot as bytes, with its code if another process could not import that by name."""
    parts = [bot, bot.bidder] if isinstance(bot, Pairing) else [bot]
    homes = {base.__module__ for part in parts for base in _with_bases(definition_of(part))}
    local = [
        sys.modules[h] for h in homes if h in sys.modules and not _is_importable(h, sys.modules[h])
    ]
    try:
        for module in local:
            cloudpickle.register_pickle_by_value(module)
        with blamed_on(f"{name} cannot be sent to a worker process (workers=0 needs none)"):
            return bytes(cloudpickle.dumps(bot))
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def _with_bases(definition: type) -> tuple[type, ...]:
    return getattr(definition, "__mro__", (definition,))
