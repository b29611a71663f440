"""Measuring bidders on the same hands, seats, earlier bids, opponents and card player.

Each hand is dealt, and the field bids up to the bidder's turn. Every bidder is asked there. Each
bid that any of them makes is then played out once, so two bidders differ only where their bids do.
On the first hands a judge also looks for the best bid, which gives each bidder's regret.
"""

import heapq
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import combinations
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ...batch.bits import Floats, Ints, bit_matrix
from ...batch.rules import bidding_places
from ...batch.unpacking import view_at
from ...batch.views import ViewBatch
from ...engine.rules import Rules, rules_or_classic
from ...engine.seeds import checked_seed
from ...errors import BadInput, whole_number
from ...players.adapters import Seats, play_on
from ...players.bidders import nearest_legal
from ...players.names import Bot, by_name, is_list_like, name_of
from ...reporting.text import printable
from ...reporting.views import describe
from ...runtime.client import BotClient, BotFailed, BotPool
from ...search.inference import deals_after_bids
from ...search.judge import MAX_SAMPLES, Judge, Suspect
from ...stats import Differences, Estimate, Gap
from ...storage.files import PathLike
from ..decisions import MAX_ROUNDS_PLAYED
from .hands import Hands, deal_hands, hand_writer
from .results import BenchResult, BidderResult, CostlyHand, Figures

COSTLIEST = 5  # hands that are shown for each bidder
_MOST_SUSPECTS = 8  # hands that are judged a second time, to find the costliest
_GROUP_NAMES = {"trumps": ("no trumps", "trumps"), "hook": ("all bids open", "a bid forbidden")}


class Circumstances:
    """What the figures are broken down by, for each of so many `hands`."""

    def __init__(self, hands: int) -> None:
        names = ("hand_size", "table_size", "position", "trumps", "hook")
        self.points_range = 0  # the widest in any of the rounds
        self.columns = {name: np.zeros(hands, np.int8) for name in names}

    def note(self, numbers: Ints, views: ViewBatch) -> None:
        """Record the circumstances of the hands with these `numbers`."""
        rules = views.rules
        self.points_range = max(self.points_range, rules.points_range(int(views.hand_size[0])))
        every_bid = (1 << (views.hand_size + 1)) - 1
        self.columns["hand_size"][numbers] = views.hand_size
        self.columns["table_size"][numbers] = rules.players
        self.columns["position"][numbers] = bidding_places(rules)[views.dealer, views.seat] + 1
        self.columns["trumps"][numbers] = views.trump >= 0
        self.columns["hook"][numbers] = views.legal != every_bid


class BidderOutcomes:
    """All that is seen of one bidder, hand by hand. `regrets` covers only the first hands."""

    def __init__(self, name: str, hands: int, regret_hands: int, players: int) -> None:
        self.name = name
        self.bids = np.zeros(hands, np.int8)
        self.tricks = np.zeros(hands, np.int8)
        self.points = np.zeros((players, hands), np.int32)  # [card player, hand]
        self.regrets = np.zeros(regret_hands)
        self.error: str | None = None
        self._rounded = 0  # answers that were not whole numbers
        self._redirected = 0  # answers whose nearest whole number was not a legal bid
        self._suspects: list[Suspect] = []
        self._costliest: list[CostlyHand] = []

    def note_bids(self, numbers: Ints, estimates: Floats, bids: Ints) -> None:
        """Record the bidder's answers on some hands, and the legal bids that they became."""
        self.bids[numbers] = bids
        self._rounded += int(np.count_nonzero(estimates != np.rint(estimates)))
        self._redirected += int(np.count_nonzero(np.abs(estimates - bids) > 0.5))

    def note_regrets(self, numbers: Ints, views: ViewBatch, best: Ints, regrets: Floats) -> None:
        """Record what its bids lost against the `best` ones, and keep the worst hands so far."""
        self.regrets[numbers] = regrets
        suspects = list(self._suspects)
        for row in np.argsort(-regrets, kind="stable")[:_MOST_SUSPECTS]:
            if regrets[row] > 0:
                bid = int(self.bids[numbers[row]])
                suspects.append(Suspect(regrets[row], views[row : row + 1], bid, int(best[row])))
        self._suspects = heapq.nlargest(_MOST_SUSPECTS, suspects, key=lambda suspect: suspect.lost)

    def note_mistakes(self, judge: Judge) -> None:
        """Judge the worst hands again, and keep those that are still clear mistakes."""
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
        """Work out the bidder's figures, with the card `players`' names and the `best` bidder."""
        if self.error:
            return BidderResult(name=self.name, error=self.error)
        overall = self._figures(np.ones(len(self.bids), np.bool_))
        means: dict[str, Any] = {name: estimate.mean for name, estimate in overall.items()}
        bids_made = np.unique(self.bids).tolist()
        return BidderResult(
            name=self.name,
            **means,
            rounded=self._rounded,
            redirected=self._redirected,
            intervals=overall,
            behind=self.behind(best, circumstances),
            breakdowns={
                by: self._breakdown(by, column) for by, column in circumstances.columns.items()
            },
            calibration={bid: Estimate.of(self.tricks[self.bids == bid]) for bid in bids_made},
            costliest=tuple(self._costliest),
            by_player=dict(zip(players, map(Estimate.of, self.points), strict=True)),
        )

    def _breakdown(self, by: str, column: NDArray[np.int8]) -> dict[int | str, Figures]:
        figures = {}
        for group in np.unique(column).tolist():
            label = _GROUP_NAMES[by][group] if by in _GROUP_NAMES else group
            figures[label] = self._figures(column == group)
        return figures

    def behind(self, other: "BidderOutcomes", circumstances: Circumstances) -> Estimate:
        """Estimate the points a round by which it trails `other`, paired by hand."""
        largest_gap = 0 if other is self else circumstances.points_range
        return Differences.of(other.points[0] - self.points[0], largest_gap).estimate

    def _figures(self, chosen: NDArray[np.bool_]) -> Figures:
        errors = self.bids[chosen] - self.tricks[chosen]
        return {
            "points": Estimate.of(self.points[0, chosen]),
            "hit_rate": Estimate.of(errors == 0),
            "bias": Estimate.of(errors),
            "mean_error": Estimate.of(np.abs(errors)),
            "regret": Estimate.of(self.regrets[chosen[: len(self.regrets)]]),
        }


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
    """Measure bidders, with all else held equal.

    Args:
        bidders: A list or a dict by name, of specs, functions of a view, batch functions or bots.
        rules: The classic game for four, by default. A list spreads the hands over several tables.
        field: The bot in the other seats.
        player: The bot that plays the bidder's cards. A list gives the points with each of them.
        rounds: How many hands each bidder gets.
        seed: Fixes the deals. By default one is drawn.
        regret_hands: On how many of the first hands to measure regret.
        samples: The deals on which to choose the best bid there, and as many to value that bid.
        hands_file: A Parquet file to write, with a row for each hand.
        move_timeout: The seconds that a user's bidder or bot may think: 60 by default.
        progress: Called with the hands played and the hands wanted.

    Returns:
        Each bidder's figures, best first. A bidder that failed has an `error` instead.

    Raises:
        BadInput: An argument cannot be used, or a bidder does not load.
    """
    rule_sets = [rules_or_classic(each) for each in _listed(rules)]
    with BotPool(move_timeout) as pool, ExitStack() as files:
        clients = {name: pool.bidder(bidder) for name, bidder in by_name(bidders).items()}
        rounds = whole_number("rounds", rounds, 1, MAX_ROUNDS_PLAYED)
        seed = checked_seed(seed)
        regret_hands = min(whole_number("regret_hands", regret_hands, 0), rounds)
        opponents = pool.player(field)
        card_players = by_name(_listed(player))
        players = [opponents if bot == field else pool.player(bot) for bot in card_players.values()]
        if not (clients and rule_sets and players):
            raise BadInput(
                "the bench needs at least one bidder, one set of rules and one card player"
            )
        samples = whole_number("samples", samples, 2, MAX_SAMPLES)
        judge = _judge_of(players[0], opponents, samples)
        all_outcomes = [
            BidderOutcomes(name, rounds, regret_hands, len(players)) for name in clients
        ]
        circumstances = Circumstances(rounds)
        done = 0
        write = None
        if hands_file:
            write = files.enter_context(hand_writer(hands_file, list(clients), rule_sets, seed))

        for hands in deal_hands(rule_sets, rounds, seed, opponents):
            circumstances.note(hands.numbers, hands.views)
            for outcomes in all_outcomes:
                _collect_bids(clients[outcomes.name], outcomes, hands)
            unfailed = [each for each in all_outcomes if not each.error]
            if not unfailed:
                break
            tricks = _play_out_bids(hands, unfailed, players, opponents, every_bid=bool(write))
            values = _judge_bids(hands, unfailed, judge, every_bid=bool(write))
            if write:
                bids = {each.name: each.bids[hands.numbers] for each in unfailed}
                write(hands, bids, tricks, values)
            done += len(hands.numbers)
            if progress:
                progress(done, rounds)
        for each in all_outcomes:
            if not each.error:
                each.note_mistakes(judge)

    all_outcomes.sort(key=lambda outcomes: np.inf if outcomes.error else -outcomes.points[0].mean())
    unfailed = [each for each in all_outcomes if not each.error]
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
            Gap(
                first=ahead.name,
                second=other.name,
                **attrs.asdict(other.behind(ahead, circumstances)),
            )
            for ahead, other in combinations(unfailed, 2)
        ),
    )


def _listed(given: Any) -> list[Any]:
    return list(given) if is_list_like(given) else [given]


def _collect_bids(bidder: BotClient, outcomes: BidderOutcomes, hands: Hands) -> None:
    """Ask a bidder about `hands`, and note its bids or its failure. Skip it if it has failed."""
    if outcomes.error:
        return
    try:
        estimates = bidder.estimates(hands.views)
    except BotFailed as failure:
        outcomes.error = failure.account
        warnings.warn(printable(f"{outcomes.name} failed: {outcomes.error}"), stacklevel=3)
        return
    bids = nearest_legal(estimates, hands.views.legal)
    outcomes.note_bids(hands.numbers, estimates, bids)


def _play_out_bids(
    hands: Hands,
    all_outcomes: list[BidderOutcomes],
    players: Sequence[Seats],
    field: Seats,
    every_bid: bool,
) -> Ints:
    """Play each bid out once for all the bidders that chose it, and note their outcomes."""
    # Give the tricks by `[row, bid]` with the first card player. With `every_bid`, those cover all
    # the legal bids, and not only the chosen ones.
    every_row = np.arange(len(hands.numbers))
    bids = np.array([outcomes.bids[hands.numbers] for outcomes in all_outcomes], np.int64)
    is_chosen = np.zeros((len(every_row), hands.size + 1), np.bool_)
    is_chosen[every_row, bids] = True
    wanted_of_first = None if every_bid else is_chosen  # None stands for all the legal bids
    by_player = [hands.tricks_by_bid(players[0], field, wanted_of_first)]
    by_player += [hands.tricks_by_bid(player, field, is_chosen) for player in players[1:]]
    points = np.array([hands.points_for(tricks) for tricks in by_player])
    for outcomes, own in zip(all_outcomes, bids, strict=True):
        outcomes.points[:, hands.numbers] = points[:, every_row, own]
        outcomes.tricks[hands.numbers] = by_player[0][every_row, own]
    return by_player[0]


def _judge_bids(
    hands: Hands, all_outcomes: list[BidderOutcomes], judge: Judge, every_bid: bool
) -> Floats:
    """Note the regrets on those of `hands` that are judged, and give their values by bid."""
    rows = np.flatnonzero(hands.numbers < len(all_outcomes[0].regrets))
    if not len(rows):
        return np.empty((0, 0))
    views = hands.views[rows]
    numbers = hands.numbers[rows]
    best = judge.best_moves(views, views.key)
    bids = np.array([each.bids[numbers] for each in all_outcomes], np.int64)  # [bidder, row]
    if every_bid:
        wanted = views.legal
    else:
        # Each bid is valued once, however many bidders chose it. Where they all chose the best
        # bid, there is no regret, and nothing needs a value.
        best_mask = 1 << best
        in_question = np.bitwise_or.reduce(1 << bids) | best_mask
        wanted = np.where(in_question == best_mask, 0, in_question)
    values = judge.values(views, views.key, bit_matrix(wanted, hands.size + 1))
    every_row = np.arange(len(rows))
    regrets = np.nan_to_num(values[every_row, best] - values[every_row, bids])
    for outcomes, own in zip(all_outcomes, regrets, strict=True):
        outcomes.note_regrets(numbers, views, best, own)
    return values


def _judge_of(player: Seats, field: Seats, samples: int) -> Judge:
    def bids(views: ViewBatch) -> Ints:
        field.new_games()
        return field.act(views)

    return Judge(partial(play_on, player, field), partial(deals_after_bids, bids), samples)
