"""With all hands open: the trick totals that one seat can force against all the others."""

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, above, byte, card_mask, count_in, lowest_bit, popcount, suit_mask
from ..batch.draws import draw
from ..batch.jit import helper, kernel
from ..batch.kernels import duties_at, turn_after_card
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, kernel_rules, narrowed
from ..engine.cards import FULL_DECK
from ..engine.round import Round
from ..errors import BadInput, shown, whole_number
from .choices import lowest_of_runs

_NO, _YES, _OPEN = range(3)
# A node of the search. Its last three words are bit planes: for each card still held, in order,
# a bit of its holder's seat. So positions that differ only in the ranks already played are one.
_TURN, _PLAYED, _NEED, _UNTRIED, _CARD, _HOLDERS = range(6)
_PLANES = 3
# An entry of the table, after the planes. Its answers have two bits for each number of tricks.
_SHAPE = _PLANES
_ANSWERS = _PLANES + 1


def solve(position: Round, seat: int, *, limit: int = 300_000_000) -> tuple[int, ...]:
    """The totals, counting the tricks already won, that `seat` can be sure to end on exactly.

    The bids do not matter, once they are all made. A search that passes `limit` cards is refused.
    """
    if not isinstance(position, Round):
        raise BadInput(
            f"expected a Round, such as Round.deal(...).after(bids), not {shown(position)}"
        )
    if position.is_bidding:
        raise BadInput("only a position whose bidding is over can be solved")
    seat = whole_number("seat", seat, 0, position.rules.players - 1)
    budget = np.array([whole_number("limit", limit, 1, 2**62)], np.int64)
    rounds = RoundBatch.from_rounds([position])
    won = position.tricks_won[seat]
    words = rounds.words[:, 0].copy()
    hands = rounds.dealt[:, 0].copy()
    cards_left = sum(map(len, position.hands))
    rules = kernel_rules(position.rules)
    table = np.zeros((1 << min(cards_left // 2 + 1, 21), _ANSWERS + 1), np.int64)
    totals = []
    for need in range(position.hand_size - sum(position.tricks_won) + 1):
        answer = _can_force(words, hands, rules, seat, need, table, budget)
        if answer == _OPEN:
            raise BadInput(
                f"these {cards_left} cards are not solved within the limit of {limit:,} tried; "
                "raise limit=, or solve a later position"
            )
        totals += [won + need] * (answer == _YES)
    return tuple(totals)


@kernel
def _can_force(
    words: Ints, hands: Ints, rules: KernelRules, seat: int, need: int, table: Ints, budget: Ints
) -> int:
    """Depth first, on a stack of its own: numba cannot safely cache a function that recurses."""
    nodes = np.zeros((FULL_DECK + 1, _HOLDERS + _PLANES), np.int64)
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
        mover = count_in(turn, at.SEAT)
        leads = count_in(turn, at.TRICK_SIZE) == 0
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
                rivals = held & ~hands[mover] | card_mask(byte(turn, at.BEST_CARD))
                nodes[depth, _UNTRIED] = lowest_of_runs(legal, rivals)
        else:
            if (answer == _YES) == (mover == seat):
                credits[context, needs_half, nodes[depth, _CARD]] += 1 << popcount(held) // 2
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
    for seat in range(len(hands)):
        for card in range(FULL_DECK):
            for plane in range(_PLANES if (hands[seat] & held) >> card & 1 else 0):
                place = popcount(held & (1 << card) - 1)
                nodes[0, _HOLDERS + plane] |= (seat >> plane & 1) << place


@helper
def _play(
    nodes: Ints, depth: int, card: int, held: int, seat: int, trump: int, players: int
) -> None:
    after = turn_after_card(nodes[depth, _TURN], card, trump, players)
    takes_trick = count_in(after, at.TRICK_SIZE) == 0 and count_in(after, at.SEAT) == seat
    nodes[depth, _CARD] = card
    nodes[depth, _UNTRIED] ^= 1 << card
    nodes[depth + 1, _TURN] = after
    nodes[depth + 1, _PLAYED] = nodes[depth, _PLAYED] | 1 << card
    nodes[depth + 1, _NEED] = nodes[depth, _NEED] - takes_trick
    lower = (1 << popcount(held & (1 << card) - 1)) - 1
    for plane in range(_HOLDERS, _HOLDERS + _PLANES):
        nodes[depth + 1, plane] = nodes[depth, plane] & lower | nodes[depth, plane] >> 1 & ~lower


@helper
def _most_credited(cards: int, credits: Ints, context: int, needs_half: int) -> int:
    """The card that has most often settled the question against the same best card."""
    best = lowest_bit(cards)
    while cards:
        if credits[context, needs_half, lowest_bit(cards)] > credits[context, needs_half, best]:
            best = lowest_bit(cards)
        cards &= cards - 1
    return best


@helper
def _by_sure_tricks(hands: Ints, held: int, seat: int, trump: int, need: int) -> int:
    """Between tricks. A trump above all of the other side's takes a trick whenever it is played."""
    trumps = held & suit_mask(trump)
    tricks = popcount(hands[seat] & held)
    own = hands[seat] & trumps
    lost = 0
    for other in range(len(hands)):
        lost = max(lost, popcount(_above_all(hands[other] & trumps, own)))
    least = popcount(_above_all(own, trumps ^ own))
    most = tricks - lost
    return _NO if need < least or need > most else _YES if least == most else _OPEN


@helper
def _above_all(cards: int, others: int) -> int:
    while others:
        cards &= above(lowest_bit(others))
        others &= others - 1
    return cards


@helper
def _shape(held: int, leader: int, are_trumps_broken: bool) -> int:
    shape = 2 * leader + are_trumps_broken
    for suit in range(4):
        shape = shape << 4 | popcount(held & suit_mask(suit))
    return shape


@helper
def _slot(table: Ints, nodes: Ints, depth: int, shape: int) -> tuple[int, bool]:
    """Where the position goes in the table, and whether it is there."""
    key = shape
    for plane in range(_PLANES):
        key = draw(key, nodes[depth, _HOLDERS + plane])
    slot = key & len(table) - 1
    is_there = table[slot, _SHAPE] == shape
    for plane in range(_PLANES):
        is_there &= table[slot, plane] == nodes[depth, _HOLDERS + plane]
    return slot, is_there


@helper
def _recall(table: Ints, nodes: Ints, depth: int, shape: int) -> int:
    slot, is_there = _slot(table, nodes, depth, shape)
    known = table[slot, _ANSWERS] >> 2 * nodes[depth, _NEED] & 3
    return known - 1 if is_there and known else _OPEN


@helper
def _remember(table: Ints, nodes: Ints, depth: int, shape: int, answer: int) -> None:
    slot, is_there = _slot(table, nodes, depth, shape)
    for plane in range(_PLANES):
        table[slot, plane] = nodes[depth, _HOLDERS + plane]
    table[slot, _SHAPE] = shape
    table[slot, _ANSWERS] = table[slot, _ANSWERS] * is_there | answer + 1 << 2 * nodes[depth, _NEED]
