"""Making a chart: play out every bid on many hands, fit the numbers, and measure them afresh."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from ...batch.bits import Floats
from ...batch.rules import points_of
from ...engine import seeds
from ...engine.rules import Rules, rules_or_classic
from ...errors import truth_value, whole_number
from ...players.seats import Seats
from ...reporting.tables import Table, Tabular, plain_data
from ...runtime.client import BotPool
from ...stats import Estimate
from ...storage.files import PathLike, write_text
from ..hands import deal_hands, in_whole_games
from .counts import OneCard, counts_in, one_card_in
from .fitting import Band, Outcomes, bands_of, fitted_column, fitted_one_card
from .numbers import FORMAT, VERSION, Numbers
from .wording import chart_page, chart_tables, chart_text
from .worth import Details, cards_worth, places_worth

FIELD = "heuristic"  # in the other seats, and playing the cards
FEWEST_ROUNDS, MOST_ROUNDS = 1_000, 2_000_000
_FEWEST_A_ROUND = 200  # hands, for each round of the game


@attrs.frozen(kw_only=True, repr=False)
class BiddingChart(Tabular):
    """`cost` is in points a round behind `heuristic`'s own bids, on `rounds` fresh hands."""

    bidder: Numbers
    seed: int
    rounds: int
    cost: Estimate
    details: Details | None = None

    @property
    def rules(self) -> Rules:
        return self.bidder.rules

    @property
    def numbers(self) -> int:
        """How many figures it holds."""
        return self.bidder.count

    def rows(self) -> list[dict[str, Any]]:
        """Give a row for each number in the chart's columns, in tenths of a trick."""
        (overall,) = super().rows()
        rows = []
        for column in self.bidder.columns:
            hands = {
                "smallest": column.smallest,
                "largest": column.largest,
                "trumps": column.trumps,
            }
            for line, value in column.values.items():
                rows.append(overall | hands | {"line": line, "value": value})
        return rows or [overall]

    def tables(self) -> list[Table]:
        return chart_tables(self, "en")

    def text(self, language: str = "en") -> str:
        return chart_text(self, language)

    __repr__ = text

    def html(self, language: str = "en") -> str:
        """One page, to print."""
        return chart_page(self, language)

    def to_dict(self) -> dict[str, Any]:
        about = {key: value for key, value in super().to_dict().items() if key != "bidder"}
        marks = {"format": FORMAT, "version": VERSION, "numbers": self.numbers}
        return marks | dict(plain_data(self.bidder)) | about

    def save(self, path: PathLike) -> None:
        """As JSON. The file's path is then a bot's or a bidder's spec."""
        write_text(path, json.dumps(self.to_dict(), indent=2) + "\n")


def bidding_chart(
    rules: Rules | None = None,
    seed: int | None = None,
    *,
    rounds: int = 200_000,
    details: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> BiddingChart:
    """A chart for these rules, fitted on `rounds` hands against `heuristic`.

    It is then measured on as many others. `details` adds what cards and places are worth.
    """
    rules, seed = rules_or_classic(rules), seeds.checked_seed(seed)
    rounds = whole_number("rounds", rounds, FEWEST_ROUNDS, MOST_ROUNDS)
    rounds = in_whole_games(max(rounds, _FEWEST_A_ROUND * len(rules.hand_sizes)), rules)
    details, field = truth_value("details", details), BotPool().player(FIELD)
    by_band, one_card = _played_out(
        rules, rounds, seeds.stream(seed, "chart") >> 1, field, progress
    )
    numbers = Numbers(
        rules=rules,
        columns=[
            fitted_column(band, hands, band.largest >= rules.hook_from)
            for band, hands in by_band.items()
        ],
        one_card=fitted_one_card(OneCard(*one_card[:-1]), one_card[-1]) if one_card else {},
    )
    found = details and Details(cards=cards_worth(by_band), places=places_worth(rules, FIELD, seed))
    cost = Estimate.of(_costs(numbers, rounds, seed, field))
    return BiddingChart(bidder=numbers, seed=seed, rounds=rounds, cost=cost, details=found or None)


def _played_out(
    rules: Rules,
    rounds: int,
    seed: int,
    field: Seats,
    progress: Callable[[int, int], object] | None,
) -> tuple[dict[Band, Outcomes], list[Any]]:
    """The hands of each band; and those of one card, as the fields of `OneCard` and the points."""
    bands, done = list(bands_of(rules)), 0
    parts: dict[Band | None, list[tuple[Any, ...]]] = defaultdict(list)
    for hands in deal_hands([rules], rounds, seed, field):
        views, tricks = hands.views, hands.tricks_by_bid(field, field)
        size, trumps, points = (
            int(views.hand_size[0]),
            views.trump[0] >= 0,
            hands.points_for(tricks),
        )
        if size == 1:
            parts[None].append((*one_card_in(views), points))
        else:
            band = next(b for b in bands if b.trumps == trumps and b.smallest <= size <= b.largest)
            points = np.pad(points, ((0, 0), (0, band.largest - size)), constant_values=np.nan)
            taken = tricks[np.arange(len(views)), field.act(views)]
            parts[band].append((counts_in(views), views.legal, points, taken))
        if progress:
            progress(done := done + len(views), rounds)
    joined = {
        key: list(map(np.concatenate, zip(*each, strict=True))) for key, each in parts.items()
    }
    return {band: Outcomes(*joined[band]) for band in bands}, joined.get(None, [])


def _costs(numbers: Numbers, rounds: int, seed: int, field: Seats) -> Floats:
    """On the bench's hands for this seed. Only those on which the two differ need be played."""
    costs = np.zeros(rounds)
    for hands in deal_hands([numbers.rules], rounds, seed, field):
        both = field.act(hands.views), numbers(hands.views)
        rows = np.flatnonzero(both[0] != both[1])
        for sign, bids in zip((1, -1), both, strict=True):
            tricks = hands.tricks_after(rows, bids[rows], field, field)
            size = hands.views.hand_size[0]
            costs[hands.numbers[rows]] += sign * points_of(numbers.rules, size, bids[rows], tricks)
    return costs
