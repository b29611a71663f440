"""One bot in many seats at once."""

from typing import Any, Protocol

import numpy as np

from ..batch.bits import Ints
from ..batch.player import BatchPlayer, legal_moves_of, plays_in_batches
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine.cards import Card
from .loading import factory_of, new_player, surroundings_of
from .monitor import UNMONITORED, Monitor
from .names import Bot, name_of


class Seats(Protocol):
    """`BotSeats`, wherever the bot itself is."""

    learns: bool
    answers_in_batches: bool

    def new_games(self) -> None: ...

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints: ...

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None: ...


class BotSeats:
    """A seat id is any number that stands for a seat in a game.

    A plain player gets an instance for each seat id, and a batch player one for them all.
    """

    def __init__(self, bot: Bot, name: str) -> None:
        self._factory, self.surroundings = factory_of(bot), surroundings_of(bot)
        self._players: dict[int, Any] = {}
        with self.surroundings:
            first = new_player(self._factory, name)
        self.batch_player: BatchPlayer | None = first if plays_in_batches(first) else None
        self.answers_in_batches = self.batch_player is not None
        self.is_repeatable = getattr(first, "repeatable", True) is not False
        self.learns = self.batch_player is None and hasattr(first, "round_over")

    @classmethod
    def of(cls, bot: Bot) -> "BotSeats":
        return cls(bot, name_of(bot))

    def new_games(self) -> None:
        self._players.clear()

    def act(
        self, views: ViewBatch, seat_ids: Ints | None = None, monitor: Monitor = UNMONITORED
    ) -> Ints:
        """A legal move for each row. Without `seat_ids`, one instance answers for all the rows."""
        with self.surroundings:
            return self._act(views, seat_ids, monitor)

    def _act(self, views: ViewBatch, seat_ids: Ints | None, monitor: Monitor) -> Ints:
        if self.batch_player is not None:
            return legal_moves_of(self.batch_player, views)
        moves: list[int] = []
        players, thinking = self._players, monitor.thinking
        shown_as = range(len(views)) if seat_ids is None else seat_ids.tolist()
        seated = [0] * len(views) if seat_ids is None else shown_as
        rows = zip(unpacked(views), map(players.get, seated), shown_as, strict=True)
        for view, player, thinking[0] in rows:
            try:
                if player is None:
                    player = self._seat(seated[len(moves)], monitor)
                if cards := view.legal_cards:
                    move = player.play(view)
                    if type(move) is not Card or move not in cards:
                        move = view.checked_card(move)
                else:
                    move = player.bid(view)
                    if type(move) is not int or move not in view.legal_bids:
                        move = view.checked_bid(move)
            except BaseException as error:
                move = monitor.failed(len(moves), error)
            moves.append(move)
        return np.frombuffer(bytes(moves), np.int8).astype(np.int64)  # the quickest way

    def round_over(self, views: ViewBatch, seat_ids: Ints, monitor: Monitor = UNMONITORED) -> None:
        with self.surroundings:
            for row, (view, seat_id) in enumerate(
                zip(unpacked(views), seat_ids.tolist(), strict=True)
            ):
                monitor.thinking[0] = seat_id
                try:
                    if seat_id in self._players:
                        self._players[seat_id].round_over(view)
                except BaseException as error:
                    monitor.failed(row, error)

    def _seat(self, seat_id: int, monitor: Monitor) -> Any:
        player = self._players[seat_id] = monitor.create(self._factory)
        return player
