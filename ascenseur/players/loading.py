"""From anything that stands for a bot to new players of it."""

import copy
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import attrs

from ..engine.errors import BadInput, shown
from .external import ExternalBot, Program
from .registry import BOTS, blamed_on, find_target, keyword_arguments, parameters_of, registered
from .specs import Spec, parse_spec

# A spec, a class, a factory, or an instance to copy.
Bot = Any
Factory = Callable[[], Any]


def load_bot(spec: Bot) -> Any:
    """A new player from a spec such as `montecarlo:samples=500`, a class, a factory or a player."""
    from .adapters import as_player

    return as_player(new_player(factory_of(spec), name_of(spec)))


def new_player(factory: Factory, name: str) -> Any:
    """Call `factory`, and check that what it makes can play."""
    with blamed_on(f"cannot create the bot {name}"):
        player = factory()
    if not is_player(player):
        raise BadInput(
            f"{name} is not a bot: it needs the methods bid(view) and play(view), or act(views)"
        )
    return player


def is_player(thing: object) -> bool:
    def has(method: str) -> bool:
        return callable(getattr(thing, method, None))

    return not isinstance(thing, type) and (has("act") or (has("bid") and has("play")))


def factory_of(bot: Bot) -> Factory:
    """Something that makes a fresh player each time it is called."""
    if isinstance(bot, str | os.PathLike):
        return _factory_of_spec(parse_spec(os.fspath(bot), tuple(registered(BOTS))))
    if is_player(bot):
        return partial(copy.deepcopy, bot)
    if callable(bot):
        factory: Factory = bot
        return factory
    raise BadInput(
        f"{shown(bot)} is not a bot: give a spec such as 'heuristic', or a class, a factory or an "
        "instance with the methods bid(view) and play(view), or act(views)"
    )


def _factory_of_spec(spec: Spec) -> Factory:
    if spec.kind == "exec":
        return partial(ExternalBot, Program(spec.where))
    target = find_target(spec, "bot", registered(BOTS))
    if "bidder" in spec.parameters and "bidder" not in parameters_of(target):
        from .pairing import with_bidder

        others = dict(spec.parameters)
        bidder = others.pop("bidder")
        return with_bidder(_factory_of_spec(attrs.evolve(spec, parameters=others)), bidder)
    if inspect.isfunction(target) and "view" in parameters_of(target):
        raise BadInput(
            f"{spec.name} is a bidder, not a whole bot; give it a card player, as in "
            f"heuristic:bidder={spec.where}:{spec.name}"
        )
    if not spec.parameters:
        return factory_of(target)
    if not callable(target):
        raise BadInput(f"{spec.name} is an instance, so it takes no parameters")
    return partial(target, **keyword_arguments(target, spec.parameters))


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
