"""What bots are called."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..errors import BadInput, shown
from .registry import BOTS, registered
from .specs import parse_spec

# A spec, a class, a factory, or an instance to copy.
Bot = Any


def name_of(bot: Bot) -> str:
    """A spec is its own name, but for a file's or a module's, which is named after its class."""
    if isinstance(bot, str | os.PathLike):
        text = os.fspath(bot).strip()
        spec = parse_spec(text, tuple(registered(BOTS)))
        return text[len(spec.where) + 1 :] if spec.name else text
    if isinstance(bot, partial):
        settings = ",".join(f"{key}={shown(value)}" for key, value in bot.keywords.items())
        return name_of(bot.func) + (f":{settings}" if settings else "")
    return str(getattr(bot, "__name__", type(bot).__name__))


def by_name(bots: Iterable[Bot] | Mapping[str, Bot]) -> dict[str, Bot]:
    """Bots from a list or a dict. A repeated name gets `#2`, `#3`."""
    if isinstance(bots, Mapping):
        if not all(isinstance(name, str) and name for name in bots):
            raise BadInput("the keys of a dict of bots are their names, and must be text")
        return dict(bots)
    if isinstance(bots, str) or not isinstance(bots, Iterable):
        raise BadInput(f"expected a list, or a dict by name, not {shown(bots)}")
    named: dict[str, Bot] = {}
    for bot in bots:
        name = base = name_of(bot)
        copies = 1
        while name in named:
            copies += 1
            name = f"{base}#{copies}"
        named[name] = bot
    return named
