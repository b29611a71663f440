"""The PettingZoo environment."""

from typing import Any, ClassVar

from gymnasium import spaces
from pettingzoo import AECEnv

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import unknown
from ..reporting.views import describe
from .encoding import ACTIONS
from .episode import Episode, observation_space


class AscenseurEnv(AECEnv):  # type: ignore[misc]
    """Each round's points are its rewards, so an agent's rewards add up to its score."""

    metadata: ClassVar = {
        "name": "ascenseur_v1",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }
    agent_selection: str
    terminations: dict[str, bool]
    _cumulative_rewards: dict[str, int]

    def __init__(self, rules: Rules | None, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise unknown("render_mode", render_mode, ["ansi"])
        self.rules, self.render_mode = rules_or_classic(rules), render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.observation_spaces = {agent: observation_space() for agent in self.possible_agents}
        self.action_spaces: dict[str, Any] = {
            a: spaces.Discrete(ACTIONS) for a in self.possible_agents
        }
        self._begin(checked_seed(None), 0)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        if seed is None:
            self._begin(self._episode.seed, self._episode.block + 1)
        else:
            self._begin(checked_seed(seed), 0)

    def observe(self, agent: str) -> dict[str, Any]:
        return self._episode.observe(self.possible_agents.index(agent))

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        finished = self._episode.make(self._episode.move_of(action))
        self._cumulative_rewards[self.agent_selection] = 0
        self.rewards = dict(
            zip(self.agents, finished.scores if finished else [0] * 7, strict=False)
        )
        self.terminations = dict.fromkeys(self.agents, self._episode.position.is_over)
        self.agent_selection = self.possible_agents[self._episode.position.to_act or 0]
        self._accumulate_rewards()

    def render(self) -> str:
        return describe(self._episode.view(self._episode.position.to_act or 0))

    def close(self) -> None:
        pass

    def _begin(self, seed: int, block: int) -> None:
        self._episode = Episode(self.rules, seed, block)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
