"""A bot in a tournament, under its name."""

from __future__ import annotations

import importlib.util
import inspect
import os
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

import attrs

from ..players.loading import definition_of, factory_of, is_built_in
from ..players.names import Bot
from ..players.registry import spec_of
from ..runtime.packing import sendable
from ..runtime.parcel import Parcel


@attrs.frozen
class Entrant:
    name: str
    bot: Bot
    spec: str  # or the nearest to one that a Python object has
    home: Path  # the folder that its code comes from
    is_from_folder: bool = False  # so that its failing to load stops nobody else

    @classmethod
    def of(cls, name: str, bot: Bot, is_from_folder: bool = False) -> Entrant:
        """Runs none of a user's code: that waits for its own process, where it may fail or hang."""
        bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
        if not isinstance(bot, str) or is_built_in(bot):
            factory_of(bot)
        if not isinstance(bot, str):
            return cls(name, bot, _spec_of(bot), _home_of(definition_of(bot).__module__))
        spec, home = spec_of(bot), Path.cwd()
        if spec.kind == "file":
            home = Path(spec.where).expanduser().resolve().parent
        elif spec.kind == "module":
            home = _home_of(spec.where)
        return cls(name, bot, bot.strip(), home, is_from_folder)

    def relocated(self, parcel: Parcel, root: Path) -> Entrant:
        """As it is on another machine, where `parcel` is unpacked in `root`."""
        bot = parcel.renamed(self.bot, root) if isinstance(self.bot, str) else self.bot
        return attrs.evolve(self, bot=bot, home=parcel.place_of(self.home, root))

    def __reduce__(self) -> tuple[object, ...]:
        bot = sendable(self.name, self.bot)
        return Entrant, (self.name, bot, self.spec, self.home, self.is_from_folder)


def entrants_of(bots: Mapping[str, Bot], from_folders: Container[str] = ()) -> tuple[Entrant, ...]:
    return tuple(Entrant.of(name, bot, name in from_folders) for name, bot in bots.items())


def _home_of(module: str) -> Path:
    """The folder that a module's outermost package is imported from."""
    with suppress(ValueError, ImportError, AttributeError):
        found = importlib.util.find_spec(module.partition(".")[0])
        if found and found.origin and found.has_location:
            return Path(found.origin).absolute().parents[bool(found.submodule_search_locations)]
    return Path.cwd()


def _spec_of(bot: Bot) -> str:
    """A spec for the bot, or the nearest to one that a Python object has."""
    if isinstance(bot, str):
        return bot.strip()
    definition = definition_of(bot)
    try:
        file = Path(inspect.getfile(definition))
    except (TypeError, OSError):
        file = Path()
    where = file.name if file.is_file() else "my_bot.py"
    if file.is_file() and file.is_relative_to(Path.cwd()):
        where = str(file.relative_to(Path.cwd()))
    return f"{where}:{getattr(definition, '__name__', 'MyBot')}"
