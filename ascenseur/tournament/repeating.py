"""Asking a bot again about games that it has played, to see whether it makes the same moves.

After a run, this finds the bots that are not repeatable. Each gets a new process, and one seat of
one game from each of a few blocks. So it can recall no other game, and no other seat's view of a
deal. `resuming.py` asks in the same way, to find the bots that have changed.
"""

from __future__ import annotations

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, lowest_bit
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..errors import BadInput
from ..runtime.bot_process import Lost
from ..runtime.client import BotClient, BotPool, moves_of
from .contest import Contest
from .examining import side_by_side
from .games import GameBatch
from .identity import FileLedger, path_of

CAUSES = (
    "The likely causes are randomness that does not come from view.rng or view.key, state kept "
    "between games, or reading another seat's view of the same deal."
)
SAYS_SO = "it says so itself"
_TIME_SHARE = 0.03  # of a run's time goes on asking again
# Even when its time is up, a bot is asked on until it has had this many games or thought this long.
_FEWEST_GAMES = 4
_QUICK_SECONDS = 0.05
_SPACING = 1.4  # each block of the sample is about this many times as far into the run as the last
_SEAT_MASK = 0xFF  # picks the seat to act out of a view's `TURN` word


class Repeater:
    """`add` each batch of a run in order, and then ask for the `unrepeatable` bots.

    Args:
        contest: The run's contest.
        entrants: The numbers of the entrants to ask again. By default, all that are not built in.
    """

    def __init__(self, contest: Contest, entrants: list[int] | None = None) -> None:
        self._contest = contest
        self._bots = contest.users_bots if entrants is None else entrants
        self._sample: list[Replay] = []
        self._last: Replay | None = None
        self._next_block = 0
        self._started = time.monotonic()

    def add(self, batch: GameBatch) -> None:
        """Keep a few of the blocks of `batch`."""
        if not self._bots:
            return
        while self._next_block in batch.blocks:
            self._sample.append(Replay(batch.block(self._next_block), self._contest))
            self._next_block = int(self._next_block * _SPACING) + 1
        # The run's last block is always asked about, so it is kept if the sample lacks it.
        last_block = batch.blocks[-1]
        self._last = None
        if self._sample[-1].games.blocks[0] != last_block:
            self._last = Replay(batch.block(last_block), self._contest)

    def unrepeatable(self, workers: int | None, ledger: FileLedger) -> dict[str, str]:
        """Ask each user's bot again.

        Args:
            workers: How many bots to ask at once. 0 asks the user's own in this process.
            ledger: The run's files.

        Returns:
            Why, by name, for each bot that is not repeatable.
        """
        if not self._sample:
            return {}
        seconds = _TIME_SHARE * (time.monotonic() - self._started) / len(self._bots)
        with trial_pool(self._contest, workers, ledger) as pool:
            reasons = side_by_side(
                lambda number: self.ask_again(number, pool, seconds), self._bots, workers, pool
            )
        names = [self._contest.entrants[number].name for number in self._bots]
        return {name: why for name, why in zip(names, reasons, strict=True) if why}

    def ask_again(self, number: int, pool: BotPool, seconds: float) -> str | None:
        """Replay sampled games to one entrant, and compare its moves with those that it made.

        Args:
            number: The entrant's number.
            pool: Where to load it afresh.
            seconds: How long to go on. At least one game is asked about, however short that is.

        Returns:
            Why it is not repeatable, or None if it made the same moves.
        """
        entrant = self._contest.entrants[number]
        # From the run's end, where any state has had the longest to grow.
        replays = filter(None, [self._last, *reversed(self._sample)])
        # A hang or a death here is not another move, and the run has judged those for itself.
        with closing(BotClient(pool, entrant.bot, entrant.name)) as bot, suppress(Lost, BadInput):
            bot.load()
            if not bot.traits.is_repeatable:
                return SAYS_SO
            deadline = time.monotonic() + seconds
            for games_asked, replay in enumerate(replays, 1):
                where = replay.first_difference(bot, replay.one_seat_per_block(number))
                if where:
                    return f"asked again by itself, it made another move ({where})"
                has_had_enough = games_asked >= _FEWEST_GAMES or bot.seconds > _QUICK_SECONDS
                if has_had_enough and time.monotonic() > deadline:
                    break
        return None


@contextmanager
def trial_pool(
    contest: Contest, workers: int | None, ledger: FileLedger, fresh: bool = True
) -> Iterator[BotPool]:
    """Give a pool for asking bots again, which leaves the files that they write as they were.

    A user's own bot runs in place, and may open its log afresh or save a model as it plays.

    Args:
        contest: Whose bots they are.
        workers: 0 keeps the user's own bots in this process.
        ledger: Knows which files they write.
        fresh: Whether their processes have another hash seed than those that play a run.

    Yields:
        The pool, which is closed when the block ends.
    """
    written = [
        path_of(name, entrant.home)
        for entrant in contest.entrants
        for name, digest in ledger.files_of(entrant.name).items()
        if digest is None
    ]
    pool = contest.pool(
        in_process=workers == 0, printed=lambda printed: None, fresh=fresh, lets_bots_exit=False
    )
    # In this process a bot is not imported again, and still holds its files open.
    with _restoring_files([] if workers == 0 else written), pool:
        yield pool


@contextmanager
def _restoring_files(paths: list[Path]) -> Iterator[None]:
    """Back up the files at `paths`, and restore them when the `with` ends."""
    with tempfile.TemporaryDirectory(prefix="ascenseur-") as folder:
        copies = {}
        for number, path in enumerate(dict.fromkeys(paths)):
            with suppress(OSError):  # it has gone, or is no file
                copies[path] = shutil.copy2(path, Path(folder, str(number)))
        try:
            yield
        finally:
            for path, copy in copies.items():
                with suppress(OSError):
                    shutil.copy2(copy, path)


class Chair(NamedTuple):
    """One seat of one game."""

    row: int  # the game's, in its batch
    seat: int


class _PlayedRound(NamedTuple):
    """One round of some games."""

    views: Ints  # `[move, field, row]`: the words of each view in it
    moves: Ints  # `[move, row]`
    finished: RoundBatch


class Replay:
    """Some blocks of a `contest`, with every view in them. They are played again when needed."""

    def __init__(self, games: GameBatch, contest: Contest) -> None:
        self.games = games
        self._replays = contest.seating.replays
        self._rounds: list[_PlayedRound] | None = None

    def seats_of(self, entrant: int) -> list[Chair]:
        """List the seats that an entrant held, in the games where nobody hung or died."""
        games = self.games
        struck = {report.game - games.games.start for report in games.faults if report.is_strike}
        held = np.argwhere(games.lineups == entrant).tolist()
        return [Chair(row, seat) for row, seat in held if row not in struck]

    def one_seat_per_block(self, entrant: int) -> list[Chair]:
        """Choose one of `seats_of` from each block, so that no deal is among them twice."""
        by_block: dict[int, list[Chair]] = defaultdict(list)
        for chair in self.seats_of(entrant):
            by_block[self.games.blocks[chair.row // self.games.games_per_block]].append(chair)
        return [chairs[block % len(chairs)] for block, chairs in by_block.items()]

    def first_difference(self, bot: BotClient, chairs: list[Chair]) -> str | None:
        """Ask a bot about some seats, and compare its moves with those that were made there.

        Args:
            bot: A loaded client, which is first made to forget its other games.
            chairs: The seats.

        Returns:
            The first game, round and seat in which it moves or fails otherwise, or None.

        Raises:
            Lost: Its process hung or died.
        """
        if not chairs:
            return None
        rows, seats = np.array(chairs, np.int64).T
        self._rounds = self._rounds or list(self._replay_rounds())
        bot.new_games()
        for index, played in enumerate(self._rounds):
            moves_differ, fails = _ask_about(bot, played, rows, seats)
            differs = moves_differ | (fails != self.games.forfeits[index, rows, seats])
            if differs.any():
                first = differs.argmax()
                game = self.games.games.start + rows[first]
                return f"game {game}, round {index + 1}, seat {seats[first]}"
        return None

    def _replay_rounds(self) -> Iterator[_PlayedRound]:
        for _, span, rounds in self.games.dealt(self._replays):
            moves = self.games.moves[:, span].T.astype(np.int64, order="C")
            views = np.zeros((len(moves), *rounds.words.shape), np.int64)
            for shown, made in zip(views, moves, strict=True):
                words = rounds.views().words
                shown[: len(words)] = words
                rounds.advance(made)
            yield _PlayedRound(views, moves, rounds)


def _ask_about(
    bot: BotClient, played: _PlayedRound, rows: Ints, seats: Ints
) -> tuple[np.ndarray, np.ndarray]:
    """Show a bot a whole round in one call. Say by seat if it differed, and if it failed."""
    seat_to_act = played.views[:, at.TURN, rows] & _SEAT_MASK
    turns, seat_ids = np.nonzero(seat_to_act == seats)
    words = np.ascontiguousarray(played.views[turns, :, rows[seat_ids]].T)
    views = ViewBatch(played.finished.rules, words)
    bot.ask("act", views, seat_ids, max_failures=sys.maxsize)
    answer = bot.hear()
    moves = moves_of(answer).copy()
    if len(moves) < len(views):
        raise Lost(answer.failures[-1])  # it kept exiting

    fails = np.zeros(len(rows), bool)
    for failure in answer.failures:
        moves[failure.row] = lowest_bit(int(views.legal[failure.row]))
        fails[seat_ids[failure.row]] = True
    differs = np.zeros(len(rows), bool)
    differs[seat_ids[moves != played.moves[turns, rows[seat_ids]]]] = True
    if bot.learns:
        endings = played.finished.final_views(rows, seats)
        bot.ask("round_over", endings, np.arange(len(rows)), max_failures=sys.maxsize)
        fails[[failure.row for failure in bot.hear().failures]] = True
    return differs, fails
