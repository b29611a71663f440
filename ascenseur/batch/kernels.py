"""Dealing and moving, as loops over a batch.

`make_moves` records a move in every row, and `present_turn` then works out what the next seat may
do. Each loop writes few arrays and never branches on a row, which is what lets it vectorise. So a
loop works out the result for every row, and uses `pick` to discard it where it does not apply.
"""

import numpy as np

from ..engine.cards import FULL_DECK
from ..engine.seeds import KEYS_PER_MOVE
from .bits import (
    SAFE_CARD,
    SAFE_SUIT,
    SUIT_COUNT,
    Ints,
    byte,
    card_mask,
    in_byte,
    lowest_bit,
    pick,
    suit_mask,
    suit_of,
    unsigned_byte,
)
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
    TRICK_SIZE,
    TRUMP,
    TURN,
    TURNED,
    VOIDS,
    WON,
    byte_of_move,
    field_of_move,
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
_AFTER_EVERY_STEP = 64
_NO_BIDS = -1  # a word with −1 in every seat's byte


def deal(keys: Ints, rules: KernelRules, hand_size: int) -> tuple[Ints, Ints]:
    """Give the hands, as `[seat, row]`, and the stock of each row. All are masks."""
    hands = np.zeros((rules.players, len(keys)), np.int64)
    stocks = np.full_like(keys, rules.deck)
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
    """Pick a card from each row's pile, which is a mask, using `draw(key, counter)`."""
    cards = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        cards[row] = any_bit(piles[row], draw(keys[row], counter))
    return cards


@helper
def allows(legal: int, move: int) -> bool:
    """Say whether `move`, which may be any number, is in the mask `legal`."""
    return (move >= 0) & (move < FULL_DECK) & ((legal >> (move & SAFE_CARD)) & 1 == 1)


@kernel
def count_illegal(legal: Ints, moves: Ints) -> int:
    """Count the rows whose move is not in their mask of legal moves."""
    count = 0
    for row in range(len(moves)):
        count += not allows(legal[row], moves[row])
    return count


@helper
def bidding_turn(rules: KernelRules, dealer: int, bids: int, step: int, bidder: int) -> int:
    """Give the `TURN` word after `step` bids, without their sum. `bidder` makes any next bid."""
    leader = opening_leader(rules, dealer, bids)
    seat = pick(step < rules.players, bidder, leader)
    without_seat = new_trick(leader) - leader  # `SEAT` is the lowest byte
    return without_seat | in_byte(seat, SEAT) | in_byte(step, STEP)


@helper
def _turn_after_bid(turn: int, bid: int, rules: KernelRules) -> int:
    # The next seat comes from the present seat, and not from the step. With sealed bids, a round
    # that is built from a view starts its bidding at the viewer's seat.
    seat = unsigned_byte(turn, SEAT)
    next_seat = left_of(seat, 1, rules.players)
    return turn - seat + next_seat + in_byte(1, STEP) + in_byte(bid, BID_SUM)


@helper
def _with_opening_leader(turn: int, setup: int, bids: int, rules: KernelRules) -> int:
    """Give a `TURN` word of the bidding with the leader that `bids` now call for."""
    step = unsigned_byte(turn, STEP)
    seat = unsigned_byte(turn, SEAT)
    bid_sum = turn & in_byte(-1, BID_SUM)
    return bidding_turn(rules, unsigned_byte(setup, DEALER), bids, step, seat) | bid_sum


@remembered_helper
def turn_after_card(turn: int, card: int, trump: int, players: int) -> int:
    """Give the `TURN` word once the seat to act has played `card`."""
    seat = unsigned_byte(turn, SEAT)
    trick_size = unsigned_byte(turn, TRICK_SIZE)
    winners = beats(byte(turn, BEST_CARD), trump)
    takes = (trick_size == 0) | ((winners >> (card & SAFE_CARD)) & 1 == 1)
    best_seat = pick(takes, seat, byte(turn, BEST_SEAT))
    trick_goes_on = (
        in_byte(left_of(seat, 1, players), SEAT)
        | in_byte(trick_size + 1, TRICK_SIZE)
        | in_byte(pick(trick_size == 0, suit_of(card), byte(turn, LED)), LED)
        | in_byte(pick(takes, card, byte(turn, BEST_CARD)), BEST_CARD)
        | in_byte(best_seat, BEST_SEAT)
        | (turn & in_byte(-1, LEADER))
    )
    return (
        pick(trick_size + 1 == players, new_trick(best_seat), trick_goes_on)
        | in_byte(unsigned_byte(turn, STEP) + 1, STEP)
        | (turn & in_byte(-1, BID_SUM))
    )


@helper
def new_trick(leader: int) -> int:
    """Give the `TURN` word of an empty trick, without its step and the bids' sum."""
    empty = in_byte(-1, LED) | in_byte(-1, BEST_CARD) | in_byte(-1, BEST_SEAT)
    return empty | in_byte(leader, SEAT) | in_byte(leader, LEADER)


@helper
def duties_at(rules: KernelRules, turn: int, setup: int, played: int) -> tuple[int, int, int]:
    """Give the `duties` of the seat to act, from a position's words."""
    return duties(rules, byte(turn, LED), byte(turn, BEST_CARD), byte(setup, TRUMP), played)


@helper
def _suits_within(cards: int) -> int:
    """Give a bit for each suit that is wholly among `cards`."""
    suits = 0
    for suit in range(SUIT_COUNT):
        suits |= (cards & suit_mask(suit) == suit_mask(suit)) << suit
    return suits


@kernel
def make_moves(words: Ints, moves: Ints, rules: KernelRules) -> int:
    """Apply a legal move, or `WAIT`, to every row, and give the highest count of moves in a row."""
    turns = words[TURN]
    first_step = _AFTER_EVERY_STEP  # the earliest step of the moves that are made now
    last_step = -1  # the latest step that any row has made, these moves included
    for row in range(len(moves)):
        step = unsigned_byte(turns[row], STEP)
        first_step = min(first_step, pick(moves[row] == WAIT, _AFTER_EVERY_STEP, step))
        last_step = max(last_step, step - (moves[row] == WAIT))

    _record_moves(words, moves, rules.players, first_step, last_step)
    if last_step >= rules.players:
        _play_cards(words, moves, rules)
    if first_step < rules.players:
        _make_bids(words, moves, rules)
    return last_step + 1


@helper
def _record_moves(words: Ints, moves: Ints, players: int, first_step: int, last_step: int) -> None:
    """Add each row's move to its history, visiting only the fields that these steps fall in."""
    turns = words[TURN]
    for field in range(field_of_move(players, first_step), field_of_move(players, last_step) + 1):
        history = words[field]
        for row in range(len(moves)):
            step = unsigned_byte(turns[row], STEP)
            belongs = (field_of_move(players, step) == field) & (moves[row] != WAIT)
            history[row] |= pick(belongs, in_byte(moves[row], byte_of_move(step)), 0)


@helper
def _is_card(move: int, turn: int, players: int) -> bool:
    return (unsigned_byte(turn, STEP) >= players) & (move != WAIT)


@helper
def _play_cards(words: Ints, moves: Ints, rules: KernelRules) -> None:
    """Apply the moves that are cards."""
    rows = len(moves)
    players = rules.players
    turns = words[TURN]
    setups = words[SETUP]
    played = words[PLAYED]
    voids = words[VOIDS]
    won = words[WON]
    if has_more_duties(rules):  # then more than a failure to follow suit can show a void
        for row in range(rows):
            turn = turns[row]
            card = moves[row]
            lacking = ruled_out_by(card, duties_at(rules, turn, setups[row], played[row]))
            new_voids = in_byte(_suits_within(lacking), unsigned_byte(turn, SEAT))
            voids[row] |= pick(_is_card(card, turn, players), new_voids, 0)
    for row in range(rows):
        turn = turns[row]
        card = moves[row]
        plays = _is_card(card, turn, players)
        led = byte(turn, LED)
        fails_to_follow = plays & (unsigned_byte(turn, TRICK_SIZE) > 0) & (suit_of(card) != led)
        played[row] |= pick(plays, 1 << (card & SAFE_CARD), 0)
        voids[row] |= pick(
            fails_to_follow, in_byte(1 << (led & SAFE_SUIT), unsigned_byte(turn, SEAT)), 0
        )
    for row in range(rows):
        turn = turns[row]
        card = moves[row]
        plays = _is_card(card, turn, players)
        after = turn_after_card(turn, card, byte(setups[row], TRUMP), players)
        ends_trick = plays & (unsigned_byte(after, TRICK_SIZE) == 0)
        won[row] += pick(ends_trick, in_byte(1, unsigned_byte(after, SEAT)), 0)
        turns[row] = pick(plays, after, turn)


@helper
def _make_bids(words: Ints, moves: Ints, rules: KernelRules) -> None:
    """Apply the moves that are bids."""
    turns = words[TURN]
    setups = words[SETUP]
    bids = words[BIDS]
    for row in range(len(moves)):
        turn = turns[row]
        bid = moves[row]
        is_bid = (unsigned_byte(turn, STEP) < rules.players) & (bid != WAIT)
        bids[row] = pick(is_bid, with_bid(bids[row], unsigned_byte(turn, SEAT), bid), bids[row])
        turns[row] = pick(is_bid, _turn_after_bid(turn, bid, rules), turn)
    # Usually the turn comes round to the first bidder, who is also the leader.
    if rules.sealed or not first_bidder_leads(rules):
        for row in range(len(moves)):
            if unsigned_byte(turns[row], STEP) <= rules.players:
                turns[row] = _with_opening_leader(turns[row], setups[row], bids[row], rules)


@helper
def _decision_key(round_key: int, step: int, seat: int) -> int:
    return draw(round_key, KEYS_PER_MOVE * step + seat)


@kernel
def present_turn(words: Ints, dealt: Ints, round_keys: Ints, rules: KernelRules) -> None:
    """Fill in the hand, the legal moves and the key of the seat to act."""
    players, rows = dealt.shape
    turns = words[TURN]
    setups = words[SETUP]
    played = words[PLAYED]
    hands = words[HAND]
    legal = words[LEGAL]
    keys = words[KEY]
    # Choosing among four seats' hands vectorises, and indexing by the seat does not.
    for first_seat in range(0, players, 4):
        first = dealt[first_seat]
        second = dealt[min(first_seat + 1, players - 1)]
        third = dealt[min(first_seat + 2, players - 1)]
        fourth = dealt[min(first_seat + 3, players - 1)]
        for row in range(rows):
            place = unsigned_byte(turns[row], SEAT) - first_seat
            first_or_second = pick(place < 1, first[row], second[row])
            third_or_fourth = pick(place < 3, third[row], fourth[row])
            hand = pick(place < 2, first_or_second, third_or_fourth)
            hands[row] = pick(place < 0, hands[row], hand & ~played[row])

    # Every row gets the cards that follow suit. The later loops correct that where they must.
    bidders = 0
    for row in range(rows):
        turn = turns[row]
        legal[row] = narrowed(hands[row], suit_mask(byte(turn, LED)))
        keys[row] = _decision_key(
            round_keys[row], unsigned_byte(turn, STEP), unsigned_byte(turn, SEAT)
        )
        bidders += unsigned_byte(turn, STEP) < players
    if has_more_duties(rules):
        for row in range(rows):
            to_follow, to_trump, to_beat = duties_at(rules, turns[row], setups[row], played[row])
            legal[row] = narrowed(narrowed(narrowed(hands[row], to_follow), to_trump), to_beat)
    if bidders:
        for row in range(rows):
            turn = turns[row]
            setup = setups[row]
            is_last = bids_last(rules, unsigned_byte(setup, DEALER), unsigned_byte(turn, SEAT))
            bids = legal_bids(
                rules, unsigned_byte(setup, HAND_SIZE), is_last, unsigned_byte(turn, BID_SUM)
            )
            legal[row] = pick(unsigned_byte(turn, STEP) < players, bids, legal[row])


@kernel
def hide_bids(words: Ints, round_keys: Ints, rules: KernelRules) -> None:
    """Remove sealed bids from copied views, so that each bidder seems to be the first to bid."""
    for row in range(words.shape[1]):
        turn = words[TURN, row]
        dealer = unsigned_byte(words[SETUP, row], DEALER)
        if unsigned_byte(turn, STEP) < rules.players:
            seat = unsigned_byte(turn, SEAT)
            place = place_in_bidding(rules, dealer, seat)
            words[TURN, row] = bidding_turn(rules, dealer, _NO_BIDS, 0, seat)
            words[BIDS, row] = _NO_BIDS
            words[KEY, row] = _decision_key(round_keys[row], place, seat)
            for field in range(field_of_move(rules.players, 0), len(words)):
                words[field, row] = 0


@kernel
def show_cards(words: Ints, dealt: Ints, rules: KernelRules) -> None:
    """Make copied views show what they may of the other hands, and hide a blind bidder's own."""
    for row in range(words.shape[1]):
        turn = words[TURN, row]
        setup = words[SETUP, row]
        shown = -1  # every seat's byte starts as −1, and `^ ~card` turns a byte into that card
        viewer = unsigned_byte(turn, SEAT)
        unplayed = ~words[PLAYED, row]
        if is_blind(rules, unsigned_byte(setup, HAND_SIZE)):
            for seat in range(rules.players):
                held = dealt[seat, row] & unplayed
                if held and seat != viewer:
                    shown ^= in_byte(~lowest_bit(held), seat)
            if unsigned_byte(turn, STEP) < rules.players:
                words[HAND, row] = 0
        elif dealer_holds_turned(rules, unsigned_byte(setup, HAND_SIZE)):
            dealer = unsigned_byte(setup, DEALER)
            turned = byte(setup, TURNED)
            if card_mask(turned) & unplayed and dealer != viewer:
                shown ^= in_byte(~turned, dealer)
        words[SHOWN, row] = shown


@kernel
def copy_rows(words: Ints, rows: Ints, fields: int) -> Ints:
    """Copy the first `fields` fields of some rows."""
    taken = np.empty((fields, len(rows)), np.int64)
    for field in range(0, fields, 2):  # two fields per pass, so `rows` is read half as often
        other = min(field + 1, fields - 1)
        for index in range(len(rows)):
            row = np.uint64(rows[index])  # numba then skips its check for a negative index
            word = words[field, row]
            other_word = words[other, row]
            taken[field, index] = word
            taken[other, index] = other_word
    return taken


@kernel
def copy_into(target: Ints, words: Ints) -> None:
    """Copy `words` into `target`. On some AMD processors this is five times as fast as memcpy."""
    for field in range(len(target)):
        for row in range(target.shape[1]):
            target[field, row] = words[field, row]


def list_plays(words: Ints, rules: KernelRules, width: int) -> np.ndarray:
    """List who played which card, as `int8[row, play, (seat, card)]`, padded with −1."""
    plays = np.empty((words.shape[1], width, 2), np.int8)
    _list_plays(words, rules, plays)
    return plays


@kernel
def _list_plays(words: Ints, rules: KernelRules, plays: np.ndarray) -> None:
    rows, width, _ = plays.shape
    players = rules.players
    setups = words[SETUP]
    turns = np.empty(rows, np.int64)
    for row in range(rows):
        leader = opening_leader(rules, unsigned_byte(setups[row], DEALER), words[BIDS, row])
        turns[row] = new_trick(leader)
    for play in range(width):
        step = players + play
        history = words[field_of_move(players, step)]
        for row in range(rows):
            is_made = step < unsigned_byte(words[TURN, row], STEP)
            plays[row, play, 0] = pick(is_made, unsigned_byte(turns[row], SEAT), -1)
            plays[row, play, 1] = pick(is_made, unsigned_byte(history[row], byte_of_move(step)), -1)
        for row in range(rows):
            card = unsigned_byte(history[row], byte_of_move(step))
            trump = byte(setups[row], TRUMP)
            turns[row] = turn_after_card(turns[row], card, trump, players)


@helper
def rule_out(words: Ints, row: int, rules: KernelRules, lacking: Ints) -> None:
    """Fill `lacking[seat]` with all the cards that the seat's plays have ruled out."""
    setup = words[SETUP, row]
    played = 0
    turn = new_trick(opening_leader(rules, unsigned_byte(setup, DEALER), words[BIDS, row]))
    for seat in range(rules.players):
        lacking[seat] = 0
    for step in range(rules.players, byte(words[TURN, row], STEP)):
        card = move_at(words, row, rules.players, step)
        lacking[unsigned_byte(turn, SEAT)] |= ruled_out_by(
            card, duties_at(rules, turn, setup, played)
        )
        turn = turn_after_card(turn, card, byte(setup, TRUMP), rules.players)
        played |= 1 << card
