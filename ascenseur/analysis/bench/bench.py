"""Every bidder on the same hands, seats, earlier bids, field and card player."""

import heapq
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import combinations
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...batch.bits import Floats, Ints, bit_matrix
from ...batch.rules import bidding_places
from ...batch.unpacking import view_at
from ...batch.views import ViewBatch
from ...engine.rules import Rules, rules_or_classic
from ...engine.seeds import checked_seed
from ...errors import BadInput, whole_number
from ...players.adapters import Seats, play_on
from ...players.bidders import nearest_legal
from ...players.names import Bot, by_name, name_of
from ...reporting.text import printable
from ...reporting.views import describe
from ...runtime.client import BotClient, BotFailed, BotPool
from ...search.after_bids import deals_after_bids
from ...search.judge import MAX_SAMPLES, Judge, Suspect
from ...stats import Differences, Estimate, Gap
from ...storage.files import PathLike
from .hands import Hands, deal_hands, hand_writer
from .results import BenchResult, BidderResult, CostlyHand, Figures

MAX_ROUNDS = 10_000_000


def bench_bidders(
    bidders: Iterable[Any] | Mapping[str, Any],
    rules: Rules | Sequence[Rules] | None = None,
    field: Bot = "heuristic",
    player: Bot | Sequence[Bot] = "heuristic",
    rounds: int = 20_000,
    seed: int | None = None,
    *,
    regret_hands: int = 1_000,
    samples: int = 200,
    hands_file: PathLike | None = None,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> BenchResult:
    """Measure bidders: functions of a view, batch functions, or bots.

    `field` takes the other seats, and `player` plays the bidder's cards. A list of rules covers
    several tables, and a list of players makes a matrix. Regret is measured on the first
    `regret_hands` hands, with `samples` deals to choose the best bid and as many to value it.
    `hands_file` gets a row of Parquet for each hand.
    Your own bidders and bots each run in a process, and `move_timeout` names one that hangs.
    """
    rule_sets = [rules_or_classic(each) for each in _listed(rules)]
    with BotPool(move_timeout) as pool, ExitStack() as files:
        asked = {name: pool.bidder(bidder) for name, bidder in by_name(bidders).items()}
        rounds = whole_number("rounds", rounds, 1, MAX_ROUNDS)
        seed = checked_seed(seed)
        regret_hands = min(whole_number("regret_hands", regret_hands, 0), rounds)
        opponents = pool.player(field)
        card_players = by_name(_listed(player))
        players = [opponents if bot == field else pool.player(bot) for bot in card_players.values()]
        if not (asked and rule_sets and players):
            raise BadInput(
                "the bench needs at least one bidder, one set of rules and one card player"
            )
        judge = _judge_of(players[0], opponents, whole_number("samples", samples, 2, MAX_SAMPLES))
        all_outcomes = [BidderOutcomes(name, rounds, regret_hands, len(players)) for name in asked]
        circumstances = Circumstances(rounds)
        done = 0
        write = hands_file and files.enter_context(
            hand_writer(hands_file, list(asked), rule_sets, seed)
        )

        for hands in deal_hands(rule_sets, rounds, seed, opponents):
            circumstances.note(hands.numbers, hands.views)
            standing = [each for each in all_outcomes if _ask(asked[each.name], each, hands)]
            if not standing:
                break
            tricks = _play(hands, standing, players, opponents, every_bid=bool(write))
            values = _judge(hands, standing, judge, every_bid=bool(write))
            if write:
                bids = {each.name: each.bids[hands.numbers] for each in standing}
                write(hands, bids, tricks, values)
            done += len(hands.numbers)
            if progress:
                progress(done, rounds)
        for each in all_outcomes:
            if not each.error:
                each.note_mistakes(judge)

    all_outcomes.sort(key=lambda outcomes: np.inf if outcomes.error else -outcomes.points[0].mean())
    return BenchResult(
        rules=tuple(rule_sets),
        field=name_of(field),
        players=tuple(card_players),
        seed=seed,
        rounds=rounds,
        regret_hands=regret_hands,
        samples=judge.samples,
        bidders=tuple(
            each.result(circumstances, list(card_players), all_outcomes[0]) for each in all_outcomes
        ),
        differences=tuple(
            Gap(first=a.name, second=b.name, **attrs.asdict(b.behind(a, circumstances)))
            for a, b in combinations((each for each in all_outcomes if not each.error), 2)
        ),
    )


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _ask(bidder: BotClient, outcomes: BidderOutcomes, hands: Hands) -> bool:
    """Note the bidder's bids, or its failure, and say whether it still stands."""
    if not outcomes.error:
        try:
            estimates = bidder.estimates(hands.views)
            outcomes.note_bids(
                hands.numbers, estimates, nearest_legal(estimates, hands.views.legal)
            )
        except BotFailed as failure:
            outcomes.error = failure.account
            warnings.warn(printable(f"{outcomes.name} failed: {outcomes.error}"), stacklevel=3)
    return not outcomes.error


def _play(
    hands: Hands,
    all_outcomes: list[BidderOutcomes],
    players: Sequence[Seats],
    field: Seats,
    every_bid: bool,
) -> Ints:
    """Each bid is played out once, for all who made it. Gives the first player's tricks."""
    every_row = np.arange(len(hands.numbers))
    bids = np.array([outcomes.bids[hands.numbers] for outcomes in all_outcomes], np.int64)
    made = np.zeros((len(every_row), hands.size + 1), np.bool_)
    made[every_row, bids] = True
    by_player = [
        hands.tricks_by_bid(player, field, None if every_bid and not index else made)
        for index, player in enumerate(players)
    ]
    points = np.array([hands.points_for(tricks) for tricks in by_player])
    for outcomes, own in zip(all_outcomes, bids, strict=True):
        outcomes.points[:, hands.numbers] = points[:, every_row, own]
        outcomes.tricks[hands.numbers] = by_player[0][every_row, own]
    return by_player[0]


def _judge(
    hands: Hands, all_outcomes: list[BidderOutcomes], judge: Judge, every_bid: bool
) -> Floats:
    """Note the regrets of the first hands, and give their values by `[row, bid]`.

    Each bid is valued once, for all who made it.
    """
    rows = np.flatnonzero(hands.numbers < len(all_outcomes[0].regrets))
    if not len(rows):
        return np.empty((0, 0))
    views = hands.views[rows]
    numbers = hands.numbers[rows]
    every_row = np.arange(len(rows))
    best = judge.best_moves(views, views.key)
    bids = np.array([each.bids[numbers] for each in all_outcomes], np.int64)
    made = np.bitwise_or.reduce(1 << bids) | 1 << best
    wanted = views.legal if every_bid else np.where(made == 1 << best, 0, made)
    values = judge.values(views, views.key, bit_matrix(wanted, hands.size + 1))
    regrets = np.nan_to_num(values[every_row, best] - values[every_row, bids])
    for outcomes, own in zip(all_outcomes, regrets, strict=True):
        outcomes.note_regrets(numbers, views, best, own)
    return values


def _judge_of(player: Seats, field: Seats, samples: int) -> Judge:
    def bids(views: ViewBatch) -> Ints:
        field.new_games()
        return field.act(views)

    return Judge(partial(play_on, player, field), partial(deals_after_bids, bids), samples)


# MERGED outcomes.py: A bench's observations, hand by hand, and the figures drawn from them.

COSTLIEST = 5
_SUSPECTS = 8
_GROUP_NAMES = {"trumps": ("no trumps", "trumps"), "hook": ("all bids open", "a bid forbidden")}


class Circumstances:
    """What the figures are broken down by, for each hand."""

    def __init__(self, hands: int) -> None:
        names = ("hand_size", "table_size", "position", "trumps", "hook")
        self.points_range = 0  # the widest in any of the rounds
        self.columns = {name: np.zeros(hands, np.int8) for name in names}

    def note(self, numbers: Ints, views: ViewBatch) -> None:
        self.points_range = max(
            self.points_range, views.rules.points_range(int(views.hand_size[0]))
        )
        is_hooked = views.legal != (2 << views.hand_size) - 1
        values: tuple[ArrayLike, ...] = (
            views.hand_size,
            views.rules.players,
            bidding_places(views.rules)[views.dealer, views.seat] + 1,
            views.trump >= 0,
            is_hooked,
        )
        for column, value in zip(self.columns.values(), values, strict=True):
            column[numbers] = value


class BidderOutcomes:
    """One bidder's. `regrets` covers only the first hands."""

    def __init__(self, name: str, hands: int, regret_hands: int, players: int) -> None:
        self.name = name
        self.bids = np.zeros(hands, np.int8)
        self.tricks = np.zeros(hands, np.int8)
        self.points = np.zeros((players, hands), np.int32)
        self.regrets = np.zeros(regret_hands)
        self.error: str | None = None
        self._rounded = self._redirected = 0
        self._suspects: list[Suspect] = []
        self._costliest: list[CostlyHand] = []

    def note_bids(self, numbers: Ints, estimates: Floats, bids: Ints) -> None:
        self.bids[numbers] = bids
        self._rounded += int(np.count_nonzero(estimates != np.rint(estimates)))
        self._redirected += int(np.count_nonzero(np.abs(estimates - bids) > 0.5))

    def note_regrets(self, numbers: Ints, views: ViewBatch, best: Ints, regrets: Floats) -> None:
        self.regrets[numbers] = regrets
        suspects = [
            Suspect(
                regrets[row], views[row : row + 1], int(self.bids[numbers[row]]), int(best[row])
            )
            for row in np.argsort(-regrets, kind="stable")[:_SUSPECTS]
            if regrets[row] > 0
        ]
        self._suspects = heapq.nlargest(_SUSPECTS, self._suspects + suspects, lambda s: s.lost)

    def note_mistakes(self, judge: Judge) -> None:
        self._costliest = [
            CostlyHand(
                hand=describe(view_at(each.views, 0)),
                bid=each.made,
                better_bid=each.better,
                points_lost=each.lost,
            )
            for each in judge.mistakes_among(self._suspects)[:COSTLIEST]
        ]

    def result(
        self, circumstances: Circumstances, players: list[str], best: "BidderOutcomes"
    ) -> BidderResult:
        if self.error:
            return BidderResult(name=self.name, error=self.error)
        overall = self._figures(np.ones(len(self.bids), np.bool_))
        means: dict[str, Any] = {name: estimate.mean for name, estimate in overall.items()}
        breakdowns = {
            name: {
                _GROUP_NAMES[name][group] if name in _GROUP_NAMES else group: self._figures(
                    column == group
                )
                for group in np.unique(column).tolist()
            }
            for name, column in circumstances.columns.items()
        }
        return BidderResult(
            name=self.name,
            **means,
            rounded=self._rounded,
            redirected=self._redirected,
            intervals=overall,
            behind=self.behind(best, circumstances),
            breakdowns=breakdowns,
            calibration={
                b: Estimate.of(self.tricks[self.bids == b]) for b in np.unique(self.bids).tolist()
            },
            costliest=tuple(self._costliest),
            by_player={
                name: Estimate.of(points) for name, points in zip(players, self.points, strict=True)
            },
        )

    def behind(self, other: "BidderOutcomes", circumstances: Circumstances) -> Estimate:
        """In points a round, paired by hand."""
        largest = 0 if other is self else circumstances.points_range
        return Differences.of(other.points[0] - self.points[0], largest).estimate

    def _figures(self, chosen: NDArray[np.bool_]) -> Figures:
        errors = self.bids[chosen] - self.tricks[chosen]
        return {
            "points": Estimate.of(self.points[0, chosen]),
            "hit_rate": Estimate.of(errors == 0),
            "bias": Estimate.of(errors),
            "mean_error": Estimate.of(np.abs(errors)),
            "regret": Estimate.of(self.regrets[chosen[: len(self.regrets)]]),
        }
