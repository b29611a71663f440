"""With all hands open: the trick totals that one seat can force against all the others.

For each total, a depth-first search asks whether the seat can take exactly so many more tricks. At
its own turns one good card is enough, and at the others' turns every card must be good for it.

Four things make that quick. Only the lowest of equivalent cards is tried. Cards that have often
settled a question are tried first. Sure trumps bound the answer. And a transposition table
remembers the answers between tricks. Its key is the order of the cards that are left, so positions
that differ only in the ranks already played share an entry.
"""

import numpy as np

from ..batch import layout as at
from ..batch.bits import (
    Ints,
    above,
    byte,
    card_mask,
    lowest_bit,
    popcount,
    suit_mask,
    unsigned_byte,
)
from ..batch.draws import draw
from ..batch.jit import helper, kernel
from ..batch.kernels import duties_at, turn_after_card
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, kernel_rules, narrowed
from ..engine.cards import FULL_DECK, Suit
from ..engine.round import Round
from ..errors import BadInput, shown, whole_number
from .choices import lowest_of_runs

_NO, _YES, _OPEN = range(3)
# A node of the search. Its last three words are bit planes: for each card still held, in order,
# each plane has one bit of the holder's seat number. The transposition table is keyed by them.
_TURN, _PLAYED, _NEED, _UNTRIED, _CARD, _HOLDERS = range(6)
_PLANES = 3
# An entry of the table, after the planes. Its answers have two bits for each number of tricks.
_SHAPE = _PLANES
_ANSWERS = _PLANES + 1
_ANSWER_BITS = 2
_ANSWER_MASK = (1 << _ANSWER_BITS) - 1
_MOST_TABLE_BITS = 21
_MOST_CARDS_TRIED = 2**62
_SUITS = len(Suit)
_BITS_PER_LENGTH = 4


def solve(position: Round, seat: int, *, limit: int = 300_000_000) -> tuple[int, ...]:
    """Find the totals that a seat can be sure to end on exactly, whatever the others do.

    Args:
        position: Any position whose bidding is over. The bids do not matter.
        seat: The seat that plays against all the others.
        limit: The most cards to try.

    Returns:
        The totals, which count the tricks already won. There may be none.

    Raises:
        BadInput: The bidding is not over, or the search passes the limit.
    """
    if not isinstance(position, Round):
        raise BadInput(
            f"expected a Round, such as Round.deal(...).after(bids), not {shown(position)}"
        )
    if position.is_bidding:
        raise BadInput("only a position whose bidding is over can be solved")
    seat = whole_number("seat", seat, 0, position.rules.players - 1)
    budget = np.array([whole_number("limit", limit, 1, _MOST_CARDS_TRIED)], np.int64)
    rounds = RoundBatch.from_rounds([position])
    won = position.tricks_won[seat]
    words = rounds.words[:, 0].copy()
    hands = rounds.dealt[:, 0].copy()
    cards_left = sum(map(len, position.hands))
    rules = kernel_rules(position.rules)
    table = np.zeros((1 << min(cards_left // 2 + 1, _MOST_TABLE_BITS), _ANSWERS + 1), np.int64)
    totals = []
    for need in range(position.hand_size - sum(position.tricks_won) + 1):
        answer = _can_force(words, hands, rules, seat, need, table, budget)
        if answer == _OPEN:
            raise BadInput(
                f"these {cards_left} cards are not solved within the limit of {limit:,} tried; "
                "raise limit=, or solve a later position"
            )
        if answer == _YES:
            totals.append(won + need)
    return tuple(totals)


@kernel
def _can_force(
    words: Ints, hands: Ints, rules: KernelRules, seat: int, need: int, table: Ints, budget: Ints
) -> int:
    """Give `_YES` or `_NO` for taking just `need` more tricks, or `_OPEN` if out of budget."""
    # It keeps a stack of its own, because numba cannot safely cache a function that recurses.
    nodes = np.zeros((FULL_DECK + 1, _HOLDERS + _PLANES), np.int64)
    # The history heuristic: how often each card has settled a question, weighted by depth. It is
    # indexed by the trick's best card, whether the seat needs over half its tricks, and the card.
    credits = np.zeros((FULL_DECK + 1, 2, FULL_DECK), np.int64)
    setup = words[at.SETUP]
    dealt = hands.sum()
    trump = byte(setup, at.TRUMP)
    nodes[0, _TURN] = words[at.TURN]
    nodes[0, _PLAYED] = words[at.PLAYED]
    nodes[0, _NEED] = need
    _note_holders(nodes, hands, dealt & ~words[at.PLAYED])
    depth = 0
    answer = _OPEN
    is_new = True
    while True:
        turn = nodes[depth, _TURN]
        played = nodes[depth, _PLAYED]
        need = nodes[depth, _NEED]
        mover = unsigned_byte(turn, at.SEAT)
        leads = unsigned_byte(turn, at.TRICK_SIZE) == 0
        held = dealt & ~played
        context = byte(turn, at.BEST_CARD) + 1
        needs_half = int(2 * need > popcount(hands[seat] & held))
        shape = _shape(held, mover, rules.must_break and played & suit_mask(trump) != 0)
        if is_new:
            answer = _by_sure_tricks(hands, held, seat, trump, need) if leads else _OPEN
            if answer == _OPEN and leads:
                answer = _recall(table, nodes, depth, shape)
            if answer == _OPEN:
                legal = hands[mover] & held
                for duty in duties_at(rules, turn, setup, played):
                    legal = narrowed(legal, duty)
                rivals = (held & ~hands[mover]) | card_mask(byte(turn, at.BEST_CARD))
                nodes[depth, _UNTRIED] = lowest_of_runs(legal, rivals)
        else:
            # The last card tried here has its answer. If that suits the mover, the node is settled.
            if (answer == _YES) == (mover == seat):
                credits[context, needs_half, nodes[depth, _CARD]] += 1 << (popcount(held) // 2)
            elif nodes[depth, _UNTRIED]:
                answer = _OPEN
            if answer != _OPEN and leads:
                _remember(table, nodes, depth, shape, answer)

        is_new = answer == _OPEN
        if is_new:
            budget[0] -= 1
            if budget[0] < 0:
                return _OPEN
            card = _most_credited(nodes[depth, _UNTRIED], credits, context, needs_half)
            _play(nodes, depth, card, held, seat, trump, rules.players)
            depth += 1
        elif depth:
            depth -= 1
        else:
            return answer


@helper
def _note_holders(nodes: Ints, hands: Ints, held: int) -> None:
    """Fill the root's bit planes."""
    for seat in range(len(hands)):
        for card in range(FULL_DECK):
            if ((hands[seat] & held) >> card) & 1:
                place = _place_among(held, card)
                for plane in range(_PLANES):
                    nodes[0, _HOLDERS + plane] |= ((seat >> plane) & 1) << place


@helper
def _place_among(held: int, card: int) -> int:
    lower_cards = (1 << card) - 1
    return popcount(held & lower_cards)


@helper
def _play(
    nodes: Ints, depth: int, card: int, held: int, seat: int, trump: int, players: int
) -> None:
    after = turn_after_card(nodes[depth, _TURN], card, trump, players)
    takes_trick = unsigned_byte(after, at.TRICK_SIZE) == 0 and unsigned_byte(after, at.SEAT) == seat
    nodes[depth, _CARD] = card
    nodes[depth, _UNTRIED] ^= 1 << card
    nodes[depth + 1, _TURN] = after
    nodes[depth + 1, _PLAYED] = nodes[depth, _PLAYED] | (1 << card)
    nodes[depth + 1, _NEED] = nodes[depth, _NEED] - takes_trick
    # The card's bit leaves each plane, and the higher ones close up.
    lower = (1 << _place_among(held, card)) - 1
    for plane in range(_HOLDERS, _HOLDERS + _PLANES):
        bits = nodes[depth, plane]
        nodes[depth + 1, plane] = (bits & lower) | ((bits >> 1) & ~lower)


@helper
def _most_credited(cards: int, credits: Ints, context: int, needs_half: int) -> int:
    """Choose the card that has most often settled the question against the same best card."""
    best = lowest_bit(cards)
    while cards:
        if credits[context, needs_half, lowest_bit(cards)] > credits[context, needs_half, best]:
            best = lowest_bit(cards)
        cards &= cards - 1
    return best


@helper
def _by_sure_tricks(hands: Ints, held: int, seat: int, trump: int, need: int) -> int:
    """Answer between tricks from each side's unbeatable trumps, or give `_OPEN` if they cannot."""
    trumps = held & suit_mask(trump)
    own_trumps = hands[seat] & trumps
    surely_lost = 0
    for other in range(len(hands)):
        surely_lost = max(surely_lost, popcount(_above_all(hands[other] & trumps, own_trumps)))
    least = popcount(_above_all(own_trumps, trumps ^ own_trumps))
    most = popcount(hands[seat] & held) - surely_lost
    if need < least or need > most:
        return _NO
    return _YES if least == most else _OPEN


@helper
def _above_all(cards: int, others: int) -> int:
    while others:
        cards &= above(lowest_bit(others))
        others &= others - 1
    return cards


@helper
def _shape(held: int, leader: int, are_trumps_broken: bool) -> int:
    """Pack what the bit planes omit: the leader, whether trumps are broken, and suit lengths."""
    shape = 2 * leader + are_trumps_broken
    for suit in range(_SUITS):
        shape = (shape << _BITS_PER_LENGTH) | popcount(held & suit_mask(suit))
    return shape


@helper
def _slot(table: Ints, nodes: Ints, depth: int, shape: int) -> tuple[int, bool]:
    """Give the position's slot in the table, and say whether the slot holds that position."""
    key = shape
    for plane in range(_PLANES):
        key = draw(key, nodes[depth, _HOLDERS + plane])
    slot = key & (len(table) - 1)
    is_there = table[slot, _SHAPE] == shape
    for plane in range(_PLANES):
        is_there &= table[slot, plane] == nodes[depth, _HOLDERS + plane]
    return slot, is_there


@helper
def _recall(table: Ints, nodes: Ints, depth: int, shape: int) -> int:
    slot, is_there = _slot(table, nodes, depth, shape)
    shift = _ANSWER_BITS * nodes[depth, _NEED]
    known = (table[slot, _ANSWERS] >> shift) & _ANSWER_MASK  # the answer plus 1, or 0 for none
    return known - 1 if is_there and known else _OPEN


@helper
def _remember(table: Ints, nodes: Ints, depth: int, shape: int, answer: int) -> None:
    slot, is_there = _slot(table, nodes, depth, shape)
    for plane in range(_PLANES):
        table[slot, plane] = nodes[depth, _HOLDERS + plane]
    table[slot, _SHAPE] = shape
    if not is_there:
        table[slot, _ANSWERS] = 0
    table[slot, _ANSWERS] |= (answer + 1) << (_ANSWER_BITS * nodes[depth, _NEED])
