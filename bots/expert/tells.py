"""Who is likely to hold each unseen card, from what the opponents have bid and played.

Every bid and play is a clue about some suits in its maker's hand. A table of tells, learned from
finished rounds, says how much each kind of clue raises the log-odds of holding each rank. The odds
are then scaled until every card is in one place and every hand has its size.

Seats are counted in steps to the left, and the stock takes the place of the seat itself.
"""

from typing import NamedTuple

import numpy as np

from ascenseur.botkit import (
    FULL_DECK,
    LANES,
    ONE_SUIT,
    Float32s,
    Ints,
    KernelView,
    at_least,
    at_most,
    beats,
    bidder_at,
    byte,
    cards_held,
    duties,
    has_more_duties,
    helper,
    in_byte,
    known_cards,
    lanes_at,
    left_of,
    move_at,
    masked,
    opening_leader,
    pick,
    popcount,
    ruled_out_by,
    set_lanes,
    still_needs,
    suit_mask,
    suit_of,
    sum_of,
)

# A clue is about one of a seat's four suits, or about all of its plain suits.
PLAIN_SUITS, SUBJECTS = 4, 5

# A play's kind is its duty, manner, aim and place. Each has tells about its own suit by its rank
# and by the rank that it met, and about trumps by the trump that it met, if any.
_BY_RANK, _BY_RANK_MET, _BY_TRUMP_MET, _TELLS_A_PLAY = 0, 13, 26, 40
_PLAYS = 2 * 11 * 5 * 2 * _TELLS_A_PLAY
# A bid has four readings, each about trumps, plain suits, or the suits of a round without trumps.
_BIDS, _PRESSURES, _SHOWN, _NEEDS = 7 * 11 * 7, 5 * 4 * 4, 4 * 3 * 6 * 4, 5 * 6 * 3
SHAPE = _PLAYS + 3 * (_BIDS + _PRESSURES + _SHOWN + _NEEDS), LANES
_WIDEST = 6.0  # log-odds


class Beliefs(NamedTuple):
    clues: Ints  # [clue, (SUBJECTS * steps + subject, its row of the tells)]
    lacking: Ints  # [steps]: the cards that the rules show a seat not to hold
    chances: Float32s  # [SUBJECTS * steps + suit, rank]


def blank_beliefs(players: int) -> Beliefs:
    clues = np.zeros((3 * FULL_DECK + 8 * players, 2), np.int64)
    chances = np.zeros((SUBJECTS * players, LANES), np.float32)
    return Beliefs(clues, np.zeros(players, np.int64), chances)


@helper
def believe(view: KernelView, words: Ints, row: int, tells: Float32s, beliefs: Beliefs) -> int:
    """Fill in `beliefs`, and return the number of clues."""
    count, chances = _list_clues(view, words, row, beliefs), beliefs.chances
    for subject in range(SUBJECTS * view.players):
        set_lanes(chances, subject, 0.0)
    for clue in range(count):
        subject, tell = beliefs.clues[clue, 0], beliefs.clues[clue, 1]
        set_lanes(chances, subject, lanes_at(chances, subject) + lanes_at(tells, tell))
    for steps in range(view.players):
        at, is_seat = SUBJECTS * steps, steps > 0
        seat = left_of(view.seat, steps, view.players)
        elsewhere = view.dealers_card & ~known_cards(view, seat)
        possible = view.unseen & ~(beliefs.lacking[steps] * is_seat) & ~elsewhere
        for suit in range(4):
            plain = lanes_at(chances, at + PLAIN_SUITS) * pick(suit == view.trump, 0.0, 1.0)
            log_odds = at_most(at_least(lanes_at(chances, at + suit) + plain, -_WIDEST), _WIDEST)
            odds = 1.0 + log_odds * (is_seat / 16)
            for _ in range(4):  # an exponential would round differently between processors
                odds = odds * odds
            set_lanes(chances, at + suit, masked(odds, possible >> 13 * suit & ONE_SUIT))
    for scaling in range(3):  # iterative proportional fitting
        if scaling:
            _fit_to_cards(view, chances)
        _fit_to_hands(view, chances)
    return count


@helper
def _fit_to_hands(view: KernelView, chances: Float32s) -> None:
    in_stock = popcount(view.unseen)
    for steps in range(view.players - 1, -1, -1):
        held = cards_held(view, left_of(view.seat, steps, view.players)) if steps else in_stock
        in_stock, at = in_stock - held, SUBJECTS * steps
        black = lanes_at(chances, at) + lanes_at(chances, at + 3)
        red = lanes_at(chances, at + 1) + lanes_at(chances, at + 2)
        share = max(held, 0) / (sum_of(black + red) + 1e-9)
        for subject in range(at, at + 4):
            set_lanes(chances, subject, lanes_at(chances, subject) * share)


@helper
def _fit_to_cards(view: KernelView, chances: Float32s) -> None:
    for suit in range(4):
        total = lanes_at(chances, suit) + 1e-9
        for steps in range(1, view.players):
            total = total + lanes_at(chances, SUBJECTS * steps + suit)
        share = 1.0 / total
        for steps in range(view.players):
            subject = SUBJECTS * steps + suit
            set_lanes(chances, subject, lanes_at(chances, subject) * share)


@helper
def _list_clues(view: KernelView, words: Ints, row: int, beliefs: Beliefs) -> int:
    """A clue that does not apply is put down to the stock, which heeds none."""
    players, trumps, clues = view.players, suit_mask(view.trump), beliefs.clues
    for steps in range(players):
        beliefs.lacking[steps] = 0
    count = won = played = trumps_shown = honours_shown = best = best_seat = place = 0
    seat, led, left = opening_leader(view.rules, view.dealer, view.bids), -1, view.hand_size
    for step in range(players, view.step):
        card = move_at(words, row, players, step)
        suit, steps = suit_of(card), left_of(seat, players - view.seat, players)
        if has_more_duties(view.rules):
            owed = duties(view.rules, led, best, view.trump, played)
            beliefs.lacking[steps] |= ruled_out_by(card, owed)
        led, best = pick(place == 0, suit, led), pick(place == 0, card, best)
        beliefs.lacking[steps] |= pick(suit == led, 0, suit_mask(led))
        wins = (place == 0) | (beats(best, view.trump) >> card & 1 == 1)

        kind = 11 * view.rules.must_trump + _manner(view, card, led, best, wins)
        kind = 5 * kind + _aim(byte(view.bids, seat) - byte(won, seat), left)
        kind = (2 * kind + ((place == players - 1) | (step == players))) * _TELLS_A_PLAY
        at, rank_met = SUBJECTS * steps, best - 13 * suit_of(best)
        clues[count, 0], clues[count, 1] = at + suit, kind + _BY_RANK + card - 13 * suit
        clues[count + 1, 0] = pick((place > 0) & (suit_of(best) == suit), at + suit, 0)
        clues[count + 1, 1] = kind + _BY_RANK_MET + rank_met
        clues[count + 2, 0] = pick((view.trump >= 0) & (suit != view.trump), at + view.trump, 0)
        clues[count + 2, 1] = kind + _BY_TRUMP_MET + (trumps >> best & 1) * (1 + rank_met)
        count, played = count + 3, played | 1 << card

        trumps_shown += in_byte(suit == view.trump, seat)
        honours_shown += in_byte((suit != view.trump) & (card - 13 * suit >= 11), seat)
        best, best_seat = pick(wins, card, best), pick(wins, seat, best_seat)
        seat, place = left_of(seat, 1, players), place + 1
        if place == players:
            seat, won, place, led, left = best_seat, won + in_byte(1, best_seat), 0, -1, left - 1
    return _add_bids(view, trumps_shown, honours_shown, clues, count)


@helper
def _manner(view: KernelView, card: int, led: int, best: int, wins: bool) -> int:
    """Leads are 0 and 1, following suit 2 to 6, ruffs 7 and 8, and discards 9 and 10."""
    is_ruffed, trumps_led = suit_of(best) != led, int(led == view.trump)
    following = pick(is_ruffed, 2, 3 + wins + 2 * trumps_led)
    showing_out = pick(suit_of(card) == view.trump, 7 + wins, 9 + is_ruffed)
    return pick(card == best, trumps_led, pick(suit_of(card) == led, following, showing_out))


@helper
def _aim(needs: int, left: int) -> int:
    """0 for a lost bid, 1 for a full one, then 2 to 4 as tricks grow urgent."""
    urgency = 1 + (needs > 0) + (3 * needs > left) + (needs == left)
    return pick((needs < 0) | (needs > left), 0, urgency)


@helper
def _add_bids(
    view: KernelView, trumps_shown: int, honours_shown: int, clues: Ints, count: int
) -> int:
    """A bid is read beside the bids before it, and beside what its maker has since shown."""
    players, size, bid_sum = view.players, view.hand_size, 0
    for place in range(min(view.step, players)):
        seat = bidder_at(view.rules, view.dealer, place)
        bid, left = byte(view.bids, seat), cards_held(view, seat)
        if seat != view.seat and bid >= 0:
            heard = not view.rules.sealed
            excess = int(min(max(2.5 + heard * (bid_sum - place * size / players), 0.0), 4.0))
            barred = (size - bid_sum - bid) * (heard and place == players - 1)
            stance = (barred == 1) + 2 * (barred == -1) + 3 * (place == 0)
            shown = 3 * min(byte(trumps_shown, seat), 3) + min(byte(honours_shown, seat), 2)
            needs = min(max(still_needs(view, seat), -1), 3) + 1
            alone = ((players - 2) * 11 + min(size, 11) - 1) * 7 + min(bid, 6)
            pressed = _BIDS + (excess * 4 + stance) * 4 + min(bid, 3)
            spent = _BIDS + _PRESSURES + (shown * 6 + min(bid, 5)) * 4 + min(size - left >> 1, 3)
            short = _BIDS + _PRESSURES + _SHOWN + (needs * 6 + min(left, 5)) * 3 + min(bid, 2)
            at = SUBJECTS * left_of(seat, players - view.seat, players)
            for reading in (alone, pressed, spent, short):
                tell = _PLAYS + 3 * reading
                clues[count, 0], clues[count, 1] = pick(view.trump < 0, 0, at + view.trump), tell
                clues[count + 1, 0] = at + PLAIN_SUITS
                clues[count + 1, 1] = tell + 1 + (view.trump < 0)
                count += 2
        bid_sum += max(bid, 0)
    return count
