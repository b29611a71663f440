"""A bot in a tournament, under its name."""

from __future__ import annotations

import importlib.util
import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import attrs

from ..players.loading import definition_of, factory_of, is_built_in
from ..players.names import Bot
from ..players.registry import BOTS, registered
from ..players.specs import parse_spec
from ..workers.packing import sendable
from ..workers.parcel import Parcel


@attrs.frozen
class Entrant:
    name: str
    bot: Bot
    spec: str  # or the nearest to one that a Python object has
    home: Path  # the folder that its code comes from

    @classmethod
    def of(cls, name: str, bot: Bot) -> Entrant:
        """Runs none of a user's code: that waits for a worker, where it may fail or hang."""
        bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
        if not isinstance(bot, str) or is_built_in(bot):
            factory_of(bot)
        if not isinstance(bot, str):
            return cls(name, bot, _spec_of(bot), _home_of(definition_of(bot).__module__))
        spec, home = parse_spec(bot, tuple(registered(BOTS))), Path.cwd()
        if spec.kind == "file":
            home = Path(spec.where).expanduser().resolve().parent
        elif spec.kind == "module":
            home = _home_of(spec.where)
        return cls(name, bot, bot.strip(), home)

    def relocated(self, parcel: Parcel, root: Path) -> Entrant:
        """As it is on another machine, where `parcel` is unpacked in `root`."""
        bot = parcel.renamed(self.bot, root) if isinstance(self.bot, str) else self.bot
        return attrs.evolve(self, bot=bot, home=parcel.place_of(self.home, root))

    def __reduce__(self) -> tuple[object, ...]:
        return Entrant, (self.name, sendable(self.name, self.bot), self.spec, self.home)


def entrants_of(bots: Mapping[str, Bot]) -> tuple[Entrant, ...]:
    return tuple(Entrant.of(name, bot) for name, bot in bots.items())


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
