"""What a bot in many seats at once must offer, wherever it runs."""

from typing import Protocol

from ..batch.bits import Ints
from ..batch.views import ViewBatch


class Seats(Protocol):
    """A bot in many seats. A seat id is a small number that stands for one seat of one game."""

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
