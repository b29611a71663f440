"""Environments, observations and data sets for strategy research."""

from typing import Any

from ..engine.rules import Rules, rules_or_classic
from ..errors import import_extra
from ..search.solver import solve
from .actions import ACTIONS, FIRST_BID, action_mask, to_actions, to_moves
from .batch_env import BatchEnv, Step
from .datasets import write_decisions
from .encoding import ENCODING_VERSION, OBSERVATION_FIELDS, OBSERVATION_SIZE, encode, encoding_for
from .exploitation import exploit
from .openspiel import openspiel_bot
from .registration import OPPONENTS, SEAT, STRICT, register_with_gymnasium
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
    """A PettingZoo AEC environment in which an episode is a whole game."""
    import_extra("pettingzoo", "pettingzoo")
    from .aec_env import AscenseurEnv

    return AscenseurEnv(rules, render_mode, encoding)


def gym_env(
    rules: Rules | None = None,
    opponents: Any = OPPONENTS,
    seat: int | str = SEAT,
    strict: bool = STRICT,
    *,
    encoding: int | None = None,
    render_mode: str | None = None,
    round_index: int | None = None,
) -> Any:
    """A Gymnasium environment for one seat, with the bot `opponents`, or a list, in the others.

    `seat` may be "random", for a new one in each episode. An episode is a game, or only the round
    numbered `round_index`.

    An illegal action raises `IllegalMove` if `strict`. Otherwise, since Gymnasium's tools know
    nothing of masks, it is a fault as in a tournament, with a warning.
    """
    import_extra("gymnasium", "pettingzoo")
    from .seat_env import SeatEnv

    return SeatEnv(rules, opponents, seat, strict, encoding, render_mode, round_index)


def vector_env(size: int, *settings: Any, **named: Any) -> Any:
    """`size` of `gym_env`'s tables as one Gymnasium `VectorEnv`, on the batch engine.

    It takes `gym_env`'s other arguments, and `max_episode_steps`.
    """
    import_extra("gymnasium", "pettingzoo")
    from .seats_env import SeatsEnv

    return SeatsEnv(size, *settings, **named)


def openspiel_game(rules: Rules | None, round_index: int = 0, *, objective: str = "points") -> Any:
    """That round as a `pyspiel.Game`. With `objective="margin"`, its returns add up to zero."""
    import_extra("pyspiel", "openspiel")
    from .spiel_game import load

    return load(rules_or_classic(rules), round_index, objective)
