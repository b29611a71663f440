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
    """Any class with `act` is a batch player. A row's answer must depend on that row alone."""

    def act(self, views: ViewBatch) -> NDArray[Any]:
        """Make a move in each of many positions.

        Args:
            views: The positions.

        Returns:
            An array of integers, with a legal bid or card for each row.
        """


class BatchBot(ABC):
    """A base class for batch players, which adds `bid` and `play` to their `act`."""

    # If true, `bid` and `play` make a forced move without calling `act`. Set it only if `act` has
    # no side effects.
    skips_forced_moves = False

    @abstractmethod
    def act(self, views: ViewBatch) -> NDArray[Any]:
        """Make a move in each of many positions.

        Args:
            views: The positions.

        Returns:
            An array of integers, with a legal bid or card for each row.
        """

    def bid(self, view: View) -> int:
        """Bid in one position, by asking `act`.

        Args:
            view: What the seat knows.

        Returns:
            The bid.

        Raises:
            BadInput: The view cannot occur or calls for no bid.
            IllegalMove: `act` gave a bid that is not legal.
        """
        return self._move(view, is_bid=True)

    def play(self, view: View) -> Card:
        """Play a card in one position, by asking `act`.

        Args:
            view: What the seat knows.

        Returns:
            The card.

        Raises:
            BadInput: The view cannot occur or calls for no card.
            IllegalMove: `act` gave a card that is not legal.
        """
        return DECK[self._move(view, is_bid=False)]

    def _move(self, view: View, is_bid: bool) -> int:
        view = checked_view(view)
        legal = view.legal_bids or view.legal_cards
        if not legal:
            raise BadInput(f"seat {view.seat} has no move to make in this view")
        if is_bid != bool(view.legal_bids):
            cause = "is over, so call play" if is_bid else "is not over, so call bid"
            raise BadInput(f"in this view the bidding {cause}(view)")
        return self._choose(view, legal)

    def _choose(self, view: View, legal: Sequence[int]) -> int:
        if len(legal) == 1 and self.skips_forced_moves:
            return legal[0]
        answer = self.act(ViewBatch.from_views([view]))
        move: int = as_moves(answer, rows=1).item()
        return move if move in legal else view.checked_move(move)


def as_moves(answer: object, rows: int) -> Ints:
    """Give what `act` returned as int64, or raise `BadInput` unless it is an integer per row."""
    try:
        moves = np.asarray(answer)
    except (ValueError, TypeError):
        moves = np.array(None)
    if moves.shape != (rows,) or (moves.dtype.kind not in "iu" and rows):
        got = f"{moves.dtype} of shape {moves.shape}" if moves.ndim else shown(answer)
        raise BadInput(f"expected an array of {rows} integers, a move for each row, not {got}")
    if not moves.flags.writeable:
        return moves.astype(np.int64)  # or every kernel would compile again, for a read-only array
    return np.ascontiguousarray(moves, np.int64)


def illegal_rows(legal: Ints, moves: Ints) -> Ints:
    """List the rows whose move is not in their mask of legal moves."""
    if not count_illegal(legal, moves):
        return np.empty(0, np.int64)
    in_range = (moves >= 0) & (moves < FULL_DECK)
    allowed = bit_matrix(legal)[np.arange(len(moves)), np.where(in_range, moves, 0)]
    return np.flatnonzero(~(in_range & allowed))


def legal_moves_of(player: BatchPlayer, views: ViewBatch) -> Ints:
    """Ask a player for its moves, and raise `IllegalMove` if one is not legal."""
    moves = as_moves(player.act(views), len(views))
    illegal = illegal_rows(views.legal, moves)
    if len(illegal):
        row = illegal[0]
        view_at(views, row).checked_move(int(moves[row]))  # which raises, and says why
    return moves


class OneAtATime(BatchBot):
    """An adapter that gives `bid` and `play` to a player that has only `act`."""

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
    """An adapter that gives `act` to a player that has only `bid` and `play`."""

    def __init__(self, player: Player) -> None:
        self.player = player

    def act(self, views: ViewBatch) -> Ints:
        return np.array([legal_move_of(self.player, view) for view in unpacked(views)], np.int64)


def as_batch_player(player: Any) -> BatchPlayer:
    """Make any bot answer whole batches, as `Search` and `moves_like` need.

    Args:
        player: A bot. One that has only `bid` and `play` is asked a row at a time, about unrelated
            games, so it should keep no memory between moves.

    Returns:
        The bot itself if it has `act`, and otherwise an adapter.
    """
    if plays_in_batches(player) or not hasattr(player, "play"):
        return cast(BatchPlayer, player)
    return _RowByRow(player)
