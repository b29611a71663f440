"""Users' bots that are asked as if they were here, but think in a supervised worker."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple, Never

import attrs

from ..batch.bits import Floats, Ints
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..engine.view import View
from ..errors import AscenseurError, BadInput
from ..players.bidders import Bidder, BidderFailed, Estimator
from ..players.loading import is_built_in, load_bidder
from ..players.monitor import Monitor, reason_of
from ..players.names import Bot, name_of
from ..players.seats import BotSeats, Seats
from ..players.values import rollout_of
from ..reporting.views import describe
from .heartbeat import FIRST_MOVE, MOVE, STARTING_UP, WHOLE_BATCH, Heartbeat, HeartbeatMonitor
from .jobs import Notify, WorkerLost, checked_timeout
from .packing import received, sendable
from .supervisor import Supervisor

Loader = Callable[[Bot], Any]


class BotFailed(AscenseurError):
    """A bot raised, exited, hung or answered nonsense."""

    def __init__(self, name: str, reason: str, seat_id: int = WHOLE_BATCH) -> None:
        super().__init__(name, reason, seat_id)
        self.name, self.reason, self.seat_id = name, reason, seat_id
        self.view: View | None = None  # the one that it had, where that is known

    def __str__(self) -> str:
        position = f". {describe(self.view)}" if self.view else ""
        return f"{self.name} failed: {self.reason}{position}"


class Host:
    """Gives out bots and bidders. Users' ones share a worker, which starts when first needed.

    Without a `move_timeout` there is no worker, and built-in ones never have one.
    """

    def __init__(self, move_timeout: float | None = None) -> None:
        self._job = _Hosting(checked_timeout(move_timeout))
        self._supervisor: Supervisor | None = None
        self._numbers = count()

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._supervisor:
            self._supervisor.close()

    def seats(self, bot: Bot, name: str | None = None) -> Seats:
        return self._seats(BotSeats.of, bot, name)

    def rollout(self, bot: Bot) -> Seats:
        """`bot`, or the bot that it rolls out with if it searches."""
        return self._seats(_rollout_seats, bot, None)

    def bidder(self, bidder: Any) -> Estimator:
        if self._stays_here(bidder):
            return load_bidder(bidder)
        return _HostedBidder(self._guest(load_bidder, bidder, name_of(bidder)))

    def _seats(self, load: Loader, bot: Bot, name: str | None) -> Seats:
        if is_built_in(bot):
            built_in: Seats = load(bot)
            return built_in
        name = name or name_of(bot)
        if self._stays_here(bot):
            return _BlamedSeats(partial(_call, load(bot), name, Monitor()))
        return _BlamedSeats(self._guest(load, bot, name))

    def _stays_here(self, bot: Bot) -> bool:
        return self._job.move_timeout is None or is_built_in(bot)

    def _guest(self, load: Loader, bot: Bot, name: str) -> Callable[..., Any]:
        supervisor = self._supervisor = self._supervisor or Supervisor(self._job)
        guest = _Guest(next(self._numbers), name, load, sendable(name, bot))
        supervisor(_Request(guest))  # so that one that cannot be loaded is refused at once
        return lambda method, *arguments: supervisor(_Request(guest, method, arguments))


class _BlamedSeats:
    """A user's bot, whose failure comes out with its name and its position."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call
        self.learns, self.answers_in_batches = call("traits")

    def new_games(self) -> None:
        self._call("new_games")

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints:
        moves: Ints = self._with_position("act", views, seat_ids)
        return moves

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None:
        self._with_position("round_over", views, seat_ids)

    def _with_position(self, method: str, views: ViewBatch, seat_ids: Ints | None) -> Any:
        try:
            return self._call(method, views, seat_ids)
        except BotFailed as failed:
            if (row := failed.seat_id) != WHOLE_BATCH:
                failed.view = view_at(
                    views, row if seat_ids is None else seat_ids.tolist().index(row)
                )
            raise


class _HostedBidder:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def estimates(self, views: ViewBatch) -> Floats:
        try:
            estimates: Floats = self._call("estimates", views)
        except BotFailed as failed:
            raise BidderFailed(failed.reason, view_at(views, max(failed.seat_id, 0))) from None
        return estimates


def _rollout_seats(bot: Bot) -> BotSeats:
    return BotSeats.of(rollout_of(bot))


class _Guest(NamedTuple):
    number: int
    name: str
    load: Loader
    bot: Bot


class _Request(NamedTuple):
    guest: _Guest
    method: str = ""  # none, to load it only
    arguments: tuple[Any, ...] = ()


@attrs.frozen
class _Hosting:
    move_timeout: float | None

    def start(self, heartbeat: Heartbeat, notify: Notify) -> Callable[[_Request], Any]:
        loaded: dict[int, Any] = {}
        called: set[tuple[int, bool]] = set()  # (guest, is bidding)
        monitor = HeartbeatMonitor(heartbeat)

        def answer(request: _Request) -> Any:
            guest, method, arguments = request
            with heartbeat.listening():
                if guest.number not in loaded:
                    heartbeat.calling(STARTING_UP, guest.number)
                    loaded[guest.number] = guest.load(received(guest.bot))
                phase = guest.number, bool(arguments and arguments[0].is_bidding.any())
                heartbeat.calling(MOVE if phase in called else FIRST_MOVE, guest.number)
                called.update([phase] if arguments else [])
                return method and _call(
                    loaded[guest.number], guest.name, monitor, method, *arguments
                )

        return answer

    def after_loss(self, request: _Request, lost: WorkerLost) -> Never:
        if not request.method:
            raise BadInput(f"cannot create the bot {request.guest.name}: {lost.message}")
        raise BotFailed(request.guest.name, lost.message, lost.reading.seat_id)


def _call(bot: Any, name: str, monitor: Monitor, method: str, *arguments: Any) -> Any:
    if method == "traits":
        return bot.learns, bot.answers_in_batches
    monitor.thinking[0] = WHOLE_BATCH
    try:
        return getattr(bot, method)(*arguments, *[monitor] * bool(arguments))
    except BidderFailed as failed:
        if isinstance(bot, Bidder):
            raise
        raise BotFailed(name, failed.reason, monitor.thinking[0]) from failed
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and not isinstance(monitor, HeartbeatMonitor):
            raise
        raise BotFailed(name, reason_of(error), monitor.thinking[0]) from error
