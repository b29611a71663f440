"""An engine, bots and tournaments for the card game Ascenseur (Oh Hell!, Rikiki)."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .batch.player import BatchPlayer as BatchPlayer
    from .batch.sampling import sample_deals as sample_deals
    from .batch.views import ViewBatch as ViewBatch
    from .bidding.bench import bench_bidders as bench_bidders
    from .engine.cards import Card as Card
    from .engine.cards import Rank as Rank
    from .engine.cards import Suit as Suit
    from .engine.errors import AscenseurError as AscenseurError
    from .engine.errors import IllegalMove as IllegalMove
    from .engine.game import GameRecord as GameRecord
    from .engine.player import Player as Player
    from .engine.records import read_records as read_records
    from .engine.records import write_records as write_records
    from .engine.round import Round as Round
    from .engine.rules import Rules as Rules
    from .engine.view import View as View
    from .players.bidders import batch_bidder as batch_bidder
    from .players.game import play_game as play_game
    from .players.loading import load_bot as load_bot
    from .players.pairing import with_bidder as with_bidder
    from .players.values import evaluate_moves as evaluate_moves
    from .tournament.comparison import compare as compare
    from .tournament.comparison import edge as edge
    from .tournament.run import read_run as read_run
    from .tournament.run import run_tournament as run_tournament

# Each name is imported on first use, so that `import ascenseur` loads neither numba nor numpy.
_HOMES = {
    "AscenseurError": "engine.errors",
    "BatchPlayer": "batch.player",
    "Card": "engine.cards",
    "GameRecord": "engine.game",
    "IllegalMove": "engine.errors",
    "Player": "engine.player",
    "Rank": "engine.cards",
    "Round": "engine.round",
    "Rules": "engine.rules",
    "Suit": "engine.cards",
    "View": "engine.view",
    "ViewBatch": "batch.views",
    "batch_bidder": "players.bidders",
    "bench_bidders": "bidding.bench",
    "compare": "tournament.comparison",
    "edge": "tournament.comparison",
    "evaluate_moves": "players.values",
    "load_bot": "players.loading",
    "play_game": "players.game",
    "read_records": "engine.records",
    "read_run": "tournament.run",
    "run_tournament": "tournament.run",
    "sample_deals": "batch.sampling",
    "with_bidder": "players.pairing",
    "write_records": "engine.records",
}

if not TYPE_CHECKING:  # type checkers go by the imports above, and so still catch a misspelling
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name in ("bots", "research"):
            return importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
