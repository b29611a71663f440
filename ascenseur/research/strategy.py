"""A bot as a strategy: the chance of each of its moves, in any view and in any order."""

import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints
from ..batch.draws import draws
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK
from ..engine.rules import Rules
from ..errors import BadInput
from ..players.adapters import next_moves
from ..runtime.client import BotClient

_TRIAL_ROUNDS = 32
_ASKED_AGAIN = 256  # of the views of each question


class NotAStrategy(Exception):
    """The bot made two different moves in one situation."""


class Strategy:
    """`bot` is seated for its "chances", which it may not state; `player` to play."""

    def __init__(self, bot: BotClient, player: BotClient) -> None:
        self._bot = bot
        self._player = player

    def try_out(self, rules: Rules, round_index: int) -> None:
        """Play a few whole rounds, which shows cheaply whether it rolls dice or remembers."""
        if self._bot.traits.states_chances:
            return
        rounds = RoundBatch.deal(rules, 0, round_index, np.arange(_TRIAL_ROUNDS))
        self._player.new_games()
        while rounds.legal[0]:
            moves = next_moves(rounds, 0, self._player, self._player)
            self._ask_again(rounds.views(), moves)
            rounds.advance(moves)

    def chances(self, views: ViewBatch, options: Ints) -> Floats:
        """Of `options[row, slot]`, which lists the legal moves and is padded with −1."""
        if self._bot.traits.states_chances:
            return self._stated(views, options)
        self._bot.new_games()
        moves = self._bot.act(views)
        some = slice(None, None, len(views) // _ASKED_AGAIN + 1)
        self._ask_again(views[some], moves[some])
        chances: Floats = (options == moves[:, None]).astype(np.float64)
        return chances

    def _ask_again(self, views: ViewBatch, moves: Ints) -> None:
        """With other keys, and in the opposite order."""
        words = views.words[:, ::-1].copy()
        words[at.KEY] = draws(words[at.KEY], np.arange(len(views)))
        if (self._bot.act(ViewBatch(views.rules, words))[::-1] != moves).any():
            raise NotAStrategy

    def _stated(self, views: ViewBatch, options: Ints) -> Floats:
        stated = self._bot.estimates(views)
        if stated.shape == (len(views), FULL_DECK):
            chances: Floats = np.take_along_axis(stated, options, axis=1) * (options >= 0)
            if (chances >= 0).all() and np.allclose(chances.sum(axis=1), 1):
                return chances
        raise BadInput(
            f"{self._bot.name}: move_chances(views) must give an array [row, {FULL_DECK}] in which "
            "the chances of each row's legal moves are not negative, and add up to 1"
        )
