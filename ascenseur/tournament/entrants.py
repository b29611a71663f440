"""A bot in a tournament, under its name."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping
from pathlib import Path

import attrs

from ..errors import BadInput
from ..players.fingerprint import fingerprint
from ..players.loading import Factory, definition_of, factory_of
from ..players.names import Bot
from ..players.registry import BOTS, default_settings, registered
from ..players.specs import parse_spec
from ..workers.packing import received, sendable


@attrs.frozen
class Entrant:
    name: str
    bot: Bot
    spec: str
    source_hash: str

    @classmethod
    def of(cls, name: str, bot: Bot) -> Entrant:
        """Checks the bot's spec, but runs none of its constructors."""
        bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
        factory_of(bot)
        return cls(name, bot, _spec_of(bot), fingerprint(bot))

    def factory(self) -> Factory:
        if isinstance(self.bot, str) and fingerprint(self.bot) != self.source_hash:
            raise BadInput(f"the code of {self.name} is not the code that this run started with")
        return factory_of(received(self.bot))

    @property
    def parameters(self) -> dict[str, str]:
        """Its settings as text, defaults included."""
        settings = default_settings(factory_of(self.bot))
        if isinstance(self.bot, str):
            spec = parse_spec(self.bot, tuple(registered(BOTS)))
            settings |= {"command": spec.where} if spec.kind == "exec" else spec.parameters
        return {name: str(value) for name, value in settings.items()}

    def __reduce__(self) -> tuple[object, ...]:
        return Entrant, (self.name, sendable(self.name, self.bot), self.spec, self.source_hash)


def entrants_of(bots: Mapping[str, Bot]) -> tuple[Entrant, ...]:
    return tuple(Entrant.of(name, bot) for name, bot in bots.items())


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
