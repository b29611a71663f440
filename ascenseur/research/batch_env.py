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
from ..players.adapters import NOBODY, moves_in, show_endings
from ..players.loading import is_built_in
from ..players.names import Bot
from ..runtime.client import BotClient, BotPool
from .encoding import FIRST_BID, action_mask, encode, encoding_for, illegal_action

MAX_ROWS = 10_000_000
CALLER = NOBODY  # in a line-up of bots' numbers, this marks a seat that the caller plays


@attrs.frozen(eq=False, repr=False)
class Step:
    """The next decision at every table, and the rewards since the previous decision.

    Attributes:
        views: What the seat to act may know, at each table.
        rewards: By `[table, seat]`, a round's points when it ends, and zero before.
        done: Whether the episode is over. All the tables end theirs together.
    """

    views: ViewBatch
    rewards: Ints
    done: bool
    encoding: int | None = None  # the version of the observations

    def __repr__(self) -> str:
        ending = ", done" if self.done else ""
        return f"<Step: {len(self.views)} rows{ending}>"

    @property
    def seats(self) -> Ints:
        """Whose turn it is at each table."""
        return self.views.seat

    @property
    def observations(self) -> NDArray[Any]:
        """What each of those seats sees, as `[row, size]`. It is encoded on each use."""
        return encode(self.views, self.encoding)

    @property
    def masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, as `bool[row, ACTIONS]`."""
        return action_mask(self.views)


class BatchEnv:
    """An environment that steps many tables at once. The caller acts for every seat without a bot.

    Row r of episode e has the deals of block `e * size + r` of a tournament with the same seed.

    Args:
        rules: The classic game for four, by default.
        size: How many tables.
        seed: Fixes the deals. By default one is drawn.
        bots: A dict from seat to bot.
        round_index: The one round that makes an episode. By default an episode is a game.
        encoding: The version of the observations: by default, the first that fits the rules.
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
        self._bots, lineup = _load_bots(bots or {}, self.rules.players)
        self.lineups = np.tile(np.array(lineup, np.int8), (self.size, 1))  # [row, seat]: its bot
        self.forfeits = np.zeros(self.lineups.shape, np.bool_)  # these seats get the lowest score
        self._episodes = 0
        self._rounds: RoundBatch | None = None

    def reset(
        self, seed: int | None = None, *, positions: Round | Sequence[Round] | None = None
    ) -> Step:
        """Start the next episode.

        Args:
            seed: Begins again, from the first episode of this seed.
            positions: A `Round` for each table, or one for all. The episode is then the rest of
                those rounds. A table that ends early has no legal action, and ignores its action.

        Returns:
            The first decisions.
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
            return self._make_step(self._deal().views())
        self._rounds = given
        self._rounds_to_deal = []
        self.totals = given.views().totals.copy()
        return self._next_step(given)

    def step(self, actions: ArrayLike) -> Step:
        """Make an action at each table, and let the bots move until it is the caller's turn again.

        Args:
            actions: For each table, a card's number, or `FIRST_BID` plus a bid.

        Returns:
            The next decisions, and the rewards.

        Raises:
            AscenseurError: No episode is in progress. An illegal action raises `IllegalMove`.
        """
        rounds = self._rounds
        if rounds is None or not rounds.legal.any():
            raise AscenseurError("no episode is in progress; call reset() first")
        rounds.advance(self._checked_moves(rounds, as_moves(actions, self.size)))
        return self._next_step(rounds)

    def _next_step(self, rounds: RoundBatch) -> Step:
        self._let_bots_move(rounds)
        if rounds.legal.any():
            return self._make_step(rounds.views())
        rewards = rounds.scores
        if self.forfeits.any():
            rewards[self.forfeits] = self.rules.lowest_points(int(rounds.views().hand_size[0]))
            self.forfeits[:] = False
        self.totals = self.totals + rewards
        for number, bot in enumerate(self._bots):
            if bot.learns:
                show_endings(bot, rounds, self.lineups == number)
        if self._rounds_to_deal:
            return self._make_step(self._deal().views(), rewards)
        callers_seats = (self.lineups == CALLER).argmax(axis=1)
        return self._make_step(
            rounds.final_views(np.arange(self.size), callers_seats), rewards, done=True
        )

    def _make_step(self, views: ViewBatch, rewards: Ints | None = None, done: bool = False) -> Step:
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
        position_by_row = np.arange(self.size) % len(listed)  # a lone position fills every row
        rounds = RoundBatch.from_rounds(listed).only(position_by_row)
        round_keys = draws(seeds.stream(self.seed, "given"), self._blocks)
        return attrs.evolve(rounds, round_keys=round_keys)

    def _deal(self) -> RoundBatch:
        round_index = self._rounds_to_deal.pop(0)
        rounds = RoundBatch.deal(
            self.rules, self.seed, round_index, self._blocks, totals=self.totals
        )
        self._rounds = rounds
        self._let_bots_move(rounds)
        return rounds

    def _let_bots_move(self, rounds: RoundBatch) -> None:
        row_starts = np.arange(self.size) * self.rules.players  # in the flattened `lineups`
        while self._bots:
            bots_to_act = self.lineups.take(row_starts + rounds.to_act)
            due = np.where(rounds.legal, bots_to_act, CALLER)  # no bot is due in a finished round
            if due.max() == CALLER:
                return
            rounds.advance(moves_in(rounds, due, self._bots))

    def _checked_moves(self, rounds: RoundBatch, actions: Ints) -> Ints:
        moves = np.where(rounds.is_bidding, actions - FIRST_BID, actions)
        refused = illegal_rows(rounds.legal, moves)
        in_live_rounds = refused[rounds.legal[refused] != 0]
        if len(in_live_rounds):
            row = in_live_rounds[0]
            views = rounds.views(np.array([row]))
            raise illegal_action(views, int(actions[row]), f"in row {row}, ")
        moves[refused] = WAIT
        return moves


def _load_bots(bots: Mapping[int, Bot], players: int) -> tuple[list[BotClient], list[int]]:
    """Load the bots. Give them, and for each seat its bot's place among them or else `CALLER`."""
    if not isinstance(bots, Mapping):
        raise BadInput(
            f'bots must be a dict from seat to bot, as in {{1: "heuristic"}}, not {shown(bots)}'
        )
    by_seat = {whole_number("a bot's seat", seat, 0, players - 1): bots[seat] for seat in bots}
    if len(by_seat) == players:
        raise BadInput("bots have every seat; leave at least one out, for your own actions")
    clients: list[BotClient] = []
    numbers: dict[object, int] = {}
    lineup = [CALLER] * players
    for seat, bot in by_seat.items():
        key = bot if is_built_in(bot) else seat  # so one call answers for a built-in bot's seats
        if key not in numbers:
            numbers[key] = len(clients)
            clients.append(BotPool(in_process=True).player(bot))
        lineup[seat] = numbers[key]
    return clients, lineup
