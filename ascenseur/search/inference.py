"""Sampling deals so as to favour those that explain what the opponents did.

`Inference` draws a pool of uniform deals. In each, it asks a model what every opponent would have
done at each of its past turns, weighs the deal by how well that matches, and resamples.

After many cards, few whole deals explain every opponent at once. But a seat's moves depend on its
own hand alone. So each hand is then redrawn in turn, from those in the pool that the other hands
leave free. That is Gibbs sampling.

`deals_after_bids` is for a table whose bots are known exactly.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, above, bit_matrix, pick
from ..batch.draws import any_cards, draw, draws, fraction
from ..batch.jit import helper, kernel
from ..batch.kernels import WAIT
from ..batch.layout import cards_hidden, hidden_cards, known_cards, read_view
from ..batch.player import BatchPlayer, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, bidder_at, bidding_places
from ..batch.simd.instructions import LANES
from ..batch.simd.lanes import in_lanes, lanes_at, set_lanes
from ..batch.views import ViewBatch, moves_in
from ..engine.seeds import KEY_BITS
from .choices import distinct_cards
from .sampling import sample_hands

# How likely a seat was to make each move, had it seen each view.
Likelihood = Callable[[ViewBatch, Ints], Floats]

# How likely a move is, relative to the model's own choice: a bid that is one away, a bid that is
# further away, and a different card. All are above 0, so that no move rules a deal out.
_NEXT_BID = 0.15
_FAR_BID = 0.03
_OTHER_CARD = 0.1
_VIEWS_PER_BATCH = 8192  # small enough to stay in the processor's cache
_GOLDEN_RATIO = 0.6180339887498949  # its multiples, modulo 1, are evenly spread for any count
_FLOAT_BITS = 53
_SWEEPS = 3  # Gibbs sweeps over all the opponents
_ROOM_FOR_ODDS = 2.0**62  # the odds are int64s, and their sum must stay below this
_LEAST_WEIGHT = 1e-200
_UNEXPLAINED = 1e-9  # the weight of a deal in which a known field would have bid otherwise


class Deals(NamedTuple):
    """Some sampled deals for each of some views, by `[row, sample]`."""

    keys: Ints  # for the decisions of the rollouts
    hands: Ints  # [row, sample, seat]
    labels: Ints  # equal for samples that come from the same deal of the pool

    def first_alike(self) -> Ints:
        """Give, for each sample, the index of the first sample in its row that is the same deal."""
        rows, samples = self.labels.shape
        row = np.arange(rows)[:, None]
        sample = np.arange(samples)
        # Labels are made distinct between rows. Recombining may have changed a deal since it was
        # labelled, so the hands are compared too.
        labels = self.labels + row * (self.labels.max(initial=0) + 1)
        earliest = np.full(labels.max(initial=0) + 1, samples)
        np.minimum.at(earliest, labels.ravel(), np.tile(sample, rows))
        first = earliest[labels]
        return np.where((self.hands[row, first] == self.hands).all(axis=2), first, sample)

    def copies(self) -> Ints:
        """Count, for each sample, the samples in its row that are the same deal."""
        first = self.first_alike()
        first += np.arange(len(first))[:, None] * first.shape[1]
        return np.bincount(first.ravel())[first]


def sampled_deals(inference: Inference | None, views: ViewBatch, keys: Ints, count: int) -> Deals:
    """Draw `count` deals for each view: by `inference`, or uniformly if that is None."""
    dealing_keys = draws(keys, 0)
    if inference:
        hands, labels = inference.deals(views, dealing_keys, count)
    else:
        hands = sample_hands(views, dealing_keys, count)
        labels = np.tile(np.arange(count), (len(views), 1))
    return Deals(rollout_keys(keys, count), hands, labels)


def rollout_keys(keys: Ints, count: int) -> Ints:
    """Give a key for the decisions of each rollout, by `[row, sample]`."""
    return draws(draws(keys, 1)[:, None], np.arange(count))


def moves_like(model: BatchPlayer) -> Likelihood:
    """Describe opponents that move roughly as some bot would.

    Args:
        model: That bot. The hook binds it too, so a bid that the hook forced is not misread.

    Returns:
        A likelihood for `Inference`, under which no move rules a deal out.
    """

    def likelihood(views: ViewBatch, made: Ints) -> Floats:
        expected = legal_moves_of(model, views)
        return _likelihoods(views.words, views.kernel_rules, expected, made)

    return likelihood


def moves_of(model: BatchPlayer) -> Likelihood:
    """Describe opponents that are `model` itself, whose move follows from its view."""
    return lambda views, made: (legal_moves_of(model, views) == made).astype(np.float64)


def any_moves(views: ViewBatch, made: Ints) -> Floats:
    """Give the likelihoods for opponents that make each legal move as often as any other."""
    chances: Floats = 1 / bit_matrix(views.legal).sum(axis=1)
    return chances


@kernel
def _likelihoods(words: Ints, rules: KernelRules, expected: Ints, made: Ints) -> Floats:
    likelihoods = np.empty(len(made))
    for row in range(len(made)):
        view = at.read_view(words, row, rules)
        low = min(expected[row], made[row])
        high = max(expected[row], made[row])
        as_a_bid = pick(high == low, 1.0, pick(high == low + 1, _NEXT_BID, _FAR_BID))
        # Two cards are as good as each other if no other run of cards begins between them.
        between = above(low) & ~above(high)
        as_a_card = pick(distinct_cards(view) & between == 0, 1.0, _OTHER_CARD)
        likelihoods[row] = pick(at.is_bidding(view), as_a_bid, as_a_card)
    return likelihoods


@attrs.frozen
class Inference:
    """A way of drawing deals that explain the opponents' moves.

    Args:
        likelihood: How likely each move was, such as `moves_like(model)`.
        pool: How many uniform deals are weighed for each one that is wanted.
        from_cards: Whether the cards played count too, and not only the bids.
    """

    likelihood: Likelihood
    pool: int = 4
    from_cards: bool = False

    def deals(self, views: ViewBatch, keys: Ints, count: int) -> tuple[Ints, Ints]:
        """Give `count` deals as `hands[row, sample, seat]`, and each one's place in the pool."""
        pool = sample_hands(views, draws(keys, 0), count * self.pool)
        weights = self._weights(views, pool, draws(keys, 1))
        picks = resampled(weights.prod(axis=0), draws(keys, 2), count)
        hands = np.take_along_axis(pool, picks[..., None], axis=1)
        if self.from_cards:
            recombine(hands, pool, weights, draws(keys, 3), views.seat)
        return hands, picks

    def _weights(self, views: ViewBatch, hands: Ints, keys: Ints) -> Floats:
        """Give by `[seat, row, deal]` the likelihood of that seat's moves with that hand."""
        rows, pool, players = hands.shape
        dealt = (hands | played_by_seat(views)[:, None]).transpose(2, 0, 1).copy()
        round_keys = draws(keys[:, None], np.arange(pool))
        judged = views.moves_made if self.from_cards else np.minimum(views.moves_made, players)
        turns = opponents_turns(views, dealt[..., 0], judged)
        weights = np.ones(dealt.size)
        turns_at_once = max(1, _VIEWS_PER_BATCH // pool)
        for first in range(0, len(turns.rows), turns_at_once):
            part = slice(first, first + turns_at_once)
            source = turns.rows[part]
            # Each of these turns is set up again with each deal of its row's pool.
            replayed = RoundBatch(
                views.rules,
                turns.words[:, part].repeat(pool, axis=1),
                dealt.take(source, axis=1).reshape(players, -1),
                round_keys[source].ravel(),
                int(judged.max()),
            )
            had_choice = np.flatnonzero(replayed.has_choice)
            if len(had_choice):
                made = turns.moves[part].repeat(pool)[had_choice]
                places = ((turns.seats[part] * rows + source) * pool)[:, None] + np.arange(pool)
                likelihoods = self.likelihood(replayed.views(had_choice), made)
                # An array from a cached kernel has its own copy of the dtype, which makes `at`
                # thirty times slower. A view of it has numpy's.
                factors = likelihoods.view(likelihoods.dtype.name)
                np.multiply.at(weights, places.ravel()[had_choice], factors)
        return weights.reshape(dealt.shape)


def resampled(weights: Floats, keys: Ints, count: int) -> Ints:
    """Draw `count` indexes in proportion to each row of `weights`. Any prefix is evenly spread."""
    running = weights.cumsum(axis=1)
    starts = (keys[:, None] >> (KEY_BITS - _FLOAT_BITS)) / 2**_FLOAT_BITS
    quantiles = (starts + np.arange(count) * _GOLDEN_RATIO) % 1.0
    targets = quantiles * running[:, -1:]
    picks = [
        sums.searchsorted(wanted, "right") for sums, wanted in zip(running, targets, strict=True)
    ]
    return np.array(picks, np.int64).clip(max=weights.shape[1] - 1)


class Turns(NamedTuple):
    """Some moves of the past, from the earliest."""

    words: Ints  # [field, turn]: the position before the move
    rows: Ints
    seats: Ints
    moves: Ints


def opponents_turns(views: ViewBatch, dealt: Ints, judged: Ints) -> Turns:
    """List the opponents' turns among each row's first `judged` moves, by replaying `dealt`."""
    # Any deal that fits will do, since only what is public is kept of each position.
    players = views.rules.players
    setups = views.words[at.SETUP]
    replay = RoundBatch.start(views.rules, setups, dealt, views.key.copy(), views.totals)
    history = moves_in(views.words, players).astype(np.int64)
    # Bids are taken by seat, as a rollout may have made sealed bids in another order.
    bidders = bidding_places(views.rules).argsort()[views.dealer][:, : history.shape[1]]
    history[:, :players] = np.take_along_axis(views.bids, bidders, axis=1)
    steps = np.arange(judged.max(initial=0))
    moves = np.where(steps < judged[:, None], history[:, steps], WAIT).T.copy()  # [step, row]
    words = np.empty((len(steps), *replay.words.shape), np.int64)
    seats = np.empty_like(moves)
    for step in steps:
        words[step] = replay.words
        seats[step] = replay.to_act
        replay.advance(moves[step])
    when, rows = np.nonzero((moves != WAIT) & (seats != views.seat))
    by_field = np.ascontiguousarray(words[when, :, rows].T)
    return Turns(by_field, rows, seats[when, rows], moves[when, rows])


def played_by_seat(views: ViewBatch) -> Ints:
    """Give the mask of the cards played, by `[row, seat]`."""
    seats, cards = np.moveaxis(views.plays, -1, 0)
    is_own = seats[:, None, :] == np.arange(views.rules.players)[:, None]
    card_masks = 1 << np.maximum(cards, 0)
    played: Ints = np.where(is_own, card_masks[:, None, :], 0).sum(axis=2)
    return played


def recombine(hands: Ints, pool: Ints, weights: Floats, keys: Ints, viewers: Ints) -> None:
    """Redraw `hands[row, sample, seat]` from `pool`, by `weights[seat, row, deal]`."""
    # Each seat's hands are laid out in lanes, so that sixteen are tested at once.
    depth = math.ceil(pool.shape[1] / LANES)
    options = np.zeros((pool.shape[2], depth, LANES), np.int64)
    odds = np.zeros_like(options)
    _recombine(hands, pool, weights, keys, viewers, options, odds, np.empty((1, LANES), np.int64))


@kernel
def _recombine(
    hands: Ints,
    pool: Ints,
    weights: Floats,
    keys: Ints,
    viewers: Ints,
    options: Ints,
    odds: Ints,
    sums: Ints,
) -> None:
    for row in range(len(hands)):
        for seat in range(len(options)):
            _lay_out(pool[row, :, seat], weights[seat, row], options[seat], odds[seat])
        _sweep(hands[row], options, odds, keys[row], viewers[row], sums)


@helper
def _lay_out(hands: Ints, weights: Floats, options: Ints, odds: Ints) -> None:
    """Share `hands` out among the lanes, with integer odds so that sums are exact."""
    largest = _LEAST_WEIGHT
    for weight in weights:
        largest = max(largest, weight)
    scale = _ROOM_FOR_ODDS / len(hands) / largest
    lane = 0
    step = 0
    for index in range(len(hands)):
        options[step, lane] = hands[index]
        odds[step, lane] = max(int(weights[index] * scale), 1)
        step += 1
        if step == len(options):
            lane += 1
            step = 0


@helper
def _sweep(hands: Ints, options: Ints, odds: Ints, key: int, viewer: int, sums: Ints) -> None:
    samples, players = hands.shape
    for sweep in range(_SWEEPS):
        for seat in range(players):
            if seat == viewer:
                continue
            for sample in range(samples):
                in_all_hands = 0
                for holder in range(players):
                    in_all_hands += hands[sample, holder]
                taken = in_all_hands - hands[sample, seat]
                drawn = draw(draw(key, sample), sweep * players + seat)
                hands[sample, seat] = _free_hand(options[seat], odds[seat], taken, drawn, sums)


@helper
def _free_hand(options: Ints, odds: Ints, taken: int, drawn: int, sums: Ints) -> int:
    """Draw a hand from `options` that holds no `taken` card: first its lane, then its place."""
    odds_by_lane = in_lanes(0)
    for step in range(len(options)):
        is_free = lanes_at(options, step) & taken == 0
        odds_by_lane += pick(is_free, lanes_at(odds, step), 0)
    set_lanes(sums, 0, odds_by_lane)
    total = 0
    for lane in range(LANES):  # each lane's sum becomes that of the lanes before it
        own = sums[0, lane]
        sums[0, lane] = total
        total += own
    target = min(int(fraction(drawn) * total), total - 1)

    # Both searches count instead of stopping early, which spares them a hard-to-predict branch.
    chosen_lane = np.uint64(0)
    for lane in range(1, LANES):
        chosen_lane += np.uint64(sums[0, lane] <= target)
    running = sums[0, chosen_lane]
    place = 0
    for step in range(len(options)):
        running += pick(options[step, chosen_lane] & taken == 0, odds[step, chosen_lane], 0)
        place += running <= target
    hand: int = options[place, chosen_lane]
    return hand


def deals_after_bids(
    field: Callable[[ViewBatch], Ints], views: ViewBatch, keys: Ints, count: int
) -> Deals:
    """Draw deals in proportion to the chance that a known field bids as it did.

    It is a particle filter. After each earlier bid it keeps the deals that explain that bid, and
    deals afresh to the seats that have yet to bid. So even six bids leave many different deals.

    Args:
        field: Gives the opponents' bids.
        views: The views of seats that are to bid. Every row has heard the same number of bids.
        keys: A random key for each row.
        count: How many deals for each row.

    Returns:
        The deals.
    """
    players = views.rules.players
    earlier_bids = int(views.moves_made[0])
    later_keys = rollout_keys(keys, count)
    keys = draws(keys, 0)
    particles = 2 * count if earlier_bids else count
    hands = sample_hands(views, draws(keys, 0), particles)
    bids = moves_in(views.words, players).astype(np.int64).repeat(particles, axis=0)
    setups = views.words[at.SETUP].repeat(particles)
    ancestors = np.tile(np.arange(particles), (len(views), 1))
    for step in range(earlier_bids):
        step_keys = draws(draws(keys, 1 + step)[:, None], np.arange(particles))
        dealt = hands.reshape(-1, players).T
        round_keys = draws(step_keys.ravel(), 0)
        rounds = RoundBatch.start(views.rules, setups, dealt, round_keys, totals=None)
        for before in range(step):
            rounds.advance(bids[:, before].copy())
        explains = field(rounds.views()) == bids[:, step]
        weights = np.where(explains, 1.0, _UNEXPLAINED).reshape(len(views), particles)
        picks = resampled(weights, draws(step_keys[:, 0], 1), particles)
        hands = np.take_along_axis(hands, picks[..., None], axis=1)
        ancestors = np.take_along_axis(ancestors, picks, axis=1)
        if not views.rules.is_blind(int(views.hand_size[0])):  # there, the other hands are known
            _deal_again(views.words, views.kernel_rules, hands, step + 1, draws(step_keys, 2))
    return Deals(later_keys, hands[:, :count], ancestors[:, :count])


@kernel
def _deal_again(words: Ints, rules: KernelRules, hands: Ints, settled: int, keys: Ints) -> None:
    """Deal new cards to every opponent but the first `settled` bidders."""
    rows, particles, players = hands.shape
    for row in range(rows):
        view = read_view(words, row, rules)
        for particle in range(particles):
            pool = hidden_cards(view)
            for place in range(players):
                seat = bidder_at(rules, view.dealer, place)
                if place >= settled and seat != view.seat:
                    key = draw(keys[row, particle], seat)
                    drawn = any_cards(pool, cards_hidden(view, seat), key)
                    hands[row, particle, seat] = drawn | known_cards(view, seat)
                pool &= ~hands[row, particle, seat]
