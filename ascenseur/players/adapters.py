"""Plain players in a batch, and batch players at the readable engine."""

from collections.abc import MutableSequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Ints
from ..batch.player import BatchBot, BatchPlayer, legal_moves_of
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine.cards import Card
from .loading import Bot, Factory, factory_of, name_of, new_player


def plays_in_batches(player: object) -> bool:
    """Whether `act` speaks for the player.

    It does not for a subclass of a batch bot that overrides `bid` or `play`, nor for a bot that
    must hear `round_over` at its own table.
    """
    if not hasattr(player, "act") or (hasattr(player, "round_over") and hasattr(player, "play")):
        return False
    for cls in type(player).__mro__:
        if "act" in vars(cls):
            return True
        if "bid" in vars(cls) or "play" in vars(cls):
            return False
    return True


class _OneAtATime(BatchBot):
    def __init__(self, player: BatchPlayer) -> None:
        self.player = player

    def act(self, views: ViewBatch) -> NDArray[Any]:
        return self.player.act(views)


def as_player(player: Any) -> Any:
    """`player`, with `bid` and `play` added if it has only `act`."""
    return player if hasattr(player, "bid") and hasattr(player, "play") else _OneAtATime(player)


class Watch:
    """Who is told what a bot is doing. This one lets every failure come straight out."""

    def __init__(self) -> None:
        self.thinking: MutableSequence[int] = [0]  # the chair whose move it is

    def starting_up(self) -> AbstractContextManager[object]:
        return nullcontext()

    def failed(self, row: int, error: BaseException) -> int:
        """The move to make for a row whose bot raised or moved illegally."""
        raise error


_UNWATCHED = Watch()


class Chairs:
    """One bot in many chairs, a chair being any number that stands for a seat in a game.

    A plain player gets an instance for each chair, and a batch player one for them all.
    """

    def __init__(self, factory: Factory, name: str) -> None:
        self._factory = factory
        self._players: dict[int, Any] = {}
        first = new_player(factory, name)
        self.batch_player: BatchPlayer | None = first if plays_in_batches(first) else None
        self.learns = self.batch_player is None and hasattr(first, "round_over")

    @classmethod
    def of(cls, bot: Bot) -> "Chairs":
        return cls(factory_of(bot), name_of(bot))

    def new_games(self) -> None:
        self._players.clear()

    def act(self, views: ViewBatch, chairs: Ints | None = None, watch: Watch = _UNWATCHED) -> Ints:
        """A legal move for each row. Without `chairs`, one instance answers for all the rows."""
        if self.batch_player is not None:
            return legal_moves_of(self.batch_player, views)
        moves: list[int] = []
        players, thinking = self._players, watch.thinking
        seated = [0] * len(views) if chairs is None else chairs.tolist()
        for view, chair in zip(unpacked(views), seated, strict=True):
            thinking[0] = chair
            try:
                player = players[chair] if chair in players else self._seat(chair, watch)
                if view.legal_bids:
                    move = player.bid(view)
                    if type(move) is not int or move not in view.legal_bids:
                        move = view.checked_bid(move)
                else:
                    move = player.play(view)
                    if type(move) is not Card or move not in view.legal_cards:
                        move = view.checked_card(move)
            except BaseException as error:
                move = watch.failed(len(moves), error)
            moves.append(move)
        return np.array(moves, np.int64)

    def round_over(self, views: ViewBatch, chairs: Ints, watch: Watch = _UNWATCHED) -> None:
        for row, (view, chair) in enumerate(zip(unpacked(views), chairs.tolist(), strict=True)):
            watch.thinking[0] = chair
            try:
                if chair in self._players:
                    self._players[chair].round_over(view)
            except BaseException as error:
                watch.failed(row, error)

    def _seat(self, chair: int, watch: Watch) -> Any:
        with watch.starting_up():
            player = self._players[chair] = self._factory()
        return player


def batch_player_of(bot: Bot) -> BatchPlayer:
    """Any bot as a batch player, for rollouts, in which no game has a past to remember."""
    chairs = Chairs.of(bot)
    return chairs if chairs.batch_player is None else chairs.batch_player
