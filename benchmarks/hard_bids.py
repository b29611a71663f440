"""Bids in the corners that ordinary games, and so the training, seldom reach.

All are at four seats under classic rules. Every legal bid is valued by the points that it scores.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import ascenseur as asc
from ascenseur.batch.bits import Floats, Ints
from ascenseur.batch.draws import draws
from ascenseur.batch.player import legal_moves_of
from ascenseur.batch.rounds import RoundBatch
from ascenseur.batch.views import without_hook
from ascenseur.botkit import bit_matrix
from ascenseur.engine.cards import FULL_DECK
from ascenseur.search.judge import Judge

from .measuring import SEED, markdown

RULES = asc.Rules()
HANDS = 300  # in each corner
TOLERANCE = 0.3  # points
HOWLER = 1.0
_ROUNDS_AT_ONCE = 4_000
_SMALLEST_HAND = 4
_LARGEST_HAND = 10
_SCREENING = 150  # deals for the first look at every bid
_VALUING = 3_000  # and for those that may be the best
_IN_THE_RUNNING = 1.5  # points behind the best at the screening
_SUIT_LENGTH = 13

Rng = np.random.Generator


class Corner(NamedTuple):
    """A kind of bid: the cards that the bidder holds, and what it has heard."""

    # How much the bidder wants each card of the deck, by `[round, card]`, given the turned cards.
    liking: Callable[[Ints, Rng], Floats]
    is_hooked: bool = False  # whether the hook bars the bid that the hand would otherwise make
    is_wild: bool = False  # whether the earlier bids are drawn at random


def _any_cards(turned: Ints, rng: Rng) -> Floats:
    return rng.random((len(turned), FULL_DECK))


def _top_trump_and_low_cards(turned: Ints, rng: Rng) -> Floats:
    suits, ranks = np.divmod(np.arange(FULL_DECK), _SUIT_LENGTH)
    trumps, turned_ranks = np.divmod(turned[:, None], _SUIT_LENGTH)
    top_rank = np.where(turned_ranks == asc.Rank.ACE, asc.Rank.KING, asc.Rank.ACE)
    is_top_trump = (suits == trumps) & (ranks == top_rank)
    liking: Floats = _low_cards(turned, rng) + 4 * is_top_trump
    return liking


def _long_suit(turned: Ints, rng: Rng) -> Floats:
    suits = np.arange(FULL_DECK) // _SUIT_LENGTH
    is_long = suits == rng.integers(4, size=(len(turned), 1))
    liking: Floats = _any_cards(turned, rng) + 0.7 * is_long
    return liking


def _two_voids(turned: Ints, rng: Rng) -> Floats:
    suits = np.arange(FULL_DECK) // _SUIT_LENGTH
    is_held = rng.random((len(turned), 4)).argsort(axis=1) < 2
    liking: Floats = _any_cards(turned, rng) + is_held[:, suits]
    return liking


def _low_cards(turned: Ints, rng: Rng) -> Floats:
    """Give a liking for small cards that are not trumps, of one suit in half of the hands."""
    suits, ranks = np.divmod(np.arange(FULL_DECK), _SUIT_LENGTH)
    is_low = (suits != turned[:, None] // _SUIT_LENGTH) & (ranks <= asc.Rank.NINE)
    is_long = rng.random((len(turned), 1)) < 0.5
    shape = np.where(is_long, _long_suit(turned, rng), _any_cards(turned, rng))
    liking: Floats = shape + 2 * is_low
    return liking


CORNERS = {
    "Hooked, with the top trump and low cards": Corner(_top_trump_and_low_cards, is_hooked=True),
    "Hooked, with only low cards": Corner(_low_cards, is_hooked=True),
    "Hooked, with a long suit": Corner(_long_suit, is_hooked=True),
    "Hooked, with any cards": Corner(_any_cards, is_hooked=True),
    "A long suit": Corner(_long_suit),
    "Two voids": Corner(_two_voids),
    "After wild bids": Corner(_any_cards, is_wild=True),
    "A long suit, after wild bids": Corner(_long_suit, is_wild=True),
}


def _dealt(corner: Corner, bidders: Ints, rng: Rng) -> RoundBatch:
    """Deal rounds in which each of `bidders` takes the cards that it likes best."""
    count = len(bidders)
    sizes = rng.integers(_SMALLEST_HAND, _LARGEST_HAND + 1, size=(count, 1))
    turned = rng.integers(FULL_DECK, size=count)
    is_turned = np.arange(FULL_DECK) == turned[:, None]
    liking = np.where(is_turned, -1.0, corner.liking(turned, rng))
    is_taken = (-liking).argsort(axis=1).argsort(axis=1) < sizes
    # The bidder's cards come first and the turned card last, with the others shuffled between.
    order = rng.random(liking.shape) - is_taken + is_turned
    holders = order.argsort(axis=1).argsort(axis=1) // sizes
    steps = (np.arange(RULES.players) - bidders[:, None]) % RULES.players
    holds = holders[:, None] == steps[..., None]
    hands = (holds << np.arange(FULL_DECK)).sum(axis=2)

    is_peak = sizes[:, 0] == _LARGEST_HAND
    trump = np.where(is_peak, -1, turned // _SUIT_LENGTH)
    keys = rng.integers(2**62, size=count)
    return RoundBatch.from_hands(RULES, hands, np.where(is_peak, -1, turned), trump, keys)


def _is_hooked(views: asc.ViewBatch) -> NDArray[np.bool_]:
    """Say for each view whether the hook bars the bid that a plain count of its tricks gives."""
    count = asc.load_bot("heuristic:correction=0")
    natural = legal_moves_of(count, without_hook(views))
    is_barred: NDArray[np.bool_] = views.legal >> natural & 1 == 0
    return is_barred


def views_in(corner: Corner, count: int, seed: int) -> asc.ViewBatch:
    """Give `count` views of bidders in that corner."""
    rng = np.random.default_rng(seed)
    others = asc.load_bot("random" if corner.is_wild else "heuristic:correction=0")
    # Seat 0 bids first in these rounds, so a seat's number is its place in the bidding.
    earliest = RULES.players - 1 if corner.is_hooked else int(corner.is_wild)
    found: list[Ints] = []
    while sum(words.shape[1] for words in found) < count:
        bidders = rng.integers(earliest, RULES.players, size=_ROUNDS_AT_ONCE)
        rounds = _dealt(corner, bidders, rng)
        while len(rows := np.flatnonzero(rounds.to_act != bidders)):
            rounds.advance_rows(rows, legal_moves_of(others, rounds.views(rows)))
        views = rounds.views()
        found.append((views[_is_hooked(views)] if corner.is_hooked else views).words)
    return asc.ViewBatch(RULES, np.hstack(found))[:count]


def values_of(views: asc.ViewBatch, judge: str = "heuristic") -> Floats:
    """Value each bid, by `[row, bid]`, where the bot `judge` plays on in every seat.

    A first look values them all, and a long one then values those that may be the best.
    """
    model = asc.load_bot(judge)
    first_look = Judge.trusting(model, _SCREENING)
    values = first_look.values(views, draws(views.key, 0), bit_matrix(views.legal))
    is_close = values > np.nanmax(values, axis=1, keepdims=True) - _IN_THE_RUNNING
    is_close &= values > 0  # a bid that was never made is not worth more deals
    is_close &= is_close.sum(axis=1, keepdims=True) > 1
    closer = Judge.trusting(model, _VALUING).values(views, draws(views.key, 1), is_close)
    return np.where(is_close, closer, values)


def losses_of(bids: Ints, values: Floats) -> Floats:
    """Give the points by which each of `bids` is behind the best of its row."""
    losses: Floats = np.nanmax(values, axis=1) - values[np.arange(len(bids)), bids]
    return losses


def hard_bid_table(bots: Mapping[str, Any], count: int) -> str:
    """Give, for `count` hands in each corner, how often each of `bots` bids badly."""
    rows = []
    for number, (name, corner) in enumerate(CORNERS.items()):
        views = views_in(corner, count, SEED + number)
        values = values_of(views)
        cells = []
        for bot in bots.values():
            losses = losses_of(legal_moves_of(asc.load_bot(bot), views), values)
            cells.append(f"{(losses > TOLERANCE).mean():.1%}, {(losses > HOWLER).mean():.1%}")
        rows.append((name, *cells))
    return markdown([f"Bids over {TOLERANCE} and over {HOWLER} points behind", *bots], rows)
