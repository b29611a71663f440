"""One bot in many seats at once, in the process where the bot itself lives."""

from __future__ import annotations

from bdb import BdbQuit
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import Card
from ..engine.player import plays_in_batches
from ..engine.view import View
from ..players.failures import REPORTS_KEPT, STRIKES, STRIKING, WHOLE_BATCH, Failure, failure_of
from ..players.loading import as_player, factory_of, folder_of, load_bidder, new_player
from ..players.names import Bot
from .heartbeat import HEARTBEAT, ROW
from .protocol import Answer, Question, Traits

if TYPE_CHECKING:  # a plain bot's process never loads the compiler
    from ..batch.views import ViewBatch

# What a bot is wanted for. In the role "rollout", a bot that searches is replaced by its own
# rollout bot, since a search within a search takes hours. In the role "chances", a bot that has
# `move_chances` answers with those, and not with moves.
Role = Literal["player", "bidder", "rollout", "chances"]


class SeatedBot:
    """A loaded bot. A plain one has an instance for each seat id, and a batch bot one for all.

    Args:
        bot: A spec, a class, a factory or an instance.
        name: What errors call it.
        role: What it is wanted for.
        has_own_process: Whether Ctrl-C cannot reach it, so that any interrupt is its own doing.
    """

    def __init__(self, bot: Bot, name: str, role: Role, has_own_process: bool) -> None:
        self._has_own_process = has_own_process
        self._instances: list[Any] = []  # by seat id
        self._answer_batch: Callable[[ViewBatch], Any]
        self.folder: AbstractContextManager[None] = nullcontext()
        self._bidder = load_bidder(bot) if role == "bidder" else None
        if self._bidder:
            self._answer_batch = self._bidder.estimates
            self.traits = Traits(self._bidder.in_batches)
        else:
            self._load_player(bot, name, role)

    def new_games(self) -> None:
        """Forget the instances, so that each seat id gets a new one."""
        self._instances.clear()

    def answer(self, question: Question) -> Answer:
        """Show the bot the views of `question`. Whatever it raises becomes a `Failure`."""
        self._max_failures = question.max_failures
        self._failures: list[Failure] = []
        self._strikes = 0
        started = HEARTBEAT.thinking_clock()
        with self.folder:
            values = self._values(question)
        return Answer(values, self._failures, HEARTBEAT.thinking_clock() - started)

    def _load_player(self, bot: Bot, name: str, role: Role) -> None:
        factory = factory_of(bot)
        self._factory = factory
        self.folder = folder_of(bot)
        with self.folder:
            player = new_player(factory, name)
        self.traits = Traits(
            in_batches=plays_in_batches(player),
            learns=hasattr(player, "round_over"),
            is_repeatable=getattr(player, "repeatable", True) is not False,
        )
        if self.traits.in_batches:
            self._load_batch_player(player, role)
        elif not hasattr(player, "play"):
            self._factory = lambda: as_player(factory())

    def _load_batch_player(self, player: Any, role: Role) -> None:
        from ..batch.player import legal_moves_of
        from ..search.rollouts import Search

        if role == "rollout" and isinstance(getattr(player, "search", None), Search):
            player = player.search.rollout
            self.traits = self.traits._replace(gave_way=True)
        if role == "chances" and hasattr(player, "move_chances"):
            self._answer_batch = player.move_chances
            self.traits = self.traits._replace(states_chances=True)
        else:
            self._answer_batch = partial(legal_moves_of, player)

    def _values(self, question: Question) -> NDArray[Any]:
        views = question.views
        if self.traits.in_batches:
            values = self._batch_values(views, question.row_by_row)
            if self._bidder or self.traits.states_chances:
                return _as_floats(values)
            return np.asarray(values, np.int64)
        if self._bidder:
            return _as_floats(self._ask_each_row(self._bidder.estimate, views))
        seat_ids = memoryview(question.seat_ids).cast("q").tolist()
        if question.method == "act":
            return np.frombuffer(self._plain_moves(views, seat_ids), np.int8)
        self._ask_each_row(self._show_end_of_round, zip(views, seat_ids, strict=True))
        return np.empty(0, np.int8)

    def _batch_values(self, views: ViewBatch, row_by_row: bool) -> Any:
        """Ask a batch bot. A call that fails is made again row by row, to find those at fault."""
        batch_failure = None
        if not row_by_row:
            HEARTBEAT.cells[ROW] = WHOLE_BATCH
            try:
                return self._answer_batch(views)
            except BaseException as error:
                self._let_ctrl_c_through(error)
                batch_failure = failure_of(error)

        def answer_row(row: int) -> Any:
            return self._answer_batch(views[row : row + 1])[0]

        values = self._ask_each_row(answer_row, range(len(views)))
        if batch_failure and self._max_failures == 1 and not self._failures:
            self._failures.append(batch_failure)
        return values

    def _plain_moves(self, views: Iterable[View], seat_ids: Sequence[int]) -> bytes:
        """Ask a plain bot's instances. This is a tournament's hot loop, so it avoids calls."""
        moves: list[int] = []
        cells = HEARTBEAT.cells
        instances = self._instances
        missing = max(seat_ids, default=0) + 1 - len(instances)
        instances += [None] * missing
        for row, view in enumerate(views):
            cells[ROW] = row
            try:
                player = instances[seat_ids[row]]
                if player is None:
                    player = self._new_instance(seat_ids, row)
                cards = view.legal_cards
                if cards:
                    move = player.play(view)
                    if type(move) is not Card or move not in cards:
                        move = view.checked_card(move)
                else:
                    move = player.bid(view)
                    if type(move) is not int or move not in view.legal_bids:
                        move = view.checked_bid(move)
            except BaseException as error:
                if not self._goes_on_after(error, row):
                    break
                move = 0  # a placeholder, since the row has a failure
            moves.append(move)
        return bytes(moves)

    def _new_instance(self, seat_ids: Sequence[int], row: int) -> Any:
        """Make the instance for `row`, and those for the later rows while the clock is stopped."""
        instances = self._instances
        with HEARTBEAT.starting_up():
            instances[seat_ids[row]] = self._factory()
            with suppress(Exception, SystemExit):  # it will fail again in its own row
                for later_row in range(row + 1, len(seat_ids)):
                    HEARTBEAT.cells[ROW] = later_row
                    if instances[seat_ids[later_row]] is None:
                        instances[seat_ids[later_row]] = self._factory()
        HEARTBEAT.cells[ROW] = row
        return instances[seat_ids[row]]

    def _show_end_of_round(self, view_and_seat_id: tuple[View, int]) -> None:
        view, seat_id = view_and_seat_id
        if seat_id < len(self._instances) and self._instances[seat_id] is not None:
            self._instances[seat_id].round_over(view)

    def _ask_each_row(self, ask: Callable[[Any], Any], rows: Iterable[Any]) -> list[Any]:
        """Call `ask` with each of `rows`, and give its values, with 0 where it failed."""
        values: list[Any] = []
        for number, row in enumerate(rows):
            HEARTBEAT.cells[ROW] = number
            try:
                values.append(ask(row))
            except BaseException as error:
                if not self._goes_on_after(error, number):
                    break
                values.append(0)
        return values

    def _goes_on_after(self, error: BaseException, row: int) -> bool:
        """Record a failure, and say whether the next row should still be asked."""
        self._let_ctrl_c_through(error)
        with HEARTBEAT.starting_up():
            failure = failure_of(error, row, in_full=len(self._failures) < REPORTS_KEPT)
        self._failures.append(failure)
        if failure.kind in STRIKING:
            self._strikes += 1
        return len(self._failures) < self._max_failures and self._strikes < STRIKES

    def _let_ctrl_c_through(self, error: BaseException) -> None:
        if self._has_own_process:
            return
        if isinstance(error, KeyboardInterrupt):
            raise error
        if isinstance(error, BdbQuit):  # the author has quit the debugger, and so the run
            raise KeyboardInterrupt from None


def _as_floats(values: Any) -> NDArray[np.float64]:
    """Give a bot's estimates or chances as an array, or an empty one if they are not numbers."""
    try:
        return np.asarray(values, np.float64)
    except (ValueError, TypeError):
        return np.empty(0)
