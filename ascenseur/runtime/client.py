"""The one way to call a bot: a `BotClient` takes views and returns moves, wherever the bot lives.

    with BotPool(move_timeout=5) as pool:
        moves = pool.player("my_bot.py").act(views)

A built-in bot answers in this process. A user's bot gets a process of its own, under the pool's
limits. If that process is lost, the next question starts a new one.
"""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.player import illegal_rows
from ..batch.unpacking import packed, view_at
from ..batch.views import ViewBatch
from ..engine.view import View
from ..errors import AscenseurError, BadInput
from ..players.external import FLUSHING
from ..players.failures import WHOLE_BATCH, Failure
from ..players.files_used import FileRecorder, recording
from ..players.loading import is_built_in
from ..players.names import Bot, name_of
from ..players.specs import spec_of
from ..reporting.logs import Logs, Printed
from ..reporting.views import describe
from . import bot_process
from .bot_process import BotProcess, Launcher, Listeners, Lost, Refusal
from .heartbeat import count_compiling_as_start_up
from .packing import sendable
from .processes import Surroundings
from .protocol import Answer, BrokenReply, Question, Reply, Traits, answer_in, traits_in
from .seated_bot import Role
from .server import BotServer, Request
from .submissions import Submission
from .watchdog import DEFAULT_MOVE_TIMEOUT, Limits

FIRST_MOVE_SECONDS = 5.0  # added to a bot's first bid and first card, for whatever it loads then
_NO_MOVE = -1


class BotFailed(AscenseurError):
    """The bot `name` raised, exited, hung or answered nonsense, in the position `view`."""

    def __init__(self, name: str, reason: str, view: View | None = None) -> None:
        super().__init__(name, reason, view)
        self.name = name
        self.reason = reason
        self.view = view
        self.account = f"{reason}. {describe(view)}" if view else reason

    def __str__(self) -> str:
        return f"{self.name} failed: {self.account}"


class BotPool:
    """The bots of one piece of work. Closing the pool ends their processes.

    Args:
        move_timeout: The seconds that a user's bot may think about one move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold.
        in_process: Whether users' own bots stay in this process, where a debugger can reach them.
            A league's entrants never do.
        printed: Hears what the bots print. By default it goes to standard error.
        fresh: Whether bots start in a new interpreter with a different hash seed. The
            repeatability check uses this, so that a bot that depends on a set's order is caught.
        lets_bots_exit: Whether the bots' exit hooks run. Where a bot is only being tried out, they
            must not, or they would save its trial in place of its real games.
    """

    def __init__(
        self,
        move_timeout: float | None = None,
        memory_limit: float | None = None,
        *,
        in_process: bool = False,
        printed: Callable[[Printed], None] | None = None,
        fresh: bool = False,
        lets_bots_exit: bool = True,
    ) -> None:
        self._has_given_timeout = move_timeout is not None
        if move_timeout is None:
            move_timeout = DEFAULT_MOVE_TIMEOUT
        self.move_timeout = move_timeout
        self.limits = Limits(move_timeout, memory_limit)
        self.in_process = in_process
        self.printed = printed or Logs()
        self._fresh = fresh
        self._lets_bots_exit = lets_bots_exit
        self._surroundings = Surroundings()
        self._launcher: Launcher | None = None
        self._starting_lock = threading.Lock()
        self._is_closed = False
        count_compiling_as_start_up()

    def __enter__(self) -> BotPool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def player(self, bot: Bot, name: str | None = None, role: Role = "player") -> BotClient:
        """Load a bot.

        Args:
            bot: A spec, a class, a factory or an instance. One that cannot be sent to another
                process stays in this one, unless there is a time limit to hold it to.
            name: What messages call it.
            role: What it is wanted for.

        Returns:
            Its client.

        Raises:
            BadInput: It cannot be loaded.
        """
        name = name or name_of(bot)
        try:
            client = BotClient(self, bot, name, role)
        except BadInput as error:
            if self._has_given_timeout or isinstance(bot, str):
                raise
            warnings.warn(f"{name} runs in this process: {error.__cause__}", stacklevel=3)
            client = BotClient(self, bot, name, role, in_process=True)
        client.load()
        return client

    def rollout(self, bot: Bot) -> BotClient:
        """Load `bot`, or the bot that it rolls out with if it searches."""
        return self.player(bot, role="rollout")

    def bidder(self, bidder: Any) -> BotClient:
        """Load a bidding function, or a bot for its bids alone."""
        return self.player(bidder, role="bidder")

    def start_process(self, listeners: Listeners, submission: Submission | None) -> BotProcess:
        """Start a process for one of this pool's clients."""
        with self._starting_lock:
            if self._is_closed:
                raise AscenseurError("the run has ended")
            if not self._launcher:
                self._launcher = Launcher(self.limits, self._surroundings, self._fresh)
            return BotProcess(self._launcher, listeners, submission)

    def resident_bytes(self) -> float:
        """Give the memory that the bots' processes hold now."""
        return self._launcher.watchdog.resident_bytes() if self._launcher else 0.0

    def end_processes(self, clients: Iterable[BotClient]) -> None:
        """End the processes of some clients. Each gets a new one if it is asked again."""
        running = [client.take_process() for client in clients]
        bot_process.end_processes(list(filter(None, running)), self._lets_bots_exit)

    def close(self) -> None:
        """End every process. Another thread may be waiting for a bot."""
        with self._starting_lock:
            self._is_closed = True
        if self._launcher:
            self._launcher.close(self._lets_bots_exit)


class BotClient:
    """One bot in many seats.

    `act`, `estimates` and `round_over` raise `BotFailed` if it fails. A referee, which plays on
    after a failure and lets several bots think at once, uses `ask` and `hear`.

    Args:
        pool: What gives it processes, and limits.
        bot: A spec, a class, a factory, an instance or a `Submission`.
        name: What messages call it.
        role: What it is wanted for.
        in_process: Whether it stays in this process, whatever the pool's choice.
        used_file: Hears of each of the user's files that the bot imports or opens, with a hash of
            it, or with None if the bot writes it.
    """

    def __init__(
        self,
        pool: BotPool,
        bot: Bot,
        name: str,
        role: Role = "player",
        *,
        in_process: bool = False,
        used_file: Callable[[str, str | None], None] | None = None,
    ) -> None:
        self.name = name
        self.is_built_in = is_built_in(bot)
        self.traits = Traits(in_batches=False)  # until it has loaded
        self.seconds = 0.0  # of thinking
        self._pool = pool
        self._role = role
        self._submission = bot if isinstance(bot, Submission) else None
        stays_here = self.is_built_in or in_process or pool.in_process
        self.has_own_process = self._submission is not None or not stays_here
        self._set_bot(bot.entry if isinstance(bot, Submission) else bot)

        self._listeners = Listeners(
            lambda text: pool.printed(Printed(name, self._without_private_paths(text)))
        )
        self._recorder = None
        if used_file:
            self._listeners = Listeners(self._listeners.printed, used_file)
            self._recorder = FileRecorder(used_file)
        self._local_server = BotServer()
        self._process: BotProcess | None = None
        self._copy_folder: Path | None = None  # a confined entrant's latest private copy
        self._phases_seen: set[str] = set()  # which of "bidding" and "play" this process has met
        # A process lost between moves. The next `hear` raises it, so that a move takes the blame.
        self._unreported_loss: Lost | None = None

    @property
    def answers_in_batches(self) -> bool:
        return self.traits.in_batches

    @property
    def learns(self) -> bool:
        return self.traits.learns

    def load(self, seconds: float | None = None, instead: Bot = None) -> None:
        """Load the bot.

        Args:
            seconds: The time allowed, if not the usual time for starting up.
            instead: A variant of the bot, to take its place in the same process.

        Raises:
            BadInput: It cannot be loaded.
        """
        if instead is not None:
            self._set_bot(instead)
        self.start_loading(seconds)
        self.finish_loading()

    def start_loading(self, seconds: float | None = None) -> None:
        """Do the first half of `load`, so that several bots can load at once."""
        self._send(Request("load", (self._bot, self.name, self._role)), seconds)

    def finish_loading(self) -> None:
        """Do the second half of `load`."""
        self.traits = self._loading_result(traits_in)
        if self.is_built_in:
            self._recorder = None  # it has read its weights, and recording would slow its moves

    def fingerprint(self, seconds: float | None = None) -> dict[str, str]:
        """Give the settings of a user's own bot, or raise `BadInput` if it cannot be loaded."""
        self._send(Request("fingerprint", (self._bot,)), seconds)
        return dict(self._loading_result(lambda reply: reply.content))

    def holds_a_bot(self, seconds: float) -> bool:
        """Say whether the file defines a bot, or raise `BadInput` if it cannot be imported."""
        self._send(Request("holds_a_bot", (self._bot,)), seconds)
        return bool(self._loading_result(lambda reply: reply.content))

    def new_games(self) -> None:
        """Give a plain bot new instances, and wait for all that it has printed so far."""
        if self.has_own_process and not self._process:
            return
        try:
            self._send(Request("new_games"))
            self._receive(lambda reply: None)
        except Lost as lost:
            self._unreported_loss = lost

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints:
        """Give a legal move for each row. Without `seat_ids`, one instance answers for all."""
        return moves_of(self._answer_or_raise("act", views, seat_ids))

    def estimates(self, views: ViewBatch) -> Floats:
        """Give a bidder's estimates, or a bot's chances of each move, for each row."""
        return np.array(self._answer_or_raise("act", views, seat_ids=None).values, np.float64)

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None:
        """Show finished rounds to the instances of a bot that learns."""
        if self.learns:
            self._answer_or_raise("round_over", views, seat_ids)

    def ask(
        self,
        method: str,
        views: ViewBatch,
        seat_ids: Ints | None,
        max_failures: int,
        row_by_row: bool = False,
    ) -> None:
        """Start the bot on a `Question` with these fields. `hear` waits for its answer."""
        if self.has_own_process and not self._process and not self._unreported_loss:
            self._load_again()
        if self._unreported_loss:
            return
        self._asked_views = views
        if self.traits.in_batches:
            no_seat_ids = b""  # a batch bot has one instance for all its seats
            question = Question(method, views, no_seat_ids, max_failures, row_by_row)
        else:
            ids = np.zeros(len(views), np.int64) if seat_ids is None else seat_ids.astype(np.int64)
            question = Question(method, packed(views), ids.tobytes(), max_failures)
        self._send(Request("answer", tuple(question)), self._seconds_per_move(views), len(views))
        self._asked_method = method

    def hear(self) -> Answer:
        """Wait for the answer to the last question, or raise `Lost`."""
        if self._unreported_loss:
            lost = self._unreported_loss
            self._unreported_loss = None
            raise lost
        answer: Answer = self._receive(self._checked_answer)
        self.seconds += answer.seconds
        return answer

    def take_process(self) -> BotProcess | None:
        """Hand over the process, if there is one, for the pool to end it."""
        process = self._process
        self._process = None
        self._phases_seen = set()
        return process

    def close(self) -> None:
        """End the bot's process. It gets a new one if it is asked again."""
        self._pool.end_processes([self])

    def _set_bot(self, bot: Bot) -> None:
        self._bot = sendable(self.name, bot) if self.has_own_process else bot

    def _load_again(self) -> None:
        try:
            self.load()
        except BadInput as error:
            self.close()
            self._unreported_loss = Lost(Failure(row=0, kind="died", message=str(error)))

    def _loading_result(self, read: Callable[[Reply], Any]) -> Any:
        try:
            return self._receive(read)
        except Lost as lost:
            raise BadInput(f"cannot create the bot {self.name}: {lost.failure.message}") from None

    def _seconds_per_move(self, views: ViewBatch) -> float:
        """Give the time limit for a move. A process gets longer for its first bid and card."""
        seconds = self._pool.move_timeout
        if self.has_own_process and self._phases_seen != {"bidding", "play"}:
            phase = "bidding" if views.is_bidding.any() else "play"
            if phase not in self._phases_seen:
                self._phases_seen.add(phase)
                seconds += FIRST_MOVE_SECONDS
        return seconds

    def _answer_or_raise(self, method: str, views: ViewBatch, seat_ids: Ints | None) -> Answer:
        """Ask and hear, and raise at the first failure."""
        self.ask(method, views, seat_ids, max_failures=1)
        try:
            answer = self.hear()
        except Lost as lost:
            answer = Answer(values=np.empty(0), failures=[lost.failure], seconds=0.0)
        if not answer.failures:
            return answer
        failure = answer.failures[0]
        is_for_debugging = self.is_built_in or self._pool.in_process
        if failure.error and is_for_debugging and self._role != "bidder":
            raise failure.error
        view = None if failure.row == WHOLE_BATCH else view_at(views, failure.row)
        raise BotFailed(self.name, failure.reason, view) from failure.error

    def _send(self, request: Request, seconds: float | None = None, rows: int = 0) -> None:
        if not self.has_own_process:
            self._local_request = request
            return
        if not self._process:
            self._process = self._pool.start_process(self._listeners, self._submission)
            if self._process.private_copy:
                self._copy_folder = self._process.private_copy.folder
        self._request_rows = rows
        self._process.send(request, seconds or bot_process.START_UP_SECONDS, rows)

    def _receive(self, read: Callable[[Reply], Any]) -> Any:
        """Give the result of the last request. `read` takes it out of a process's reply."""
        if not self.has_own_process:
            with recording(self._recorder) if self._recorder else nullcontext():
                return self._local_server.handle(self._local_request)
        process = self._process
        if not process:
            raise AscenseurError("the run has ended")
        try:
            try:
                return read(process.receive())
            except Refusal as refusal:
                if not process.is_loading:
                    process.reject_reply()
                raise BadInput(self._without_private_paths(str(refusal))) from None
            except BrokenReply:
                process.reject_reply()
        except Lost as lost:
            self.take_process()
            raise Lost(self._with_row_and_advice(lost.failure)) from None

    def _with_row_and_advice(self, failure: Failure) -> Failure:
        """Give the failure of a lost process a row that exists, and any advice that applies."""
        if not WHOLE_BATCH <= failure.row < self._request_rows:
            failure = failure._replace(row=WHOLE_BATCH)
        is_program = isinstance(self._bot, str) and spec_of(self._bot).is_program
        if failure.kind == "timeout" and is_program:
            return failure._replace(message=f"{failure.message}. {FLUSHING}")
        return failure

    def _checked_answer(self, reply: Reply) -> Answer:
        answer = answer_in(reply, self._request_rows)
        if not self._submission:
            return answer
        answer.failures[:] = [
            failure._replace(
                message=self._without_private_paths(failure.message),
                traceback=self._without_private_paths(failure.traceback),
            )
            for failure in answer.failures
        ]
        if self._asked_method == "act":
            return _with_legal_moves(answer, self._asked_views)
        return answer

    def _without_private_paths(self, text: str) -> str:
        """Name an entrant's files as its author knows them, and not by their private copies."""
        if not self._copy_folder:
            return text
        return text.replace(f"{self._copy_folder}{os.sep}", "")


def moves_of(answer: Answer) -> Ints:
    """Give the moves of `answer`, by row."""
    return np.asarray(answer.values, np.int64)


def _with_legal_moves(answer: Answer, views: ViewBatch) -> Answer:
    """Check an entrant's moves again, and add a failure for each illegal one that lacks it."""
    # Its own process has checked its moves already, but an entrant can tamper with that check.
    values = answer.values
    if values.ndim != 1 or values.dtype.kind != "i" or len(values) > len(views):
        raise BrokenReply
    moves = np.full(len(views), _NO_MOVE, np.int64)
    moves[: len(values)] = values
    failed = {failure.row for failure in answer.failures}
    more_failures = [
        Failure(row, "illegal", "its process gave no legal move")
        for row in illegal_rows(views.legal, moves).tolist()
        if row not in failed
    ]
    return Answer(moves, answer.failures + more_failures, answer.seconds)
