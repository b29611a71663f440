"""Deals that follow exactly what the opponents' moves imply, found by starting from the true one.

To a seat that sees only its view, the true deal is itself one draw from those deals. A Metropolis
chain of card swaps keeps that distribution, so each later deal of the chain is a fair draw too,
however short the chain. The deals are not independent of the true one, so they can value a move
after the round, and must never choose one.
"""

import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, pick, popcount
from ..batch.draws import any_bit, any_cards, draw, draws, fraction
from ..batch.jit import kernel
from ..batch.kernels import rule_out
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, is_blind
from .inference import Likelihood
from .past import opponents_turns, played_by_seat
from .rollouts import Deals, rollout_keys

_CHAINS = 2  # for each position: few, so that each gets far from the true deal
_MOST_EARLY = 4
_MOST_LATER = 2  # cards in a swap, up to the first trick and after it
_REMEMBERED = 509  # hands for each opponent, as a chain keeps meeting the same ones
_STAGES = slice(1), slice(1, 3), slice(3, None)  # of a seat's moves


def deals_around(truth: RoundBatch, likelihood: Likelihood, keys: Ints, count: int) -> Deals:
    """`count` deals for the seat to act in each row of `truth`."""
    chains = _Chains(truth, likelihood)
    length = -(-count // _CHAINS)
    chain_keys = draws(draws(keys, 0)[:, None], np.arange(_CHAINS)).ravel()
    players = truth.rules.players
    # A longer hand takes more swaps to change, and fewer of them succeed.
    steps = (players - 1) * truth.views().hand_size.repeat(_CHAINS)
    hands = np.empty((len(chain_keys), length, players), np.int64)
    changes = np.zeros((len(chain_keys), length), np.int64)
    for sample in range(length):
        for step in range(steps.max()):
            moving = np.flatnonzero(steps > step)
            step_keys = draws(draws(chain_keys[moving], sample), step)
            changes[chains.step(moving, step % (players - 1), step_keys), sample] = 1
        hands[:, sample] = chains.hands[:, :players]
    changes[:, 0] = 1
    labels = changes.reshape(len(truth), -1).cumsum(axis=1)
    by_row = hands.reshape(len(truth), -1, players)
    return Deals(rollout_keys(keys, count), by_row[:, :count], labels[:, :count])


class _Chains:
    """`hands[chain, holder]` are the cards still held, and the last holder is the stock."""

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

        turns = self._turns = opponents_turns(views, dealt.T.copy(), views.moves_made)
        # [row, seat, n]: the seat's bid and then its cards, as places in `turns`, or −1.
        nth = (turns.words[at.TURN] >> 8 * at.STEP & 255) // players
        self._turn_at = np.full((len(truth), players, nth.max(initial=0) + 1), -1)
        self._turn_at[turns.rows, turns.seats, nth] = np.arange(len(nth))
        self._met = np.full((len(truth), players, _REMEMBERED), -1)
        self._weight_of_met = np.zeros(self._met.shape)
        self._weights = np.ones((len(self.hands), players))
        chains, seats = np.nonzero(self._weights)
        self._weights[chains, seats] = self._weigh(self.hands[chains], chains // _CHAINS, seats)

    def step(self, chains: Ints, opponent: int, keys: Ints) -> Ints:
        """Offer these chains a swap with that opponent's hand, and give those that took it."""
        offered = self.hands[chains]
        rows = chains // _CHAINS
        before = self._weights[chains]
        affected = np.zeros(before.shape, np.int64)
        luck = np.empty(len(keys))
        words = self._views.words
        rules = self._views.kernel_rules
        _offer_swaps(words, rules, self._lacking, rows, opponent, keys, offered, affected, luck)
        weights = before.copy()
        for order in (1, 2):  # a seat that rules the swap out saves asking the other
            asked, seats = np.nonzero((affected == order) & weights.all(axis=1, keepdims=True))
            weights[asked, seats] = self._weigh(offered[asked], rows[asked], seats)
        is_taken = (luck < (weights / before).cumprod(axis=1)[:, -1]) & affected.any(axis=1)
        taken: Ints = chains[is_taken]
        self.hands[taken] = offered[is_taken]
        self._weights[taken] = weights[is_taken]
        return taken

    def _weigh(self, hands: Ints, rows: Ints, seats: Ints) -> Floats:
        """The likelihood of each seat's moves, had the cards been so."""
        every = np.arange(len(rows))
        seen = hands[every, seats] | hands[every, self._viewers[rows]]  # both, in a blind round
        slots = rows, seats, seen % _REMEMBERED
        weights: Floats = self._weight_of_met[slots]
        new = possible = np.flatnonzero(self._met[slots] != seen)
        weights[new] = 1.0
        for stage in _STAGES:
            places = self._turn_at[rows[possible], seats[possible], stage]
            asked = possible[np.nonzero(places >= 0)[0]]
            if len(asked):
                found = self._likelihoods(hands[asked], rows[asked], places[places >= 0])
                np.multiply.at(weights, asked, found)
                possible = possible[weights[possible] > 0]
        slots = rows[new], seats[new], slots[2][new]
        self._met[slots] = seen[new]
        is_kept = self._met[slots] == seen[new]  # two may want one slot
        self._weight_of_met[tuple(each[is_kept] for each in slots)] = weights[new[is_kept]]
        return weights

    def _likelihoods(self, hands: Ints, rows: Ints, turns: Ints) -> Floats:
        retold = RoundBatch(
            self._truth.rules,
            self._turns.words.take(turns, axis=1),
            np.ascontiguousarray((hands[:, :-1] | self._played[rows]).T),
            self._truth.round_keys[rows],
            self._truth.most_moves,
        )
        found = np.ones(len(rows))
        if len(chose := np.flatnonzero(retold.has_choice)):
            found[chose] = self._likelihood(retold.views(chose), self._turns.moves[turns[chose]])
        return found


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
    luck: Floats,
) -> None:
    """Swap cards in `hands`. Every swap is offered as often as the one that would undo it.

    `affected[chain, seat]` becomes 1 for the first seat whose view changes, and 2 for any other.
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
        luck[chain] = fraction(draw(key, 0))
        if not (elsewhere and hands[chain, one]):
            continue
        card = any_bit(elsewhere, draw(key, 1))
        other = 0
        while not hands[chain, other] >> card & 1:
            other += 1
        free = ~(lacking[row, one] | lacking[row, other] | view.dealers_card)
        ours = hands[chain, one] & free
        theirs = hands[chain, other] & free
        most = pick(view.step < 2 * players, _MOST_EARLY, _MOST_LATER)
        count = min(1 + draw(key, 2) % most, popcount(ours), popcount(theirs))
        swapped = any_cards(ours, count, draw(key, 3)) | any_cards(theirs, count, draw(key, 4))
        hands[chain, one] ^= swapped
        hands[chain, other] ^= swapped
        for seat in range(players if count else 0):
            affected[chain, seat] = pick(seat == one, 1, 2 * (blind | (seat == other)))
