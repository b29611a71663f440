"""What a vectorised bot must do, and adapters between it and a plain one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, cast, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import DECK, FULL_DECK, Card
from ..engine.player import Player, legal_move_of, plays_in_batches
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, shown
from .bits import Ints, bit_matrix
from .kernels import count_illegal
from .unpacking import unpacked, view_at
from .views import ViewBatch


@runtime_checkable
class BatchPlayer(Protocol):
    """Any class with `act`. A row's answer must depend on that row alone."""

    def act(self, views: ViewBatch) -> NDArray[Any]:
        """A legal bid or card for each row, as integers."""


class BatchBot(ABC):
    """A base for batch players, which gives them `bid` and `play` as a batch of one."""

    # Whether `act` only chooses, and so need not hear of a move that is forced.
    skips_forced_moves = False

    @abstractmethod
    def act(self, views: ViewBatch) -> NDArray[Any]: ...

    def bid(self, view: View) -> int:
        return self._move(view, is_bid=True)

    def play(self, view: View) -> Card:
        return DECK[self._move(view, is_bid=False)]

    def _move(self, view: View, is_bid: bool) -> int:
        view = checked_view(view)
        if not (legal := view.legal_bids or view.legal_cards):
            raise BadInput(f"seat {view.seat} has no move to make in this view")
        if is_bid != bool(view.legal_bids):
            cause = "is over, so call play" if is_bid else "is not over, so call bid"
            raise BadInput(f"in this view the bidding {cause}(view)")
        return self._choose(view, legal)

    def _choose(self, view: View, legal: Sequence[int]) -> int:
        if len(legal) == 1 and self.skips_forced_moves:
            return legal[0]
        move: int = as_moves(self.act(ViewBatch.from_views([view])), 1).item()
        return move if move in legal else view.checked_move(move)


def as_moves(answer: object, rows: int) -> Ints:
    """What `act` returned, as int64, or an error if it is not one integer a row."""
    try:
        moves = np.asarray(answer)
    except (ValueError, TypeError):
        moves = np.array(None)
    if moves.shape != (rows,) or (moves.dtype.kind not in "iu" and rows):
        got = f"{moves.dtype} of shape {moves.shape}" if moves.ndim else shown(answer)
        raise BadInput(f"expected an array of {rows} integers, a move for each row, not {got}")
    return (
        np.ascontiguousarray(moves, np.int64) if moves.flags.writeable else moves.astype(np.int64)
    )


def illegal_rows(legal: Ints, moves: Ints) -> Ints:
    if not count_illegal(legal, moves):
        return np.empty(0, np.int64)
    in_range = (moves >= 0) & (moves < FULL_DECK)
    allowed = bit_matrix(legal)[np.arange(len(moves)), np.where(in_range, moves, 0)]
    return np.flatnonzero(~(in_range & allowed))


def legal_moves_of(player: BatchPlayer, views: ViewBatch) -> Ints:
    """The player's moves. An illegal one raises `IllegalMove`."""
    moves = as_moves(player.act(views), len(views))
    for row in illegal_rows(views.legal, moves)[:1]:
        view_at(views, row).checked_move(int(moves[row]))
    return moves


class OneAtATime(BatchBot):
    """Gives `bid` and `play` to a player that has only `act`."""

    def __init__(self, player: Any) -> None:
        self.player: BatchPlayer = player
        self.repeatable = getattr(player, "repeatable", True)
        if hasattr(player, "round_over"):
            self.round_over = player.round_over
        if hasattr(player, "move_chances"):
            self.move_chances = player.move_chances

    def act(self, views: ViewBatch) -> NDArray[Any]:
        return self.player.act(views)


class _RowByRow:
    def __init__(self, player: Player) -> None:
        self.player = player

    def act(self, views: ViewBatch) -> Ints:
        return np.array([legal_move_of(self.player, view) for view in unpacked(views)], np.int64)


def as_batch_player(player: Any) -> BatchPlayer:
    """Any player as a batch player, for rollouts, in which no game has a past to remember."""
    if plays_in_batches(player) or not hasattr(player, "play"):
        return cast(BatchPlayer, player)
    return _RowByRow(player)
