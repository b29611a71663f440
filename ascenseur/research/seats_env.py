"""The Gymnasium environment for many tables at once."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..batch.player import as_moves
from ..batch.unpacking import unpacked
from ..engine.rules import Rules, rules_or_classic
from ..errors import AscenseurError, BadInput, whole_number
from .actions import ACTIONS
from .batch_env import CALLER, BatchEnv, Step
from .registration import OPPONENTS, SEAT, STRICT
from .single_table import (
    RENDER_MODES,
    checked_opponents,
    checked_render_mode,
    checked_seat,
    observation_space,
    rendered,
    warn_of_forfeit,
)

Observations = dict[str, Any]
_NO_LIMIT = -1  # as `gymnasium.make` spells it


class SeatsEnv(VectorEnv[Observations, Any, Any]):
    """All its episodes end together, and the step after that starts the next ones."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": 1,
    }

    def __init__(
        self,
        num_envs: int,
        rules: Rules | None = None,
        opponents: Any = OPPONENTS,
        seat: int | str = SEAT,
        strict: bool = STRICT,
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
        bots = dict(enumerate(checked_opponents(opponents, self.rules), 1))
        self._table = table = BatchEnv(
            self.rules, num_envs, bots=bots, round_index=round_index, encoding=encoding
        )
        others = table.lineups[0, 1:]
        self._lineups = np.array([np.insert(others, n, CALLER) for n in range(len(others) + 1)])
        self.num_envs = table.size
        self._step: Step | None = None
        self.single_observation_space = observation_space(table.encoding)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, table.size)
        self.action_space = batch_space(self.single_action_space, table.size)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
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
        self._table.lineups = self._lineups[self.seats]
        return self._observed(self._table.reset(seed)), {}

    def step(self, actions: Any) -> tuple[Observations, Any, Any, Any, dict[str, Any]]:
        if self._step is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        rows = np.arange(self.num_envs)
        no = np.zeros(self.num_envs, np.bool_)
        if self._step.done or self._steps_taken == self._max_steps:
            return self.reset()[0], np.zeros(self.num_envs), no, no.copy(), {}
        actions = as_moves(actions, self.num_envs)
        is_illegal = (actions < 0) | (actions >= ACTIONS) | ~self._masks[rows, actions % ACTIONS]
        info = {}
        if not self.strict and is_illegal.any():
            warn_of_forfeit()
            actions = np.where(is_illegal, self._masks.argmax(axis=1), actions)
            self._table.forfeits[rows, self.seats] |= is_illegal
            info = {"illegal": is_illegal, "_illegal": is_illegal}
        step = self._table.step(actions)
        rewards = step.rewards[rows, self.seats].astype(np.float64)
        self._steps_taken += 1
        is_cut_short = self._steps_taken == self._max_steps
        return self._observed(step), rewards, no | step.done, no | is_cut_short, info

    def render(self) -> Any:
        """Show what each table's seat sees, in the way that `render_mode` names."""
        if self._step is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        frames = tuple(rendered(view, self.render_mode) for view in unpacked(self._step.views))
        return frames if self.render_mode in ("ansi", "rgb_array") else None

    def action_masks(self) -> Any:
        """The masks under the name that maskable agents look for."""
        return self._masks

    def _observed(self, step: Step) -> Observations:
        self._step = step
        self._masks = step.masks
        if self.render_mode == "human":
            self.render()
        return {"observation": step.observations, "action_mask": self._masks.astype(np.int8)}
