"""Dealing and moving, as loops over a batch.

Each loop writes few arrays and never branches on a row, which is what lets it vectorise.
"""

import numpy as np

from ..engine.cards import FULL_DECK
from .bits import Ints, byte, card_mask, count_in, in_byte, lowest_bit, pick, suit_mask, suit_of
from .draws import any_bit, draw
from .jit import helper, kernel, remembered_helper
from .layout import (
    BEST_CARD,
    BEST_SEAT,
    BID_SUM,
    BIDS,
    DEALER,
    HAND,
    HAND_SIZE,
    KEY,
    LEADER,
    LED,
    LEGAL,
    PLAYED,
    SEAT,
    SETUP,
    SHOWN,
    STEP,
    TOTALS,
    TRICK_SIZE,
    TRUMP,
    TURN,
    TURNED,
    VOIDS,
    WON,
    move_at,
    with_bid,
)
from .rules import (
    KernelRules,
    beats,
    bids_last,
    dealer_holds_turned,
    duties,
    first_bidder_leads,
    has_more_duties,
    is_blind,
    left_of,
    legal_bids,
    narrowed,
    opening_leader,
    place_in_bidding,
    ruled_out_by,
)

WAIT = -1  # the move of a row that sits this step out


def deal(keys: Ints, rules: KernelRules, hand_size: int) -> tuple[Ints, Ints]:
    """Give the hands, as `[seat, row]`, and the stock of each row. All are masks."""
    hands, stocks = np.zeros((rules.players, len(keys)), np.int64), np.full_like(keys, rules.deck)
    _deal(keys, hand_size, hands, stocks)
    return hands, stocks


@kernel
def _deal(keys: Ints, hand_size: int, hands: Ints, deck: Ints) -> None:
    players = len(hands)
    for dealt in range(players * hand_size):
        hand = hands[dealt // hand_size]
        for row in range(len(keys)):
            card = 1 << any_bit(deck[row], draw(keys[row], dealt))
            hand[row] |= card
            deck[row] ^= card


@kernel
def draw_cards(piles: Ints, keys: Ints, counter: int) -> Ints:
    """Pick a card from each row's pile, which is a mask, by that draw of the row's key."""
    cards = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        cards[row] = any_bit(piles[row], draw(keys[row], counter))
    return cards


@helper
def allows(legal: int, move: int) -> bool:
    return (move >= 0) & (move < FULL_DECK) & (legal >> (move & 63) & 1 == 1)


@kernel
def count_illegal(legal: Ints, moves: Ints) -> int:
    count = 0
    for row in range(len(moves)):
        count += not allows(legal[row], moves[row])
    return count


@helper
def bidding_turn(rules: KernelRules, dealer: int, bids: int, step: int, bidder: int) -> int:
    """The `TURN` word after `step` bids, but for their sum. `bidder` is next if any bid is."""
    leader = opening_leader(rules, dealer, bids)
    seat = pick(step < rules.players, bidder, leader)
    return new_trick(leader) - leader | in_byte(seat, SEAT) | in_byte(step, STEP)


@helper
def _turn_after_bid(turn: int, bid: int, rules: KernelRules) -> int:
    # By seat, not by step: a round taken up from a view that hears no bids starts at that seat.
    seat = count_in(turn, SEAT)
    next_seat = left_of(seat, 1, rules.players)
    return turn - seat + next_seat + in_byte(1, STEP) + in_byte(bid, BID_SUM)


@helper
def _with_opening_leader(turn: int, setup: int, bids: int, rules: KernelRules) -> int:
    step, seat = count_in(turn, STEP), count_in(turn, SEAT)
    return bidding_turn(rules, count_in(setup, DEALER), bids, step, seat) | turn & in_byte(
        -1, BID_SUM
    )


@remembered_helper
def turn_after_card(turn: int, card: int, trump: int, players: int) -> int:
    seat, trick_size = count_in(turn, SEAT), count_in(turn, TRICK_SIZE)
    takes = (trick_size == 0) | (beats(byte(turn, BEST_CARD), trump) >> (card & 63) & 1 == 1)
    best_seat = pick(takes, seat, byte(turn, BEST_SEAT))
    trick_goes_on = (
        in_byte(left_of(seat, 1, players), SEAT)
        | in_byte(trick_size + 1, TRICK_SIZE)
        | in_byte(pick(trick_size == 0, suit_of(card), byte(turn, LED)), LED)
        | in_byte(pick(takes, card, byte(turn, BEST_CARD)), BEST_CARD)
        | in_byte(best_seat, BEST_SEAT)
        | turn & in_byte(-1, LEADER)
    )
    return (
        pick(trick_size + 1 == players, new_trick(best_seat), trick_goes_on)
        | in_byte(count_in(turn, STEP) + 1, STEP)
        | turn & in_byte(-1, BID_SUM)
    )


@helper
def new_trick(leader: int) -> int:
    """The `TURN` word of an empty trick, but for its step and the bids' sum."""
    empty = in_byte(-1, LED) | in_byte(-1, BEST_CARD) | in_byte(-1, BEST_SEAT)
    return empty | in_byte(leader, SEAT) | in_byte(leader, LEADER)


@helper
def duties_at(rules: KernelRules, turn: int, setup: int, played: int) -> tuple[int, int, int]:
    return duties(rules, byte(turn, LED), byte(turn, BEST_CARD), byte(setup, TRUMP), played)


@helper
def _suits_within(cards: int) -> int:
    """A bit for each suit that is wholly among `cards`."""
    suits = 0
    for suit in range(4):
        suits |= (cards & suit_mask(suit) == suit_mask(suit)) << suit
    return suits


@kernel
def make_moves(words: Ints, moves: Ints, rules: KernelRules) -> int:
    """Apply a legal move, or `WAIT`, to every row. Returns the most moves made in any row."""
    rows, players = len(moves), rules.players
    turns, setups = words[TURN], words[SETUP]
    first, last = 64, -1
    for row in range(rows):
        step = count_in(turns[row], STEP)
        first = min(first, pick(moves[row] == WAIT, 64, step))
        last = max(last, step - (moves[row] == WAIT))

    for index in range(first // 8, last // 8 + 1):
        history = words[TOTALS + players + index]
        for row in range(rows):
            step = count_in(turns[row], STEP)
            belongs = (step >> 3 == index) & (moves[row] != WAIT)
            history[row] |= pick(belongs, in_byte(moves[row], step & 7), 0)

    if last >= players:
        played, voids, won = words[PLAYED], words[VOIDS], words[WON]
        for row in range(rows if has_more_duties(rules) else 0):
            turn, card = turns[row], moves[row]
            lacking = ruled_out_by(card, duties_at(rules, turn, setups[row], played[row]))
            plays = (count_in(turn, STEP) >= players) & (card != WAIT)
            voids[row] |= pick(plays, in_byte(_suits_within(lacking), count_in(turn, SEAT)), 0)
        for row in range(rows):
            turn, card = turns[row], moves[row]
            plays = (count_in(turn, STEP) >= players) & (card != WAIT)
            shows_out = (
                plays & (count_in(turn, TRICK_SIZE) > 0) & (suit_of(card) != byte(turn, LED))
            )
            played[row] |= pick(plays, 1 << (card & 63), 0)
            voids[row] |= pick(
                shows_out, in_byte(1 << (byte(turn, LED) & 3), count_in(turn, SEAT)), 0
            )
        for row in range(rows):
            turn, card = turns[row], moves[row]
            plays = (count_in(turn, STEP) >= players) & (card != WAIT)
            after = turn_after_card(turn, card, byte(setups[row], TRUMP), players)
            ends_trick = plays & (count_in(after, TRICK_SIZE) == 0)
            won[row] += pick(ends_trick, in_byte(1, count_in(after, SEAT)), 0)
            turns[row] = pick(plays, after, turn)

    if first < players:
        bids = words[BIDS]
        for row in range(rows):
            turn, bid = turns[row], moves[row]
            is_bid = (count_in(turn, STEP) < players) & (bid != WAIT)
            bids[row] = pick(is_bid, with_bid(bids[row], count_in(turn, SEAT), bid), bids[row])
            turns[row] = pick(is_bid, _turn_after_bid(turn, bid, rules), turn)
        for row in range(0 if first_bidder_leads(rules) and not rules.sealed else rows):
            if count_in(turns[row], STEP) <= players:
                turns[row] = _with_opening_leader(turns[row], setups[row], bids[row], rules)
    return last + 1


@kernel
def present_turn(words: Ints, dealt: Ints, round_keys: Ints, rules: KernelRules) -> None:
    """Fill in the private fields for the seat to act."""
    players, rows = dealt.shape
    turns, setups, played = words[TURN], words[SETUP], words[PLAYED]
    hands, legal, keys = words[HAND], words[LEGAL], words[KEY]
    for first in range(0, players, 4):  # choosing among hands vectorises, and indexing does not
        a, b = dealt[first], dealt[min(first + 1, players - 1)]
        c, d = dealt[min(first + 2, players - 1)], dealt[min(first + 3, players - 1)]
        for row in range(rows):
            place = count_in(turns[row], SEAT) - first
            hand = pick(place < 2, pick(place < 1, a[row], b[row]), pick(place < 3, c[row], d[row]))
            hands[row] = pick(place < 0, hands[row], hand & ~played[row])
    bidders = 0
    for row in range(rows):
        turn = turns[row]
        legal[row] = narrowed(hands[row], suit_mask(byte(turn, LED)))
        keys[row] = draw(round_keys[row], 8 * count_in(turn, STEP) + count_in(turn, SEAT))
        bidders += count_in(turn, STEP) < players
    for row in range(rows if has_more_duties(rules) else 0):
        duty = duties_at(rules, turns[row], setups[row], played[row])
        legal[row] = narrowed(narrowed(narrowed(hands[row], duty[0]), duty[1]), duty[2])
    for row in range(rows if bidders else 0):
        turn, setup = turns[row], setups[row]
        is_last = bids_last(rules, count_in(setup, DEALER), count_in(turn, SEAT))
        bids = legal_bids(rules, count_in(setup, HAND_SIZE), is_last, count_in(turn, BID_SUM))
        legal[row] = pick(count_in(turn, STEP) < players, bids, legal[row])


@kernel
def hide_bids(words: Ints, round_keys: Ints, rules: KernelRules) -> None:
    """Make copied views of bidders hear no bid, as if each were the first to make one."""
    for row in range(words.shape[1]):
        turn, dealer = words[TURN, row], count_in(words[SETUP, row], DEALER)
        if count_in(turn, STEP) < rules.players:
            seat = count_in(turn, SEAT)
            words[TURN, row], words[BIDS, row] = bidding_turn(rules, dealer, -1, 0, seat), -1
            words[KEY, row] = draw(
                round_keys[row], 8 * place_in_bidding(rules, dealer, seat) + seat
            )
            for field in range(TOTALS + rules.players, len(words)):
                words[field, row] = 0


@kernel
def show_cards(words: Ints, dealt: Ints, rules: KernelRules) -> None:
    """Make copied views show what they may of the other hands, and hide a blind bidder's own."""
    for row in range(words.shape[1]):
        turn, setup, shown = words[TURN, row], words[SETUP, row], -1
        viewer, unplayed = count_in(turn, SEAT), ~words[PLAYED, row]
        if is_blind(rules, count_in(setup, HAND_SIZE)):
            for seat in range(rules.players):
                held = dealt[seat, row] & unplayed
                if held and seat != viewer:
                    shown ^= in_byte(~lowest_bit(held), seat)
            if count_in(turn, STEP) < rules.players:
                words[HAND, row] = 0
        elif dealer_holds_turned(rules, count_in(setup, HAND_SIZE)):
            dealer, turned = count_in(setup, DEALER), byte(setup, TURNED)
            if card_mask(turned) & unplayed and dealer != viewer:
                shown ^= in_byte(~turned, dealer)
        words[SHOWN, row] = shown


@kernel
def gather(words: Ints, rows: Ints, fields: int) -> Ints:
    """The first `fields` fields of some rows, copied."""
    taken = np.empty((fields, len(rows)), np.int64)
    for field in range(0, fields, 2):  # two at a time share the reading of `rows`
        other = min(field + 1, fields - 1)
        for index in range(len(rows)):
            row = np.uint64(rows[index])  # unsigned skips the check for −1
            taken[field, index], taken[other, index] = words[field, row], words[other, row]
    return taken


@kernel
def copy_into(target: Ints, words: Ints) -> None:
    """A plain loop, since on some AMD processors glibc's memcpy is five times as slow here."""
    for field in range(len(target)):
        for row in range(target.shape[1]):
            target[field, row] = words[field, row]


def list_plays(words: Ints, rules: KernelRules, width: int) -> np.ndarray:
    """Who played which card, as `int8[row, play, (seat, card)]`, padded with −1."""
    plays = np.empty((words.shape[1], width, 2), np.int8)
    _list_plays(words, rules, plays)
    return plays


@kernel
def _list_plays(words: Ints, rules: KernelRules, plays: np.ndarray) -> None:
    (rows, width, _), players, setups = plays.shape, rules.players, words[SETUP]
    turns = np.empty(rows, np.int64)
    for row in range(rows):
        leader = opening_leader(rules, count_in(setups[row], DEALER), words[BIDS, row])
        turns[row] = new_trick(leader)
    for play in range(width):
        step = players + play
        history = words[TOTALS + players + (step >> 3)]
        for row in range(rows):
            is_made = step < count_in(words[TURN, row], STEP)
            plays[row, play, 0] = pick(is_made, count_in(turns[row], SEAT), -1)
            plays[row, play, 1] = pick(is_made, count_in(history[row], step & 7), -1)
        for row in range(rows):
            card, trump = count_in(history[row], step & 7), byte(setups[row], TRUMP)
            turns[row] = turn_after_card(turns[row], card, trump, players)


@helper
def rule_out(words: Ints, row: int, rules: KernelRules, lacking: Ints) -> None:
    """Fill `lacking[seat]` with all the cards that the seat's plays have ruled out."""
    setup, played = words[SETUP, row], 0
    turn = new_trick(opening_leader(rules, count_in(setup, DEALER), words[BIDS, row]))
    for seat in range(rules.players):
        lacking[seat] = 0
    for step in range(rules.players, byte(words[TURN, row], STEP)):
        card = move_at(words, row, rules.players, step)
        lacking[count_in(turn, SEAT)] |= ruled_out_by(card, duties_at(rules, turn, setup, played))
        turn = turn_after_card(turn, card, byte(setup, TRUMP), rules.players)
        played |= 1 << card
