"""Rating a bot by the worth of its moves, which takes far fewer rounds than its scores would.

The bot plays in one seat at a table of a field. At each of its choices the field is asked what it
would have done there. Where the two differ, both moves are played out on imagined deals, with the
field in every seat. The sum of those advantages over a round is, on average, the bot's score less
the field's, but most of the luck of the cards has gone from it.
"""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from os import PathLike
from typing import Any, NamedTuple, overload

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.player import Player
from ..engine.rules import Rules, rules_or_classic
from ..errors import BadInput, whole_number
from ..players.adapters import NOBODY, next_moves, show_endings
from ..players.names import Bot, by_name
from ..reporting.tables import Table, Tabular, duration
from ..reporting.views import describe
from ..runtime.client import BotClient, BotPool
from ..runtime.crew import Advance, Crew, NamedBot
from ..runtime.rehearsal import compile_on_every_core
from ..search.advantages import advantages
from ..search.inference import moves_of
from ..search.judge import MAX_SAMPLES
from ..search.rollouts import slices
from ..search.scale import bid_worth
from ..stats import Estimate, Gap, interval_text, stratified, unmet_reach
from .decisions import MAX_ROUNDS_PLAYED, Decisions, decisions_in, joined

SAMPLES = 64
_FEWEST_PLAYS = 4  # times that each of a game's rounds is played, if there are enough to go round
_FEW_DIFFERING = 8  # with fewer rounds of nonzero gain, their variance is not to be trusted
_ROUNDS_AT_ONCE = 1_024  # in one process
_PLAYING_SHARE = 0.2  # of the progress, of which the rest is for judging
# The moves are judged in a few tasks for each process, so that the processes end together. Every
# task has the same number of steps however few its moves are, so there is a least size too.
_TASKS_PER_PROCESS = 3
_FEWEST_MOVES_PER_TASK = 48

# A field is called slow if a move and the whole rating would both take longer than these.
_SLOW_MOVE_SECONDS = 3e-5
_SLOW_RATING_SECONDS = 600
# One sample of one round asks the field for about this many moves, times the hand size squared.
_FIELD_MOVES_PER_SAMPLE = 3


@attrs.frozen(kw_only=True, repr=False)
class Rating(Tabular):
    """How a bot scores at a table of a field, beside what the field would score in its seat.

    Attributes:
        bot: The bot's name.
        field: The field's name.
        mean: The bot's points a round, less the field's.
        low: The lower end of its 95% interval.
        high: The upper end.
        rounds: How many it played.
        choices: The decisions at which it had more than one legal move.
        differing: Those at which the field would have made another move.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    bot: str
    field: str
    rules: Rules
    seed: int
    rounds: int
    mean: float
    low: float
    high: float
    choices: int
    differing: int
    bot_seconds: float = attrs.field(eq=False)
    judge_seconds: float = attrs.field(eq=False)

    def tables(self) -> list[Table]:
        return [_table([self])]


@attrs.frozen(kw_only=True, repr=False)
class Ratings(Tabular):
    """The ratings of several bots on the same deals.

    Attributes:
        ratings: A `Rating` for each bot, the best first.
        differences: A `Gap` for each pair.
    """

    ratings: tuple[Rating, ...]
    differences: tuple[Gap, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [row for each in self.ratings for row in each.rows()]

    def tables(self) -> list[Table]:
        pairs = Table(
            title="Differences, on the same deals",
            headings=["A", "B", "A − B, a round", "95% interval"],
            rows=[[gap.first, gap.second, *_cells(gap)] for gap in self.differences],
            text_columns=2,
        )
        return [_table(self.ratings), *([pairs] if self.differences else [])]


@overload
def rate(
    bot: list[Any] | tuple[Bot, ...] | Mapping[str, Bot],
    rules: Rules | None = ...,
    field: Bot = ...,
    rounds: int = ...,
    seed: int | None = ...,
    *,
    samples: int = ...,
    workers: int | None = ...,
    move_timeout: float | None = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> Ratings: ...


@overload
def rate(
    bot: str | PathLike[str] | Callable[..., object] | Player | BatchPlayer,
    rules: Rules | None = ...,
    field: Bot = ...,
    rounds: int = ...,
    seed: int | None = ...,
    *,
    samples: int = ...,
    workers: int | None = ...,
    move_timeout: float | None = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> Rating: ...


def rate(
    bot: Bot,
    rules: Rules | None = None,
    field: Bot = "expert",
    rounds: int = 500,
    seed: int | None = None,
    *,
    samples: int = SAMPLES,
    workers: int | None = None,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Rating | Ratings:
    """Measure the points a round that a bot scores among `field`, less what `field` scores there.

    Where the bot's move is not the field's, both are played out on imagined deals.

    Args:
        bot: The bot to rate, or a list of them, or a dict of them by name.
        rules: The classic game for four, by default.
        field: The bot in the other seats, which is also the baseline.
        rounds: How many to play. Each of a game's rounds is played at least once.
        seed: Fixes the deals. By default one is drawn.
        samples: How many imagined deals a move is tried on.
        workers: How many cores to use: all by default. The figures do not depend on it. With 0,
            your own bots stay in this process, for a debugger.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        progress: Called with about how many rounds are done, and the rounds wanted.

    Returns:
        A `Rating` for one bot. A list or a dict gives `Ratings` from the same deals, with paired
        differences.

    Raises:
        BadInput: An argument cannot be used, a bot fails, or `field` does not repeat its moves.
    """
    is_several = isinstance(bot, list | tuple | Mapping)
    named = by_name(bot if is_several else [bot])
    if not named:
        raise BadInput("name at least one bot to rate")
    rules = rules_or_classic(rules)
    seed = seeds.checked_seed(seed)
    rounds = max(whole_number("rounds", rounds, 1, MAX_ROUNDS_PLAYED), len(rules.hand_sizes))
    samples = whole_number("samples", samples, 2, MAX_SAMPLES)
    bots = [NamedBot(each, name) for name, each in named.items()]

    def show_progress(done: float) -> None:
        if progress:
            progress(round(done), rounds * len(bots))

    build = partial(_Rater, rules, seed, rounds, samples, bots, NamedBot(field))
    with Crew(build, workers, move_timeout, show_progress) as crew:
        compile_on_every_core([field, *named.values()], crew.size)
        rated = []
        for number, given in enumerate(named.values()):
            is_field = given is field or (isinstance(given, str) and given == field)
            rated.append(_rate_one(crew, number, is_field))
    rated.sort(key=lambda each: -each.rating.mean)
    if not is_several:
        return rated[0].rating
    return Ratings(
        ratings=tuple(each.rating for each in rated),
        differences=tuple(_gap(*pair, crew.here.indexes) for pair in combinations(rated, 2)),
    )


def shares_of(rules: Rules, rounds: int, is_even: bool = False) -> Ints:
    """Say how often to play each round of a game, so that the plays add up to `rounds`."""
    # Larger hands hold more mistakes, so they get more plays, unless `is_even` is true.
    weights = np.ones(len(rules.hand_sizes), np.int64) if is_even else np.array(rules.hand_sizes)
    least = min(rounds // len(weights), _FEWEST_PLAYS)
    shares: Ints = np.maximum(rounds * weights // weights.sum(), least)
    while excess := shares.sum() - rounds:
        if excess < 0:
            shares[np.argmin(shares / weights)] += 1
        else:
            shares[np.argmax(np.where(shares > least, shares / weights, 0))] -= 1
    return shares


class _Rated(NamedTuple):
    rating: Rating
    gains: Floats  # by round played
    is_field: bool


class _Games(NamedTuple):
    """Some games for one bot to play."""

    bot: int  # its place among those that are rated
    games: Ints


class _Played(NamedTuple):
    """What a bot did in some games."""

    decisions: Decisions | None  # None if it never had a choice
    fields_moves: Ints  # what the field would have done at each
    bot_seconds: float
    field_seconds: float  # spent on `fields_moves`


class _Differences(NamedTuple):
    """Some decisions at which the field would have made another move."""

    decisions: Decisions
    fields_moves: Ints
    rounds_worth: float  # of progress


def _rate_one(crew: Crew[_Rater], bot: int, is_field: bool) -> _Rated:
    """Have one bot play its games, and then have its moves judged."""
    rater = crew.here
    gains = np.zeros(rater.shares.sum())
    choices = 0
    differing = 0
    bot_seconds = 0.0
    judge_seconds = 0.0
    every_game = np.arange(rater.shares.max())
    games_at_once = crew.size * max(_ROUNDS_AT_ONCE // len(rater.shares), 1)
    for part in slices(len(every_game), games_at_once):
        games = every_game[part]
        # The bot plays more rounds in the earlier games, so games are dealt out like cards.
        firsts = range(min(crew.size, len(games)))
        played = list(crew.map(_Rater.play, [_Games(bot, games[n :: crew.size]) for n in firsts]))
        bot_seconds += sum(each.bot_seconds for each in played)
        rounds_to_judge = (1 - _PLAYING_SHARE) * (games[:, None] < rater.shares).sum()
        with_choices = [each.decisions for each in played if each.decisions]
        if not with_choices:
            rater.advance(rounds_to_judge)
            continue
        decisions = joined(with_choices)
        fields_moves = np.concatenate([each.fields_moves for each in played])
        if part.start == 0 and not is_field:
            rater.warn_if_slow(sum(each.field_seconds for each in played) / len(fields_moves))
        choices += len(fields_moves)
        differing += int((decisions.made != fields_moves).sum())

        tasks = _judging_tasks(decisions, fields_moves, rounds_to_judge, crew.size)
        for task, (worth, seconds) in zip(tasks, crew.map(_Rater.judge, tasks), strict=True):
            np.add.at(gains, task.decisions.rounds, worth)
            judge_seconds += seconds
    rating = Rating(
        bot=rater.players[bot].name,
        field=rater.field.name,
        rules=rater.rules,
        seed=rater.seed,
        rounds=len(gains),
        **attrs.asdict(mean_gain(rater.rules, gains, rater.indexes, is_field)),
        choices=choices,
        differing=differing,
        bot_seconds=bot_seconds,
        judge_seconds=judge_seconds,
    )
    return _Rated(rating, gains, is_field)


def _judging_tasks(
    decisions: Decisions, fields_moves: Ints, rounds_worth: float, processes: int
) -> list[_Differences]:
    """Share out the decisions whose moves differ from the field's. There is always one task."""
    # Late moves take the most steps to judge, so they go together, and first. This order also means
    # that a round's gains are added in the same order, whatever the number of processes.
    latest_first = np.argsort(-decisions.positions.views().moves_made, kind="stable")
    rows = latest_first[(decisions.made != fields_moves)[latest_first]]
    most_tasks = _TASKS_PER_PROCESS * processes
    task_count = min(most_tasks, math.ceil(len(rows) / _FEWEST_MOVES_PER_TASK)) or 1
    return [
        _Differences(decisions.only(part), fields_moves[part], rounds_worth / task_count)
        for part in np.array_split(rows, task_count)
    ]


class _Rater:
    """Has bots play against a field, and judges their moves. Each process of a `Crew` has one."""

    def __init__(
        self,
        rules: Rules,
        seed: int,
        rounds: int,
        samples: int,
        bots: Sequence[NamedBot],
        field: NamedBot,
        pool: BotPool,
        advance: Advance,
    ) -> None:
        self.rules = rules
        self.seed = seed
        self.samples = samples
        self.advance = advance
        self.players = [pool.player(each.bot, each.name) for each in bots]
        self.field = pool.player(field.bot, field.name)
        # This is the field again. It is shown deals that were never played.
        self.model = pool.player(field.bot, field.name)
        # This says how often each round of a game is played.
        self.shares = shares_of(rules, rounds, is_even=any(each.learns for each in self.players))

    @property
    def indexes(self) -> Ints:
        """For each round that a bot plays, in order, that round's index within a game."""
        return np.arange(len(self.shares)).repeat(self.shares)

    def play(self, task: _Games) -> _Played:
        """Have a bot play some games, and ask the field about each of its choices."""
        player = self.players[task.bot]
        bot_seconds_before = player.seconds
        parts = list(self._decisions(player, task.games))
        bot_seconds = player.seconds - bot_seconds_before
        if not parts:
            return _Played(None, np.empty(0, np.int64), bot_seconds, field_seconds=0.0)
        decisions = joined(parts)
        field_seconds_before = self.model.seconds
        fields_moves = self.model.act(decisions.positions.views())
        field_seconds = self.model.seconds - field_seconds_before
        return _Played(decisions, fields_moves, bot_seconds, field_seconds)

    def judge(self, task: _Differences) -> tuple[Floats, float]:
        """Give what each move gained over the field's, and the seconds that this took."""
        started = time.perf_counter()
        positions, made, numbers = task.decisions
        round_keys = draws(seeds.stream(self.seed, "judge"), numbers)
        keys = draws(round_keys, positions.views().moves_made)
        likelihood = moves_of(self.model)
        worth = advantages(
            positions, made, task.fields_moves, self.model, likelihood, keys, self.samples
        )
        self.advance(task.rounds_worth)
        return worth, time.perf_counter() - started

    def _decisions(self, player: BotClient, games: Ints) -> Iterator[Decisions]:
        """Yield the bot's choices in whole games. The field plays the rounds that it skips."""
        players = self.rules.players
        first_numbers = self.shares.cumsum() - self.shares
        first_seat = seeds.stream(self.seed, "seat") % players  # so that a few games favour none
        seats = (games + first_seat) % players
        totals = np.zeros((len(games), players), np.int64)
        player.new_games()
        self.field.new_games()
        for index, share in enumerate(self.shares.tolist()):
            rounds = RoundBatch.deal(self.rules, self.seed, index, games, totals=totals)
            takes_part = games < share
            own_seats = np.where(takes_part, seats, NOBODY)
            moves_for = partial(self._next_moves, player, own_seats)
            yield from decisions_in(rounds, own_seats, first_numbers[index] + games, moves_for)
            totals = totals + rounds.scores
            is_own = own_seats[:, None] == np.arange(players)
            for bot, holds_seat in ((player, is_own), (self.field, ~is_own)):
                if bot.learns and holds_seat.any():
                    show_endings(bot, rounds, holds_seat)
            self.advance(_PLAYING_SHARE * int(takes_part.sum()))

    def _next_moves(self, player: BotClient, own_seats: Ints, rounds: RoundBatch) -> Ints:
        moves = next_moves(rounds, own_seats, player, self.field)
        fields_choices = np.flatnonzero(rounds.has_choice & (rounds.to_act != own_seats))
        if len(fields_choices):
            self._check_field(rounds.views(fields_choices), moves[fields_choices])
        return moves

    def warn_if_slow(self, seconds_per_move: float) -> None:
        """Warn if a field that takes this long over a move would make the rating very long."""
        asked = (
            _FIELD_MOVES_PER_SAMPLE
            * self.samples
            * (self.shares * np.square(self.rules.hand_sizes)).sum()
        )
        if seconds_per_move > max(_SLOW_MOVE_SECONDS, _SLOW_RATING_SECONDS / asked):
            warnings.warn(
                f"{self.field.name} takes {duration(seconds_per_move)} a move, and a rating asks "
                "its field for thousands a round. A quicker field, or compare, would end far "
                "sooner",
                stacklevel=4,
            )

    def _check_field(self, views: ViewBatch, made: Ints) -> None:
        """Refuse a field that moves otherwise when it is asked again, and without the totals."""
        words = views.words.copy()
        words[at.TOTALS : at.TOTALS + self.rules.players] = 0
        differing = np.flatnonzero(self.model.act(ViewBatch(self.rules, words)) != made)
        if len(differing):
            row = differing[0]
            raise BadInput(
                f"{self.field.name} cannot be the field of a rating: asked again, it made another "
                "move. A field must not remember rounds, read the totals, or use random numbers "
                "other than view.rng's. compare and edge take any "
                f"field. The position: {describe(view_at(views, row))}"
            )


def _gap(first: _Rated, second: _Rated, indexes: Ints) -> Gap:
    is_sure = first.is_field and second.is_field
    gap = mean_gain(first.rating.rules, first.gains - second.gains, indexes, is_sure)
    return Gap(first=first.rating.bot, second=second.rating.bot, **attrs.asdict(gap))


def mean_gain(rules: Rules, gains: Floats, indexes: Ints, is_sure: bool = False) -> Estimate:
    """Estimate the mean gain in a round, with each of a game's rounds weighing the same.

    Args:
        rules: The game.
        gains: The gain in each round that was played.
        indexes: Each of those rounds' place in its game.
        is_sure: Whether the gains are zero for certain, as when a field is rated against itself.

    Returns:
        The mean. If few gains differ from zero, the interval is widened, since a rare lost bid
        may not have come up yet.
    """
    usual = stratified(gains, indexes)
    if is_sure or np.count_nonzero(gains) >= min(_FEW_DIFFERING, len(gains) / 2):
        return usual
    lost_bid = float(bid_worth(rules)[max(rules.hand_sizes)])
    unmet = unmet_reach(lost_bid, len(gains))
    return Estimate(usual.mean, usual.low - unmet, usual.high + unmet)


def _cells(figure: Rating | Gap) -> list[str]:
    return [f"{figure.mean:+.2f}", interval_text(figure.low, figure.high, "+.2f", "rounds")]


def _table(ratings: Sequence[Rating]) -> Table:
    first = ratings[0]
    rounds = "1 round" if first.rounds == 1 else f"{first.rounds:,} rounds"
    return Table(
        title=f"{rounds} at a table of {first.field}: {first.rules}; seed {first.seed}",
        headings=["Bot", "Points a round", "95% interval", "Other moves", "A round takes"],
        rows=[
            [
                each.bot,
                *_cells(each),
                f"{each.differing / max(each.choices, 1):.0%}",
                duration(each.bot_seconds / each.rounds),
            ]
            for each in ratings
        ],
        notes=[
            f"Points a round: what the bot scores, less what {first.field} would in its seat.",
            f"Other moves: how often {first.field} would have chosen another move.",
        ],
    )
