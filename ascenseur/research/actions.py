"""The actions, which are the same at every table: the cards, and then the bids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Ints, bit_matrix
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK, Card
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import IllegalMove

FIRST_BID = FULL_DECK
ACTIONS = FIRST_BID + MAX_HAND + 1


def action_mask(views: ViewBatch | View) -> NDArray[np.bool_]:
    """`bool[row, ACTIONS]`, or one such row for a `View`: true for the legal actions."""
    if isinstance(views, View):
        view = checked_view(views)
        row = np.zeros(ACTIONS, np.bool_)
        row.put(view.legal_cards or [FIRST_BID + bid for bid in view.legal_bids], True)
        return row
    cards = bit_matrix(views.legal_cards)
    bids = bit_matrix(views.legal_bids, MAX_HAND + 1)
    return np.concatenate([cards, bids], axis=1)


def to_actions(views: ViewBatch, moves: Ints) -> Ints:
    """A bot's bids and cards as actions."""
    return np.where(views.is_bidding, moves + FIRST_BID, moves)


def action_of(move: int) -> int:
    """One move of the readable engine, whose cards are `Card`s."""
    return int(move) if isinstance(move, Card) else FIRST_BID + move


def to_moves(actions: Ints) -> Ints:
    """Actions as the bids and cards that `BatchPlayer.act` returns."""
    return np.where(actions >= FIRST_BID, actions - FIRST_BID, actions)


def illegal_action(views: ViewBatch, action: Any, where: str = "") -> IllegalMove:
    """The error for an action that the one row of `views` does not allow."""
    view = view_at(views, 0)
    legal = tuple(np.flatnonzero(action_mask(views)[0]).tolist())
    rule = f"actions 0 to 51 are cards, and {FIRST_BID} + n bids n"
    if isinstance(action, int) and (action >= FIRST_BID) == bool(view.legal_bids):
        try:
            view.checked_move(action - FIRST_BID if view.legal_bids else action)
        except IllegalMove as error:
            rule = error.rule
    return IllegalMove(view.seat, action, where + rule, legal)
