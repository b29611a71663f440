"""Turning anything that stands for a bot or a bidder into a working one.

Each form is first made into a factory, which gives a fresh player at each call. A bot from a file
then has its methods wrapped, so that they run in its own folder and among its own modules.
"""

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
from .importing import find_target, imported_file
from .names import Bot, name_of
from .specs import BIDDERS, BOTS, Spec, keyword_arguments, parameters_of, registered, spec_of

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
    folder = folder_of(spec)
    with folder:
        player: LoadedBot = as_player(new_player(factory, name_of(spec)))
    if _file_spec(spec):
        subclass = _subclass_running_in(folder, type(player), plays_in_batches(player))  # type: ignore[arg-type]
        object.__setattr__(player, "__class__", subclass)  # which works for a frozen class too
    return player


def as_player(player: Any) -> Any:
    """Give `player`, with `bid` and `play` added if it has only `act`."""
    if hasattr(player, "bid") and hasattr(player, "play"):
        return player
    from ..batch.player import OneAtATime  # a plain bot's process never loads the compiler

    return OneAtATime(player)


def folder_of(bot: Bot) -> AbstractContextManager[None]:
    """Give the context to enter around every call of `bot`. For a file, this imports it."""
    if is_built_in(bot):
        return nullcontext()
    spec = _file_spec(bot)
    return imported_file(spec).folder if spec else BotFolder()


def _file_spec(bot: Bot) -> Spec | None:
    spec = spec_of(bot) if isinstance(bot, str | os.PathLike) else None
    return spec if spec and spec.kind == "file" else None


@cache
def _subclass_running_in(folder: BotFolder, bot_class: type, in_batches: bool) -> type:
    """Make a subclass whose moves are made in the bot's folder, whoever asks for them."""
    names = ["bid", "play", "round_over"]
    if in_batches:
        names.append("act")

    def wrapped(name: str) -> Any:
        original = inspect.getattr_static(bot_class, name)

        def method(self: Any, *arguments: Any, **named: Any) -> Any:
            bound = original.__get__(self, bot_class)  # which serves static methods too
            return bound(*arguments, **named)

        return _wrap_in_folder(folder, method)

    members = {name: wrapped(name) for name in names if hasattr(bot_class, name)}
    members |= {"__slots__": (), "__module__": bot_class.__module__}
    return type(bot_class.__name__, (bot_class,), members)


def _wrap_in_folder(folder: AbstractContextManager[None], function: Callable[..., Any]) -> Any:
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
    """Give a function that makes a fresh player of `bot`, or raise `BadInput` if it is no bot."""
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
    """Make a bot that bids as `bidder` does, and plays its cards as `player` does.

    Args:
        player: Any bot.
        bidder: A bidder's spec, a function from a view to a number, or any bot.

    Returns:
        A bot, which can go wherever a spec can.
    """
    return Pairing(player, bidder)


@attrs.frozen
class Pairing:
    """The factory of a bot that has one bot's card play and another's bids."""

    player: Bot
    bidder: Any

    @property
    def __name__(self) -> str:
        return f"{name_of(self.player)}:bidder={name_of(self.bidder)}"

    def __call__(self) -> Any:
        from .adapters import paired

        return paired(load_bot(self.player), load_bidder(self.bidder))


def load_bidder(given: Any) -> Bidder:
    """Make a bidder from a spec, a function of a view or of a batch, or any bot."""
    bidder = _bidder_of_spec(os.fspath(given)) if isinstance(given, str | os.PathLike) else given
    folder = folder_of(given) if _file_spec(given) else None
    if _takes_a_view(bidder):
        ask = bidder
        function = getattr(bidder, "func", bidder)  # inside any `partial`
        in_batches = hasattr(function, "takes_batches")
    else:
        with blamed_on(f"cannot create the bidder {name_of(given)}"), folder or nullcontext():
            is_factory = callable(bidder) and not _can_bid(bidder)
            bot = bidder() if is_factory else copy.deepcopy(bidder)
        if not _can_bid(bot):
            raise BadInput(f"{name_of(given)} is not a bidder: give a function of a view, or a bot")
        in_batches = plays_in_batches(bot) or not hasattr(bot, "bid")
        ask = bot.act if in_batches else bot.bid
    return Bidder(_wrap_in_folder(folder, ask) if folder else ask, in_batches)


def _can_bid(thing: object) -> bool:
    """Say whether `thing` is an instance that can bid."""
    return is_player(thing) or (not isinstance(thing, type) and hasattr(thing, "bid"))


def _takes_a_view(thing: Any) -> bool:
    """Say whether `thing` is a bidding function, which unlike a factory needs an argument."""
    if isinstance(thing, type) or _can_bid(thing) or not callable(thing):
        return False
    return any(
        each.default is each.empty
        and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        for each in parameters_of(thing).values()
    )


def _bidder_of_spec(text: str) -> Any:
    spec = spec_of(text)
    known = registered(BIDDERS, BOTS)
    if not spec.is_program:
        target = find_target(spec, "bidder", known)
        if _takes_a_view(target):
            return partial(target, **keyword_arguments(target, spec.parameters))
    return factory_of(text)


def definition_of(bot: Bot) -> type:
    """Give the class or the function behind a bot that is not a spec."""
    while isinstance(bot, partial | Pairing):
        bot = bot.func if isinstance(bot, partial) else bot.player
    definition: type = bot if hasattr(bot, "__qualname__") else type(bot)
    return definition


def is_built_in(bot: Bot) -> bool:
    """Say whether all of a bot's code is the project's own, which needs no process of its own."""
    if not isinstance(bot, str):
        return False
    spec = spec_of(bot)
    known = registered(BIDDERS, BOTS)
    nested = [spec.parameters[key] for key in ("rollout", "bidder") if key in spec.parameters]
    is_ours = spec.where in known and known[spec.where].module.startswith("ascenseur.bots")
    return spec.kind == "registered" and is_ours and all(map(is_built_in, nested))
