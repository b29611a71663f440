"""What bots are called."""

import os
import re
from collections.abc import Container, Iterable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import BadInput, shown
from .importing import OWN_FOLDERS_FILE
from .registry import spec_of

# A spec, a class, a factory, or an instance to copy.
Bot = Any


def name_of(bot: Bot) -> str:
    """A spec is its own name, but for one that names a class, or a file that holds one bot."""
    if isinstance(bot, str | os.PathLike):
        text = os.fspath(bot).strip()
        spec = spec_of(text)
        if spec.kind == "file" and not spec.name:
            return _name_of_file(Path(spec.where)) + text[len(spec.where) :]
        if spec.parameters.get("file") == text:  # a saved chart
            return Path(text).stem
        return text[len(spec.where) + 1 :] if spec.name else text
    if isinstance(bot, partial):
        settings = ",".join(f"{key}={shown(value)}" for key, value in bot.keywords.items())
        return name_of(bot.func) + (f":{settings}" if settings else "")
    return str(getattr(bot, "__name__", type(bot).__name__))


def _name_of_file(path: Path) -> str:
    return path.absolute().parent.name if path.name.lower() == OWN_FOLDERS_FILE else path.stem


def by_name(bots: Iterable[Bot] | Mapping[str, Bot]) -> dict[str, Bot]:
    """Bots from a list or a dict. A repeated name gets `#2`, `#3`."""
    named: dict[str, Bot] = {}
    for name, bot in with_given_names(bots):
        named[unused_name(name or name_of(bot), named)] = bot
    return named


def with_given_names(bots: Iterable[Bot] | Mapping[str, Bot]) -> list[tuple[str | None, Bot]]:
    """A name is given as a dict's key, or as `NAME=SPEC`."""
    if isinstance(bots, Mapping):
        if not all(isinstance(name, str) and name for name in bots):
            raise BadInput("the keys of a dict of bots are their names, and must be text")
        return list(bots.items())
    if isinstance(bots, str) or not isinstance(bots, Iterable):
        raise BadInput(f"expected a list, or a dict by name, not {shown(bots)}")
    return [_name_and_spec(bot) if isinstance(bot, str) else (None, bot) for bot in bots]


def _name_and_spec(text: str) -> tuple[str | None, str]:
    named = re.fullmatch(r"([^=:]*[^=:\s])\s*=(.+)", text.strip(), re.DOTALL)
    is_a_path = os.path.exists(text.partition(":")[0])  # noqa: PTH110
    return (named[1], named[2].strip()) if named and not is_a_path else (None, text)


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}#{copy}" if copy > 1 else name for copy in count(1))
    return next(each for each in numbered if each not in taken)
