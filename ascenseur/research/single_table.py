"""What the PettingZoo and Gymnasium environments share."""

import textwrap
import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from ..batch.views import ViewBatch
from ..engine.game import Game
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import AscenseurError, BadInput, as_whole, one_of, unknown, whole_number
from ..reporting.views import describe
from .actions import ACTIONS, FIRST_BID, action_mask, illegal_action
from .encoding import Encoding, encode

RENDER_MODES = ["ansi", "human", "rgb_array"]


def observation_space(encoding: Encoding) -> Any:
    return spaces.Dict(
        observation=spaces.Box(encoding.low, encoding.high, (encoding.size,), encoding.dtype),
        action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
    )


def observe(game: Game, seat: int, encoding: Encoding) -> dict[str, Any]:
    view = game.view(seat)
    return {
        "observation": encode(view, encoding.version),
        "action_mask": action_mask(view).view(np.int8),
    }


def checked_render_mode(render_mode: str | None) -> str | None:
    """Give `render_mode` back, or raise `BadInput` if the environments lack it."""
    if render_mode not in (None, *RENDER_MODES):
        raise unknown("render_mode", render_mode, RENDER_MODES)
    return render_mode


def rendered(view: View, render_mode: str | None) -> Any:
    """Show what a seat sees: as text for "ansi", printed for "human", or drawn for "rgb_array"."""
    text = f"Round {view.round_index + 1}; totals {view.totals}. {describe(view)}"
    if render_mode == "human":
        print(text)
    if render_mode == "rgb_array":
        return _drawn(text)
    return text if render_mode == "ansi" else None


def _drawn(text: str) -> Any:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 2.4))
    figure.text(0.03, 0.9, textwrap.fill(text, width=70), verticalalignment="top")
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def checked_action(game: Game, action: Any) -> int:
    """The bid or card that a legal action stands for."""
    if (seat := game.to_act) is None:
        raise AscenseurError("the game is over; call reset() first")
    number = as_whole(action[()] if isinstance(action, np.ndarray) else action)
    move = None if number is None else number - FIRST_BID * game.round.is_bidding
    if move is None or move not in game.round.legal_moves:
        views = ViewBatch.from_views([game.view(seat)])
        raise illegal_action(views, action if number is None else number)
    return move


def checked_seat(seat: object, rules: Rules) -> int | None:
    """None for a seat drawn anew for each episode."""
    if isinstance(seat, str):
        one_of("seat", seat, ["random"])
        return None
    return whole_number("seat", seat, 0, rules.players - 1)


def checked_opponents(opponents: Any, rules: Rules) -> list[Any]:
    """One for each of the other seats, in their order."""
    others = rules.players - 1
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
    if len(listed) != others:
        raise BadInput(
            f"these rules need {others} opponents, not {len(listed)}; give one bot for all the "
            "other seats, or a list with one for each"
        )
    return listed


def warn_of_forfeit() -> None:
    warnings.warn(
        "an illegal action forfeits the round; choose among the actions that are 1 in the "
        "observation's action_mask",
        stacklevel=3,
    )
