"""One bot in many seats at once, in the process where the bot itself lives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..engine.cards import Card
from ..engine.player import plays_in_batches
from ..engine.view import View
from .failures import REPORTS_KEPT, STRIKES, STRIKING, WHOLE_BATCH, Failure, failure_of
from .loading import as_player, factory_of, folder_of, load_bidder, new_player
from .names import Bot
from .pulse import PULSE, ROW

if TYPE_CHECKING:  # a plain bot's process never loads the compiler
    from ..batch.bits import Ints
    from ..batch.views import ViewBatch


class Seats(Protocol):
    """A bot in many seats, wherever it is. A seat id is a small number for a seat of a game."""

    learns: bool
    answers_in_batches: bool

    def new_games(self) -> None: ...

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None: ...

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints: ...


class Traits(NamedTuple):
    in_batches: bool
    learns: bool = False  # it has `round_over`
    is_repeatable: bool = True  # or so it says
    gave_way: bool = False  # to its rollout bot
    states_chances: bool = False  # it answers with its `move_chances`, in place of moves


class Question(NamedTuple):
    method: str  # "act" or "round_over"
    views: Any  # a `ViewBatch` for a bot that answers in batches, and otherwise `View`s
    seat_ids: Sequence[int]
    patience: int  # the number of failures at which to stop
    row_by_row: bool = False


class Answer(NamedTuple):
    values: Any  # moves or estimates, by row. That of a failure means nothing
    failures: list[Failure]
    seconds: float


class SeatedBot:
    """A plain player gets an instance for each seat id, and a batch player one for them all."""

    interrupts: Any = KeyboardInterrupt  # what is never the bot's own doing

    def __init__(self, bot: Bot, name: str, role: str = "player") -> None:
        """As a "rollout", a search gives way to its rollout bot: one in another takes hours."""
        self._players: list[Any] = []  # by seat id
        self.folder: AbstractContextManager[None] = nullcontext()
        self._bidder = load_bidder(bot) if role == "bidder" else None
        if self._bidder:
            self._whole: Callable[[ViewBatch], Any] = self._bidder.estimates
            self.traits = Traits(self._bidder.in_batches)
            return
        self._factory, self.folder = factory_of(bot), folder_of(bot)
        with self.folder:
            first = new_player(self._factory, name)
        in_batches, learns = plays_in_batches(first), hasattr(first, "round_over")
        self.traits = Traits(in_batches, learns, getattr(first, "repeatable", True) is not False)
        if in_batches:
            from ..batch.player import legal_moves_of
            from ..search.rollouts import Search

            if role == "rollout" and isinstance(getattr(first, "search", None), Search):
                first, self.traits = first.search.rollout, self.traits._replace(gave_way=True)
            self._whole = partial(legal_moves_of, first)
            if role == "chances" and hasattr(first, "move_chances"):
                self._whole = first.move_chances
                self.traits = self.traits._replace(states_chances=True)
        elif not hasattr(first, "play"):
            factory = self._factory
            self._factory = lambda: as_player(factory())

    def new_games(self) -> None:
        self._players.clear()

    def answer(self, question: Question) -> Answer:
        method, views, seat_ids, self._patience, row_by_row = question
        self._failures: list[Failure] = []
        self._strikes, started = 0, PULSE.clock()
        with self.folder:
            if self.traits.in_batches:
                values = self._batch_answer(views, row_by_row)
            elif self._bidder:
                values = self._each(self._bidder.estimate, views)
            elif method == "act":
                values = self._moves(views, seat_ids)
            else:
                values = self._each(self._show_end, zip(views, seat_ids, strict=True))
        return Answer(values, self._failures, PULSE.clock() - started)

    def _batch_answer(self, views: ViewBatch, row_by_row: bool) -> Any:
        """A call that fails is made again row by row, to find the rows at fault."""
        whole_failure = None
        if not row_by_row:
            PULSE.cells[ROW] = WHOLE_BATCH
            try:
                return self._whole(views)
            except self.interrupts:
                raise
            except BaseException as error:
                whole_failure = failure_of(error)
        values = self._each(lambda row: self._whole(views[row : row + 1])[0], range(len(views)))
        if whole_failure and self._patience == 1 and not self._failures:
            self._failures.append(whole_failure)
        return values

    def _moves(self, views: Iterable[View], seat_ids: Sequence[int]) -> bytes:
        """Written out, since a plain bot's tournament spends its time here."""
        moves: list[int] = []
        cells, players = PULSE.cells, self._players
        players += [None] * (max(seat_ids, default=0) + 1 - len(players))
        rows = zip(views, map(players.__getitem__, seat_ids), range(len(seat_ids)), strict=True)
        for view, player, cells[ROW] in rows:
            try:
                if player is None:
                    player = self._seat(seat_ids, len(moves))
                if cards := view.legal_cards:
                    move = player.play(view)
                    if type(move) is not Card or move not in cards:
                        move = view.checked_card(move)
                else:
                    move = player.bid(view)
                    if type(move) is not int or move not in view.legal_bids:
                        move = view.checked_bid(move)
            except BaseException as error:
                if not self._goes_on_after(error, len(moves)):
                    break
                move = 0
            moves.append(move)
        return bytes(moves)

    def _seat(self, seat_ids: Sequence[int], row: int) -> Any:
        """Make the instances of this row and, while all goes well, of the later ones."""
        players, cells = self._players, PULSE.cells
        with PULSE:
            players[seat_ids[row]] = self._factory()
            with suppress(Exception, SystemExit):  # it will fail again in its own row
                for cells[ROW], seat_id in enumerate(seat_ids[row:], row):
                    if players[seat_id] is None:
                        players[seat_id] = self._factory()
        cells[ROW] = row
        return players[seat_ids[row]]

    def _show_end(self, shown: tuple[View, int]) -> None:
        for player in self._players[shown[1] : shown[1] + 1]:
            if player is not None:
                player.round_over(shown[0])

    def _each(self, ask: Callable[[Any], Any], rows: Iterable[Any]) -> list[Any]:
        values: list[Any] = []
        for PULSE.cells[ROW], row in enumerate(rows):
            try:
                values.append(ask(row))
            except BaseException as error:
                if not self._goes_on_after(error, len(values)):
                    break
                values.append(0)
        return values

    def _goes_on_after(self, error: BaseException, row: int) -> bool:
        if isinstance(error, self.interrupts):
            raise error
        with PULSE:
            failure = failure_of(error, row, len(self._failures) < REPORTS_KEPT)
        self._failures.append(failure)
        self._strikes += failure.kind in STRIKING
        return len(self._failures) < self._patience and self._strikes < STRIKES
