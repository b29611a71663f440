"""Asking a sample of each user's bot's games again, to see whether it makes the same moves.

The bot gets a new process, and one seat of one game from each of a few blocks. So it can recall no
other game, and no other seat's view of the deal.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, lowest_bit
from ..batch.views import ViewBatch
from ..errors import BadInput
from ..runtime.bot_process import Lost
from ..runtime.client import BotClient, BotPool, moves_of
from .contest import Contest
from .examining import side_by_side
from .games import GameBatch

CAUSES = (
    "The likely causes are randomness that does not come from view.rng or view.key, state kept "
    "between games, or reading another seat's view of the same deal."
)
SAYS_SO = "it says so itself"
_SHARE = 0.03  # of the run's time
_FEWEST, _QUICK = 4, 0.05  # even a short run asks this many games, of so many seconds' thought
_SPACING = 1.4  # each block of the sample is about this many times as far into the run as the last


class _Round(NamedTuple):
    """All that one seat was shown of a round, and the moves that it made."""

    views: ViewBatch
    moves: Ints
    last_view: ViewBatch


class Repeater:
    """`add` each batch of a run in order, and then ask for the `unrepeatable` bots."""

    def __init__(self, contest: Contest) -> None:
        self._contest, self._bots = contest, contest.users_bots
        self._sample: list[_Replay] = []
        self._last: list[_Replay] = []
        self._next_block, self._started = 0, time.monotonic()

    def add(self, batch: GameBatch) -> None:
        replays = self._contest.seating.replays
        while self._bots and self._next_block in batch.blocks:
            self._sample.append(_Replay(batch.block(self._next_block), replays))
            self._next_block = int(self._next_block * _SPACING) + 1
        if self._bots:
            is_taken = self._sample[-1].block.blocks[0] == batch.blocks[-1]
            self._last = [] if is_taken else [_Replay(batch.block(batch.blocks[-1]), replays)]

    def unrepeatable(self, workers: int | None) -> dict[str, str]:
        """Why, by name, for each bot that is."""
        if not self._sample:
            return {}
        seconds = _SHARE * (time.monotonic() - self._started) / len(self._bots)
        with self._contest.pool(workers != 0, lambda _: None, again=True) as pool:
            found = side_by_side(lambda n: self.reason(n, pool, seconds), self._bots, workers, pool)
        names = (self._contest.entrants[index].name for index in self._bots)
        return {name: why for name, why in zip(names, found, strict=True) if why}

    def reason(self, index: int, pool: BotPool, seconds: float) -> str | None:
        """It asks one game, and more while the `seconds` last."""
        entrant = self._contest.entrants[index]
        # A hang or a death here is no other move, and the run has judged those for itself.
        with closing(BotClient(pool, entrant.bot, entrant.name)) as bot, suppress(Lost, BadInput):
            bot.load()
            if not bot.traits.is_repeatable:
                return SAYS_SO
            deadline = time.monotonic() + seconds
            # From the run's end, where any state has had the longest to grow.
            for count, replay in enumerate(reversed(self._sample + self._last), 1):
                if where := _first_difference(bot, replay, index):
                    return f"asked again by itself, it made another move ({where})"
                if time.monotonic() > deadline and (count >= _FEWEST or bot.seconds > _QUICK):
                    break
        return None


class _Replay:
    """One block, with every view in it. It is played again only when a bot gets that far."""

    def __init__(self, block: GameBatch, replays: Ints) -> None:
        self.block, self._replays = block, replays
        self._rounds: list[tuple[Ints, Ints, list[ViewBatch]]] | None = None

    def rounds_of(self, row: int, seat: int) -> Iterator[_Round]:
        self._rounds = self._rounds or list(self._played_again())
        for words, moves, last_views in self._rounds:
            turns = np.flatnonzero(words[:, at.TURN, row] & 255 == seat)
            views = ViewBatch(self.block.rules, np.ascontiguousarray(words[turns, :, row].T))
            yield _Round(views, moves[turns, row], last_views[seat][row : row + 1])

    def _played_again(self) -> Iterator[tuple[Ints, Ints, list[ViewBatch]]]:
        """For each round: the views as `[move, field, row]`, the moves, and its end by seat."""
        players, rows = self.block.rules.players, np.arange(len(self.block.lineups))
        for _, span, rounds in self.block.dealt(self._replays):
            moves = self.block.moves[:, span].T.astype(np.int64, order="C")
            words = np.zeros((len(moves), *rounds.words.shape), np.int64)
            for shown, made in zip(words, moves, strict=True):
                views = rounds.views().words
                shown[: len(views)] = views
                rounds.advance(made)
            yield words, moves, [rounds.final_views(rows, 0 * rows + s) for s in range(players)]


def _first_difference(bot: BotClient, replay: _Replay, entrant: int) -> str | None:
    block = replay.block
    struck = {report.game - block.games.start for report in block.faults if report.is_strike}
    seats = [
        each for each in np.argwhere(block.lineups == entrant).tolist() if each[0] not in struck
    ]
    if not seats:
        return None
    row, seat = seats[block.blocks.start % len(seats)]
    bot.new_games()
    for index, (views, made, last_view) in enumerate(replay.rounds_of(row, seat)):
        bot.ask("act", views, None, sys.maxsize)
        answer = bot.hear()
        if len(moves := moves_of(answer).copy()) < len(made):
            return None  # it kept exiting
        for failure in answer.failures:
            moves[failure.row] = lowest_bit(int(views.legal[failure.row]))
        if (moves != made).any():
            return f"game {block.games.start + row}, round {index + 1}, seat {seat}"
        if bot.traits.learns:
            bot.ask("round_over", last_view, None, sys.maxsize)
            bot.hear()
    return None
