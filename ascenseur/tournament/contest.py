"""Who plays whom, and under what rules: a run's entrants, and its contest."""

from __future__ import annotations

import importlib.util
import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ..engine.rules import Rules
from ..errors import unknown
from ..players.loading import definition_of, factory_of, is_built_in
from ..players.names import Bot
from ..players.specs import spec_of
from ..runtime.bundle import Bundle, place_of
from ..runtime.client import BotPool
from ..runtime.packing import sendable
from ..runtime.submissions import Submission
from ..runtime.watchdog import Limits
from .games import GameBatch
from .seating import Seating

ON_FAULT = ("forfeit", "stop")


@attrs.frozen
class Entrant:
    """A named bot, with what a run needs to know of where it comes from."""

    name: str
    bot: Bot  # a `Submission`, if it plays confined
    spec: str  # or the nearest to one that a Python object has
    home: Path  # the folder that its code comes from
    is_from_folder: bool = False  # if so, the run goes on without it when it fails to load

    @classmethod
    def of(cls, name: str, bot: Bot, is_from_folder: bool = False) -> Entrant:
        """Make an entrant. None of a user's code runs yet, as it may fail or hang."""
        bot = os.fspath(bot) if isinstance(bot, os.PathLike) else bot
        if not isinstance(bot, str) or is_built_in(bot):
            factory_of(bot)  # which refuses what is no bot
        if not isinstance(bot, str):
            return cls(name, bot, _spec_of_object(bot), _home_of(definition_of(bot).__module__))
        spec = spec_of(bot)
        if spec.kind in ("file", "program"):
            home = Path(spec.where).expanduser().resolve().parent
        elif spec.kind == "module":
            home = _home_of(spec.where)
        else:
            home = Path.cwd()
        return cls(name, bot, bot.strip(), home, is_from_folder)

    @property
    def is_confined(self) -> bool:
        """Whether it is a stranger's bot, which plays in the sandbox from a copy of its files."""
        return isinstance(self.bot, Submission)

    def relocated(self, bundle: Bundle, root: Path) -> Entrant:
        """Give the entrant as it is on another machine, where `bundle` is unpacked in `root`."""
        bot = self.bot
        if isinstance(bot, str):
            bot = bundle.relocated_spec(bot, root)
        elif isinstance(bot, Submission):
            archives = [attrs.evolve(each, path=place_of(each.path, root)) for each in bot.archives]
            bot = attrs.evolve(bot, archives=tuple(archives))
        return attrs.evolve(self, bot=bot, home=place_of(self.home, root))

    def __reduce__(self) -> tuple[object, ...]:
        bot = self.bot if self.is_confined else sendable(self.name, self.bot)
        return Entrant, (self.name, bot, self.spec, self.home, self.is_from_folder)


def entrants_of(bots: Mapping[str, Bot]) -> tuple[Entrant, ...]:
    """Make entrants of the user's own `bots`, which are by name."""
    return tuple(Entrant.of(name, bot) for name, bot in bots.items())


@attrs.frozen(kw_only=True)
class Contest:
    """All that a referee needs in order to play any block of a run."""

    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    seating: Seating
    limits: Limits = attrs.Factory(Limits)
    on_fault: str = "forfeit"
    is_stored: bool = False

    def __attrs_post_init__(self) -> None:
        if self.on_fault not in ON_FAULT:
            raise unknown("on_fault choice", self.on_fault, ON_FAULT)

    @property
    def games_per_block(self) -> int:
        return len(self.seating.replays)

    @property
    def users_bots(self) -> list[int]:
        """The numbers of the seated entrants that are not built-in bots."""
        return [n for n in self.seating.entrants if not is_built_in(self.entrants[n].bot)]

    @property
    def has_confined_entrants(self) -> bool:
        return any(self.entrants[number].is_confined for number in self.seating.entrants)

    def blank(self, blocks: range) -> GameBatch:
        """Give the games of `blocks`, with their line-ups but no moves yet."""
        lineups = self.seating.lineups(np.arange(blocks.start, blocks.stop))
        return GameBatch.blank(self.rules, self.seed, blocks, lineups, len(self.entrants))

    def pool(self, **options: Any) -> BotPool:
        """Give a `BotPool` with this contest's limits, and any other `options` of that class."""
        return BotPool(self.limits.move_timeout, self.limits.memory_limit, **options)


def _home_of(module: str) -> Path:
    """Give the folder that a module's outermost package is imported from."""
    with suppress(ValueError, ImportError, AttributeError):
        found = importlib.util.find_spec(module.partition(".")[0])
        if found and found.origin and found.has_location:
            folder = Path(found.origin).absolute().parent
            return folder.parent if found.submodule_search_locations else folder
    return Path.cwd()


def _spec_of_object(bot: Bot) -> str:
    """Give the nearest thing to a spec that a class, a factory or an instance has."""
    definition = definition_of(bot)
    try:
        file = Path(inspect.getfile(definition))
    except (TypeError, OSError):
        file = Path()
    where = file.name if file.is_file() else "my_bot.py"
    if file.is_file() and file.is_relative_to(Path.cwd()):
        where = str(file.relative_to(Path.cwd()))
    return f"{where}:{getattr(definition, '__name__', 'MyBot')}"
