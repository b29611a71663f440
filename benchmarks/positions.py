"""Positions to hunt howlers in: ordinary ones, extreme hands, and rounds that were oddly bid.

All are at four seats under classic rules, and offer a choice.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from ascenseur.bots.expert.training.curriculum import deal
from numpy.typing import NDArray

import ascenseur as asc
from ascenseur.batch.bits import Ints
from ascenseur.botkit import bit_matrix
from ascenseur.search.choices import distinct_moves

RULES = asc.Rules()
ROUNDS, ODD_BIDS, EXTREME = 1_500, 0.1, 0.5  # at a time; shares of the bids and of the deals


class Facts(NamedTuple):
    """Worked out here from the cards, so that the bots' own bounds are not the judge."""

    views: asc.ViewBatch
    cards: Ints  # in hand
    masters: Ints  # in hand, that no unseen card of their suit beats
    top_trumps: Ints
    needs: Ints
    barred: Ints  # −1 for none
    is_first: NDArray[np.bool_]


def _facts(views: asc.ViewBatch) -> Facts:
    rows, hand = np.arange(len(views)), bit_matrix(views.hand)
    seen = np.column_stack([hand, np.zeros(len(views), np.bool_)])  # −1 falls in the last column
    np.put_along_axis(seen, np.column_stack([views.turned, views.plays[..., 1]]), True, axis=1)
    is_top = seen[:, :-1].reshape(-1, 4, 13)[..., ::-1].cumprod(axis=2)[..., ::-1]
    masters = (is_top * hand.reshape(-1, 4, 13)).sum(axis=2)
    all_bids = (2 << views.hand_size) - 1
    barred = bit_matrix(np.where(views.is_bidding, all_bids & ~views.legal, 0))
    return Facts(
        views,
        hand.sum(axis=1),
        masters.sum(axis=1),
        masters[rows, views.trump] * (views.trump >= 0),
        (views.bids - views.tricks_won)[rows, views.seat],
        np.where(barred.any(axis=1), barred.argmax(axis=1), -1),
        views.moves_made == 0,
    )


class Kind(NamedTuple):
    holds: Callable[[Facts], Any]
    wanted: int
    extreme: float = EXTREME
    is_bid: bool = False  # so that no card need be played


KINDS = {
    "No trumps, first to bid, half the hand or more sure to win its suit": Kind(
        lambda f: f.is_first & (f.views.trump < 0) & (2 * f.masters >= f.cards), 300, is_bid=True
    ),
    "A bid with three top trumps or more": Kind(
        lambda f: f.views.is_bidding & (f.top_trumps >= 3), 300, is_bid=True
    ),
    "The hook bars the dealer's sure tricks": Kind(
        lambda f: (f.barred > 0) & (f.barred == f.top_trumps), 300, is_bid=True
    ),
    "Top trumps make the bid exactly": Kind(
        lambda f: ~f.views.is_bidding & (f.needs > 0) & (f.needs == f.top_trumps), 500
    ),
    "The bid needs every trick left": Kind(
        lambda f: ~f.views.is_bidding & (f.needs == f.cards), 500
    ),
    "Endings of three cards or fewer": Kind(
        lambda f: ~f.views.is_bidding & (f.cards <= 3), 1_500, 0.1
    ),
    "All positions": Kind(lambda f: f.cards > 0, 1_000, 0.1),
}


def _some(kind: Kind, rng: np.random.Generator) -> tuple[asc.ViewBatch, float]:
    """From rounds of the classic game's sizes that `expert` plays, but for some odd bids.

    Also gives the share of such moves that offer a choice.
    """
    met = 0
    expert, found = asc.load_bot("expert"), list[Ints]()
    while sum(each.shape[1] for each in found) < kind.wanted:
        sizes = rng.choice(RULES.hand_sizes, ROUNDS)
        rounds = deal(RULES, sizes, np.zeros((ROUNDS, RULES.players), np.int64), rng, kind.extreme)
        while len(live := np.flatnonzero(rounds.legal * (rounds.is_bidding | (not kind.is_bid)))):
            views = rounds.views(live)
            choices = distinct_moves(views)
            holds = kind.holds(_facts(views))
            words, met = (
                views.words[:, holds & (choices & choices - 1 != 0)],
                met + int(holds.sum()),
            )
            found.append(np.pad(words, ((0, len(rounds.words) - len(words)), (0, 0))))
            moves = expert.act(views)
            odd = np.clip(moves + rng.choice([-2, -1, 1, 2], len(live)), 0, None)
            is_odd = (
                views.is_bidding
                & (rng.random(len(live)) < ODD_BIDS)
                & (views.legal >> odd & 1 == 1)
            )
            rounds.advance_rows(live, np.where(is_odd, odd, moves))
    every = asc.ViewBatch(RULES, np.hstack(found))
    return every[rng.permutation(len(every))[: kind.wanted]], len(every) / met


def positions(counts: Mapping[str, int], seed: int) -> Iterator[tuple[str, asc.ViewBatch, float]]:
    for number, (name, kind) in enumerate(KINDS.items()):
        yield (
            name,
            *_some(kind._replace(wanted=counts[name]), np.random.default_rng([seed, number])),
        )


def _sure_tricks(facts: Facts) -> Ints:
    runs_the_hand = facts.is_first & (facts.views.trump < 0) & (facts.masters == facts.cards)
    return np.where(runs_the_hand, facts.cards, facts.top_trumps)


def hands_with_sure_tricks(count: int, seed: int) -> tuple[asc.ViewBatch, Ints]:
    """Bidders with top trumps, or only winners to lead without trumps; and those tricks."""
    views, _ = _some(
        Kind(lambda f: _sure_tricks(f) > 0, count, 1.0, is_bid=True), np.random.default_rng(seed)
    )
    return views, _sure_tricks(_facts(views))
