"""Finding the best parameters for a bidder or a whole bot.

Every trial is scored on the same deals, so that two trials differ only where their moves do. A
Latin hypercube sample of the ranges gives a starting point, and CMA-ES, an evolution strategy,
searches on from there. Then each parameter is scanned alone, to see how flat the optimum is. The
gain is measured on fresh deals, since the deals that chose the values would flatter them.
"""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from ..batch.bits import Floats
from ..batch.rounds import RoundBatch
from ..engine import seeds
from ..engine.rules import Rules, rules_or_classic
from ..errors import BadInput, number_between, shown, whole_number
from ..players.adapters import even_deals, play_on
from ..players.bidders import nearest_legal
from ..players.names import Bot, name_of
from ..players.specs import keyword_arguments, spec_of
from ..reporting.tables import Table, Tabular
from ..runtime.client import BotClient, BotFailed, BotPool
from ..runtime.crew import Advance, Crew, NamedBot
from ..runtime.rehearsal import compile_on_every_core
from ..runtime.workers import worker_count
from ..search.rollouts import slices
from ..stats import Estimate
from .bench.hands import deal_hands, in_whole_games
from .decisions import MAX_ROUNDS_HELD

MAX_TRIALS = 100_000
_USUAL_ROUNDS = 20_000
_ROUNDS_FOR_A_PLAIN_BOT = 4_000
_ROUNDS_AT_ONCE = 4_096
_FIRST_STEP = 0.15  # CMA-ES's first standard deviation, as a share of each range
_TRIALS_PER_OPENING_SAMPLE = 6  # one trial in this many goes to the Latin hypercube
_SCAN_STEPS = 21  # values of each parameter, to see how flat the optimum is
_DIGITS_TRIED = 4  # a trial's values have this many digits beyond the first of a range's width
_LARGEST_BOUND = 1e12
_FINALISTS = 3

Range = tuple[float, float] | range
Values = dict[str, float]  # by parameter
Scorer = Callable[[BotClient], Floats]  # gives a bot's points in each round of a fixed set of deals


@attrs.frozen(kw_only=True, repr=False)
class Tuning(Tabular):
    """What `tune` found.

    Attributes:
        best: The best value of each parameter, by name.
        gain: What those gain over the untuned values, in points a round, on fresh deals.
        low: The lower end of its 95% interval.
        high: The upper end.
        as_good: For each parameter, the least and the greatest value that are not clearly worse,
            with the others at their best.
        without_effect: The parameters that changed no round's points.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    bidder: str
    rules: Rules
    seed: int
    best: dict[str, float]
    gain: float
    low: float
    high: float
    as_good: dict[str, tuple[float, float]] = attrs.Factory(dict)
    without_effect: tuple[str, ...] = ()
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
        verdict = f"Gain over its untuned values: {gain:+.2f} points a round, on fresh deals."
        if self.low <= 0:
            verdict += " That may be luck."
        table = Table(
            title=f"{self.bidder}: {self.rules}; seed {self.seed}",
            headings=["Parameter", "Best", "As good"],
            rows=[self._row(name) for name in self.best],
            notes=[verdict, "As good: not clearly worse, with the other parameters at their best."],
        )
        return [table]

    def _row(self, name: str) -> list[str]:
        if name in self.without_effect:
            return [name, "any", "no effect" if self.plays_own_cards else "no effect on the bids"]
        least, most = self.as_good[name]
        return [name, f"{self.best[name]:g}", f"{least:g} to {most:g}"]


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
    workers: int | None = None,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Tuning:
    """Search for the parameters with which a bidder or a bot scores the most.

    Args:
        bidder: A function, a class or a spec that takes parameters.
        ranges: For each parameter, `(low, high)` or a `range` of whole numbers.
        rules: The classic game for four, by default.
        seed: Fixes the deals and the search. By default one is drawn.
        field: The bot in the other seats.
        player: Who plays the cards. By default a whole bot does, or else `heuristic`.
        rounds: The rounds in a trial: 20,000 by default, or 4,000 for a bot that is not vectorised.
        trials: How many sets of values the search tries. Choosing among its best, and scanning
            each parameter for the values that are as good, come on top of these.
        workers: How many cores to use: all by default. The figures do not depend on it. With 0,
            your own bots stay in this process, for a debugger.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        progress: Called with the trials made and the trials wanted, the scans included.

    Returns:
        The best values, the values that are as good, and the gain.
    """
    rules = rules_or_classic(rules)
    seed = seeds.checked_seed(seed)
    ranges = _checked_ranges(ranges)
    trials = whole_number("trials", trials, 1, MAX_TRIALS)
    scans = {name: _scan_values(span) for name, span in ranges.items()}
    all_trials = trials + _FINALISTS + sum(map(len, scans.values()))

    def show_progress(done: float) -> None:
        if progress:
            progress(min(round(done), all_trials), all_trials)

    card_player = None if player is None else NamedBot(player)
    build = partial(_Tester, rules, seed, rounds, NamedBot(bidder), NamedBot(field), card_player)
    compile_on_every_core([bidder, field, player or "heuristic"], worker_count(workers))
    with Crew(build, workers, move_timeout, show_progress) as crew:
        plays_own_cards = crew.here.plays_own_cards

        def trial_of(values: Values, is_fresh: bool = False) -> _Trial:
            variant = NamedBot(_with_values(bidder, values), f"{name_of(bidder)} with {values}")
            return _Trial(variant, plays_own_cards, is_fresh)

        def points_of(settings: Iterable[Values]) -> Iterable[Floats]:
            return crew.map(_Tester.points, map(trial_of, settings))

        def mean_points(settings: Sequence[Values]) -> list[float]:
            return [float(points.mean()) for points in points_of(settings)]

        trial_of(_values_at(ranges, np.zeros(len(ranges))))  # which refuses a wrong name
        as_it_is = NamedBot(bidder, f"{name_of(bidder)}, with its own starting values,")
        untuned = crew.here.points(_Trial(as_it_is, plays_own_cards, is_fresh=True))
        optimum = _search(mean_points, ranges, trials, seed)
        (at_best,) = points_of([optimum])
        best = {}
        as_good = {}
        without_effect = []
        for name, span in ranges.items():
            scanned = points_of(optimum | {name: value} for value in scans[name])
            losses = {
                value: Estimate.of(at_best - points)
                for value, points in zip(scans[name], scanned, strict=True)
            }
            least, most = _as_good(optimum[name], losses)
            best[name] = _rounded(optimum[name], span, least, most)
            as_good[name] = (_rounded(least, span, least, most), _rounded(most, span, least, most))
            if all(loss.low == loss.high == 0 for loss in losses.values()):
                without_effect.append(name)
        gain = Estimate.of(crew.here.points(trial_of(best, is_fresh=True)) - untuned)
    show_progress(all_trials)
    return Tuning(
        bidder=name_of(bidder),
        rules=rules,
        seed=seed,
        best=best,
        gain=gain.mean,
        low=gain.low,
        high=gain.high,
        as_good=as_good,
        without_effect=tuple(without_effect),
        plays_own_cards=plays_own_cards,
    )


class _Trial(NamedTuple):
    """A variant of the bidder to score: on the deals of the search, or on the fresh ones."""

    variant: NamedBot
    plays_own_cards: bool
    is_fresh: bool


class _Tester:
    """Scores variants of a bidder on fixed deals. Each process of a `Crew` has one."""

    def __init__(
        self,
        rules: Rules,
        seed: int,
        rounds: int | None,
        bidder: NamedBot,
        field: NamedBot,
        card_player: NamedBot | None,
        pool: BotPool,
        advance: Advance,
    ) -> None:
        self._seed = seed
        self._advance = advance
        whole_bot = None if card_player else _as_whole_bot(pool, bidder)
        self.plays_own_cards = whole_bot is not None
        if rounds is None:
            is_plain_bot = whole_bot and not whole_bot.answers_in_batches
            rounds = _ROUNDS_FOR_A_PLAIN_BOT if is_plain_bot else _USUAL_ROUNDS
        rounds = in_whole_games(whole_number("rounds", rounds, 2, MAX_ROUNDS_HELD), rules)
        self._candidate = whole_bot or pool.player(bidder.bot, bidder.name, role="bidder")
        opponents = pool.player(field.bot, field.name)
        if whole_bot:
            self._make_scorer = partial(_scorer_of_play, rules, rounds, opponents)
        else:
            card_player = card_player or NamedBot("heuristic")
            is_field = card_player == field
            cards = opponents if is_field else pool.player(card_player.bot, card_player.name)
            self._make_scorer = partial(_scorer_of_bids, rules, rounds, opponents, cards)
        self._search_scorer = self._make_scorer(seeds.derived_seed(seed, "tune"))

    @cached_property
    def _fresh_scorer(self) -> Scorer:
        return self._make_scorer(self._seed)

    def points(self, trial: _Trial) -> Floats:
        """Give a variant's points in each round, or raise `BadInput` if a bot fails."""
        if trial.plays_own_cards != self.plays_own_cards:
            raise RuntimeError("this worker failed to load the whole bot, and has only its bids")
        scorer = self._fresh_scorer if trial.is_fresh else self._search_scorer
        self._candidate.load(instead=trial.variant.bot)
        try:
            points = scorer(self._candidate)
        except BotFailed as failure:
            who = trial.variant.name if failure.name == self._candidate.name else failure.name
            raise BadInput(f"{who} failed: {failure.account}") from failure
        if not trial.is_fresh:
            self._advance(1)
        return points


def _as_whole_bot(pool: BotPool, bidder: NamedBot) -> BotClient | None:
    try:
        return pool.player(bidder.bot, bidder.name)
    except BadInput:  # if it is no bidder either, loading it as one says why
        return None


def _scorer_of_bids(
    rules: Rules, rounds: int, field: BotClient, player: BotClient, seed: int
) -> Scorer:
    """Play every legal bid out once on each hand, so that a trial costs only its bids."""
    dealt = list(deal_hands([rules], rounds, seed, field))
    by_bid = [hands.points_for(hands.tricks_by_bid(player, field)) for hands in dealt]

    def points(bidder: BotClient) -> Floats:
        bids = [nearest_legal(bidder.estimates(each.views), each.views.legal) for each in dealt]
        made = zip(by_bid, bids, strict=True)
        return np.concatenate([table[np.arange(len(own)), own] for table, own in made])

    return points


def _scorer_of_play(rules: Rules, rounds: int, field: BotClient, seed: int) -> Scorer:
    """Deal the rounds on which each trial of a whole bot is played."""
    dealt = list(even_deals(rules, rounds, seed, at_once=rounds))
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
    score: Callable[[Sequence[Values]], list[float]],
    ranges: Mapping[str, Range],
    trials: int,
    seed: int,
) -> Values:
    """Find the values with the highest `score`. The search moves each in shares of its range."""
    import cma
    from scipy.stats.qmc import LatinHypercube

    def scores_at(points: Iterable[Floats]) -> list[float]:
        return score([_values_at(ranges, shares) for shares in points])

    rng = np.random.default_rng(seeds.stream(seed, "cma"))
    options = {
        "bounds": [0, 1],
        "verbose": -9,  # cma's level for silence
        "seed": math.nan,  # leaves numpy's global generator alone
        "randn": lambda *shape: rng.standard_normal(shape),
    }
    # The score is flat wherever a bidder always bids the same, and CMA-ES would be lost there. So
    # it starts from the best of a sample. It needs two dimensions: a lone parameter gets a dummy.
    sampler = LatinHypercube(max(len(ranges), 2), seed=rng)
    spread = sampler.random(math.ceil(trials / _TRIALS_PER_OPENING_SAMPLE))
    scores = scores_at(spread)
    start = spread[np.argmax(scores)]
    strategy = cma.CMAEvolutionStrategy(start, _FIRST_STEP, options)
    generations = (trials - len(spread)) // strategy.popsize
    if not generations:
        # Too few trials are left for one generation of CMA-ES, so they extend the sample instead.
        more = [sampler.random(1)[0] for _ in range(trials - len(spread))]
        scores += scores_at(more)
        return _values_at(ranges, [*spread, *more][np.argmax(scores)])
    for _ in range(generations):
        asked = strategy.ask()
        strategy.tell(asked, [-each for each in scores_at(asked)])
    # The mean of the last generation's distribution, the best single trial, and the start.
    finalists = strategy.result.xfavorite, strategy.result.xbest, start
    return _values_at(ranges, finalists[np.argmax(scores_at(finalists))])


def _scan_values(span: Range) -> list[float]:
    return sorted({_value_at(span, float(share)) for share in np.linspace(0, 1, _SCAN_STEPS)})


def _as_good(best: float, losses: Mapping[float, Estimate]) -> tuple[float, float]:
    """Give the last values on each side of `best` before the first that is clearly worse."""

    def furthest(outward: list[float]) -> float:
        end = best
        for value in outward:
            if losses[value].low > 0:
                break
            end = value
        return end

    below = sorted((value for value in losses if value < best), reverse=True)
    above = sorted(value for value in losses if value > best)
    return furthest(below), furthest(above)


def _rounded(value: float, span: Range, least: float, most: float) -> float:
    """Round `value` to the digits that matter, given that `least` to `most` are all as good."""
    if isinstance(span, range):
        return value
    low, high = span
    scan_step = (high - low) / (_SCAN_STEPS - 1)
    half_width = max(most - least, scan_step) / 2
    digits = -math.floor(math.log10(half_width))
    return min(max(round(value, digits), low), high)


def _values_at(ranges: Mapping[str, Range], shares: Floats) -> Values:
    """Give each parameter's value at its share, from 0 to 1, of the way along its range."""
    pairs = zip(ranges.items(), shares, strict=False)  # a lone parameter comes with a dummy
    return {name: _value_at(span, float(share)) for (name, span), share in pairs}


def _value_at(span: Range, share: float) -> float:
    if isinstance(span, range):
        return span[min(int(share * len(span)), len(span) - 1)]
    low, high = span
    digits = _DIGITS_TRIED - math.floor(math.log10(high - low))
    return min(max(round(low + share * (high - low), digits), low), high)


def _checked_ranges(ranges: Any) -> dict[str, Range]:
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
            span = tuple(
                number_between(f"a bound of {name}", x, -_LARGEST_BOUND, _LARGEST_BOUND)
                for x in span
            )
        if not span or span[0] >= span[-1]:
            raise BadInput(f"the range of {name} must rise from low to high, not {shown(span)}")
        if max(-span[0], span[-1]) >= _LARGEST_BOUND:
            raise BadInput(
                f"the range of {name} must lie within ± {_LARGEST_BOUND:g}, not {shown(span)}"
            )
        checked[name] = span
    return checked


def _with_values(bidder: Any, values: Values) -> Any:
    """Give `bidder` with these parameters set, or raise `BadInput` if it lacks one."""
    if isinstance(bidder, str | os.PathLike):
        spec = spec_of(bidder)
        if not spec.is_program:
            # Parentheses keep a value whole, even if it is a spec with commas of its own.
            settings = ",".join(
                f"{key}=({each})" for key, each in (spec.parameters | values).items()
            )
            return ":".join(filter(None, (spec.where, spec.name, settings)))
    elif callable(bidder):
        as_text = {name: str(value) for name, value in values.items()}
        keyword_arguments(bidder, as_text)  # which refuses a name that it lacks
        return partial(bidder, **values)
    raise BadInput(f"{name_of(bidder)} takes no parameters; tune a function, a class or its spec")
