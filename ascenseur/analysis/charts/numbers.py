"""A bidding chart: what a player counts, the numbers that go with that, and the bid that follows.

Each line of a chart is something to count, such as small trumps, and has a value in tenths of a
trick. The player adds up the lines that apply, and bids the nearest number of tricks. A one-card
round has a table of its own, which gives the least card on which to bid 1.
"""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np

from ...batch.bits import Ints, bit_matrix
from ...batch.views import ViewBatch
from ...engine.cards import Rank, Suit
from ...engine.rules import Rules
from ...engine.scoring import MAX_HAND
from ...engine.view import View
from ...errors import BadInput, unknown, whole_number
from ...players.loading import with_bidder
from ...storage.files import PathLike
from ...storage.formats import read_versioned

FORMAT = "ascenseur-chart"
VERSION = 2
UNITS_PER_TRICK = 10  # a chart's values are in tenths of a trick
_LARGEST_VALUE = 1_000  # units

OneCardTable: TypeAlias = dict[str, dict[str, int]]  # by situation and kind: the least to bid 1 on


TRUMPS = {
    "trump_ace": [Rank.ACE],
    "trump_king": [Rank.KING],
    "trump_queen": [Rank.QUEEN],
    "middle_trump": [Rank.JACK, Rank.TEN, Rank.NINE],
    "small_trump": list(Rank)[: Rank.NINE],
}
OTHER_CARDS = {
    "ace": [Rank.ACE],
    "king": [Rank.KING],
    "queen": [Rank.QUEEN],
    "jack_or_ten": [Rank.JACK, Rank.TEN],
    "small_card": list(Rank)[: Rank.TEN],
}
CARDS = (*TRUMPS, *OTHER_CARDS)
LINES = (
    "start",
    *CARDS,
    "void",
    "singleton",
    "long_card",
    "lead",
    "earlier_player",
    "earlier_trick",
)
LONG_AFTER = 3  # a suit's cards beyond this many are its long cards

# Of a one-card round: where you stand, and the kind of card that decides.
SITUATIONS = ("you_lead", "none_bid", "one_bid", "more_bid")
ONE_CARD_KINDS = ("trump", "not_trump", "no_trumps")
NEVER = len(Rank)  # a threshold for bidding 1 that no card's strength reaches


def counts_in(views: ViewBatch) -> Ints:
    """Count how many times each of `LINES` applies, by `[row, line]`."""
    held = _by_suit_and_rank(views.hand)
    is_trump = np.arange(len(Suit)) == views.trump[:, None]
    trumps_by_rank = (held & is_trump[..., None]).sum(axis=1)
    others_by_rank = (held & ~is_trump[..., None]).sum(axis=1)
    lengths = held.sum(axis=2)
    can_ruff = trumps_by_rank.any(axis=1)
    voids = ((lengths == 0) & ~is_trump).sum(axis=1)
    singletons = ((lengths == 1) & ~is_trump).sum(axis=1)
    long_cards = (lengths - LONG_AFTER).clip(0).sum(axis=1)
    counts = {
        "start": np.ones(len(views)),
        **{line: trumps_by_rank[:, ranks].sum(axis=1) for line, ranks in TRUMPS.items()},
        **{line: others_by_rank[:, ranks].sum(axis=1) for line, ranks in OTHER_CARDS.items()},
        "void": np.where(can_ruff, voids, 0),
        "singleton": np.where(can_ruff, singletons, 0),
        "long_card": np.where(views.trump < 0, long_cards, 0),
        "lead": _leads(views),
        "earlier_player": (views.bids >= 0).sum(axis=1),
        "earlier_trick": views.bids.clip(0).sum(axis=1),
    }
    return np.column_stack([counts[line] for line in LINES]).astype(np.int64)


class OneCard(NamedTuple):
    """What decides the bid in some one-card rounds, by row."""

    situation: Ints  # a place in `SITUATIONS`
    kind: Ints  # a place in `ONE_CARD_KINDS`
    strength: Ints  # the card's rank, or in a blind round how far the best in sight is from an ace


def one_card_in(views: ViewBatch) -> OneCard:
    """Sort one-card rounds by the seat's own card, or in a blind round by the best in sight."""
    seen = np.bitwise_or.reduce(views.shown, axis=1) if views.rules.blind else views.hand
    cards = _by_suit_and_rank(seen)
    is_trump = np.arange(len(Suit)) == views.trump[:, None]
    trumps = cards & is_trump[..., None]
    has_trump = trumps.any(axis=(1, 2))
    ranks = np.where(has_trump[:, None], trumps.any(axis=1), cards.any(axis=1))
    below_ace = ranks[:, ::-1].argmax(axis=1)

    tricks_bid = views.bids.clip(0).sum(axis=1)
    by_bids = np.minimum(SITUATIONS.index("none_bid") + tricks_bid, SITUATIONS.index("more_bid"))
    by_card = np.where(has_trump, ONE_CARD_KINDS.index("trump"), ONE_CARD_KINDS.index("not_trump"))
    return OneCard(
        situation=np.where(_leads(views), SITUATIONS.index("you_lead"), by_bids),
        kind=np.where(views.trump < 0, ONE_CARD_KINDS.index("no_trumps"), by_card),
        strength=below_ace if views.rules.blind else Rank.ACE - below_ace,
    )


def _by_suit_and_rank(masks: Ints) -> Any:
    return bit_matrix(masks).reshape(len(masks), len(Suit), len(Rank))


def _leads(views: ViewBatch) -> Ints:
    """Say whether each row's seat leads, unless the bids decide otherwise."""
    rules = views.rules
    leaders = [rules.opening_leader(dealer, [0] * rules.players) for dealer in range(rules.players)]
    leads: Ints = np.array(leaders)[views.dealer] == views.seat
    return leads


@attrs.frozen(kw_only=True)
class Column:
    """A chart's values for hands of `smallest` to `largest` cards, with or without trumps."""

    smallest: int
    largest: int
    trumps: bool
    values: dict[str, int]  # by line
    hook: int | None = None  # go up from a barred bid if the total is at least this far above it

    def bids(self, counts: Ints, legal: Ints) -> Ints:
        """Give each row's bid, from its `counts` by line and its mask of `legal` bids."""
        values = np.array([self.values.get(line, 0) for line in LINES])
        return bids_for(counts @ values, legal, self.hook or 0)


def bids_for(totals: Ints, legal: Ints, hook: int) -> Ints:
    """Turn each total into the nearest number of tricks, with a half going down."""
    # If the hook bars that bid, bid one more where the total exceeds it by `hook` units or more,
    # and otherwise one fewer.
    _, bit_lengths = np.frexp(legal)  # one more than the highest legal bid
    nearest = ((totals + UNITS_PER_TRICK // 2 - 1) // UNITS_PER_TRICK).clip(0, bit_lengths - 1)
    is_legal = (legal >> nearest) & 1
    goes_up = (totals - UNITS_PER_TRICK * nearest >= hook) | (nearest == 0)
    neighbour = np.where(goes_up, nearest + 1, nearest - 1)
    bids: Ints = np.where(is_legal, nearest, neighbour)
    return bids


@attrs.frozen(kw_only=True)
class Numbers:
    """All that a chart's bids follow from. It is a bidder, of a view or of a `ViewBatch`."""

    rules: Rules
    columns: list[Column]
    one_card: OneCardTable

    takes_batches = True
    __name__ = "chart"

    def __attrs_post_init__(self) -> None:
        for column in self.columns:
            whole_number("a column's largest hand", column.largest, 2, MAX_HAND)
            whole_number("its smallest hand", column.smallest, 2, column.largest)
            whole_number("its hook", column.hook or 0, -_LARGEST_VALUE, _LARGEST_VALUE)
            for line, value in column.values.items():
                whole_number(_known("line", line, LINES), value, -_LARGEST_VALUE, _LARGEST_VALUE)
        for situation, by_kind in self.one_card.items():
            _known("situation", situation, SITUATIONS)
            for kind, least in by_kind.items():
                whole_number(_known("kind of card", kind, ONE_CARD_KINDS), least, 0, NEVER)

    def __call__(self, views: ViewBatch | View) -> Any:
        """Give the chart's bid for a view, or for each row of a batch."""
        if isinstance(views, View):
            return int(self(ViewBatch.from_views([views]))[0])
        bids = np.zeros(len(views), np.int64)
        for size, has_trumps in product(np.unique(views.hand_size).tolist(), (False, True)):
            rows = (views.hand_size == size) & ((views.trump >= 0) == has_trumps)
            if not rows.any():
                continue
            alike = views[rows]
            if size == 1:
                bids[rows] = self._one_card_bids(alike, has_trumps)
            else:
                bids[rows] = self.column_for(size, has_trumps).bids(counts_in(alike), alike.legal)
        return bids

    def column_for(self, size: int, trumps: bool) -> Column:
        """Find the column for a kind of round, or raise `BadInput` if the chart has none."""
        for column in self.columns:
            if column.trumps == trumps and column.smallest <= size <= column.largest:
                return column
        raise self._not_covered(size, trumps)

    def _one_card_bids(self, views: ViewBatch, trumps: bool) -> Ints:
        kinds = {kind for by_kind in self.one_card.values() for kind in by_kind}
        is_covered = bool(kinds - {"no_trumps"}) if trumps else "no_trumps" in kinds
        if views.rules.blind != self.rules.blind or not is_covered:
            raise self._not_covered(1, trumps)
        least = np.array(
            [
                [self.one_card.get(situation, {}).get(kind, NEVER) for kind in ONE_CARD_KINDS]
                for situation in SITUATIONS
            ]
        )
        cards = one_card_in(views)
        totals = np.where(cards.strength >= least[cards.situation, cards.kind], UNITS_PER_TRICK, 0)
        return bids_for(totals, views.legal, hook=0)

    def _not_covered(self, size: int, trumps: bool) -> BadInput:
        return BadInput(
            f"the chart has nothing for this round (hands of {size}, {'with' if trumps else 'no'} "
            f"trumps), as it was made for {self.rules}; make one for your rules"
        )

    @property
    def count(self) -> int:
        """How many figures it holds."""
        in_columns = sum(len(each.values) + (each.hook is not None) for each in self.columns)
        return in_columns + sum(map(len, self.one_card.values()))

    @classmethod
    def read(cls, path: PathLike) -> Numbers:
        """Read a saved chart."""
        return read_versioned(path, FORMAT, VERSION, cls)


def _known(kind: str, name: str, known: tuple[str, ...]) -> str:
    if name not in known:
        raise unknown(kind, name, known)
    return name


def chart_bot(file: str) -> Any:
    """Make the bot for the spec `my-chart.json`: the chart's bids, and `heuristic`'s play."""
    return with_bidder("heuristic", Numbers.read(file))()
