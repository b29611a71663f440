"""What bots are called."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from ..errors import BadInput, shown
from .specs import OWN_FOLDERS_FILE, PROGRAM_FILE, spec_of

# A spec, a class, a factory, or an instance to copy.
Bot = Any


def name_of(bot: Bot) -> str:
    """Give the name that a bot goes by, if it is given none."""
    if isinstance(bot, str | os.PathLike):
        return _name_of_spec(os.fspath(bot).strip())
    if isinstance(bot, partial):
        settings = ",".join(f"{key}={shown(value)}" for key, value in bot.keywords.items())
        return name_of(bot.func) + (f":{settings}" if settings else "")
    return str(getattr(bot, "__name__", type(bot).__name__))


def _name_of_spec(text: str) -> str:
    """Shorten a spec to its class or its file's name, and keep its parameters."""
    spec = spec_of(text)
    after_the_place = text[len(spec.where) :]
    if spec.kind in ("file", "program") and not spec.name:
        return place_named_by(Path(spec.where)).name + after_the_place
    if spec.parameters.get("file") == text:  # a saved chart
        return Path(text).stem
    return after_the_place.removeprefix(":") if spec.name else text


def place_named_by(file: Path) -> Path:
    """Give the path that a bot's `file` is known by: without its suffix, or else its folder's."""
    path = Path(os.path.abspath(file.expanduser()))  # noqa: PTH100  which also resolves ".."
    if path.name.lower() in (OWN_FOLDERS_FILE, PROGRAM_FILE):
        return path.parent
    return path.with_name(path.stem)


class Naming(NamedTuple):
    """A bot's name before clashes are settled, and a path that can tell it from a namesake."""

    name: str
    place: Path | None = None  # None for a name that was given, or a bot without a file

    @classmethod
    def of(cls, given_name: str | None, bot: Bot) -> "Naming":
        """Give the naming of `bot`, which keeps its `given_name` if it has one."""
        if given_name:
            return cls(given_name)
        if isinstance(bot, str | os.PathLike):
            spec = spec_of(bot)
            if spec.kind in ("file", "program"):
                return cls(name_of(bot), place_named_by(Path(spec.where)))
        return cls(name_of(bot))


def distinct_names(namings: Sequence[Naming]) -> list[str]:
    """Give each bot a name of its own."""
    # Namesakes from different files get as much of their paths as tells them apart, as in
    # `main/my_bot` and `test/my_bot`. Any others get `#2`, `#3`.
    places_by_name: dict[str, set[Path]] = defaultdict(set)
    for name, place in namings:
        if place:
            places_by_name[name].add(place)
    names: list[str] = []
    for name, place in namings:
        if place and len(places_by_name[name]) > 1:
            name = _with_its_place(name, place, places_by_name[name])
        names.append(unused_name(name, names))
    return names


def _with_its_place(name: str, place: Path, all_places: set[Path]) -> str:
    """Qualify `name` with the shortest ending of `place` that sets all the places apart."""
    length = 1
    while len({each.parts[-length:] for each in all_places}) < len(all_places):
        length += 1
    ending = Path(*place.parts[-length:]).as_posix()
    if length > 1 and name.partition(":")[0] == place.name:
        return ending + name.removeprefix(place.name)
    return f"{ending}:{name}"  # it goes by its class


def is_list_like(given: object) -> TypeGuard[Sequence[Any]]:
    """Say whether an argument is a sequence of bots or rules. Text is a single spec."""
    return isinstance(given, Sequence) and not isinstance(given, str | bytes)


def by_name(bots: Iterable[Bot] | Mapping[str, Bot]) -> dict[str, Bot]:
    """Give the bots of a list or a dict, each under a name of its own."""
    given = with_given_names(bots)
    names = distinct_names([Naming.of(name, bot) for name, bot in given])
    return {name: bot for name, (_, bot) in zip(names, given, strict=True)}


def with_given_names(bots: Iterable[Bot] | Mapping[str, Bot]) -> list[tuple[str | None, Bot]]:
    """List the bots, each after any name that it was given, as a dict's key or `NAME=SPEC`."""
    if isinstance(bots, Mapping):
        if not all(isinstance(name, str) and name for name in bots):
            raise BadInput("the keys of a dict of bots are their names, and must be text")
        return list(bots.items())
    if isinstance(bots, str) or not isinstance(bots, Iterable):
        raise BadInput(f"expected a list, or a dict by name, not {shown(bots)}")
    return [_name_and_spec(bot) if isinstance(bot, str) else (None, bot) for bot in bots]


def _name_and_spec(text: str) -> tuple[str | None, str]:
    """Split `NAME=SPEC`. Any other text, or an existing path with a `=` in it, has no name."""
    named = re.fullmatch(r"([^=:]*[^=:\s])\s*=(.+)", text.strip(), re.DOTALL)
    is_a_path = os.path.exists(text.partition(":")[0])  # noqa: PTH110
    return (named[1], named[2].strip()) if named and not is_a_path else (None, text)


def unused_name(name: str, taken: Container[str]) -> str:
    """Give `name`, or the first of `name#2`, `name#3` and so on that is not `taken`."""
    numbered = (f"{name}#{copy}" if copy > 1 else name for copy in count(1))
    return next(each for each in numbered if each not in taken)
