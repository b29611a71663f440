"""Bots in a form that can be sent to a worker."""

from __future__ import annotations

import importlib.machinery
import inspect
import os
import pickle
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import ModuleType

import attrs
import cloudpickle

from ..errors import BadInput
from ..players.fingerprint import fingerprint
from ..players.loading import Factory, Pairing, factory_of
from ..players.names import Bot
from ..players.registry import BIDDERS, BOTS, blamed_on, default_settings, registered
from ..players.specs import parse_spec


@attrs.frozen
class Entrant:
    name: str
    bot: Bot
    source_hash: str

    @classmethod
    def of(cls, name: str, bot: Bot) -> Entrant:
        """Checks the bot's spec, but runs none of its constructors."""
        bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
        factory_of(bot)
        return cls(name, bot, fingerprint(bot))

    def factory(self) -> Factory:
        if isinstance(self.bot, str) and fingerprint(self.bot) != self.source_hash:
            raise BadInput(f"the code of {self.name} is not the code that this run started with")
        return factory_of(self.bot)

    @property
    def is_built_in(self) -> bool:
        """Whether all its code is the project's own, which needs no process to contain it."""
        return isinstance(self.bot, str) and _is_built_in(self.bot)

    @property
    def spec(self) -> str:
        """A spec for the bot, or the nearest to one that a Python object has."""
        if isinstance(self.bot, str):
            return self.bot.strip()
        definition = _definition_of(self.bot)
        try:
            file = Path(inspect.getfile(definition))
        except (TypeError, OSError):
            file = Path()
        where = file.name if file.is_file() else "my_bot.py"
        if file.is_file() and file.is_relative_to(Path.cwd()):
            where = str(file.relative_to(Path.cwd()))
        return f"{where}:{getattr(definition, '__name__', 'MyBot')}"

    @property
    def parameters(self) -> dict[str, str]:
        """Its settings as text, defaults included."""
        settings = default_settings(factory_of(self.bot))
        if isinstance(self.bot, str):
            spec = parse_spec(self.bot, tuple(registered(BOTS)))
            settings |= {"command": spec.where} if spec.kind == "exec" else spec.parameters
        return {name: str(value) for name, value in settings.items()}

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (self.name, _pickled(self.name, self.bot), self.source_hash)


def entrants_of(bots: Mapping[str, Bot]) -> tuple[Entrant, ...]:
    return tuple(Entrant.of(name, bot) for name, bot in bots.items())


def _is_built_in(text: str) -> bool:
    known = registered(BIDDERS, BOTS)
    spec = parse_spec(text, tuple(known))
    nested = [spec.parameters[key] for key in ("rollout", "bidder") if key in spec.parameters]
    is_ours = spec.kind == "registered" and known[spec.where].module.startswith("ascenseur.bots")
    return is_ours and all(map(_is_built_in, nested))


def _definition_of(bot: Bot) -> type:
    while isinstance(bot, partial | Pairing):
        bot = bot.func if isinstance(bot, partial) else bot.player
    definition: type = bot if hasattr(bot, "__qualname__") else type(bot)
    return definition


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
    """The bot as bytes, with its code if a worker could not import that by name."""
    parts = [bot, bot.bidder] if isinstance(bot, Pairing) else [bot]
    homes = {base.__module__ for part in parts for base in _with_bases(_definition_of(part))}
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


def _unpickled(name: str, data: bytes, source_hash: str) -> Entrant:
    with blamed_on(f"{name} cannot be loaded in a worker process"):
        return Entrant(name, pickle.loads(data), source_hash)
