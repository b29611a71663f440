"""Making a chart: play out every bid on many hands, fit the numbers, and measure them afresh."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from ...batch.bits import Floats, Ints
from ...batch.rules import points_of
from ...engine import seeds
from ...engine.rules import Rules, rules_or_classic
from ...errors import truth_value, whole_number
from ...players.adapters import Seats
from ...reporting.tables import Table, Tabular, plain_data
from ...runtime.client import BotPool
from ...stats import Estimate
from ...storage.files import PathLike, write_text
from ..bench.hands import Hands, deal_hands, in_whole_games
from .fitting import (
    Band,
    Details,
    Outcomes,
    bands_of,
    cards_worth,
    fitted_column,
    fitted_one_card,
    places_worth,
)
from .numbers import FORMAT, VERSION, Numbers, OneCard, counts_in, one_card_in
from .wording import chart_page, chart_tables, chart_text

FIELD = "heuristic"  # in the other seats, and playing the cards
FEWEST_ROUNDS = 1_000
MOST_ROUNDS = 2_000_000
_FEWEST_HANDS_PER_ROUND = 200  # for each round of the game


@attrs.frozen(kw_only=True, repr=False)
class BiddingChart(Tabular):
    """A chart that tells a person what to bid.

    Attributes:
        bidder: The chart as a bidder, which is a function of a view.
        cost: An `Estimate` of the points a round that it loses to `heuristic`'s bids, on fresh
            hands.
        rounds: How many hands it was fitted on.
        seed: The seed that fixed those hands.
    """

    bidder: Numbers
    seed: int
    rounds: int
    cost: Estimate
    details: Details | None = None

    @property
    def rules(self) -> Rules:
        """The rules that it was made for."""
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
        """Give the chart for a terminal, in the `language` "en", "fr" or "ru"."""
        return chart_text(self, language)

    __repr__ = text

    def html(self, language: str = "en") -> str:
        """Give the chart as a page to print, in the `language` "en", "fr" or "ru"."""
        return chart_page(self, language)

    def to_dict(self) -> dict[str, Any]:
        about = {key: value for key, value in super().to_dict().items() if key != "bidder"}
        marks = {"format": FORMAT, "version": VERSION, "numbers": self.numbers}
        return marks | dict(plain_data(self.bidder)) | about

    def save(self, path: PathLike) -> None:
        """Write the chart as JSON. That file's `path` is then a bot's or a bidder's spec."""
        write_text(path, json.dumps(self.to_dict(), indent=2) + "\n")


def bidding_chart(
    rules: Rules | None = None,
    seed: int | None = None,
    *,
    rounds: int = 200_000,
    details: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> BiddingChart:
    """Make a bidding chart for some rules, at a table of `heuristic`.

    Args:
        rules: The classic game for four, by default.
        seed: Fixes the deals. By default one is drawn.
        rounds: The hands to fit it on. It is then measured on as many others.
        details: Whether to add what each kind of card and each place in the bidding is worth.
        progress: Called with the hands played and the hands wanted.

    Returns:
        The chart, which prints as text.
    """
    rules = rules_or_classic(rules)
    seed = seeds.checked_seed(seed)
    rounds = whole_number("rounds", rounds, FEWEST_ROUNDS, MOST_ROUNDS)
    rounds = in_whole_games(max(rounds, _FEWEST_HANDS_PER_ROUND * len(rules.hand_sizes)), rules)
    details = truth_value("details", details)
    field = BotPool().player(FIELD)
    fitting_seed = seeds.derived_seed(seed, "chart")  # `seed` itself deals the hands to measure on
    by_band, one_card = _play_out_every_bid(rules, rounds, fitting_seed, field, progress)
    columns = [
        fitted_column(band, hands, has_hook=band.largest >= rules.hook_from)
        for band, hands in by_band.items()
    ]
    one_card_table = fitted_one_card(*one_card) if one_card else {}
    numbers = Numbers(rules=rules, columns=columns, one_card=one_card_table)
    worth = None
    if details:
        worth = Details(cards=cards_worth(by_band), places=places_worth(rules, FIELD, seed))
    cost = Estimate.of(_costs(numbers, rounds, seed, field))
    return BiddingChart(bidder=numbers, seed=seed, rounds=rounds, cost=cost, details=worth)


def _play_out_every_bid(
    rules: Rules,
    rounds: int,
    seed: int,
    field: Seats,
    progress: Callable[[int, int], object] | None,
) -> tuple[dict[Band, Outcomes], tuple[OneCard, Floats] | None]:
    """Play every legal bid on many hands."""
    # Give the outcomes by band, and the one-card hands with their points by bid, or None if the
    # game has no one-card round.
    by_band: dict[Band, list[Outcomes]] = {band: [] for band in bands_of(rules)}
    single_cards = []
    single_points = []
    done = 0
    for hands in deal_hands([rules], rounds, seed, field):
        views = hands.views
        tricks = hands.tricks_by_bid(player=field, field=field)
        points = hands.points_for(tricks)
        if hands.size == 1:
            single_cards.append(one_card_in(views))
            single_points.append(points)
        else:
            band = _band_of(hands, by_band)
            higher_bids = band.largest - hands.size
            points = np.pad(points, ((0, 0), (0, higher_bids)), constant_values=np.nan)
            taken = tricks[np.arange(len(views)), field.act(views)]
            by_band[band].append(Outcomes(counts_in(views), views.legal, points, taken))
        done += len(views)
        if progress:
            progress(done, rounds)
    outcomes = {band: Outcomes(*_joined(parts)) for band, parts in by_band.items()}
    if not single_cards:
        return outcomes, None
    return outcomes, (OneCard(*_joined(single_cards)), np.concatenate(single_points))


def _band_of(hands: Hands, bands: Iterable[Band]) -> Band:
    has_trumps = hands.views.trump[0] >= 0
    return next(
        band
        for band in bands
        if band.trumps == has_trumps and band.smallest <= hands.size <= band.largest
    )


def _joined(parts: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Join tuples of arrays, field by field."""
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def _costs(numbers: Numbers, rounds: int, seed: int, field: Seats) -> Floats:
    """Give the points that the chart loses to the field's bid, on each of the bench's hands."""

    def points(hands: Hands, rows: Ints, bids: Ints) -> Ints:
        tricks = hands.tricks_after(rows, bids[rows], player=field, field=field)
        return points_of(numbers.rules, hands.size, bids[rows], tricks)

    costs = np.zeros(rounds)
    for hands in deal_hands([numbers.rules], rounds, seed, field):
        fields_bids = field.act(hands.views)
        charts_bids = numbers(hands.views)
        rows = np.flatnonzero(fields_bids != charts_bids)  # the others need not be played
        fields_points = points(hands, rows, fields_bids)
        charts_points = points(hands, rows, charts_bids)
        costs[hands.numbers[rows]] = fields_points - charts_points
    return costs
