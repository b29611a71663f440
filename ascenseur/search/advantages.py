"""What a seat's moves gained over a baseline's, without the luck of the cards.

At each decision, the seat's move and the baseline's are both valued, with the baseline playing on.
Summed over a round, the differences are on average the seat's points less the baseline's (the
performance difference lemma). Each difference is averaged over deals that the seat could not tell
apart, which removes the luck.

Those deals must follow exactly what the opponents' moves imply, and are found by starting from the
true one. To a seat that sees only its view, the true deal is itself one fair draw. A Metropolis
chain of card swaps keeps that distribution, so each later deal of the chain is a fair draw too,
however short the chain. The chain's deals are not independent of the true deal. So they may be used
to value a move after the round, but never to choose a move.
"""

import math
from typing import Any

import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, pick, popcount, unsigned_byte
from ..batch.draws import any_bit, any_cards, draw, draws, fraction
from ..batch.jit import kernel
from ..batch.kernels import rule_out
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, is_blind
from .choices import are_settled
from .inference import Deals, Likelihood, opponents_turns, played_by_seat, rollout_keys
from .judge import gains_on
from .rollouts import everyone, ordered_sum, slices

_DEALS_AT_ONCE = 262_144
_POSITIONS_AT_ONCE = 2_048
_CHAINS = 2  # for each position: few, so that each gets far from the true deal
_SWAPS_PER_TRICK = 2  # offered to each opponent between two samples
# A swap with the stock need suit only one opponent's moves, so it succeeds more often. A card of
# the stock is therefore drawn so many times as often as a card in a hand.
_STOCK_WEIGHT = 4
_MOST_SWAPPED_EARLY = 4  # cards from each side of a swap, until the first trick is over
_MOST_SWAPPED_LATER = 2  # the same, after the first trick
_CACHE_SLOTS = 509  # weighed hands kept per opponent, as a chain keeps meeting the same hands
_STAGES = slice(1), slice(1, 3), slice(3, None)  # a seat's bid, its first two cards, and the rest
# Marks for the seats whose view a swap changes, in the order in which their moves are weighed.
_FIRST_SEAT = 1
_OTHER_SEAT = 2


def advantages(
    truth: RoundBatch,
    made: Ints,
    instead: Ints,
    table: BatchPlayer,
    likelihood: Likelihood,
    keys: Ints,
    samples: int,
) -> Floats:
    """Value some moves against a baseline's.

    Args:
        truth: The positions, with every hand as it really was.
        made: The move that was made in each position.
        instead: The baseline's move in each position.
        table: The bot that plays on, in every seat.
        likelihood: How the opponents have moved so far.
        keys: A random key for each position.
        samples: The deals on which each pair of moves is played out.

    Returns:
        The points that each move gained.
    """
    gains = np.zeros(len(truth))
    views = truth.views()
    rows_that_matter = np.flatnonzero((made != instead) & ~are_settled(views))
    rows_at_once = min(max(_DEALS_AT_ONCE // samples, 1), _POSITIONS_AT_ONCE)
    for part in slices(len(rows_that_matter), rows_at_once):
        rows = rows_that_matter[part]
        deals = deals_around(truth.only(rows), likelihood, keys[rows], samples)
        by_deal = gains_on(deals, everyone(table), views[rows], made[rows], instead[rows])
        gains[rows] = ordered_sum(by_deal) / samples
    return gains


def deals_around(truth: RoundBatch, likelihood: Likelihood, keys: Ints, count: int) -> Deals:
    """Draw `count` deals for the seat to act in each row of `truth`, by chains of swaps."""
    chains = _Chains(truth, likelihood)
    length = math.ceil(count / _CHAINS)
    chain_keys = draws(draws(keys, 0)[:, None], np.arange(_CHAINS)).ravel()
    players = truth.rules.players
    # Each trick that the opponents have played rules out more swaps, so a chain needs more of them
    # to change its deal. Before the first card, one for each opponent is enough.
    tricks_begun = truth.views().moves_made.astype(np.int64) // players
    steps = ((players - 1) * (1 + _SWAPS_PER_TRICK * tricks_begun)).repeat(_CHAINS)
    hands = np.empty((len(chain_keys), length, players), np.int64)
    changes = np.zeros((len(chain_keys), length), np.int64)
    for sample in range(length):
        for step in range(steps.max()):
            moving = np.flatnonzero(steps > step)
            step_keys = draws(draws(chain_keys[moving], sample), step)
            opponent = step % (players - 1)
            accepted = chains.step(moving, opponent, step_keys)
            changes[accepted, sample] = 1
        hands[:, sample] = chains.hands[:, :players]
    changes[:, 0] = 1
    labels = changes.reshape(len(truth), -1).cumsum(axis=1)
    by_row = hands.reshape(len(truth), -1, players)
    return Deals(rollout_keys(keys, count), by_row[:, :count], labels[:, :count])


class _Chains:
    """Some chains of deals. `hands[chain, holder]` has masks, and the last holder is the stock."""

    def __init__(self, truth: RoundBatch, likelihood: Likelihood) -> None:
        views = truth.views()
        players = truth.rules.players
        self._truth = truth
        self._views = views
        self._likelihood = likelihood
        self._played = played_by_seat(views)
        self._viewers = views.seat
        dealt = truth.dealt.T | self._played
        turned = np.where(views.turned < 0, 0, 1 << views.turned.clip(0))
        stock = truth.rules.deck_mask & ~turned & ~dealt.sum(axis=1)
        self.hands = np.column_stack((dealt & ~self._played, stock)).repeat(_CHAINS, axis=0)
        self._lacking = np.zeros((len(truth), players + 1), np.int64)
        _rule_out_all(views.words, views.kernel_rules, self._lacking)

        turns = opponents_turns(views, dealt.T.copy(), views.moves_made)
        self._turns = turns
        # [row, seat, n]: the seat's bid and then its cards, as places in `turns`, or −1.
        steps: Any = unsigned_byte(turns.words[at.TURN], at.STEP)
        nth = steps // players
        self._turn_at = np.full((len(truth), players, nth.max(initial=0) + 1), -1)
        self._turn_at[turns.rows, turns.seats, nth] = np.arange(len(nth))
        self._cached_hands = np.full((len(truth), players, _CACHE_SLOTS), -1)
        self._cached_weights = np.zeros(self._cached_hands.shape)
        self._weights = np.ones((len(self.hands), players))
        chains, seats = np.nonzero(self._weights)
        self._weights[chains, seats] = self._weigh(self.hands[chains], chains // _CHAINS, seats)

    def step(self, chains: Ints, opponent: int, keys: Ints) -> Ints:
        """Propose a swap with `opponent`'s hand in each chain, and give the chains that accept."""
        offered = self.hands[chains]
        rows = chains // _CHAINS
        before = self._weights[chains]
        affected = np.zeros(before.shape, np.int64)
        uniforms = np.empty(len(keys))
        words = self._views.words
        rules = self._views.kernel_rules
        _offer_swaps(words, rules, self._lacking, rows, opponent, keys, offered, affected, uniforms)
        weights = before.copy()
        # If the first seat's moves rule the swap out, the other seat's need not be weighed.
        for order in (_FIRST_SEAT, _OTHER_SEAT):
            asked, seats = np.nonzero((affected == order) & weights.all(axis=1, keepdims=True))
            weights[asked, seats] = self._weigh(offered[asked], rows[asked], seats)
        odds = (weights / before).cumprod(axis=1)[:, -1]  # a product in a fixed order
        is_taken = (uniforms < odds) & affected.any(axis=1)
        taken: Ints = chains[is_taken]
        self.hands[taken] = offered[is_taken]
        self._weights[taken] = weights[is_taken]
        return taken

    def _weigh(self, hands: Ints, rows: Ints, seats: Ints) -> Floats:
        """Give the likelihood of each of these seats' moves, had the cards been `hands`."""
        every = np.arange(len(rows))
        seen = hands[every, seats] | hands[every, self._viewers[rows]]  # both, in a blind round
        slots = seen % _CACHE_SLOTS
        weights: Floats = self._cached_weights[rows, seats, slots]
        new = np.flatnonzero(self._cached_hands[rows, seats, slots] != seen)
        weights[new] = 1.0
        # A seat's moves are tried in stages, since most hands are ruled out by the first few.
        possible = new
        for stage in _STAGES:
            turns = self._turn_at[rows[possible], seats[possible], stage]
            asked = possible[np.nonzero(turns >= 0)[0]]
            if len(asked):
                likelihoods = self._likelihoods(hands[asked], rows[asked], turns[turns >= 0])
                np.multiply.at(weights, asked, likelihoods)
                possible = possible[weights[possible] > 0]
        self._cached_hands[rows[new], seats[new], slots[new]] = seen[new]
        # Two hands may fall in the same slot. Only the hand that got the slot stores its weight.
        kept = new[self._cached_hands[rows[new], seats[new], slots[new]] == seen[new]]
        self._cached_weights[rows[kept], seats[kept], slots[kept]] = weights[kept]
        return weights

    def _likelihoods(self, hands: Ints, rows: Ints, turns: Ints) -> Floats:
        replayed = RoundBatch(
            self._truth.rules,
            self._turns.words.take(turns, axis=1),
            np.ascontiguousarray((hands[:, :-1] | self._played[rows]).T),
            self._truth.round_keys[rows],
            self._truth.most_moves,
        )
        likelihoods = np.ones(len(rows))
        chose = np.flatnonzero(replayed.has_choice)
        if len(chose):
            likelihoods[chose] = self._likelihood(
                replayed.views(chose), self._turns.moves[turns[chose]]
            )
        return likelihoods


@kernel
def _rule_out_all(words: Ints, rules: KernelRules, lacking: Ints) -> None:
    for row in range(len(lacking)):
        rule_out(words, row, rules, lacking[row])


@kernel
def _offer_swaps(
    words: Ints,
    rules: KernelRules,
    lacking: Ints,
    rows: Ints,
    opponent: int,
    keys: Ints,
    hands: Ints,
    affected: Ints,
    uniforms: Floats,
) -> None:
    """Swap cards in `hands`, mark the seats `affected`, and draw `uniforms` for accepting.

    The proposal is symmetric, as Metropolis requires: a swap is as likely as its reverse.
    """
    players = rules.players
    for chain in range(len(keys)):
        row = rows[chain]
        key = keys[chain]
        view = at.read_view(words, row, rules)
        # A blind bidder's own card is the unknown one, and all the others see it.
        blind = is_blind(rules, view.hand_size)
        one = pick(blind, view.seat, (view.seat + 1 + opponent) % players)
        elsewhere = at.hidden_cards(view) & ~hands[chain, one]
        uniforms[chain] = fraction(draw(key, 0))
        if not (elsewhere and hands[chain, one]):
            continue
        # The other holder is drawn in proportion to its cards. It may be the stock.
        card = any_bit(elsewhere, draw(key, 1))
        other = 0
        while not (hands[chain, other] >> card) & 1:
            other += 1
        extra_weight = (_STOCK_WEIGHT - 1) * popcount(hands[chain, players])
        if draw(key, 5) % (popcount(elsewhere) + extra_weight) < extra_weight:
            other = players
        may_move = ~(lacking[row, one] | lacking[row, other] | view.dealers_card)
        ours = hands[chain, one] & may_move
        theirs = hands[chain, other] & may_move
        is_early = view.step < 2 * players  # the bids, and one trick
        most = pick(is_early, _MOST_SWAPPED_EARLY, _MOST_SWAPPED_LATER)
        count = min(1 + draw(key, 2) % most, popcount(ours), popcount(theirs))
        if count == 0:
            continue
        swapped = any_cards(ours, count, draw(key, 3)) | any_cards(theirs, count, draw(key, 4))
        hands[chain, one] ^= swapped
        hands[chain, other] ^= swapped
        for seat in range(players):
            if seat == one:
                affected[chain, seat] = _FIRST_SEAT
            elif blind or seat == other:
                affected[chain, seat] = _OTHER_SEAT
