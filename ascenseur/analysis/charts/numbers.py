"""A chart's numbers, how they give a bid, and its file."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np

from ...batch.bits import Ints, bit_matrix
from ...batch.views import ViewBatch
from ...engine.cards import Rank
from ...engine.rules import Rules
from ...engine.scoring import MAX_HAND
from ...engine.view import View
from ...errors import BadInput, unknown, whole_number
from ...players.loading import with_bidder
from ...storage.files import PathLike
from ...storage.formats import read_versioned

FORMAT = "ascenseur-chart"
VERSION = 2
A_TRICK = 10  # in the chart's units
_MOST = 1_000  # units

OneCardTable: TypeAlias = dict[str, dict[str, int]]  # by situation and kind: the least to bid 1 on


@attrs.frozen(kw_only=True)
class Column:
    """For hands of `smallest` to `largest` cards, with or without trumps."""

    smallest: int
    largest: int
    trumps: bool
    values: dict[str, int]  # by line
    hook: int | None = None  # go up from a barred bid if the total is at least this far above it

    def bids(self, counts: Ints, legal: Ints) -> Ints:
        values = np.array([self.values.get(line, 0) for line in LINES])
        return bids_for(counts @ values, legal, self.hook or 0)


def bids_for(totals: Ints, legal: Ints, hook: int) -> Ints:
    """The nearest number of tricks, and the lower of two as near; or its neighbour, if barred."""
    highest = np.frexp(legal)[1] - 1
    bids = ((totals + A_TRICK // 2 - 1) // A_TRICK).clip(0, highest)
    goes_up = (totals - A_TRICK * bids >= hook) | (bids == 0)
    chosen: Ints = np.where(legal >> bids & 1, bids, np.where(goes_up, bids + 1, bids - 1))
    return chosen


@attrs.frozen(kw_only=True)
class Numbers:
    """All that a chart's bids follow from. Call it with a view, or with a `ViewBatch`."""

    rules: Rules
    columns: list[Column]
    one_card: OneCardTable

    takes_batches = True
    __name__ = "chart"

    def __attrs_post_init__(self) -> None:
        for column in self.columns:
            whole_number("a column's largest hand", column.largest, 2, MAX_HAND)
            whole_number("its smallest hand", column.smallest, 2, column.largest)
            whole_number("its hook", column.hook or 0, -_MOST, _MOST)
            for line, value in column.values.items():
                whole_number(_known("line", line, LINES), value, -_MOST, _MOST)
        for situation, by_kind in self.one_card.items():
            _known("situation", situation, SITUATIONS)
            for kind, least in by_kind.items():
                whole_number(_known("kind of card", kind, ONE_CARD_KINDS), least, 0, NEVER)

    def __call__(self, views: ViewBatch | View) -> Any:
        if isinstance(views, View):
            return int(self(ViewBatch.from_views([views]))[0])
        bids = np.zeros(len(views), np.int64)
        rounds = 2 * views.hand_size + (views.trump >= 0)
        for size, trumps in (divmod(each, 2) for each in np.unique(rounds).tolist()):
            some = views[rows := rounds == 2 * size + trumps]
            if size == 1:
                bids[rows] = self._one_card_bids(some, bool(trumps))
            else:
                bids[rows] = self.column_for(size, bool(trumps)).bids(counts_in(some), some.legal)
        return bids

    def column_for(self, size: int, trumps: bool) -> Column:
        for column in self.columns:
            if column.trumps == trumps and column.smallest <= size <= column.largest:
                return column
        raise self._not_covered(size, trumps)

    def _one_card_bids(self, views: ViewBatch, trumps: bool) -> Ints:
        if views.rules.blind != self.rules.blind or not any(
            (kind != "no_trumps") == trumps for each in self.one_card.values() for kind in each
        ):
            raise self._not_covered(1, trumps)
        table = [
            [self.one_card.get(s, {}).get(k, NEVER) for k in ONE_CARD_KINDS] for s in SITUATIONS
        ]
        situation, kind, strength = one_card_in(views)
        return bids_for(A_TRICK * (strength >= np.array(table)[situation, kind]), views.legal, 0)

    def _not_covered(self, size: int, trumps: bool) -> BadInput:
        return BadInput(
            f"the chart has nothing for this round (hands of {size}, {'with' if trumps else 'no'} "
            f"trumps), as it was made for {self.rules}; make one for your rules"
        )

    @property
    def count(self) -> int:
        in_columns = sum(len(each.values) + (each.hook is not None) for each in self.columns)
        return in_columns + sum(map(len, self.one_card.values()))

    @classmethod
    def read(cls, path: PathLike) -> Numbers:
        return read_versioned(path, FORMAT, VERSION, cls)


def _known(kind: str, name: str, known: tuple[str, ...]) -> str:
    if name not in known:
        raise unknown(kind, name, known)
    return name


# MERGED counts.py: What a player counts in a hand and at the table, for each line of a chart.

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
LONG_AFTER = 3  # cards of a suit

# Of a one-card round: where you stand, and the kind of card that decides.
SITUATIONS = ("you_lead", "none_bid", "one_bid", "more_bid")
ONE_CARD_KINDS = ("trump", "not_trump", "no_trumps")
NEVER = len(Rank)


def counts_in(views: ViewBatch) -> Ints:
    """`[row, line]`: how many times each of `LINES` applies."""
    held = bit_matrix(views.hand).reshape(len(views), 4, len(Rank))
    is_trump = np.arange(4) == views.trump[:, None]
    trumps, others = ((held & suits[..., None]).sum(axis=1) for suits in (is_trump, ~is_trump))
    lengths = held.sum(axis=2)
    can_ruff = trumps.any(axis=1)
    counts = {
        "start": np.ones(len(views)),
        **{line: trumps[:, ranks].sum(axis=1) for line, ranks in TRUMPS.items()},
        **{line: others[:, ranks].sum(axis=1) for line, ranks in OTHER_CARDS.items()},
        "void": ((lengths == 0) & ~is_trump).sum(axis=1) * can_ruff,
        "singleton": ((lengths == 1) & ~is_trump).sum(axis=1) * can_ruff,
        "long_card": (lengths - LONG_AFTER).clip(0).sum(axis=1) * (views.trump < 0),
        "lead": _leads(views),
        "earlier_player": (views.bids >= 0).sum(axis=1),
        "earlier_trick": views.bids.clip(0).sum(axis=1),
    }
    return np.column_stack([counts[line] for line in LINES]).astype(np.int64)


class OneCard(NamedTuple):
    """By row."""

    situation: Ints
    kind: Ints
    strength: (
        Ints  # the card's rank; or in a blind round, how far below the ace the best in sight is
    )


def one_card_in(views: ViewBatch) -> OneCard:
    seen = np.bitwise_or.reduce(views.shown, axis=1) if views.rules.blind else views.hand
    by_suit = bit_matrix(seen).reshape(len(views), 4, len(Rank))
    trumps = by_suit & (np.arange(4) == views.trump[:, None])[..., None]
    has_trump = trumps.any(axis=(1, 2))
    ranks = np.where(has_trump[:, None], trumps.any(axis=1), by_suit.any(axis=1))
    below_ace = ranks[:, ::-1].argmax(axis=1)
    return OneCard(
        np.where(_leads(views), 0, 1 + views.bids.clip(0).sum(axis=1).clip(0, 2)),
        np.where(views.trump < 0, 2, 1 - has_trump),
        below_ace if views.rules.blind else Rank.ACE - below_ace,
    )


def _leads(views: ViewBatch) -> Ints:
    """Whether the seat leads, unless the bids decide otherwise."""
    rules = views.rules
    leaders = [rules.opening_leader(dealer, [0] * rules.players) for dealer in range(rules.players)]
    leads: Ints = np.array(leaders)[views.dealer] == views.seat
    return leads


# MERGED bot.py: The bot behind the spec `my-chart.json`.


def chart_bot(file: str) -> Any:
    """It bids as a saved chart says, and `heuristic` plays its cards."""
    return with_bidder("heuristic", Numbers.read(file))()
