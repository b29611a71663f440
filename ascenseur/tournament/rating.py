"""A bot's strength against a field, from the worth of its moves in place of its scores."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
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
from ..players.names import Bot, by_name
from ..players.one_seat import next_moves
from ..reporting.tables import duration
from ..reporting.views import describe
from ..runtime.client import BotClient, BotPool
from ..search.advantages import advantages
from ..search.inference import moves_of
from ..search.judge import MAX_SAMPLES
from ..search.rollouts import slices
from ..stats import Gap
from .rating_results import Rating, Ratings, mean_gain

MAX_ROUNDS = 10_000_000
SAMPLES = 128
_FEWEST = 4  # times that a round is played, if there are enough to go round
_SLOW_MOVE, _PATIENCE = 3e-5, 600  # seconds of one move and of all, beyond which a field is slow
_ROUNDS_AT_ONCE = 1_024
_ASKED_A_SAMPLE = 3  # times the square of the hand size: about how often a round asks the field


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
    """
    is_several = isinstance(bot, list | tuple | Mapping)
    named = by_name(bot if is_several else [bot])
    if not named:
        raise BadInput("name at least one bot to rate")
    rules, seed = rules_or_classic(rules), seeds.checked_seed(seed)
    rounds = max(whole_number("rounds", rounds, 1, MAX_ROUNDS), len(rules.hand_sizes))
    samples = whole_number("samples", samples, 2, MAX_SAMPLES)
    with BotPool(move_timeout) as pool:
        players = [pool.player(each, name) for name, each in named.items()]
        shares = shares_of(rules, rounds, is_even=any(each.learns for each in players))
        trial = _Trial(rules, seed, shares, samples, pool.player(field), pool.player(field))
        found, done = [], 0

        def note(more: int) -> None:
            nonlocal done
            done += more
            if progress:
                progress(done, rounds * len(players))

        for player, given in zip(players, named.values(), strict=True):
            is_field = given is field or (isinstance(given, str) and given == field)
            found.append(trial.of(player, is_field, note))
    found.sort(key=lambda each: -each.rating.mean)
    if not is_several:
        return found[0].rating
    return Ratings(
        ratings=tuple(each.rating for each in found),
        differences=tuple(_gap(*pair, trial.indexes) for pair in combinations(found, 2)),
    )


def shares_of(rules: Rules, rounds: int, is_even: bool = False) -> Ints:
    """How often each of the game's rounds is played.

    Long hands hold most of the mistakes, so they get more, unless a bot learns from round to round.
    """
    weights = np.ones(len(rules.hand_sizes), np.int64) if is_even else np.array(rules.hand_sizes)
    least = min(rounds // len(weights), _FEWEST)
    shares: Ints = np.maximum(rounds * weights // weights.sum(), least)
    while excess := shares.sum() - rounds:
        if excess < 0:
            shares[np.argmin(shares / weights)] += 1
        else:
            shares[np.argmax((shares > least) * shares / weights)] -= 1
    return shares


class _Rated(NamedTuple):
    rating: Rating
    gains: Floats  # by round played
    is_field: bool


class _Decisions(NamedTuple):
    positions: RoundBatch
    made: Ints
    numbers: Ints  # of their rounds


@attrs.frozen
class _Trial:
    """What is the same for every bot that is rated."""

    rules: Rules
    seed: int
    shares: Ints
    samples: int
    field: BotClient
    model: BotClient  # the field again, which is shown deals that were never played

    @property
    def indexes(self) -> Ints:
        """Of the rounds that the bot plays, in the order of their numbers."""
        return np.arange(len(self.shares)).repeat(self.shares)

    def of(self, player: BotClient, is_field: bool, note: Callable[[int], None]) -> _Rated:
        gains, choices, differing, judging = np.zeros(self.shares.sum()), 0, 0, 0.0
        games, root = np.arange(self.shares.max()), seeds.stream(self.seed, "judge")
        for part in slices(len(games), max(_ROUNDS_AT_ONCE // len(self.shares), 1)):
            if not (found := list(self._decisions(player, games[part], note))):
                continue
            started, asked_before = time.perf_counter(), self.model.seconds
            truth = RoundBatch.joined([each.positions for each in found])
            made = np.concatenate([each.made for each in found])
            numbers = np.concatenate([each.numbers for each in found])
            views = truth.views()
            instead, keys = self.model.act(views), draws(draws(root, numbers), views.moves_made)
            if not part.start and not is_field:
                self._warn_if_slow((self.model.seconds - asked_before) / len(views))
            likelihood = moves_of(self.model)
            worth = advantages(truth, made, instead, self.model, likelihood, keys, self.samples)
            np.add.at(gains, numbers, worth)
            choices, differing = choices + len(made), differing + int((made != instead).sum())
            judging += time.perf_counter() - started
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
            judge_seconds=judging,
        )
        return _Rated(rating, gains, is_field)

    def _decisions(
        self, player: BotClient, games: Ints, note: Callable[[int], None]
    ) -> Iterator[_Decisions]:
        """The bot's choices in whole games, in which the field plays the rounds that it skips."""
        rules, first_numbers = self.rules, self.shares.cumsum() - self.shares
        # The first seat is drawn, so that a few games favour none.
        seats = (games + seeds.stream(self.seed, "seat") % rules.players) % rules.players
        totals = np.zeros((len(games), rules.players), np.int64)
        player.new_games()
        self.field.new_games()
        for index, share in enumerate(self.shares.tolist()):
            rounds = RoundBatch.deal(rules, self.seed, index, games, None, totals)
            own_seats = np.where(games < share, seats, -1)
            while rounds.legal.any():
                moves = next_moves(rounds, own_seats, player, self.field)
                has_choice, is_own = rounds.has_choice, rounds.to_act == own_seats
                if len(rows := np.flatnonzero(has_choice & ~is_own)):
                    self._check_field(rounds.views(rows), moves[rows])
                if len(rows := np.flatnonzero(has_choice & is_own)):
                    numbers = first_numbers[index] + games[rows]
                    yield _Decisions(rounds.only(rows), moves[rows], numbers)
                rounds.advance(moves)
            totals = totals + rounds.scores
            for bot, is_its in ((player, np.equal), (self.field, np.not_equal)):
                rows, shown = np.nonzero(is_its(own_seats[:, None], np.arange(rules.players)))
                if bot.learns and len(rows):
                    bot.round_over(rounds.final_views(rows, shown), 8 * rows + shown)
            note(int((games < share).sum()))

    def _warn_if_slow(self, seconds_a_move: float) -> None:
        asked = (
            _ASKED_A_SAMPLE * self.samples * (self.shares * np.square(self.rules.hand_sizes)).sum()
        )
        if seconds_a_move > max(_SLOW_MOVE, _PATIENCE / asked):
            warnings.warn(
                f"{self.field.name} takes {duration(seconds_a_move)} a move, and a rating asks its "
                "field for thousands a round. A quicker field, or compare, would end far sooner",
                stacklevel=4,
            )

    def _check_field(self, views: ViewBatch, made: Ints) -> None:
        """The judge must know what the field would do on other deals, and in the bot's seat."""
        words = views.words.copy()
        words[at.TOTALS : at.TOTALS + self.rules.players] = 0
        for row in np.flatnonzero(self.model.act(ViewBatch(self.rules, words)) != made)[:1]:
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
