"""Who is likely to hold each unseen card, from what the opponents have bid and played.

Every bid and play is a clue about some suits in its maker's hand. Each clue is classed as one of a
few thousand features, such as "won with the queen, last to play, while needing one trick". The
belief weights, learned from finished rounds, say how much each feature raises the log-odds of
holding each rank. The odds are then scaled until every card is in one place and every hand has its
size.

Seats are counted in steps to the viewer's left. Step 0 would be the viewer, whose hand is known, so
it stands for the stock. A plain suit is any suit but trumps.
"""

from typing import NamedTuple

import numpy as np

from ascenseur.batch.bits import (
    ONE_SUIT,
    SUIT_COUNT,
    Ints,
    byte,
    in_byte,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, cards_held, known_cards, move_at, still_needs
from ascenseur.batch.rules import (
    beats,
    bidder_at,
    duties,
    has_more_duties,
    left_of,
    opening_leader,
    ruled_out_by,
    steps_between,
)
from ascenseur.batch.simd.instructions import LANES
from ascenseur.batch.simd.lanes import (
    Float32s,
    at_least,
    at_most,
    lanes_at,
    masked,
    set_lanes,
    sum_of,
)
from ascenseur.engine.cards import FULL_DECK, SUIT_SIZE

# A clue's subject is one of a seat's four suits, or all of its plain suits.
PLAIN_SUITS = SUIT_COUNT
SUBJECTS = SUIT_COUNT + 1
_NO_SUBJECT = 0  # takes the clues that do not apply. It belongs to the stock, which ignores clues
SUBJECT, FEATURE = range(2)  # a clue's columns

# The features of plays. A play's kind is its duty (to trump or not), its manner, its maker's aim,
# and whether it is the last of a trick or the first of the round.
LEAD = 0
LEAD_OF_TRUMPS = 1
FOLLOW_A_RUFF = 2
FOLLOW = 3  # plus 1 if the card is the best of the trick so far
FOLLOW_TRUMPS = 5  # likewise
RUFF = 7  # likewise
DISCARD = 9  # plus 1 if the trick has been ruffed
MANNERS = 11
AIMS = 5
# A card "meets" the best card of the trick so far. Each kind of play has features about the suit
# played, by the rank played and by the rank met, and features about trumps, by any trump met.
_BY_RANK = 0
_BY_RANK_MET = SUIT_SIZE
_BY_TRUMP_MET = 2 * SUIT_SIZE
_FEATURES_PER_PLAY = 3 * SUIT_SIZE + 1
_CLUES_PER_PLAY = 3
_PLAY_FEATURES = 2 * MANNERS * AIMS * 2 * _FEATURES_PER_PLAY

# The features of bids. A bid is read in four ways, each of which combines the numbers below. These
# say how many buckets each number has, and the last bucket takes any more.
# 1. The bid by itself.
_TABLE_SIZES = 7
HAND_SIZES = 11
BIDS_ALONE = 7
# 2. The bid, with the bids before it.
EXCESSES = 5
STANCES = 4
BIDS_UNDER_PRESSURE = 4
# 3. The bid, with the cards that the bidder has played since.
TRUMPS_SHOWN = 4
HONOURS_SHOWN = 3
BIDS_SINCE = 6
STAGES = 4
# 4. The bid, with the tricks that the bidder still needs.
NEEDS = 5
CARDS_LEFT = 6
BIDS_IN_NEED = 3

PRESSURE_READINGS = EXCESSES * STANCES * BIDS_UNDER_PRESSURE
SHOWN_READINGS = TRUMPS_SHOWN * HONOURS_SHOWN * BIDS_SINCE * STAGES
NEED_READINGS = NEEDS * CARDS_LEFT * BIDS_IN_NEED
_FIRST_PRESSURE = _TABLE_SIZES * HAND_SIZES * BIDS_ALONE
_FIRST_SHOWN = _FIRST_PRESSURE + PRESSURE_READINGS
_FIRST_NEED = _FIRST_SHOWN + SHOWN_READINGS
# Each reading has features about trumps, plain suits, and the suits of a round without trumps.
FEATURES_PER_READING = 3
CLUES_PER_BID = 4 * 2

# The belief weights are by [feature, rank].
SHAPE = (_PLAY_FEATURES + FEATURES_PER_READING * (_FIRST_NEED + NEED_READINGS), LANES)

LOWEST_HONOUR = 11  # the king's rank
_WIDEST_LOG_ODDS = 6.0
_SQUARINGS = 4
_TINY = 1e-9  # added to a divisor, so that it is never zero


class Beliefs(NamedTuple):
    """What one seat believes of the other hands."""

    clues: Ints  # [clue, (SUBJECTS * steps + subject, feature)]
    lacking: Ints  # [steps]: the cards that the rules show a seat not to hold
    chances: Float32s  # [SUBJECTS * steps + suit, rank]


def blank_beliefs(players: int) -> Beliefs:
    """Allocate the arrays that `believe` fills in."""
    clues = np.zeros((_CLUES_PER_PLAY * FULL_DECK + CLUES_PER_BID * players, 2), np.int64)
    chances = np.zeros((SUBJECTS * players, LANES), np.float32)
    return Beliefs(clues, np.zeros(players, np.int64), chances)


@helper
def believe(view: KernelView, words: Ints, row: int, weights: Float32s, beliefs: Beliefs) -> int:
    """Fill in `beliefs` for one row, by the belief `weights`, and give the number of clues."""
    clue_count = _list_clues(view, words, row, beliefs)
    chances = beliefs.chances  # which hold log-odds at first, and then odds
    for subject in range(SUBJECTS * view.players):
        set_lanes(chances, subject, 0.0)
    for clue in range(clue_count):
        subject = beliefs.clues[clue, SUBJECT]
        feature = beliefs.clues[clue, FEATURE]
        set_lanes(chances, subject, lanes_at(chances, subject) + lanes_at(weights, feature))

    for steps in range(view.players):
        at = SUBJECTS * steps
        is_stock = steps == 0
        seat = left_of(view.seat, steps, view.players)
        elsewhere = view.dealers_card & ~known_cards(view, seat)
        possible = view.unseen & ~pick(is_stock, 0, beliefs.lacking[steps]) & ~elsewhere
        for suit in range(SUIT_COUNT):
            as_plain = lanes_at(chances, at + PLAIN_SUITS) * pick(suit == view.trump, 0.0, 1.0)
            log_odds = lanes_at(chances, at + suit) + as_plain
            log_odds = at_most(at_least(log_odds, -_WIDEST_LOG_ODDS), _WIDEST_LOG_ODDS)
            # (1 + x/16)**16 stands for exp(x), which would round differently between processors.
            odds = 1.0 + log_odds * pick(is_stock, 0.0, 1 / 2**_SQUARINGS)
            for _ in range(_SQUARINGS):
                odds = odds * odds
            possible_ranks = (possible >> (SUIT_SIZE * suit)) & ONE_SUIT
            set_lanes(chances, at + suit, masked(odds, possible_ranks))

    for scaling in range(3):  # iterative proportional fitting, which starts and ends with hands
        if scaling:
            _fit_to_cards(view, chances)
        _fit_to_hands(view, chances)
    return clue_count


@helper
def _fit_to_hands(view: KernelView, chances: Float32s) -> None:
    """Scale each seat's chances, and the stock's, so that they add up to its number of cards."""
    in_stock = popcount(view.unseen)
    for steps in range(view.players - 1, -1, -1):
        held = cards_held(view, left_of(view.seat, steps, view.players)) if steps else in_stock
        in_stock -= held
        at = SUBJECTS * steps
        black = lanes_at(chances, at) + lanes_at(chances, at + 3)
        red = lanes_at(chances, at + 1) + lanes_at(chances, at + 2)
        scale = max(held, 0) / (sum_of(black + red) + _TINY)
        for subject in range(at, at + SUIT_COUNT):
            set_lanes(chances, subject, lanes_at(chances, subject) * scale)


@helper
def _fit_to_cards(view: KernelView, chances: Float32s) -> None:
    """Scale each card's chances, so that they add up to 1 over the seats and the stock."""
    for suit in range(SUIT_COUNT):
        total = lanes_at(chances, suit) + _TINY
        for steps in range(1, view.players):
            total = total + lanes_at(chances, SUBJECTS * steps + suit)
        scale = 1.0 / total
        for steps in range(view.players):
            subject = SUBJECTS * steps + suit
            set_lanes(chances, subject, lanes_at(chances, subject) * scale)


@helper
def _add_clue(clues: Ints, count: int, subject: int, feature: int) -> int:
    clues[count, SUBJECT] = subject
    clues[count, FEATURE] = feature
    return count + 1


@helper
def _list_clues(view: KernelView, words: Ints, row: int, beliefs: Beliefs) -> int:
    """Replay the round to fill in the clues and what each seat lacks, and count the clues."""
    players = view.players
    trumps = suit_mask(view.trump)
    clues = beliefs.clues
    for steps in range(players):
        beliefs.lacking[steps] = 0
    count = 0
    played = 0
    won = trumps_shown = honours_shown = 0  # words with a byte for each seat
    seat = opening_leader(view.rules, view.dealer, view.bids)
    tricks_left = view.hand_size
    place = best = best_seat = 0  # in the trick
    led = -1
    for step in range(players, view.step):
        card = move_at(words, row, players, step)
        suit = suit_of(card)
        rank = card - SUIT_SIZE * suit
        steps = steps_between(view.seat, seat, players)
        if has_more_duties(view.rules):
            owed = duties(view.rules, led, best, view.trump, played)
            beliefs.lacking[steps] |= ruled_out_by(card, owed)
        led = pick(place == 0, suit, led)
        best = pick(place == 0, card, best)
        beliefs.lacking[steps] |= pick(suit == led, 0, suit_mask(led))
        wins = (place == 0) | ((beats(best, view.trump) >> card) & 1 == 1)

        kind = MANNERS * view.rules.must_trump + _manner(view, card, led, best, wins)
        kind = AIMS * kind + aim_of(byte(view.bids, seat) - byte(won, seat), tricks_left)
        kind = 2 * kind + ((place == players - 1) | (step == players))
        first_feature = kind * _FEATURES_PER_PLAY
        at = SUBJECTS * steps
        rank_met = best - SUIT_SIZE * suit_of(best)
        trump_met = pick((trumps >> best) & 1 == 1, 1 + rank_met, 0)
        suit_if_met = pick((place > 0) & (suit_of(best) == suit), at + suit, _NO_SUBJECT)
        trumps_if_plain = pick(
            (view.trump >= 0) & (suit != view.trump), at + view.trump, _NO_SUBJECT
        )
        count = _add_clue(clues, count, at + suit, first_feature + _BY_RANK + rank)
        count = _add_clue(clues, count, suit_if_met, first_feature + _BY_RANK_MET + rank_met)
        count = _add_clue(clues, count, trumps_if_plain, first_feature + _BY_TRUMP_MET + trump_met)

        played |= 1 << card
        trumps_shown += in_byte(suit == view.trump, seat)
        honours_shown += in_byte((suit != view.trump) & (rank >= LOWEST_HONOUR), seat)
        best = pick(wins, card, best)
        best_seat = pick(wins, seat, best_seat)
        seat = left_of(seat, 1, players)
        place += 1
        if place == players:
            seat = best_seat
            won += in_byte(1, best_seat)
            place = 0
            led = -1
            tricks_left -= 1
    return _add_bids(view, trumps_shown, honours_shown, clues, count)


@helper
def _manner(view: KernelView, card: int, led: int, best: int, wins: bool) -> int:
    """Say in which of the `MANNERS` a card was played. A lead is its own `best`."""
    is_ruffed = suit_of(best) != led
    trumps_led = led == view.trump
    leading = pick(trumps_led, LEAD_OF_TRUMPS, LEAD)
    following = pick(is_ruffed, FOLLOW_A_RUFF, pick(trumps_led, FOLLOW_TRUMPS, FOLLOW) + wins)
    not_following = pick(suit_of(card) == view.trump, RUFF + wins, DISCARD + is_ruffed)
    return pick(card == best, leading, pick(suit_of(card) == led, following, not_following))


@helper
def aim_of(needs: int, left: int) -> int:
    """Class a seat by the tricks that it `needs` from those `left`."""
    # The aim is 0 if the seat's bid can no longer be made, and 1 if it has exactly its bid. From 2
    # to 4, it needs a growing share of the tricks that are left.
    urgency = 1 + (needs > 0) + (3 * needs > left) + (needs == left)
    return pick((needs < 0) | (needs > left), 0, urgency)


@helper
def bucket(number: int, buckets: int) -> int:
    """Put a number from 0 into one of so many buckets, of which the last takes any more."""
    return min(number, buckets - 1)


@helper
def reading_alone(table_size: int, hand_size: int, bid: int) -> int:
    """Class a bid by itself. `table_size` is 0 for the fewest players."""
    round_kind = table_size * HAND_SIZES + bucket(hand_size - 1, HAND_SIZES)
    return round_kind * BIDS_ALONE + bucket(bid, BIDS_ALONE)


@helper
def reading_by_pressure(excess: int, barred_above: int, place: int, bid: int) -> int:
    """Class a bid by the bucket of the earlier bids' excess, and by how near the barred bid was."""
    # A stance is 0 unless the next bid up was barred, the next down was, or nobody had bid.
    stance = (barred_above == 1) + 2 * (barred_above == -1) + 3 * (place == 0)
    return (excess * STANCES + stance) * BIDS_UNDER_PRESSURE + bucket(bid, BIDS_UNDER_PRESSURE)


@helper
def reading_by_shown(trumps: int, honours: int, cards_played: int, bid: int) -> int:
    """Class a bid by the trumps and the plain honours that its maker has since played."""
    shown = bucket(trumps, TRUMPS_SHOWN) * HONOURS_SHOWN + bucket(honours, HONOURS_SHOWN)
    stage = bucket(cards_played >> 1, STAGES)
    return (shown * BIDS_SINCE + bucket(bid, BIDS_SINCE)) * STAGES + stage


@helper
def reading_by_need(needs: int, left: int, bid: int) -> int:
    """Class a bid by the tricks that its maker still needs, and the cards that it has `left`."""
    need = bucket(max(needs + 1, 0), NEEDS)
    return (need * CARDS_LEFT + bucket(left, CARDS_LEFT)) * BIDS_IN_NEED + bucket(bid, BIDS_IN_NEED)


@helper
def _add_bids(
    view: KernelView, trumps_shown: int, honours_shown: int, clues: Ints, count: int
) -> int:
    """Add the clues of each opponent's bid to the `count` so far, and give the new count."""
    players = view.players
    size = view.hand_size
    is_heard = not view.rules.sealed
    bid_sum = 0
    for place in range(min(view.step, players)):
        seat = bidder_at(view.rules, view.dealer, place)
        bid = byte(view.bids, seat)
        left = cards_held(view, seat)
        if seat != view.seat and bid >= 0:
            over_their_share = pick(is_heard, bid_sum - place * size / players, 0.0)
            excess = int(min(max(EXCESSES / 2 + over_their_share, 0.0), EXCESSES - 1.0))
            barred_above = pick(is_heard and place == players - 1, size - bid_sum - bid, 0)
            trumps = byte(trumps_shown, seat)
            honours = byte(honours_shown, seat)
            readings = (
                reading_alone(players - 2, size, bid),
                _FIRST_PRESSURE + reading_by_pressure(excess, barred_above, place, bid),
                _FIRST_SHOWN + reading_by_shown(trumps, honours, size - left, bid),
                _FIRST_NEED + reading_by_need(still_needs(view, seat), left, bid),
            )
            at = SUBJECTS * steps_between(view.seat, seat, players)
            its_trumps = pick(view.trump < 0, _NO_SUBJECT, at + view.trump)
            for reading in readings:
                about_trumps = _PLAY_FEATURES + FEATURES_PER_READING * reading
                about_plain_suits = about_trumps + pick(view.trump < 0, 2, 1)
                count = _add_clue(clues, count, its_trumps, about_trumps)
                count = _add_clue(clues, count, at + PLAIN_SUITS, about_plain_suits)
        bid_sum += max(bid, 0)
    return count
