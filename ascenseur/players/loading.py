"""From anything that stands for a bot or a bidder to a working one."""

from __future__ import annotations

import copy
import inspect
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial, wraps
from typing import Any, Protocol

import attrs

from ..engine.player import Player, is_player, plays_in_batches
from ..errors import BadInput, shown
from .bidders import Bidder
from .bot_folder import BotFolder
from .external import ExternalBot, Program, program_described_by
from .failures import blamed_on
from .names import Bot, name_of
from .registry import (
    BIDDERS,
    BOTS,
    find_target,
    imported_file,
    keyword_arguments,
    parameters_of,
    registered,
    spec_of,
)
from .specs import Spec

Factory = Callable[[], Any]


class LoadedBot(Player, Protocol):
    """This is a bot whose class is known only at run time. Its moves have their types."""

    act: Any  # of a vectorised bot only

    def __getattr__(self, name: str) -> Any:
        """Give whatever else its class has."""


def load_bot(spec: Bot) -> LoadedBot:
    """Make a new player, whose `bid` and `play` may be called in this process.

    Args:
        spec: A spec such as `montecarlo:samples=500`, or a class, a factory or a player to copy.

    Returns:
        The player. One that has only `act` is given `bid` and `play`.

    Raises:
        BadInput: `spec` names no bot, or the bot does not load.
    """
    factory = factory_of(spec)
    with (folder := folder_of(spec)):
        player: LoadedBot = as_player(new_player(factory, name_of(spec)))
    if _file_spec(spec):
        kind = _called_in(folder, type(player), plays_in_batches(player))  # type: ignore[arg-type]
        object.__setattr__(player, "__class__", kind)
    return player


def as_player(player: Any) -> Any:
    """`player`, with `bid` and `play` added if it has only `act`."""
    if hasattr(player, "bid") and hasattr(player, "play"):
        return player
    from ..batch.player import OneAtATime  # a plain bot's process never loads the compiler

    return OneAtATime(player)


def folder_of(bot: Bot) -> AbstractContextManager[None]:
    """To be entered around every call of the bot. A file's is made as it is imported."""
    if is_built_in(bot):
        return nullcontext()
    return imported_file(spec).folder if (spec := _file_spec(bot)) else BotFolder()


def _file_spec(bot: Bot) -> Spec | None:
    spec = spec_of(bot) if isinstance(bot, str | os.PathLike) else None
    return spec if spec and spec.kind == "file" else None


@cache
def _called_in(folder: BotFolder, kind: type, in_batches: bool) -> type:
    """A subclass whose moves are made in the bot's folder, whoever asks for them."""
    names = ["bid", "play", "round_over", *["act"] * in_batches]

    def method(name: str) -> Any:
        bound = inspect.getattr_static(kind, name).__get__  # which serves static methods too
        return _within(folder, lambda self, *views, **named: bound(self, kind)(*views, **named))

    moves = {name: method(name) for name in names if hasattr(kind, name)}
    return type(kind.__name__, (kind,), moves | {"__slots__": (), "__module__": kind.__module__})


def _within(folder: AbstractContextManager[None], function: Callable[..., Any]) -> Any:
    @wraps(function)
    def called(*arguments: Any, **named: Any) -> Any:
        with folder:
            return function(*arguments, **named)

    return called


def new_player(factory: Factory, name: str) -> Any:
    """Call `factory`, and check that what it makes can play."""
    with blamed_on(f"cannot create the bot {name}"):
        player = factory()
    if not is_player(player):
        raise BadInput(
            f"{name} is not a bot: it needs the methods bid(view) and play(view), or act(views)"
        )
    return player


def factory_of(bot: Bot) -> Factory:
    """Something that makes a fresh player each time it is called."""
    if isinstance(bot, str | os.PathLike):
        return _factory_of_spec(spec_of(bot))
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
    if spec.kind == "program":
        return partial(ExternalBot, program_described_by(spec.where))
    target = find_target(spec, "bot", registered(BOTS))
    if "bidder" in spec.parameters and "bidder" not in parameters_of(target):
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


def with_bidder(player: Bot, bidder: Any) -> Pairing:
    """A bot that bids as `bidder` does and plays its cards as `player` does."""
    return Pairing(player, bidder)


@attrs.frozen
class Pairing:
    """A factory, so that it can go wherever a bot can."""

    player: Bot
    bidder: Any

    @property
    def __name__(self) -> str:
        return f"{name_of(self.player)}:bidder={name_of(self.bidder)}"

    def __call__(self) -> Any:
        from .pairing import paired

        return paired(load_bot(self.player), load_bidder(self.bidder))


def load_bidder(given: Any) -> Bidder:
    """From a spec, a function of a view or of a batch, or anything that stands for a bot."""
    bidder = _bidder_of_spec(os.fspath(given)) if isinstance(given, str | os.PathLike) else given
    folder = folder_of(given) if _file_spec(given) else None
    if _takes_a_view(bidder):
        ask, in_batches = bidder, hasattr(getattr(bidder, "func", bidder), "takes_batches")
    else:
        with blamed_on(f"cannot create the bidder {name_of(given)}"), folder or nullcontext():
            bot = bidder() if callable(bidder) and not _bids(bidder) else copy.deepcopy(bidder)
        if not _bids(bot):
            raise BadInput(f"{name_of(given)} is not a bidder: give a function of a view, or a bot")
        in_batches = plays_in_batches(bot) or not hasattr(bot, "bid")
        ask = bot.act if in_batches else bot.bid
    return Bidder(_within(folder, ask) if folder else ask, in_batches)


def _bids(thing: object) -> bool:
    return is_player(thing) or (not isinstance(thing, type) and hasattr(thing, "bid"))


def _takes_a_view(thing: Any) -> bool:
    if isinstance(thing, type) or _bids(thing) or not callable(thing):
        return False
    return any(
        each.default is each.empty
        and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        for each in parameters_of(thing).values()
    )


def _bidder_of_spec(text: str) -> Any:
    spec, known = spec_of(text), registered(BIDDERS, BOTS)
    if not spec.is_program and _takes_a_view(target := find_target(spec, "bidder", known)):
        return partial(target, **keyword_arguments(target, spec.parameters))
    return factory_of(text)


def definition_of(bot: Bot) -> type:
    while isinstance(bot, partial | Pairing):
        bot = bot.func if isinstance(bot, partial) else bot.player
    definition: type = bot if hasattr(bot, "__qualname__") else type(bot)
    return definition


def is_built_in(bot: Bot) -> bool:
    """Whether all its code is the project's own, which needs no process to contain it."""
    if not isinstance(bot, str):
        return False
    spec, known = spec_of(bot), registered(BIDDERS, BOTS)
    nested = [spec.parameters[key] for key in ("rollout", "bidder") if key in spec.parameters]
    is_ours = spec.where in known and known[spec.where].module.startswith("ascenseur.bots")
    return spec.kind == "registered" and is_ours and all(map(is_built_in, nested))
