"""How a position is laid out: one int64 array a field, stacked as `words[field, row]`.

Small numbers share a word, a signed byte each with −1 for none, which keeps a view cheap to copy
and lets numpy read them in place. `HAND`, `LEGAL`, `KEY` and `SHOWN` belong to the seat to act.

    HAND     the seat's cards, as a mask
    LEGAL    its legal moves, as a mask of bids or of cards; 0 if it has no move to make
    KEY      the decision's key
    SETUP    | round index (2 bytes) | trump | turned | hand size | dealer |
    TURN     | leader | bids' sum | best seat | best card | led suit | trick size | step | seat |
    BIDS     a byte a seat
    WON      a byte a seat
    PLAYED   every card played, as a mask
    VOIDS    a byte a seat: the suits that it is known to lack, a bit each
    SHOWN    a byte a seat: the card of its hand that the seat to act can see
    TOTALS   a word a seat, and after them the moves so far, a byte each
"""

from typing import NamedTuple

from .bits import Ints, byte, card_mask, in_byte, pick, popcount
from .jit import helper
from .lanes import Lanes, looked_up
from .rules import KernelRules, dealer_holds_turned, is_blind, left_of

HAND, LEGAL, KEY, SETUP, TURN, BIDS, WON, PLAYED, VOIDS, SHOWN, TOTALS = range(11)
DEALER, HAND_SIZE, TURNED, TRUMP, ROUND_INDEX = range(5)
SEAT, STEP, TRICK_SIZE, LED, BEST_CARD, BEST_SEAT, BID_SUM, LEADER = range(8)
MAX_MOVES = 56


def word_count(players: int, moves: int) -> int:
    """How many fields hold a position in which `moves` moves have been made."""
    return TOTALS + players + (moves + 7) // 8


class KernelView(NamedTuple):
    """One row of a `ViewBatch`, as plain integers for a kernel."""

    rules: KernelRules
    players: int
    seat: int
    hand: int
    legal: int
    unseen: int  # the cards that may be in other hands, so `dealers_card` is among them
    hand_size: int
    dealer: int
    trump: int
    step: int  # how many moves have been made
    trick_size: int
    led: int
    best_card: int
    best_seat: int
    leader: int  # of the trick in progress, or of the next
    bid_sum: int
    bids: int
    won: int
    voids: int
    shown: int  # in a blind round
    dealers_card: int  # the mask of the card that another seat, as dealer, showed and still holds


@helper
def read_view(words: Ints, row: int, rules: KernelRules) -> KernelView:
    private = words[HAND, row], words[LEGAL, row], words[SHOWN, row]
    tallies = words[BIDS, row], words[WON, row], words[PLAYED, row], words[VOIDS, row]
    return _view_of(rules, words[SETUP, row], words[TURN, row], private, tallies)


@helper
def read_views(words: Ints, rows: Lanes, rules: KernelRules) -> KernelView:
    """Sixteen rows at once, as one `KernelView` of lanes."""
    size = words.shape[1]
    setup, turn = looked_up(words, SETUP * size + rows), looked_up(words, TURN * size + rows)
    hand, legal = looked_up(words, HAND * size + rows), looked_up(words, LEGAL * size + rows)
    bids, won = looked_up(words, BIDS * size + rows), looked_up(words, WON * size + rows)
    played, voids = looked_up(words, PLAYED * size + rows), looked_up(words, VOIDS * size + rows)
    shown = looked_up(words, SHOWN * size + rows) if rules.blind else rows | -1
    return _view_of(rules, setup, turn, (hand, legal, shown), (bids, won, played, voids))


@helper
def _view_of(
    rules: KernelRules, setup: int, turn: int, private: tuple[int, ...], tallies: tuple[int, ...]
) -> KernelView:
    (hand, legal, shown), (bids, won, played, voids) = private, tallies
    seen, turned = hand | played, card_mask(byte(setup, TURNED))
    if rules.blind:
        shown = pick(is_blind(rules, byte(setup, HAND_SIZE)), shown, -1)
        for seat in range(rules.players):
            seen |= card_mask(byte(shown, seat))
    dealers_card = turned & 0
    if rules.shows_dealers_card:
        dealers_card = pick(dealer_holds_turned(rules, byte(setup, HAND_SIZE)), turned & ~seen, 0)
    seen |= turned ^ dealers_card
    return KernelView(
        rules,
        rules.players,
        byte(turn, SEAT),
        hand,
        legal,
        rules.deck & ~seen,
        byte(setup, HAND_SIZE),
        byte(setup, DEALER),
        byte(setup, TRUMP),
        byte(turn, STEP),
        byte(turn, TRICK_SIZE),
        byte(turn, LED),
        byte(turn, BEST_CARD),
        byte(turn, BEST_SEAT),
        byte(turn, LEADER),
        byte(turn, BID_SUM),
        bids,
        won,
        voids,
        shown,
        dealers_card,
    )


@helper
def move_at(words: Ints, row: int, players: int, step: int) -> int:
    """The round's move number `step`, from its first bid."""
    return byte(words[TOTALS + players + (step >> 3), row], step & 7)


@helper
def with_bid(bids: int, seat: int, bid: int) -> int:
    """`bids`, once a seat that has yet to bid has done so."""
    return bids ^ in_byte(~bid, seat)  # its −1 becomes the bid


@helper
def is_bidding(view: KernelView) -> bool:
    return view.step < view.players


@helper
def is_void(view: KernelView, seat: int, suit: int) -> bool:
    return view.voids >> 8 * seat + suit & 1 == 1


@helper
def has_played(view: KernelView, seat: int) -> bool:
    """Whether `seat` has a card in the trick in progress."""
    return left_of(seat, view.players - view.leader, view.players) < view.trick_size


@helper
def cards_held(view: KernelView, seat: int) -> int:
    held = popcount(view.hand) + has_played(view, view.seat) - has_played(view, seat)
    return pick(is_bidding(view), view.hand_size, held)  # a blind bidder sees none of its own


@helper
def known_cards(view: KernelView, seat: int) -> int:
    """Give the mask of the cards among `view.unseen` that `seat` is known to hold."""
    return pick(seat == view.dealer, view.dealers_card, 0)


@helper
def hidden_cards(view: KernelView) -> int:
    """Give the mask of the cards whose place is not known, which are those that a sampler deals."""
    return view.unseen & ~view.dealers_card


@helper
def cards_hidden(view: KernelView, seat: int) -> int:
    """Say how many of the `hidden_cards` another `seat` holds."""
    return cards_held(view, seat) - (known_cards(view, seat) != 0)


@helper
def still_needs(view: KernelView, seat: int) -> int:
    """The tricks that `seat` lacks for its bid; negative once it has too many."""
    return byte(view.bids, seat) - byte(view.won, seat)


Spot, spot_at, spots_at = KernelView, read_view, read_views  # as they were first released
