"""The Gymnasium environments, in which an agent holds one seat at a table of bots.

`SeatEnv` is one table on the readable engine, and `VectorSeatEnv` is many on the batch engine.
"""

import textwrap
import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..analysis.values import player_for_a_game
from ..batch.player import as_moves
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine.game import Game, OneRound
from ..engine.rules import Rules, rules_or_classic
from ..engine.view import View
from ..errors import AscenseurError, BadInput, IllegalMove, as_whole, one_of, unknown, whole_number
from ..players.failures import failure_of
from ..players.game import move_among, play_on
from ..reporting.views import describe
from ..tournament.faults import fault_of
from .batch_env import CALLER, BatchEnv, Step
from .encoding import (
    ACTIONS,
    FIRST_BID,
    Encoding,
    action_mask,
    encode,
    encoding_for,
    illegal_action,
)
from .registration import DEFAULT_OPPONENTS, DEFAULT_SEAT, DEFAULT_STRICT

RENDER_MODES = ["ansi", "human", "rgb_array"]
_NO_LIMIT = -1  # on an episode's steps, as `gymnasium.make` spells it
_EPISODE_SEED_LIMIT = 2**62

Observation = dict[str, Any]


def observation_space(encoding: Encoding) -> Any:
    """Give the space of what an agent gets: an observation, and its action mask."""
    return spaces.Dict(
        observation=spaces.Box(encoding.low, encoding.high, (encoding.size,), encoding.dtype),
        action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
    )


def observe(game: Game, seat: int, encoding: Encoding) -> dict[str, Any]:
    """Give what the agent in `seat` gets."""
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
    """Give the bid or card that an action stands for, or raise `IllegalMove`."""
    seat = game.to_act
    if seat is None:
        raise AscenseurError("the game is over; call reset() first")
    scalar = action[()] if isinstance(action, np.ndarray) else action  # unwraps a 0-d array
    number = as_whole(scalar)  # None if it is not an integer
    first_action = FIRST_BID if game.round.is_bidding else 0
    move = None if number is None else number - first_action
    if move is None or move not in game.round.legal_moves:
        views = ViewBatch.from_views([game.view(seat)])
        raise illegal_action(views, action if number is None else number)
    return move


def checked_seat(seat: object, rules: Rules) -> int | None:
    """Give the agent's seat, or None if one is to be drawn for each episode."""
    if isinstance(seat, str):
        one_of("seat", seat, ["random"])
        return None
    return whole_number("seat", seat, 0, rules.players - 1)


def checked_opponents(opponents: Any, rules: Rules) -> list[Any]:
    """List a bot for each of the other seats, in their order."""
    others = rules.players - 1
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
    if len(listed) != others:
        raise BadInput(
            f"these rules need {others} opponents, not {len(listed)}; give one bot for all the "
            "other seats, or a list with one for each"
        )
    return listed


def warn_of_forfeit() -> None:
    """Warn the caller of `step` that an illegal action has cost a round."""
    warnings.warn(
        "an illegal action forfeits the round; choose among the actions that are 1 in the "
        "observation's action_mask",
        stacklevel=3,
    )


class SeatEnv(gymnasium.Env[Observation, Any]):
    """One seat at one table. `gym_env` explains the arguments."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        opponents: Any = DEFAULT_OPPONENTS,
        seat: int | str = DEFAULT_SEAT,
        strict: bool = DEFAULT_STRICT,
        encoding: int | None = None,
        render_mode: str | None = None,
        round_index: int | None = None,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.rules = rules_or_classic(rules)
        self.strict = strict
        self._given_seat = checked_seat(seat, self.rules)
        self._round_index = round_index
        if round_index is not None:
            whole_number("round_index", round_index, 0, len(self.rules.hand_sizes) - 1)
        self._opponents = checked_opponents(opponents, self.rules)
        self._take_seat(self._given_seat or 0)
        self.encoding = encoding_for(self.rules, encoding)
        self.observation_space = observation_space(self.encoding)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._game: Game | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new episode, and let the bots move until it is the agent's turn."""
        super().reset(seed=seed)
        rules = self.rules
        index = self._round_index
        seed = int(self.np_random.integers(_EPISODE_SEED_LIMIT))
        seat = self._given_seat
        if seat is None:
            seat = int(self.np_random.integers(rules.players))
        self._take_seat(seat)
        game = Game(rules, seed) if index is None else OneRound(rules, seed, index)
        self._game = play_on(game, self._players)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Make the agent's move, and let the bots move until it is its turn again."""
        game = self._started()
        info = {}
        try:
            move = checked_action(game, action)
        except IllegalMove as error:
            if self.strict:
                raise
            warn_of_forfeit()
            info["illegal"] = str(error)
            game = self._forfeit_round(game, error)
            move = min(game.round.legal_moves)
        after_move = move_among(game, move, self._players)
        self._game = play_on(after_move, self._players)
        newly_finished = self._game.rounds[len(game.rounds) :]
        reward = sum(finished.scores[self.seat] for finished in newly_finished)
        return self._observe(), float(reward), self._game.is_over, False, info

    def render(self) -> Any:
        """Show what the seat sees, in the way that `render_mode` names."""
        game = self._started()
        # A view's totals leave out its own round, which matters once the last round is over.
        view = game.view(self.seat)._replace(totals=game.totals)
        return rendered(view, self.render_mode)

    def action_masks(self) -> Any:
        """Give the mask, under the name that maskable agents look for."""
        return action_mask(self._started().view(self.seat))

    def _forfeit_round(self, game: Game, error: IllegalMove) -> Game:
        """Record the agent's illegal move in the game, which costs it the round in progress."""
        position = game.round
        fault = fault_of(failure_of(error), position.round_index, len(position.moves), self.seat)
        return game.with_faults([fault])

    def _take_seat(self, seat: int) -> None:
        self.seat = seat
        others = [other for other in range(self.rules.players) if other != seat]
        self._players = dict(zip(others, map(player_for_a_game, self._opponents), strict=True))

    def _observe(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return observe(self._started(), self.seat, self.encoding)

    def _started(self) -> Game:
        if self._game is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        return self._game


class VectorSeatEnv(VectorEnv[Observation, Any, Any]):
    """One seat at each of many tables. `vector_env` explains the arguments."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": 1,
    }

    def __init__(
        self,
        num_envs: int,
        rules: Rules | None = None,
        opponents: Any = DEFAULT_OPPONENTS,
        seat: int | str = DEFAULT_SEAT,
        strict: bool = DEFAULT_STRICT,
        *,
        encoding: int | None = None,
        round_index: int | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self.metadata = dict(self.metadata)  # Gymnasium's wrappers write to it
        self.render_mode = checked_render_mode(render_mode)
        if max_episode_steps not in (None, _NO_LIMIT):
            whole_number("max_episode_steps", max_episode_steps, 1)
        self._max_steps = max_episode_steps
        self._steps_taken = 0
        self.rules = rules_or_classic(rules)
        self.strict = strict
        self._given_seat = checked_seat(seat, self.rules)
        # The tables are built with the agent in seat 0, and `reset` moves it.
        bots_by_seat = dict(enumerate(checked_opponents(opponents, self.rules), start=1))
        self._tables = BatchEnv(
            self.rules, num_envs, bots=bots_by_seat, round_index=round_index, encoding=encoding
        )
        opponents_in_order = self._tables.lineups[0, 1:]
        self._lineup_by_agent_seat = np.array(
            [np.insert(opponents_in_order, at, CALLER) for at in range(self.rules.players)]
        )
        self.num_envs = self._tables.size
        self._step: Step | None = None
        self.single_observation_space = observation_space(self._tables.encoding)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new episode at every table."""
        if options and not np.all(options.get("reset_mask", True)):
            raise BadInput(
                "these tables are reset all together, so a reset_mask must be true for each; for "
                'tables that reset apart, use gymnasium.make_vec(..., vectorization_mode="sync")'
            )
        super().reset(seed=seed)
        self._steps_taken = 0
        self.seats = np.full(self.num_envs, self._given_seat or 0)
        if self._given_seat is None:
            self.seats = self.np_random.integers(self.rules.players, size=self.num_envs)
        self._tables.lineups = self._lineup_by_agent_seat[self.seats]
        return self._observed(self._tables.reset(seed)), {}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Make an action at each table, or start new episodes if the last step ended them."""
        if self._last_step().done or self._steps_taken == self._max_steps:
            seen, _ = self.reset()
            return seen, np.zeros(self.num_envs), self._for_all(False), self._for_all(False), {}
        rows = np.arange(self.num_envs)
        actions = as_moves(actions, self.num_envs)
        masks = self.action_masks()
        is_out_of_range = (actions < 0) | (actions >= ACTIONS)
        safe_indexes = np.where(is_out_of_range, 0, actions)
        is_illegal = is_out_of_range | ~masks[rows, safe_indexes]
        info = {}
        # If this environment is strict, `BatchEnv.step` raises `IllegalMove` below.
        if is_illegal.any() and not self.strict:
            warn_of_forfeit()
            lowest_legal = masks.argmax(axis=1)
            actions = np.where(is_illegal, lowest_legal, actions)
            self._tables.forfeits[rows, self.seats] |= is_illegal
            # Gymnasium pairs each key of a vector's info with a mask of the tables that have it.
            info = {"illegal": is_illegal, "_illegal": is_illegal}
        step = self._tables.step(actions)
        self._steps_taken += 1
        rewards = step.rewards[rows, self.seats].astype(np.float64)
        terminated = self._for_all(step.done)
        truncated = self._for_all(self._steps_taken == self._max_steps)
        return self._observed(step), rewards, terminated, truncated, info

    def _for_all(self, value: bool) -> Any:
        return np.full(self.num_envs, value)

    def render(self) -> Any:
        """Show what each table's seat sees, in the way that `render_mode` names."""
        views = unpacked(self._last_step().views)
        frames = tuple(rendered(view, self.render_mode) for view in views)
        return frames if self.render_mode in ("ansi", "rgb_array") else None

    def action_masks(self) -> Any:
        """Give the masks, under the name that maskable agents look for."""
        return self._last_step().masks

    def _last_step(self) -> Step:
        if self._step is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        return self._step

    def _observed(self, step: Step) -> Observation:
        self._step = step
        if self.render_mode == "human":
            self.render()
        return {"observation": step.observations, "action_mask": step.masks.astype(np.int8)}
