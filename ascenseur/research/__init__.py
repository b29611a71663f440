"""Tools for learning agents, and bridges to other libraries.

Start with `encoding.py`, which gives the observations and actions, and `batch_env.py`, which steps
many tables at once. The Gymnasium and PettingZoo environments and the data sets build on those.
`openspiel.py` seats OpenSpiel's bots here, and `spiel_game.py` offers our rounds to its algorithms.
"""

from typing import Any

from ..analysis.exploit.exploitation import exploit
from ..engine.rules import Rules, rules_or_classic
from ..errors import import_extra
from ..search.solver import solve
from .batch_env import BatchEnv, Step
from .datasets import write_decisions
from .encoding import (
    ACTIONS,
    ENCODING_VERSION,
    FIRST_BID,
    OBSERVATION_FIELDS,
    OBSERVATION_SIZE,
    action_mask,
    encode,
    encoding_for,
    to_actions,
    to_moves,
)
from .openspiel import openspiel_bot
from .registration import DEFAULT_OPPONENTS, DEFAULT_SEAT, DEFAULT_STRICT, register_with_gymnasium
from .spiel_policy import policy_bot

__all__ = [
    "ACTIONS",
    "ENCODING_VERSION",
    "FIRST_BID",
    "OBSERVATION_FIELDS",
    "OBSERVATION_SIZE",
    "BatchEnv",
    "Step",
    "action_mask",
    "encode",
    "encoding_for",
    "env",
    "exploit",
    "gym_env",
    "openspiel_bot",
    "openspiel_game",
    "policy_bot",
    "solve",
    "to_actions",
    "to_moves",
    "vector_env",
    "write_decisions",
]

register_with_gymnasium()


def env(
    rules: Rules | None = None, render_mode: str | None = None, *, encoding: int | None = None
) -> Any:
    """Make a PettingZoo AEC environment, in which an episode is a whole game.

    Args:
        rules: The classic game for four, by default.
        render_mode: "ansi", to have `render` give a line of text.
        encoding: The version of the observations: by default, the first that fits the rules.

    Returns:
        The environment. An agent's rewards add up to its score.
    """
    import_extra("pettingzoo", "pettingzoo")
    from .pettingzoo_env import AscenseurEnv

    return AscenseurEnv(rules, render_mode, encoding)


def gym_env(
    rules: Rules | None = None,
    opponents: Any = DEFAULT_OPPONENTS,
    seat: int | str = DEFAULT_SEAT,
    strict: bool = DEFAULT_STRICT,
    *,
    encoding: int | None = None,
    render_mode: str | None = None,
    round_index: int | None = None,
) -> Any:
    """Make a Gymnasium environment for one seat at a table of bots.

    Args:
        rules: The classic game for four, by default.
        opponents: One bot for all the other seats, or a list with one for each.
        seat: The agent's seat, or "random" for a new one in each episode.
        strict: Whether an illegal action raises `IllegalMove`. Gymnasium's tools know nothing of
            masks, so by default it only forfeits the round, with a warning.
        encoding: The version of the observations: by default, the first that fits the rules.
        render_mode: "ansi", "human" or "rgb_array".
        round_index: The one round that makes an episode. By default an episode is a game.

    Returns:
        The environment. Its rewards add up to the seat's score.
    """
    import_extra("gymnasium", "pettingzoo")
    from .gymnasium_envs import SeatEnv

    return SeatEnv(rules, opponents, seat, strict, encoding, render_mode, round_index)


def vector_env(size: int, *settings: Any, **named: Any) -> Any:
    """Make many of `gym_env`'s tables as one Gymnasium `VectorEnv`, on the batch engine.

    Args:
        size: How many tables.
        *settings: As for `gym_env`.
        **named: As for `gym_env`, and `max_episode_steps`.

    Returns:
        The environment. Its episodes all end together, and the next step starts new ones.
    """
    import_extra("gymnasium", "pettingzoo")
    from .gymnasium_envs import VectorSeatEnv

    return VectorSeatEnv(size, *settings, **named)


def openspiel_game(rules: Rules | None, round_index: int = 0, *, objective: str = "points") -> Any:
    """Offer one round to OpenSpiel's algorithms.

    Args:
        rules: The game, or None for the classic one.
        round_index: Which of its rounds, from 0.
        objective: "points", or "margin" for returns that add up to zero.

    Returns:
        A `pyspiel.Game`.
    """
    import_extra("pyspiel", "openspiel")
    from .spiel_game import load

    return load(rules_or_classic(rules), round_index, objective)
