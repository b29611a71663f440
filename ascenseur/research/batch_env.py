"""A reinforcement-learning environment over the batch engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..batch.bits import Ints
from ..batch.draws import draws
from ..batch.kernels import WAIT
from ..batch.player import as_moves, illegal_rows
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.round import Round
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import AscenseurError, BadInput, shown, whole_number
from ..players.loading import is_built_in
from ..players.names import Bot
from ..runtime.client import BotPool
from .actions import FIRST_BID, action_mask, illegal_action
from .encoding import encode, encoding_for

MAX_ROWS = 10_000_000
CALLER = -1


@attrs.frozen(eq=False, repr=False)
class Step:
    """The next decision in every row, and what the last one earned."""

    views: ViewBatch
    rewards: Ints  # [row, seat]: a round's points when it ends, and zero before
    done: bool  # all the rows end their episodes together
    encoding: int | None = None  # the version of the observations

    def __repr__(self) -> str:
        return f"<Step: {len(self.views)} rows{', done' * self.done}>"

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
        if not isinstance(bots or {}, Mapping):
            raise BadInput(
                f'bots must be a dict from seat to bot, as in {{1: "heuristic"}}, not {shown(bots)}'
            )
        by_seat = {
            whole_number("a bot's seat", seat, 0, self.rules.players - 1): bot
            for seat, bot in (bots or {}).items()
        }
        if len(by_seat) == self.rules.players:
            raise BadInput("bots have every seat; leave at least one out, for your own actions")
        # Seats with the same built-in bot are answered in one call.
        keys = {seat: bot if is_built_in(bot) else seat for seat, bot in by_seat.items()}
        distinct = {keys[seat]: bot for seat, bot in by_seat.items()}
        self._bots = [BotPool(in_process=True).player(bot) for bot in distinct.values()]
        seats = range(self.rules.players)
        table = [list(distinct).index(keys[s]) if s in keys else CALLER for s in seats]
        self.lineups = np.tile(np.array(table, np.int8), (self.size, 1))  # [row, seat]: its bot
        self.forfeits = np.zeros(self.lineups.shape, np.bool_)  # who gets the round's lowest score
        self._episodes = 0
        self._rounds: RoundBatch | None = None

    def reset(
        self, seed: int | None = None, *, positions: Round | Sequence[Round] | None = None
    ) -> Step:
        """Start the next episode, or the first one of a new `seed`.

        From `positions`, one for each row or one for all, the episode is the rest of their rounds.
        A row that ends before the others has no legal action, and its actions are ignored.
        """
        if seed is not None:
            self.seed = checked_seed(seed)
            self._episodes = 0
        self._blocks = self._episodes * self.size + np.arange(self.size, dtype=np.int64)
        given = None if positions is None else self._rounds_at(positions)
        self._episodes += 1
        self.totals = np.zeros((self.size, self.rules.players), np.int64)
        self.forfeits[:] = False
        for bot in self._bots:
            bot.new_games()
        if given is None:
            self._rounds_to_deal = list(self._round_indexes)
            return self._step(self._deal().views())
        self._rounds = given
        self._rounds_to_deal = []
        self.totals = given.views().totals.copy()
        return self._next_step(given)

    def step(self, actions: ArrayLike) -> Step:
        """Make an action in each row: a card's number, or `FIRST_BID` plus a bid."""
        rounds = self._rounds
        if rounds is None or not rounds.legal.any():
            raise AscenseurError("no episode is in progress; call reset() first")
        rounds.advance(self._checked_moves(rounds, as_moves(actions, self.size)))
        return self._next_step(rounds)

    def _next_step(self, rounds: RoundBatch) -> Step:
        self._let_bots_move(rounds)
        if rounds.legal.any():
            return self._step(rounds.views())
        rewards = rounds.scores
        if self.forfeits.any():
            rewards[self.forfeits] = self.rules.lowest_points(int(rounds.views().hand_size[0]))
            self.forfeits[:] = False
        self.totals = self.totals + rewards
        for number, bot in enumerate(self._bots):
            if bot.learns:
                rows, seats = np.nonzero(self.lineups == number)
                bot.round_over(rounds.final_views(rows, seats), 8 * rows + seats)
        if self._rounds_to_deal:
            return self._step(self._deal().views(), rewards)
        own = (self.lineups == CALLER).argmax(axis=1)
        return self._step(rounds.final_views(np.arange(self.size), own), rewards, True)

    def _step(self, views: ViewBatch, rewards: Ints | None = None, done: bool = False) -> Step:
        rewards = np.zeros_like(self.totals) if rewards is None else rewards
        return Step(views, rewards, done, self.encoding.version)

    def _rounds_at(self, positions: Round | Sequence[Round]) -> RoundBatch:
        listed = list(positions) if isinstance(positions, Sequence) else [positions]
        if len(listed) not in (1, self.size) or not all(isinstance(p, Round) for p in listed):
            raise BadInput(
                f"positions must be a Round, or a list of one for each of {self.size} rows"
            )
        if any(each.rules != self.rules for each in listed):
            raise BadInput(f"every position must have this environment's rules: {self.rules}")
        rounds = RoundBatch.from_rounds(listed).only(np.arange(self.size) % len(listed))
        return attrs.evolve(
            rounds, round_keys=draws(seeds.stream(self.seed, "given"), self._blocks)
        )

    def _deal(self) -> RoundBatch:
        round_index = self._rounds_to_deal.pop(0)
        self._rounds = rounds = RoundBatch.deal(
            self.rules, self.seed, round_index, self._blocks, None, self.totals
        )
        self._let_bots_move(rounds)
        return rounds

    def _let_bots_move(self, rounds: RoundBatch) -> None:
        first_seats = np.arange(self.size) * self.rules.players
        while self._bots:
            due = np.where(rounds.legal, self.lineups.take(first_seats + rounds.to_act), CALLER)
            if due.max() == CALLER:
                return
            moves = np.full(self.size, WAIT, np.int64)
            for number, bot in enumerate(self._bots):
                if len(rows := np.flatnonzero(due == number)):
                    moves[rows] = bot.act(rounds.views(rows), 8 * rows + rounds.to_act[rows])
            rounds.advance(moves)

    def _checked_moves(self, rounds: RoundBatch, actions: Ints) -> Ints:
        moves = actions - FIRST_BID * rounds.is_bidding
        refused = illegal_rows(rounds.legal, moves)
        for row in refused[rounds.legal[refused] != 0][:1]:
            views = rounds.views(np.array([row]))
            raise illegal_action(views, int(actions[row]), f"in row {row}, ")
        moves[refused] = WAIT
        return moves
