"""The best parameters for a bidder or a whole bot, by CMA-ES on common deals."""

import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from itertools import takewhile
from typing import Any

import attrs
import numpy as np

from ..batch.bits import Floats
from ..batch.rounds import RoundBatch
from ..engine import seeds
from ..engine.rules import Rules, rules_or_classic
from ..errors import BadInput, number_between, shown, whole_number
from ..players.bidders import nearest_legal
from ..players.names import Bot, name_of
from ..players.one_seat import even_deals, play_on
from ..players.registry import keyword_arguments, spec_of
from ..reporting.tables import Table, Tabular
from ..runtime.client import BotClient, BotFailed, BotPool
from ..search.rollouts import slices
from ..stats import Estimate
from .hands import deal_hands, in_whole_games

MAX_ROUNDS, MAX_TRIALS = 1_000_000, 100_000
_FIRST_STEP = 0.15  # of each range
_SPREAD_SHARE = 6  # one trial in this many
_SCANNED = 21  # values of each parameter, to see how flat the best is
_LARGEST = 1e12
_ROUNDS_AT_ONCE = 4_096

Range = tuple[float, float] | range
Scoring = Callable[[BotClient], Floats]  # its points in each round of one set of deals


@attrs.frozen(kw_only=True, repr=False)
class Tuning(Tabular):
    """`gain` is in points a round over the bidder as it was given, on deals not used to tune it."""

    bidder: str
    rules: Rules
    seed: int
    best: dict[str, float]
    gain: float
    low: float
    high: float
    # For each parameter, with the others at their best: the values that are not clearly worse.
    as_good: dict[str, tuple[float, float]] = attrs.Factory(dict)
    without_effect: tuple[str, ...] = ()  # the parameters that changed no round's points
    plays_own_cards: bool = False

    def rows(self) -> list[dict[str, Any]]:
        """Give a row for each parameter. The gain is that of them all together."""
        (overall,) = super().rows()
        rows = []
        for name, best in self.best.items():
            least, most = self.as_good.get(name, (None, None))
            own = {"parameter": name, "best": best, "as_good_from": least, "as_good_to": most}
            rows.append(overall | own)
        return rows

    def tables(self) -> list[Table]:
        gain = Estimate(self.gain, self.low, self.high)
        return [
            Table(
                title=f"{self.bidder}: {self.rules}; seed {self.seed}",
                headings=["Parameter", "Best", "As good"],
                rows=[
                    [name, "any", "no effect" + " on the bids" * (not self.plays_own_cards)]
                    if name in self.without_effect
                    else [name, f"{value:g}", "{:g} to {:g}".format(*self.as_good[name])]
                    for name, value in self.best.items()
                ],
                notes=[
                    f"Gain over its untuned values: {gain:+.2f} points a round, on fresh deals."
                    + " That may be luck." * (self.low <= 0),
                    "As good: not clearly worse, with the other parameters at their best.",
                ],
            )
        ]


def tune(
    bidder: Any,
    ranges: Mapping[str, Range],
    rules: Rules | None = None,
    seed: int | None = None,
    *,
    field: Bot = "heuristic",
    player: Bot | None = None,
    rounds: int | None = None,
    trials: int = 200,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Tuning:
    """Search `ranges`, each `(low, high)` or a `range` of whole numbers.

    A whole bot plays its own cards, unless a `player` is named. A bidder's are played by
    `heuristic`. `rounds` is 20,000, or 4,000 for a whole bot that answers one view at a time.
    """
    rules, seed, ranges = rules_or_classic(rules), seeds.checked_seed(seed), _checked(ranges)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    with BotPool(move_timeout) as pool:
        whole = None if player is not None else _as_whole_bot(pool, bidder)
        if rounds is None:
            rounds = 4_000 if whole and not whole.answers_in_batches else 20_000
        rounds = in_whole_games(whole_number("rounds", rounds, 2, MAX_ROUNDS), rules)
        tried, opponents = whole or pool.bidder(bidder), pool.player(field)
        if whole:
            scoring = partial(_by_playing, rules, rounds, opponents)
        else:
            player = "heuristic" if player is None else player
            own = opponents if player == field else pool.player(player)
            scoring = partial(_by_bids, rules, rounds, opponents, own)

        def points(values: dict[str, float], on: Scoring) -> Floats:
            tried.load(instead=_with_values(bidder, values))
            return _points(tried, on, f"{name_of(bidder)} with {values}")

        _with_values(bidder, _values_at(ranges, np.zeros(len(ranges))))  # refuses a wrong name
        common, fresh = scoring(seeds.stream(seed, "tune") >> 1), scoring(seed)
        before = _points(tried, fresh, f"{name_of(bidder)}, with its own starting values,")
        best = _search(lambda values: points(values, common).mean(), ranges, trials, seed, progress)
        at_best = points(best, common)
        losses = {
            name: {
                value: Estimate.of(at_best - points(best | {name: value}, common))
                for value in _scanned(span)
            }
            for name, span in ranges.items()
        }
        as_good = {name: _as_good(best[name], losses[name]) for name in ranges}
        best = {name: _rounded(value, ranges[name], *as_good[name]) for name, value in best.items()}
        gain = Estimate.of(points(best, fresh) - before)
    return Tuning(
        bidder=name_of(bidder),
        rules=rules,
        seed=seed,
        best=best,
        gain=gain.mean,
        low=gain.low,
        high=gain.high,
        as_good={
            n: (_rounded(low, ranges[n], low, high), _rounded(high, ranges[n], low, high))
            for n, (low, high) in as_good.items()
        },
        without_effect=tuple(
            name for name in ranges if all(e.low == e.high == 0 for e in losses[name].values())
        ),
        plays_own_cards=whole is not None,
    )


def _as_whole_bot(pool: BotPool, bidder: Any) -> BotClient | None:
    try:
        return pool.player(bidder)
    except BadInput:  # if it is no bidder either, loading it as one says why
        return None


def _by_bids(rules: Rules, rounds: int, field: BotClient, player: BotClient, seed: int) -> Scoring:
    """Every legal bid is played out once on each hand, so a trial costs only its bids."""
    dealt = list(deal_hands([rules], rounds, seed, field))
    by_bid = [hands.points_for(hands.tricks_by_bid(player, field)) for hands in dealt]

    def points(bidder: BotClient) -> Floats:
        bids = [nearest_legal(bidder.estimates(each.views), each.views.legal) for each in dealt]
        made = zip(by_bid, bids, strict=True)
        return np.concatenate([table[np.arange(len(own)), own] for table, own in made])

    return points


def _by_playing(rules: Rules, rounds: int, field: BotClient, seed: int) -> Scoring:
    dealt = list(even_deals(rules, rounds, seed, rounds))
    starts = RoundBatch.joined([each for _, _, each in dealt])
    seats = np.concatenate([np.full(len(each), seat) for _, seat, each in dealt])

    def points(bot: BotClient) -> Floats:
        scored = np.empty(rounds)
        for part in slices(rounds, _ROUNDS_AT_ONCE):
            played = starts.only(np.arange(rounds)[part])
            play_on(bot, field, played, seats[part])
            scored[part] = played.scores[np.arange(len(played)), seats[part]]
        return scored

    return points


def _search(
    score: Callable[[dict[str, float]], float],
    ranges: Mapping[str, Range],
    trials: int,
    seed: int,
    progress: Callable[[int, int], object] | None,
) -> dict[str, float]:
    import cma
    from scipy.stats.qmc import LatinHypercube

    rng = np.random.default_rng(seeds.stream(seed, "cma") % 2**63)
    options = {
        "bounds": [0, 1],
        "verbose": -9,
        "seed": math.nan,  # leaves numpy's global generator alone
        "randn": lambda *shape: rng.standard_normal(shape),
    }
    # Points are flat wherever a bidder always bids the same, so the start is the best of a spread.
    # CMA-ES needs two dimensions, so one parameter gets an idle partner.
    spread = LatinHypercube(max(len(ranges), 2), seed=rng).random(-(-trials // _SPREAD_SHARE))
    start = max(spread, key=lambda shares: score(_values_at(ranges, shares)))
    strategy = cma.CMAEvolutionStrategy(start, _FIRST_STEP, options)
    generations = max((trials - len(spread)) // strategy.popsize, 1)
    for generation in range(generations):
        asked = strategy.ask()
        strategy.tell(asked, [-score(_values_at(ranges, shares)) for shares in asked])
        if progress:
            progress((generation + 1) * trials // generations, trials)
    ends = strategy.result.xfavorite, strategy.result.xbest, start
    return max((_values_at(ranges, shares) for shares in ends), key=score)


def _scanned(span: Range) -> list[float]:
    return sorted(
        {_values_at({"": span}, np.array([share]))[""] for share in np.linspace(0, 1, _SCANNED)}
    )


def _as_good(best: float, losses: Mapping[float, Estimate]) -> tuple[float, float]:
    """The values on each side of `best`, up to the first that is clearly worse."""
    ends = []
    for side in (sorted(losses, reverse=True), sorted(losses)):
        outward = [value for value in side if (value - best) * (side[-1] - side[0]) > 0]
        ends.append([best, *takewhile(lambda value: losses[value].low <= 0, outward)][-1])
    return ends[0], ends[1]


def _rounded(value: float, span: Range, low: float, high: float) -> float:
    """To the digits that tell apart values that are not as good as each other."""
    if isinstance(span, range):
        return value
    width = max(high - low, (span[1] - span[0]) / (_SCANNED - 1))
    return min(max(round(value, -math.floor(math.log10(width / 2))), span[0]), span[1])


def _values_at(ranges: Mapping[str, Range], shares: Floats) -> dict[str, float]:
    def value(span: Range, share: float) -> float:
        if isinstance(span, range):
            return span[min(int(share * len(span)), len(span) - 1)]
        low, high = span
        digits = 4 - math.floor(math.log10(high - low))
        return min(max(round(low + share * (high - low), digits), low), high)

    return {
        name: value(span, float(share))
        for (name, span), share in zip(ranges.items(), shares, strict=False)
    }


def _checked(ranges: Any) -> dict[str, Range]:
    if not isinstance(ranges, Mapping) or not ranges:
        raise BadInput(
            f'ranges must name a parameter, as in {{"weight": (0, 2)}}, not {shown(ranges)}'
        )
    checked: dict[str, Range] = {}
    for name, span in ranges.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise BadInput(f"{shown(name)} cannot be a parameter's name")
        if not isinstance(span, range):
            if not isinstance(span, tuple | list) or len(span) != 2:
                raise BadInput(f"the range of {name} must be (low, high), not {shown(span)}")
            span = tuple(number_between(f"a bound of {name}", x, -_LARGEST, _LARGEST) for x in span)
        if not span or span[0] >= span[-1]:
            raise BadInput(f"the range of {name} must rise from low to high, not {shown(span)}")
        if max(-span[0], span[-1]) >= _LARGEST:
            raise BadInput(f"the range of {name} must lie within ± {_LARGEST:g}, not {shown(span)}")
        checked[name] = span
    return checked


def _with_values(bidder: Any, values: dict[str, float]) -> Any:
    if isinstance(bidder, str | os.PathLike):
        spec = spec_of(bidder)
        if not spec.is_program:
            settings = ",".join(
                f"{key}=({each})" for key, each in (spec.parameters | values).items()
            )
            return ":".join(filter(None, (spec.where, spec.name, settings)))
    elif callable(bidder):
        keyword_arguments(
            bidder, {name: str(value) for name, value in values.items()}
        )  # checks them
        return partial(bidder, **values)
    raise BadInput(f"{name_of(bidder)} takes no parameters; tune a function, a class or its spec")


def _points(tried: BotClient, scoring: Scoring, name: str) -> Floats:
    try:
        return scoring(tried)
    except BotFailed as failure:
        who = name if failure.name == tried.name else failure.name
        raise BadInput(f"{who} failed: {failure.account}") from failure
