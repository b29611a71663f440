"""Rating a bot by the worth of its moves, which takes far fewer rounds than its scores would.

The bot plays in one seat at a table of a field. At each of its choices the field is asked what it
would have done there. Where the two differ, both moves are played out on imagined deals, with the
field in every seat. The sum of those advantages over a round is, on average, the bot's score less
the field's, but most of the luck of the cards has gone from it.
"""

from __future__ import annotations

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
from ..search.advantages import advantages
from ..search.inference import moves_of
from ..search.judge import MAX_SAMPLES
from ..search.rollouts import slices
from ..search.scale import bid_worth
from ..stats import Estimate, Gap, interval_text, stratified, unmet_reach
from .decisions import MAX_ROUNDS_PLAYED, Decisions, decisions_in, joined

SAMPLES = 128
_FEWEST_PLAYS = 4  # times that each of a game's rounds is played, if there are enough to go round
_FEW_DIFFERING = 8  # with fewer rounds of nonzero gain, their variance is not to be trusted
_ROUNDS_AT_ONCE = 1_024

# A field is called slow if a move and the whole rating would both take longer than these.
_SLOW_MOVE_SECONDS = 3e-5
_SLOW_RATING_SECONDS = 600
# One sample of one round asks the field for about this many moves, times the hand size squared.
_FIELD_MOVES_PER_SAMPLE = 3


@attrs.frozen(kw_only=True, repr=False)
class Rating(Tabular):
    """A bot's points a round among `field`, less the field's in that seat, with an interval."""

    bot: str
    field: str
    rules: Rules
    seed: int
    rounds: int
    mean: float
    low: float
    high: float
    choices: int  # the decisions at which it had more than one legal move
    differing: int  # and those at which the field would have made another
    bot_seconds: float = attrs.field(eq=False)
    judge_seconds: float = attrs.field(eq=False)

    def tables(self) -> list[Table]:
        return [_table([self])]


@attrs.frozen(kw_only=True, repr=False)
class Ratings(Tabular):
    """The ratings of several bots on the same deals."""

    ratings: tuple[Rating, ...]  # best first
    differences: tuple[Gap, ...]  # of every pair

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
    move_timeout: float | None = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> Rating: ...


def rate(
    bot: Bot,
    rules: Rules | None = None,
    field: Bot = "expert",
    rounds: int = 400,
    seed: int | None = None,
    *,
    samples: int = SAMPLES,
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
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        progress: Called with the rounds played and the rounds wanted.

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
    with BotPool(move_timeout) as pool:
        players = [pool.player(each, name) for name, each in named.items()]
        shares = shares_of(rules, rounds, is_even=any(each.learns for each in players))
        opponents = pool.player(field)
        model = pool.player(field)
        rater = _Rater(rules, seed, shares, samples, field=opponents, model=model)
        rated = []
        done = 0

        def note_progress(more: int) -> None:
            nonlocal done
            done += more
            if progress:
                progress(done, rounds * len(players))

        for player, given in zip(players, named.values(), strict=True):
            is_field = given is field or (isinstance(given, str) and given == field)
            rated.append(rater.rate(player, is_field, note_progress))
    rated.sort(key=lambda each: -each.rating.mean)
    if not is_several:
        return rated[0].rating
    return Ratings(
        ratings=tuple(each.rating for each in rated),
        differences=tuple(_gap(*pair, rater.indexes) for pair in combinations(rated, 2)),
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


@attrs.frozen
class _Rater:
    """Rates bots one at a time, all on the same deals and against the same field."""

    rules: Rules
    seed: int
    shares: Ints  # how often each round of a game is played
    samples: int
    field: BotClient
    model: BotClient  # the field again, which is shown deals that were never played

    @property
    def indexes(self) -> Ints:
        """For each round that the bot plays, in order, that round's index within a game."""
        return np.arange(len(self.shares)).repeat(self.shares)

    def rate(self, player: BotClient, is_field: bool, note: Callable[[int], None]) -> _Rated:
        """Rate one bot. `note` is called with the count of rounds just played."""
        gains = np.zeros(self.shares.sum())
        choices = 0
        differing = 0
        judge_seconds = 0.0
        games = np.arange(self.shares.max())
        games_at_once = max(_ROUNDS_AT_ONCE // len(self.shares), 1)
        for part in slices(len(games), games_at_once):
            decisions = list(self._decisions(player, games[part], note))
            if not decisions:
                continue
            started = time.perf_counter()
            positions, made, numbers = joined(decisions)
            views = positions.views()
            seconds_before = self.model.seconds
            fields_moves = self.model.act(views)
            if part.start == 0 and not is_field:
                self._warn_if_slow((self.model.seconds - seconds_before) / len(views))
            round_keys = draws(seeds.stream(self.seed, "judge"), numbers)
            keys = draws(round_keys, views.moves_made)
            likelihood = moves_of(self.model)
            worth = advantages(
                positions, made, fields_moves, self.model, likelihood, keys, self.samples
            )
            np.add.at(gains, numbers, worth)
            choices += len(made)
            differing += int((made != fields_moves).sum())
            judge_seconds += time.perf_counter() - started
        rating = Rating(
            bot=player.name,
            field=self.field.name,
            rules=self.rules,
            seed=self.seed,
            rounds=len(gains),
            **attrs.asdict(mean_gain(self.rules, gains, self.indexes, is_field)),
            choices=choices,
            differing=differing,
            bot_seconds=player.seconds,
            judge_seconds=judge_seconds,
        )
        return _Rated(rating, gains, is_field)

    def _decisions(
        self, player: BotClient, games: Ints, note: Callable[[int], None]
    ) -> Iterator[Decisions]:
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
            note(int(takes_part.sum()))

    def _next_moves(self, player: BotClient, own_seats: Ints, rounds: RoundBatch) -> Ints:
        moves = next_moves(rounds, own_seats, player, self.field)
        fields_choices = np.flatnonzero(rounds.has_choice & (rounds.to_act != own_seats))
        if len(fields_choices):
            self._check_field(rounds.views(fields_choices), moves[fields_choices])
        return moves

    def _warn_if_slow(self, seconds_per_move: float) -> None:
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
