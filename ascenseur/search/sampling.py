"""Deals drawn uniformly from all those that fit a view, in bounded time.

Earlier plays may show that some seats lack some cards, so a plain shuffle would have to be thrown
away almost every time. Instead, those "restricted" seats are dealt first, by dynamic programming. A
forward pass counts the ways to deal their hands. Each sample then walks those counts backwards,
choosing each step in proportion to the ways that it leaves. The other seats draw from the cards
that are left, and the rest is the stock.

There are two such samplers. Usually a seat lacks whole suits, and it is enough to count how many
cards of each suit the seats take. Under the duty to beat it may lack any set of cards, and then the
cards are counted one by one.
"""

import math

import numpy as np

from ..batch.bits import Floats, Ints, byte, card_mask, in_byte, nth_bit, pick, popcount, suit_mask
from ..batch.draws import any_bit, any_cards, draw, draws, fraction
from ..batch.jit import helper, kernel
from ..batch.kernels import rule_out
from ..batch.layout import cards_hidden, hidden_cards, is_bidding, read_view
from ..batch.rules import KernelRules, is_blind
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.cards import SUIT_SIZE, Suit
from ..engine.view import View
from ..errors import BadInput, whole_number

MAX_DEALS = 10_000_000

_SUITS = len(Suit)
_LENGTHS = SUIT_SIZE + 1  # a hand holds from 0 to 13 cards of a suit
_STATES = _LENGTHS ** (_SUITS - 1)  # the last suit's length follows from the total
_MAX_SPLITS = _LENGTHS ** (_SUITS - 2)  # a seat with a void holds three suits at most
_SIGN_BITS = 0x80808080  # of a split's four bytes
_CHOOSE = np.array([[math.comb(n, k) for k in range(_LENGTHS)] for n in range(_LENGTHS)], float)


def uniform_deals(view: View, count: int, seed: int = 0) -> Ints:
    """Give `count` deals that fit `view`, as masks of the cards still held by `[deal, seat]`."""
    count = whole_number("count", count, 0, MAX_DEALS)
    keys = np.array([seeds.stream(seed, "sample")])
    deals: Ints = sample_hands(ViewBatch.from_views([view]), keys, count)[0]
    return deals


def sample_hands(views: ViewBatch, keys: Ints, count: int) -> Ints:
    """Guess at the hidden cards. All the deals that fit a view are equally likely.

    Args:
        views: The positions.
        keys: A random key for each row, which fixes its deals.
        count: How many deals for each row.

    Returns:
        Masks of the cards that are still held, by `[row, deal, seat]`.

    Raises:
        BadInput: No deal fits one of the views.
    """
    rules = views.kernel_rules
    sample_keys = draws(keys[:, None], np.arange(count))
    hands = np.zeros((len(views), count, rules.players), np.int64)
    sample = _sample_by_cards if rules.must_beat else _sample_by_suits
    if not sample(views.words, rules, sample_keys, hands):
        raise BadInput("no deal fits this view: the voids shown leave too few cards for some seat")
    if rules.shows_dealers_card:
        _add_dealers_cards(views.words, rules, hands)
    if rules.blind:
        _deal_blind_rounds(views.words, rules, sample_keys, hands)
    return hands


@kernel
def _add_dealers_cards(words: Ints, rules: KernelRules, hands: Ints) -> None:
    """Add the dealer's shown card to the dealer's hand. The samplers leave room for it."""
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        for sample in range(hands.shape[1]):
            hands[row, sample, view.dealer] |= view.dealers_card


@kernel
def _deal_blind_rounds(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> None:
    """Deal the rows in which the other hands are known, and a bidder's own card is the guess."""
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        if not is_blind(rules, view.hand_size):
            continue
        for sample in range(hands.shape[1]):
            for seat in range(rules.players):
                hands[row, sample, seat] = card_mask(byte(view.shown, seat))
            guess = 1 << any_bit(view.unseen, draw(keys[row, sample], 0))
            hands[row, sample, view.seat] = guess if is_bidding(view) else view.hand


# The sampler by suits. A split says how many cards of each suit a seat holds, as a word with a byte
# for each suit. Splits can be added and subtracted as plain numbers.


def _sample_by_suits(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> bool:
    """Fill `hands[row, sample, seat]`, and say whether every row has a deal that fits."""
    ways = np.zeros((rules.players, _STATES))
    sums = np.empty((rules.players, _STATES), np.int64)
    return _by_suits(words, rules, keys, hands, ways, sums, np.empty(_STATES))


@kernel
def _by_suits(
    words: Ints,
    rules: KernelRules,
    keys: Ints,
    hands: Ints,
    ways: Floats,
    sums: Ints,
    running_ways: Floats,
) -> bool:
    players = rules.players
    seats = np.empty(players, np.int64)  # the restricted seats
    splits = np.empty((players, _MAX_SPLITS), np.int64)  # the splits that each of them may hold
    split_counts = np.empty(players, np.int64)
    pools = np.empty(hands.shape[1], np.int64)  # by sample: the cards not yet dealt
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        if is_blind(rules, view.hand_size):
            continue
        hidden = hidden_cards(view)
        unseen = 0  # as a split
        for suit in range(_SUITS):
            unseen |= in_byte(popcount(hidden & suit_mask(suit)), suit)
        restricted = 0
        for seat in range(players):
            voids = byte(view.voids, seat)
            if seat != view.seat and voids:
                seats[restricted] = seat
                held = cards_hidden(view, seat)
                split_counts[restricted] = _list_splits(held, voids, unseen, splits[restricted])
                restricted += 1

        endings = _count_ways_by_suits(unseen, splits, split_counts[:restricted], ways, sums)
        if endings == 0:
            return False
        all_ways = 0.0
        for index in range(endings):
            all_ways += ways[restricted, _state(sums[restricted, index])]
            running_ways[index] = all_ways

        for sample in range(hands.shape[1]):
            # Choose what the restricted seats take between them, and then each one's share of that.
            key = keys[row, sample]
            ending = _first_above(running_ways, endings, fraction(draw(key, 0)) * all_ways)
            taken = sums[restricted, ending]
            pool = hidden
            for number in range(restricted - 1, -1, -1):
                seat = seats[number]
                seat_key = draw(key, 1 + seat)
                options = splits[number, : split_counts[number]]
                split = _last_split(taken, unseen, options, ways, number, draw(seat_key, _SUITS))
                taken -= split
                for suit in range(_SUITS):
                    of_suit = pool & suit_mask(suit)
                    cards = any_cards(of_suit, byte(split, suit), draw(seat_key, suit))
                    hands[row, sample, seat] |= cards
                    pool ^= cards
            pools[sample] = pool
            hands[row, sample, view.seat] = view.hand
        for seat in range(players):
            if seat != view.seat and not byte(view.voids, seat):
                _deal_freely(pools, keys[row], seat, cards_hidden(view, seat), hands[row])
    return True


@helper
def _state(split: int) -> int:
    """Give a split's place in the table of ways. Its spades follow from the total."""
    clubs = byte(split, 0)
    diamonds = byte(split, 1)
    hearts = byte(split, 2)
    return (clubs * _LENGTHS + diamonds) * _LENGTHS + hearts


@helper
def _fits(split: int, available: int) -> bool:
    """Say whether `split` asks for no more than is `available`, in every suit."""
    return (available - split) & _SIGN_BITS == 0


@helper
def _ways_to_take(split: int, available: int) -> float:
    ways = 1.0
    for suit in range(_SUITS):
        ways *= _CHOOSE[byte(available, suit), byte(split, suit)]
    return ways


@helper
def _list_splits(held: int, voids: int, unseen: int, splits: Ints) -> int:
    """Fill `splits` with each way to hold `held` cards outside `voids`, and count them."""
    for suit in range(_SUITS):
        if (voids >> suit) & 1:
            unseen &= ~in_byte(-1, suit)
    count = 0
    for clubs in range(min(held, byte(unseen, 0)) + 1):
        for diamonds in range(min(held - clubs, byte(unseen, 1)) + 1):
            for hearts in range(min(held - clubs - diamonds, byte(unseen, 2)) + 1):
                spades = held - clubs - diamonds - hearts
                if spades <= byte(unseen, 3):
                    minors = in_byte(clubs, 0) | in_byte(diamonds, 1)
                    splits[count] = minors | in_byte(hearts, 2) | in_byte(spades, 3)
                    count += 1
    return count


@helper
def _count_ways_by_suits(
    unseen: int, splits: Ints, split_counts: Ints, ways: Floats, sums: Ints
) -> int:
    """Make the forward pass, and count the splits that all the restricted seats can add up to."""
    # `sums[n]` lists what the first n seats can take between them, and `ways[n, state]` counts the
    # ways in which they can take that.
    ways[0, 0] = 1.0
    sums[0, 0] = 0
    reached = 1
    for number in range(len(split_counts)):
        for state in range(_STATES):
            ways[number + 1, state] = 0.0
        reached_before = reached
        reached = 0
        for before in sums[number, :reached_before]:
            for split in splits[number, : split_counts[number]]:
                if _fits(split, unseen - before):
                    state = _state(before + split)
                    if ways[number + 1, state] == 0.0:
                        sums[number + 1, reached] = before + split
                        reached += 1
                    ways_before = ways[number, _state(before)]
                    ways[number + 1, state] += ways_before * _ways_to_take(split, unseen - before)
    return reached


@helper
def _first_above(rising: Floats, length: int, target: float) -> int:
    """Find by bisection the first of the `length` values in `rising` that is above `target`."""
    low = 0
    high = length - 1
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] <= target:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _last_split(
    taken: int, unseen: int, splits: Ints, ways: Floats, number: int, drawn: int
) -> int:
    """Draw one restricted seat's split, given what it and those before it have `taken`."""
    ways_left = fraction(drawn) * ways[number + 1, _state(taken)]
    chosen = 0
    for split in splits:
        if _fits(split, taken):
            before = taken - split
            weight = ways[number, _state(before)] * _ways_to_take(split, unseen - before)
            if weight > 0.0:
                chosen = split  # kept even without a break, in case rounding leaves some ways over
                ways_left -= weight
                if ways_left < 0.0:
                    break
    return chosen


@helper
def _deal_freely(pools: Ints, keys: Ints, seat: int, held: int, hands: Ints) -> None:
    """Move `held` cards from each sample's pool to the seat."""
    # The innermost loops run over the samples, so that they vectorise.
    for sample in range(len(pools)):
        hands[sample, seat] = pools[sample]
    for index in range(held):
        for sample in range(len(pools)):
            key = draw(draw(keys[sample], 1 + seat), index)
            pools[sample] ^= 1 << any_bit(pools[sample], key)
    for sample in range(len(pools)):
        hands[sample, seat] ^= pools[sample]


# The sampler by cards. A state has a digit for each restricted seat, which is how many cards it has
# been given. The digit of seat number n is worth `strides[n]`. There are at most 6**7 states.


@kernel
def _sample_by_cards(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> bool:
    """Fill `hands[row, sample, seat]`, and say whether every row has a deal that fits."""
    players = rules.players
    lacking_by_seat = np.zeros(players, np.int64)
    seats = np.zeros(players, np.int64)  # the restricted seats
    lacking = np.zeros(players, np.int64)  # a mask for each of them
    strides = np.ones(players + 1, np.int64)
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        if is_blind(rules, view.hand_size):
            continue
        rule_out(words, row, rules, lacking_by_seat)
        hidden = hidden_cards(view)
        restricted = 0
        for seat in range(players):
            if seat != view.seat and lacking_by_seat[seat] & hidden:
                seats[restricted] = seat
                lacking[restricted] = lacking_by_seat[seat]
                strides[restricted + 1] = strides[restricted] * (cards_hidden(view, seat) + 1)
                restricted += 1
        cards = np.empty(popcount(hidden), np.int64)
        for index in range(len(cards)):
            cards[index] = nth_bit(hidden, index)
        ways = np.zeros((len(cards) + 1, strides[restricted]))
        _count_ways_by_cards(cards, lacking[:restricted], strides, ways)
        if ways[-1, -1] == 0.0:
            return False

        for sample in range(hands.shape[1]):
            key = keys[row, sample]
            deal = hands[row, sample]
            _deal_restricted(cards, lacking[:restricted], strides, ways, draw(key, 0), seats, deal)
            pool = hidden
            for seat in range(players):
                pool &= ~deal[seat]
            for seat in range(players):
                if seat != view.seat and not deal[seat]:
                    deal[seat] = any_cards(pool, cards_hidden(view, seat), draw(key, 1 + seat))
                    pool ^= deal[seat]
            deal[view.seat] = view.hand
    return True


@helper
def _count_ways_by_cards(cards: Ints, lacking: Ints, strides: Ints, ways: Floats) -> None:
    """Fill `ways[n, state]` with the ways in which the first n of `cards` can reach that state."""
    states = ways.shape[1]
    ways[0, 0] = 1.0
    for index in range(len(cards)):
        for state in range(states):  # the card goes to none of the restricted seats
            ways[index + 1, state] = ways[index, state]
        for number in range(len(lacking)):
            if (lacking[number] >> cards[index]) & 1:
                continue
            # These loops cover the states in which this seat's digit is not 0.
            stride = strides[number]
            for first in range(0, states, strides[number + 1]):
                for state in range(first + stride, first + strides[number + 1]):
                    ways[index + 1, state] += ways[index, state - stride]


@helper
def _deal_restricted(
    cards: Ints, lacking: Ints, strides: Ints, ways: Floats, key: int, seats: Ints, hands: Ints
) -> None:
    """Walk the counts backwards from full hands, drawing for each card who gets it, if anyone."""
    state = ways.shape[1] - 1
    for index in range(len(cards) - 1, -1, -1):
        ways_left = fraction(draw(key, index)) * ways[index + 1, state]
        ways_left -= ways[index, state]  # the ways in which no restricted seat gets this card
        taker = -1
        for number in range(len(lacking)):
            has_room = state % strides[number + 1] >= strides[number]
            may_hold = not (lacking[number] >> cards[index]) & 1
            if ways_left >= 0.0 and has_room and may_hold:
                weight = ways[index, state - strides[number]]
                ways_left -= weight
                taker = pick(weight > 0.0, number, taker)
        if taker >= 0:
            hands[seats[taker]] |= 1 << cards[index]
            state -= strides[taker]
