"""Making one player out of several, and sending each row of a batch to the bot that is due.

All routing goes through `routed_moves`. `BySeat` uses it for the views of a search's rollouts, and
`moves_in` for rounds in progress, where a plain bot has an instance of its own in each seat.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, Protocol, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Ints
from ..batch.kernels import WAIT
from ..batch.player import BatchBot, BatchPlayer, as_moves, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..engine.player import plays_in_batches
from ..engine.rules import MAX_PLAYERS, Rules
from ..engine.view import View
from ..search.rollouts import slices
from .bidders import Bidder

AnyBot = TypeVar("AnyBot")

NOBODY = -1  # in place of a bot's number, for a row in which none is due


class Seats(Protocol):
    """A bot in many seats at once, wherever it runs. It tells them apart by `seat_ids_of`."""

    @property
    def learns(self) -> bool:
        """Whether it wants to be shown each finished round."""

    @property
    def answers_in_batches(self) -> bool:
        """Whether it is a batch bot, which remembers nothing of any seat."""

    def new_games(self) -> None:
        """Forget the games so far, so that the seat ids can be used again."""

    def round_over(self, views: ViewBatch, seat_ids: Ints) -> None:
        """Show each of the seats its finished round."""

    def act(self, views: ViewBatch, seat_ids: Ints | None = None) -> Ints:
        """Give a legal move for each row."""


def seat_ids_of(rows: Ints, seats: Any) -> Ints:
    """Give a small number that stands for each of `seats`, in the game of that row."""
    ids: Ints = MAX_PLAYERS * rows + seats
    return ids


def routed_moves(
    due: Ints,
    bots: Sequence[AnyBot],
    ask: Callable[[AnyBot, Ints], NDArray[Any]],
    dtype: type = np.int64,
) -> NDArray[Any]:
    """Ask each bot once, about all the rows in which it is due.

    Args:
        due: For each row, a bot's place in `bots`, or `NOBODY`.
        bots: The bots.
        ask: Gives one bot's moves in some rows.
        dtype: The type of the answers, if they are not moves but, say, the chances of moves.

    Returns:
        A move for each row, which is `WAIT` where nobody is due.
    """
    moves: NDArray[Any] = np.full(len(due), WAIT, dtype)
    for number, bot in enumerate(bots):
        rows = np.flatnonzero(due == number)
        if len(rows):
            moves[rows] = ask(bot, rows)
    return moves


def moves_in(rounds: RoundBatch, due: Ints, bots: Sequence[Seats]) -> Ints:
    """Give the next move in each of `rounds`, from whichever of `bots` is `due` there."""

    def ask(bot: Seats, rows: Ints) -> Ints:
        return bot.act(rounds.views(rows), seat_ids_of(rows, rounds.to_act[rows]))

    return routed_moves(due, bots, ask)


def show_endings(bot: Seats, rounds: RoundBatch, holds_seat: Any) -> None:
    """Show finished `rounds` to a bot that learns, wherever `holds_seat[row, seat]` is true."""
    rows, seats = np.nonzero(holds_seat)
    bot.round_over(rounds.final_views(rows, seats), seat_ids_of(rows, seats))


class BySeat:
    """One batch player made of several, each of which answers for its own seat."""

    def __init__(self, players: Sequence[BatchPlayer]) -> None:
        distinct = {id(player): player for player in players}
        self._players = list(distinct.values())
        self._number_by_seat = np.array([list(distinct).index(id(each)) for each in players])

    def act(self, views: ViewBatch) -> Ints:
        """Give each row the move of the player in that row's seat."""
        if len(self._players) == 1:
            return legal_moves_of(self._players[0], views)

        def ask(player: BatchPlayer, rows: Ints) -> Ints:
            return legal_moves_of(player, views[rows])

        return routed_moves(self._number_by_seat[views.seat], self._players, ask)


def next_moves(rounds: RoundBatch, seats: Ints | int, player: Seats, field: Seats) -> Ints:
    """Give the next move in each round: `player`'s in `seats`, and `field`'s in the others."""
    is_over = rounds.legal == 0
    if player is field and not is_over.any():
        return field.act(rounds.views(), seat_ids_of(np.arange(len(rounds)), rounds.to_act))
    bots = (player, field)
    due = np.where(rounds.to_act == seats, 0, 1)  # each row's index into `bots`
    due[is_over] = NOBODY
    return moves_in(rounds, due, bots)


def play_on(player: Seats, field: Seats, rounds: RoundBatch, seats: Ints | int) -> None:
    """Play `rounds` to their ends, as `next_moves` does, with new instances of plain bots."""
    player.new_games()
    field.new_games()
    while rounds.legal.any():
        rounds.advance(next_moves(rounds, seats, player, field))


def even_deals(
    rules: Rules, count: int, seed: int, at_once: int
) -> Iterator[tuple[Ints, int, RoundBatch]]:
    """Deal rounds in which to study one seat, spread evenly over a game's rounds and seats.

    Args:
        rules: The game.
        count: How many rounds to deal.
        seed: Fixes the deals.
        at_once: The most rounds in one batch.

    Yields:
        For each batch: its rounds' numbers below `count`, the seat to study, and the rounds.
    """
    blocks, indexes = np.divmod(np.arange(count), len(rules.hand_sizes))
    for index, seat in product(np.unique(indexes).tolist(), range(rules.players)):
        numbers = np.flatnonzero((indexes == index) & (blocks % rules.players == seat))
        for part in slices(len(numbers), at_once):
            yield numbers[part], seat, RoundBatch.deal(rules, seed, index, blocks[numbers[part]])


def paired(player: Any, bidder: Bidder) -> Any:
    """Give a player that bids as `bidder` does, and plays its cards as `player` does."""
    if plays_in_batches(player):
        return _BatchPair(player, bidder)
    return _PlainPair(player, bidder)


@attrs.frozen
class _BatchPair(BatchBot):
    player: Any
    bidder: Bidder

    def act(self, views: ViewBatch) -> Ints:
        moves = np.empty(len(views), np.int64)
        is_bidding = views.is_bidding
        if is_bidding.any():
            moves[is_bidding] = self.bidder.bids(views[is_bidding])
        if not is_bidding.all():
            playing = views[~is_bidding]
            moves[~is_bidding] = as_moves(self.player.act(playing), len(playing))
        return moves


@attrs.frozen
class _PlainPair:
    player: Any
    bidder: Bidder

    def bid(self, view: View) -> int:
        return int(self.bidder.bids(ViewBatch.from_views([view]))[0])

    def play(self, view: View) -> Any:
        return self.player.play(view)

    def round_over(self, view: View) -> None:
        if hasattr(self.player, "round_over"):
            self.player.round_over(view)
