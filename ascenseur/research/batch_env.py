"""A reinforcement-learning environment over the batch engine."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..batch.bits import Ints
from ..batch.player import as_moves, illegal_rows
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import AscenseurError, BadInput, whole_number
from ..players.names import Bot
from ..players.seats import BotSeats
from .actions import FIRST_BID, action_mask, illegal_action
from .encoding import encode, encoding_for

MAX_ROWS = 10_000_000


@attrs.frozen(eq=False)
class Step:
    """The next decision in every row, and what the last one earned."""

    views: ViewBatch
    rewards: Ints  # [row, seat]: a round's points when it ends, and zero before
    done: bool  # all the rows end their episodes together
    encoding: int | None = None  # the version of the observations

    @property
    def seats(self) -> Ints:
        return self.views.seat

    @property
    def observations(self) -> NDArray[Any]:
        """`[row, size of the encoding]`, encoded on each use."""
        return encode(self.views, self.encoding)

    @property
    def masks(self) -> NDArray[np.bool_]:
        """`[row, ACTIONS]`: exactly the legal actions."""
        return action_mask(self.views)


class BatchEnv:
    """`size` tables at once. The caller acts for every seat that is not given to one of `bots`.

    An episode is a whole game, or only the round numbered `round_index` if that is given. Row r
    of episode e has the deals of block `e * size + r` of a tournament with the same seed.
    """

    def __init__(
        self,
        rules: Rules | None = None,
        size: int = 1024,
        *,
        seed: int | None = None,
        bots: Mapping[int, Bot] | None = None,
        round_index: int | None = None,
        encoding: int | None = None,
    ) -> None:
        self.rules = rules_or_classic(rules)
        self.encoding = encoding_for(self.rules, encoding)
        self.size = whole_number("size", size, 1, MAX_ROWS)
        self.seed = checked_seed(seed)
        self._round_indexes = range(len(self.rules.hand_sizes))
        if round_index is not None:
            first = whole_number("round_index", round_index, 0, len(self._round_indexes) - 1)
            self._round_indexes = range(first, first + 1)
        self._bots = {
            whole_number("a bot's seat", seat, 0, self.rules.players - 1): BotSeats.of(bot)
            for seat, bot in (bots or {}).items()
        }
        if len(self._bots) == self.rules.players:
            raise BadInput("bots have every seat; leave at least one to the caller")
        self._episodes = 0
        self._rounds: RoundBatch | None = None

    def reset(self, seed: int | None = None) -> Step:
        """Start the next episode, or the first one of a new `seed`."""
        if seed is not None:
            self.seed, self._episodes = checked_seed(seed), 0
        self._blocks = self._episodes * self.size + np.arange(self.size, dtype=np.int64)
        self._episodes += 1
        self.totals = np.zeros((self.size, self.rules.players), np.int64)
        for bot in self._bots.values():
            bot.new_games()
        return Step(
            self._deal(self._round_indexes[0]).views(),
            np.zeros_like(self.totals),
            False,
            self.encoding.version,
        )

    def step(self, actions: ArrayLike) -> Step:
        """Make an action in each row: a card's number, or `FIRST_BID` plus a bid."""
        rounds = self._rounds
        if rounds is None or not rounds.legal.any():
            raise AscenseurError("no episode is in progress; call reset() first")
        rounds.advance(self._checked_moves(rounds, as_moves(actions, self.size)))
        self._let_bots_move(rounds)
        if rounds.legal.any():
            return Step(rounds.views(), np.zeros_like(self.totals), False, self.encoding.version)
        rewards, every_row = rounds.scores, np.arange(self.size)
        self.totals = self.totals + rewards
        for seat, bot in self._bots.items():
            if bot.learns:
                bot.round_over(rounds.final_views(every_row, np.full(self.size, seat)), every_row)
        if self._round_index == self._round_indexes[-1]:
            seat = min(set(range(self.rules.players)) - set(self._bots))
            return Step(
                rounds.final_views(every_row, np.full(self.size, seat)),
                rewards,
                True,
                self.encoding.version,
            )
        return Step(
            self._deal(self._round_index + 1).views(), rewards, False, self.encoding.version
        )

    def _deal(self, round_index: int) -> RoundBatch:
        self._round_index = round_index
        rounds = RoundBatch.deal(
            self.rules, self.seed, round_index, self._blocks, None, self.totals
        )
        self._rounds = rounds
        self._let_bots_move(rounds)
        return rounds

    def _let_bots_move(self, rounds: RoundBatch) -> None:
        moved = True
        while moved:
            moved = False
            for seat, bot in self._bots.items():
                rows = np.flatnonzero((rounds.to_act == seat) & (rounds.legal != 0))
                if len(rows):
                    rounds.advance_rows(rows, bot.act(rounds.views(rows), rows))
                    moved = True

    def _checked_moves(self, rounds: RoundBatch, actions: Ints) -> Ints:
        # Every row makes the same number of the caller's decisions, so all share a phase.
        moves = actions - FIRST_BID if (rounds.bids[0] < 0).any() else actions
        for row in illegal_rows(rounds.legal, moves)[:1]:
            views = rounds.views(np.array([row]))
            raise illegal_action(views, int(actions[row]), f"in row {row}, ")
        return moves
