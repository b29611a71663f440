"""Observations and actions for the environments that step one `Game`."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..batch.views import ViewBatch
from ..engine.game import Game
from ..errors import AscenseurError, as_whole
from .actions import ACTIONS, FIRST_BID, action_mask, illegal_action
from .encoding import Encoding, encode


def observation_space(encoding: Encoding) -> Any:
    return spaces.Dict(
        observation=spaces.Box(encoding.low, encoding.high, (encoding.size,), encoding.dtype),
        action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
    )


def observe(game: Game, seat: int, encoding: Encoding) -> dict[str, Any]:
    views = ViewBatch.from_views([game.view(seat)])
    return {
        "observation": encode(views, encoding.version)[0],
        "action_mask": action_mask(views)[0].astype(np.int8),
    }


def checked_action(game: Game, action: Any) -> int:
    """The bid or card that a legal action stands for."""
    if game.to_act is None:
        raise AscenseurError("the game is over; call reset() first")
    view = game.view(game.to_act)
    number = as_whole(action[()] if isinstance(action, np.ndarray) else action)
    move = None if number is None else number - FIRST_BID * bool(view.legal_bids)
    if move is None or move not in (view.legal_bids or view.legal_cards):
        raise illegal_action(ViewBatch.from_views([view]), action if number is None else number)
    return move
