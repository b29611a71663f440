"""From anything that stands for a bot or a bidder to a working one."""

import copy
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from ..batch.player import as_player, plays_in_batches
from ..engine.player import is_player
from ..errors import BadInput, shown
from .bidders import Bidder
from .external import ExternalBot, Program
from .importing import blamed_on
from .names import Bot, name_of
from .pairing import paired
from .registry import (
    BIDDERS,
    BOTS,
    find_target,
    imported_file,
    keyword_arguments,
    parameters_of,
    registered,
)
from .specs import Spec, parse_spec
from .surroundings import Surroundings

Factory = Callable[[], Any]


def load_bot(spec: Bot) -> Any:
    """A new player from a spec such as `montecarlo:samples=500`, a class, a factory or a player."""
    _allow_late_imports(spec)
    factory = factory_of(spec)
    with surroundings_of(spec):
        return as_player(new_player(factory, name_of(spec)))


def surroundings_of(bot: Bot) -> AbstractContextManager[None]:
    """To be entered around every call of the bot. A file's are made as it is imported."""
    if is_built_in(bot):
        return nullcontext()
    return imported_file(spec).surroundings if (spec := _file_spec(bot)) else Surroundings()


def _file_spec(bot: Bot) -> Spec | None:
    if not isinstance(bot, str | os.PathLike):
        return None
    spec = parse_spec(os.fspath(bot), tuple(registered(BIDDERS, BOTS)))
    return spec if spec.kind == "file" else None


def _allow_late_imports(bot: Bot) -> None:
    """A bare player is called outside its surroundings, where it may still import a helper."""
    spec = _file_spec(bot)
    if spec and (folder := str(Path(spec.where).expanduser().resolve().parent)) not in sys.path:
        sys.path.append(folder)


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


def with_bidder(player: Bot, bidder: Any) -> "Pairing":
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
        player = new_player(factory_of(self.player), name_of(self.player))
        return paired(player, load_bidder(self.bidder))


def load_bidder(bidder: Any) -> Bidder:
    """From a spec, a function of a view or of a batch, or anything that stands for a bot."""
    name = name_of(bidder)
    _allow_late_imports(bidder)
    if isinstance(bidder, str | os.PathLike):
        bidder = _bidder_of_spec(os.fspath(bidder))
    if _takes_a_view(bidder):
        return Bidder(bidder, hasattr(getattr(bidder, "func", bidder), "takes_batches"))
    with blamed_on(f"cannot create the bidder {name}"):
        bot = bidder() if callable(bidder) and not _bids(bidder) else copy.deepcopy(bidder)
    if not _bids(bot):
        raise BadInput(f"{name} is not a bidder: give a function of a view, or a bot")
    return Bidder(bot.act, True) if plays_in_batches(bot) else Bidder(bot.bid, False)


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
    known = registered(BIDDERS, BOTS)
    spec = parse_spec(text, tuple(known))
    if spec.kind != "exec" and _takes_a_view(target := find_target(spec, "bidder", known)):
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
    known = registered(BIDDERS, BOTS)
    spec = parse_spec(bot, tuple(known))
    nested = [spec.parameters[key] for key in ("rollout", "bidder") if key in spec.parameters]
    is_ours = spec.where in known and known[spec.where].module.startswith("ascenseur.bots")
    return spec.kind == "registered" and is_ours and all(map(is_built_in, nested))
