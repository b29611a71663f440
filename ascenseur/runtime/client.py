"""The one way to call a bot: a `BotClient` takes views and returns moves."""

from __future__ import annotations

import math
import threading
import warnings
from array import array
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.unpacking import packed, view_at
from ..batch.views import ViewBatch
from ..engine.view import View
from ..errors import AscenseurError, BadInput
from ..players.external import FLUSHING
from ..players.failures import WHOLE_BATCH, Failure
from ..players.files_used import FilesUsed, recording
from ..players.loading import is_built_in
from ..players.names import Bot, name_of
from ..players.pulse import notice_compiling
from ..players.seats import Answer, Question, Traits
from ..reporting.logs import Logs, Printed
from ..reporting.views import describe
from . import bot_process
from .attending import Attendant
from .bot_process import BotProcess, BotProcesses, Lost
from .jobs import Limits, Workplace
from .packing import sendable

FIRST_MOVE_SECONDS = 5.0  # added to a bot's first bid and first card, for whatever it loads then
_STARTING = threading.Lock()


class BotFailed(AscenseurError):
    """A bot raised, exited, hung or answered nonsense, in the position `view`."""

    def __init__(self, name: str, reason: str, view: View | None = None) -> None:
        super().__init__(name, reason, view)
        self.name, self.reason, self.view = name, reason, view
        self.account = f"{reason}. {describe(view)}" if view else reason

    def __str__(self) -> str:
        return f"{self.name} failed: {self.account}"


class BotPool:
    """Gives each user's bot a process, unless `apart` is false. Built-in ones never have one.

    One that asks bots `again` shares nothing with their earlier processes, not even a hash seed.
    """

    def __init__(
        self,
        move_timeout: float | None = None,
        memory_limit: float | None = None,
        *,
        apart: bool = True,
        printed: Callable[[Printed], None] | None = None,
        again: bool = False,
    ) -> None:
        self.limits, self.apart, self._again = Limits(move_timeout, memory_limit), apart, again
        self.printed, self._workplace = printed, Workplace()
        self._processes: BotProcesses | None = None
        self._is_closed = False
        notice_compiling()

    def __enter__(self) -> BotPool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        if self._processes:
            self._processes.close()

    @property
    def processes(self) -> BotProcesses:
        with _STARTING:
            if self._is_closed:
                raise AscenseurError("the run has ended")
            self._processes = self._processes or BotProcesses(
                self.limits, self._workplace, self._again
            )
            return self._processes

    def player(self, bot: Bot, name: str | None = None, role: str = "player") -> BotClient:
        """A loaded bot. One that cannot be sent stays here, if no time limit has to hold it."""
        name = name or name_of(bot)
        try:
            guest = BotClient(self, bot, name, role)
        except BadInput as error:
            if self.limits.move_timeout is not None or isinstance(bot, str):
                raise
            warnings.warn(f"{name} runs in this process: {error.__cause__}", stacklevel=3)
            guest = BotClient(self, bot, name, role, stays_here=True)
        guest.load()
        return guest

    def rollout(self, bot: Bot) -> BotClient:
        """`bot`, or the bot that it rolls out with if it searches."""
        return self.player(bot, role="rollout")

    def bidder(self, bidder: Any) -> BotClient:
        return self.player(bidder, role="bidder")


class BotClient:
    """A bot in many seats. `act` and the like raise `BotFailed`; a referee uses `ask` and `hear`.

    After a `Lost`, the next call starts a new process.
    """

    traits = Traits(in_batches=False)  # until it has loaded

    def __init__(
        self, pool: BotPool, bot: Bot, name: str, role: str = "player", stays_here: bool = False
    ):
        self.name, self.is_built_in, self._pool, self._role = name, is_built_in(bot), pool, role
        self.is_apart = pool.apart and not self.is_built_in and not stays_here
        self._lets_errors_out = self.is_built_in or not pool.apart
        self._bot = sendable(name, bot) if self.is_apart else bot
        self._here = Attendant()
        self._process: BotProcess | None = None
        self._phases: set[bool] = set()  # bidding and play, once this process has met them
        self._lost: Lost | None = None  # with no move to blame yet
        self.used: FilesUsed = {}
        self.seconds = 0.0  # of thinking
        self.records_files = False  # where it has no process, in which that costs nothing

    def load(self, seconds: float | None = None, instead: Bot = None) -> None:
        """`instead` is a variant of the bot, to take its place in the same process."""
        if instead is not None:
            self._bot = sendable(self.name, instead) if self.is_apart else instead
        self.traits = self.starting("load", self._bot, self.name, self._role, seconds=seconds)
        self.answers_in_batches, self.learns = self.traits.in_batches, self.traits.learns

    def starting(self, *message: Any, seconds: float | None = None) -> Any:
        """The answer to a message that loads the bot, or else an error that says why not."""
        try:
            self._send(message, seconds or bot_process.START_UP_SECONDS)
            return self._receive()
        except Lost as lost:
            raise BadInput(f"cannot create the bot {self.name}: {lost.failure.message}") from None

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process = None

    def new_games(self) -> None:
        try:
            if self._process or not self.is_apart:
                self._send(("new_games",), bot_process.START_UP_SECONDS)
                self._receive()
        except Lost as lost:
            self._lost = lost

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints:
        """A legal move for each row. Without `seat_ids`, one instance answers for all the rows."""
        return moves_of(self._answer("act", views, seat_ids))

    def estimates(self, views: ViewBatch) -> Floats:
        return np.asarray(self._answer("act", views, None).values, np.float64)

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None:
        if self.learns:
            self._answer("round_over", views, seat_ids)

    def ask(self, method: str, views: ViewBatch, seat_ids: Ints | None, *how: Any) -> None:
        """Start it on a `Question`, whose last fields are `how`."""
        seconds = self._pool.limits.move_timeout or math.inf
        if self.is_apart and not self._process and not self._lost:
            try:
                self.load()
            except BadInput as error:
                self.close()
                self._lost = Lost(Failure(0, "died", str(error)))
        if self._lost:
            return
        if len(self._phases) < 2 and (phase := bool(views.is_bidding.any())) not in self._phases:
            self._phases.add(phase)
            seconds += FIRST_MOVE_SECONDS
        if self.traits.in_batches:
            self._send(("answer", Question(method, views, (), *how)), seconds)
        else:
            ids = (
                bytes(len(views))
                if seat_ids is None
                else array("q", seat_ids.astype(np.int64).tobytes())
            )
            self._send(("answer", Question(method, packed(views), ids, *how)), seconds)

    def hear(self) -> Answer:
        if lost := self._lost:
            self._lost = None
            raise lost
        answer: Answer = self._receive()
        self.seconds += answer.seconds
        return answer

    def _answer(self, method: str, views: ViewBatch, seat_ids: Ints | None) -> Answer:
        self.ask(method, views, seat_ids, 1)
        try:
            answer = self.hear()
        except Lost as lost:
            answer = Answer((), [lost.failure], 0.0)
        for failure in answer.failures:
            if failure.error and self._role != "bidder" and self._lets_errors_out:
                raise failure.error
            view = None if failure.row == WHOLE_BATCH else view_at(views, failure.row)
            raise BotFailed(self.name, failure.reason, view) from failure.error
        return answer

    def _send(self, message: tuple[Any, ...], seconds: float) -> None:
        self._message = message
        if self.is_apart:
            if not self._process:
                name, printed = self.name, self._pool.printed or Logs()
                self._process = BotProcess(
                    self._pool.processes, self.used, lambda text: printed(Printed(name, text))
                )
            self._process.send(message, seconds)

    def _receive(self) -> Any:
        message, self._message = self._message, ()
        if not self._process:
            with recording(self.used) if self.records_files else nullcontext():
                return self._here(message)
        try:
            return self._process.receive()
        except Lost as lost:
            self._process, self._phases = None, set()
            if lost.failure.kind == "timeout" and str(self._bot).lstrip().startswith("exec:"):
                lost.failure = lost.failure._replace(message=f"{lost.failure.message}. {FLUSHING}")
            raise


def moves_of(answer: Answer) -> Ints:
    values = answer.values
    return np.asarray(np.frombuffer(values, np.int8) if type(values) is bytes else values, np.int64)
