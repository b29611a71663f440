"""The bot behind the spec `my-chart.json`."""

from typing import Any

from ...players.loading import with_bidder
from .numbers import Numbers


def chart_bot(file: str) -> Any:
    """It bids as a saved chart says, and `heuristic` plays its cards."""
    return with_bidder("heuristic", Numbers.read(file))()
