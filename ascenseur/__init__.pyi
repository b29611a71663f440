from . import bots as bots  # type: ignore[attr-defined]  # installed from ../bots
from . import research as research
from .batch.player import BatchPlayer as BatchPlayer
from .batch.views import ViewBatch as ViewBatch
from .bidding.bench import bench_bidders as bench_bidders
from .bidding.charts.making import bidding_chart as bidding_chart
from .bidding.tuning import tune as tune
from .engine.cards import Card as Card
from .engine.cards import Rank as Rank
from .engine.cards import Suit as Suit
from .engine.game import Game as Game
from .engine.game import GameRecord as GameRecord
from .engine.player import Player as Player
from .engine.round import Round as Round
from .engine.rules import Rules as Rules
from .engine.view import View as View
from .errors import AscenseurError as AscenseurError
from .errors import IllegalMove as IllegalMove
from .players.bidders import batch_bidder as batch_bidder
from .players.game import play_game as play_game
from .players.loading import load_bot as load_bot
from .players.loading import with_bidder as with_bidder
from .players.values import evaluate_moves as evaluate_moves
from .players.values import sample_deals as sample_deals
from .research.searching import play_out as play_out
from .research.searching import sample_rounds as sample_rounds
from .storage.records import read_records as read_records
from .storage.records import write_records as write_records
from .tournament.comparison import compare as compare
from .tournament.comparison import edge as edge
from .tournament.diagnosis import diagnose as diagnose
from .tournament.rating import rate as rate
from .tournament.reading import read_run as read_run
from .tournament.run import run_tournament as run_tournament

__version__: str
