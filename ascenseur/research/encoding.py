"""Version 1 of the observation encoding, and the actions. Both are the same at every table size.

Seats are counted from the observer's: 0 is itself, 1 its left-hand neighbour, and so on.
"""

import numpy as np
from numpy.typing import NDArray

from ..batch import layout as at
from ..batch.bits import Ints, bit_matrix, byte, lowest_bit
from ..batch.jit import kernel
from ..batch.kernels import list_plays
from ..batch.layout import is_bidding, spot_at
from ..batch.rules import KernelRules, has_hook, left_of
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK
from ..engine.rules import MAX_PLAYERS
from ..engine.scoring import MAX_HAND
from ..engine.view import View

ENCODING_VERSION = 1
FIRST_BID = FULL_DECK
ACTIONS = FIRST_BID + MAX_HAND + 1

_WIDTHS = {
    "hand": FULL_DECK,
    "turned": FULL_DECK,
    "trick": FULL_DECK,
    "played_by": FULL_DECK,
    "played_in": FULL_DECK,
    "trump": 4,
    "led": 4,
    "seated": MAX_PLAYERS,
    "dealer": MAX_PLAYERS,
    "leader": MAX_PLAYERS,
    "has_bid": MAX_PLAYERS,
    "bids": MAX_PLAYERS,
    "tricks_won": MAX_PLAYERS,
    "voids": 4 * MAX_PLAYERS,
    "hand_size": 1,
    "is_bidding": 1,
    "hook": 1,
}
_STARTS = [sum(list(_WIDTHS.values())[:index]) for index in range(len(_WIDTHS))]
OBSERVATION_SIZE = sum(_WIDTHS.values())
OBSERVATION_FIELDS = {
    name: slice(start, start + width)
    for (name, width), start in zip(_WIDTHS.items(), _STARTS, strict=True)
}
(
    _HAND, _TURNED, _TRICK, _PLAYED_BY, _PLAYED_IN, _TRUMP, _LED, _SEATED, _DEALER, _LEADER,
    _HAS_BID, _BIDS, _WON, _VOIDS, _HAND_SIZE, _IS_BIDDING, _HOOK,
) = _STARTS  # fmt: skip


def encode(views: ViewBatch | View) -> NDArray[np.int8]:
    """`int8[row, OBSERVATION_SIZE]`, or one such row for a `View`. Values run from 0 to 17."""
    if isinstance(views, View):
        row: NDArray[np.int8] = encode(ViewBatch.from_views([views]))[0]
        return row
    players, rules = views.rules.players, views.kernel_rules
    plays = list_plays(views.words, rules, int(views.moves_made.max(initial=players)) - players)
    observations = np.zeros((len(views), OBSERVATION_SIZE), np.int8)
    _encode(views.words, plays, rules, observations)
    return observations


def action_mask(views: ViewBatch | View) -> NDArray[np.bool_]:
    """`bool[row, ACTIONS]`, or one such row for a `View`: true for the legal actions."""
    if isinstance(views, View):
        row: NDArray[np.bool_] = action_mask(ViewBatch.from_views([views]))[0]
        return row
    cards, bids = bit_matrix(views.legal_cards), bit_matrix(views.legal_bids, MAX_HAND + 1)
    return np.concatenate([cards, bids], axis=1)


def to_actions(views: ViewBatch, moves: Ints) -> Ints:
    """A bot's bids and cards as actions."""
    return np.where(views.is_bidding, moves + FIRST_BID, moves)


def to_moves(actions: Ints) -> Ints:
    """Actions as the bids and cards that `BatchPlayer.act` returns."""
    return np.where(actions >= FIRST_BID, actions - FIRST_BID, actions)


@kernel
def _encode(
    words: Ints, plays: NDArray[np.int8], rules: KernelRules, out: NDArray[np.int8]
) -> None:
    players = rules.players
    for row in range(len(out)):
        spot = spot_at(words, row, rules)
        own_turn = players - spot.seat  # added to a seat, it counts from the observer
        hand = spot.hand
        while hand:
            out[row, _HAND + lowest_bit(hand)] = 1
            hand &= hand - 1
        turned = byte(words[at.SETUP, row], at.TURNED)
        if turned >= 0:
            out[row, _TURNED + turned] = 1
        played, trick, place = spot.step - players, 1, 0
        for index in range(played):
            seat, card = plays[row, index, 0], plays[row, index, 1]
            out[row, _TRICK + card] = index >= played - spot.trick_size
            out[row, _PLAYED_BY + card] = 1 + left_of(seat, own_turn, players)
            out[row, _PLAYED_IN + card] = trick
            trick, place = (trick + 1, 0) if place == players - 1 else (trick, place + 1)
        if spot.trump >= 0:
            out[row, _TRUMP + spot.trump] = 1
        if spot.led >= 0:
            out[row, _LED + spot.led] = 1
        out[row, _DEALER + left_of(spot.dealer, own_turn, players)] = 1
        out[row, _LEADER + left_of(spot.leader, own_turn, players)] = 1
        for offset in range(players):
            seat = left_of(spot.seat, offset, players)
            out[row, _SEATED + offset] = 1
            out[row, _HAS_BID + offset] = byte(spot.bids, seat) >= 0
            out[row, _BIDS + offset] = max(byte(spot.bids, seat), 0)
            out[row, _WON + offset] = byte(spot.won, seat)
            for suit in range(4):
                out[row, _VOIDS + 4 * offset + suit] = byte(spot.voids, seat) >> suit & 1
        out[row, _HAND_SIZE] = spot.hand_size
        out[row, _IS_BIDDING] = is_bidding(spot)
        out[row, _HOOK] = has_hook(rules, spot.hand_size)
