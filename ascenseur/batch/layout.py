"""How a position is laid out: one int64 array per field, stacked as `words[field, row]`.

Small numbers share a word, a signed byte each with −1 for none, which keeps a view cheap to copy
and lets numpy read them in place. `HAND`, `LEGAL`, `KEY` and `SHOWN` belong to the seat to act.

The bytes of `SETUP` and `TURN` are drawn with the lowest on the right. A step is a move's number in
its round, from 0 for the first bid.

    HAND     the seat's cards, as a mask
    LEGAL    its legal moves, as a mask of bids or of cards; 0 if it has no move to make
    KEY      the decision's key
    SETUP    | round index (2 bytes) | trump | turned | hand size | dealer |
    TURN     | leader | bids' sum | best seat | best card | led suit | trick size | step | seat |
    BIDS     a byte per seat: its bid
    WON      a byte per seat: its tricks
    PLAYED   every card played, as a mask
    VOIDS    a byte per seat: the suits that it is known to lack, a bit each
    SHOWN    a byte per seat: the card of its hand that the seat to act can see
    TOTALS   a word per seat: its points from earlier rounds

The fields after the totals hold the moves so far, a byte each.
"""

from typing import NamedTuple

from .bits import BYTE_BITS, WORD_BYTES, Ints, byte, card_mask, in_byte, pick, popcount
from .jit import helper
from .rules import KernelRules, dealer_holds_turned, is_blind, steps_between
from .simd.lanes import Lanes, gather

# The fields.
HAND, LEGAL, KEY, SETUP, TURN, BIDS, WON, PLAYED, VOIDS, SHOWN, TOTALS = range(11)
# The bytes of `SETUP`.
DEALER, HAND_SIZE, TURNED, TRUMP, ROUND_INDEX = range(5)
# The bytes of `TURN`.
SEAT, STEP, TRICK_SIZE, LED, BEST_CARD, BEST_SEAT, BID_SUM, LEADER = range(8)

MAX_MOVES = 56  # in a round, bids included
_LOG2_MOVES_PER_WORD = 3  # eight moves share a word


def word_count(players: int, moves: int) -> int:
    """Say how many fields hold a position in which `moves` moves have been made."""
    return TOTALS + players + (moves + WORD_BYTES - 1) // WORD_BYTES


class KernelView(NamedTuple):
    """One row of a `ViewBatch`, as plain integers for a kernel."""

    rules: KernelRules
    players: int
    seat: int
    hand: int  # a mask
    legal: int  # a mask of bids or of cards
    unseen: int  # the cards that may be in other hands, so `dealers_card` is among them
    hand_size: int
    dealer: int
    trump: int  # a suit, or −1
    step: int  # how many moves have been made
    trick_size: int
    led: int  # a suit; this and the next two are −1 while the trick is empty
    best_card: int
    best_seat: int
    leader: int  # of the trick in progress, or of the next
    bid_sum: int
    bids: int  # this and the next three have a byte for each seat
    won: int
    voids: int
    shown: int  # the others' cards in a blind round
    dealers_card: int  # the mask of the card that another seat, as dealer, showed and still holds


@helper
def read_view(words: Ints, row: int, rules: KernelRules) -> KernelView:
    """Read one row of a batch.

    Args:
        words: `views.words`.
        row: The row.
        rules: `views.kernel_rules`.

    Returns:
        The position as plain integers, which the other helpers take as their `view`.
    """
    private = (words[HAND, row], words[LEGAL, row], words[SHOWN, row])
    tallies = (words[BIDS, row], words[WON, row], words[PLAYED, row], words[VOIDS, row])
    return _view_of(rules, words[SETUP, row], words[TURN, row], private, tallies)


@helper
def read_views(words: Ints, rows: Lanes, rules: KernelRules) -> KernelView:
    """Read sixteen rows at once, as one `KernelView` of lanes."""
    size = words.shape[1]
    setup = gather(words, SETUP * size + rows)
    turn = gather(words, TURN * size + rows)
    hand = gather(words, HAND * size + rows)
    legal = gather(words, LEGAL * size + rows)
    bids = gather(words, BIDS * size + rows)
    won = gather(words, WON * size + rows)
    played = gather(words, PLAYED * size + rows)
    voids = gather(words, VOIDS * size + rows)
    nothing_shown = rows | -1  # −1 in every lane
    shown = gather(words, SHOWN * size + rows) if rules.blind else nothing_shown
    return _view_of(rules, setup, turn, (hand, legal, shown), (bids, won, played, voids))


@helper
def _view_of(
    rules: KernelRules, setup: int, turn: int, private: tuple[int, ...], tallies: tuple[int, ...]
) -> KernelView:
    """Unpack the words of one row, or of sixteen as lanes."""
    hand, legal, shown = private
    bids, won, played, voids = tallies
    seen = hand | played
    turned = card_mask(byte(setup, TURNED))
    if rules.blind:
        shown = pick(is_blind(rules, byte(setup, HAND_SIZE)), shown, -1)
        for seat in range(rules.players):
            seen |= card_mask(byte(shown, seat))
    dealers_card = turned & 0  # zero, as a number or as lanes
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
def field_of_move(players: int, step: int) -> int:
    """Give the field that records the move of some step."""
    return TOTALS + players + (step >> _LOG2_MOVES_PER_WORD)


@helper
def byte_of_move(step: int) -> int:
    """Give the byte of its field that records the move of some step."""
    return step & (WORD_BYTES - 1)


@helper
def move_at(words: Ints, row: int, players: int, step: int) -> int:
    """Give the move that was made at some step of a row's round."""
    return byte(words[field_of_move(players, step), row], byte_of_move(step))


@helper
def with_bid(bids: int, seat: int, bid: int) -> int:
    """Give the word of bids as it is once `seat`, which has yet to bid, has made `bid`."""
    return bids ^ in_byte(~bid, seat)  # its −1 becomes the bid


@helper
def is_bidding(view: KernelView) -> bool:
    """Say which phase the round is in.

    Args:
        view: The position, from `read_view`.

    Returns:
        True if the move to make is a bid, and False if it is a card.
    """
    return view.step < view.players


@helper
def is_void(view: KernelView, seat: int, suit: int) -> bool:
    """Say whether a seat is known to have no card of a suit.

    Args:
        view: The position, from `read_view`.
        seat: Any seat, from 0.
        suit: From 0 to 3.

    Returns:
        True if its plays have shown that.
    """
    return (view.voids >> (BYTE_BITS * seat + suit)) & 1 == 1


@helper
def has_played(view: KernelView, seat: int) -> bool:
    """Say whether a seat has played to the trick in progress.

    Args:
        view: The position, from `read_view`.
        seat: Any seat, from 0.

    Returns:
        True if it has a card in that trick.
    """
    return steps_between(view.leader, seat, view.players) < view.trick_size


@helper
def cards_held(view: KernelView, seat: int) -> int:
    """Count the cards in a seat's hand.

    Args:
        view: The position, from `read_view`.
        seat: Any seat, from 0.

    Returns:
        How many it has yet to play.
    """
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
    """Count the tricks that a seat lacks for its bid.

    Args:
        view: The position, from `read_view`.
        seat: A seat that has bid.

    Returns:
        Its bid less its tricks, which is negative once it has too many.
    """
    return byte(view.bids, seat) - byte(view.won, seat)
