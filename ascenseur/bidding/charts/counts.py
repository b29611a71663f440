"""What a player counts in a hand and at the table, for each line of a chart."""

from typing import NamedTuple

import numpy as np

from ...batch.bits import Ints, bit_matrix
from ...batch.views import ViewBatch
from ...engine.cards import Rank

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
    lengths, can_ruff = held.sum(axis=2), trumps.any(axis=1)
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
