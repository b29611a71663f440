"""The PettingZoo environment, in which agents hold every seat."""

from typing import Any, ClassVar

from gymnasium import spaces
from pettingzoo import AECEnv

from ..engine.game import Game
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import unknown
from ..reporting.views import describe
from .encoding import ACTIONS, encoding_for
from .gymnasium_envs import checked_action, observation_space, observe


class AscenseurEnv(AECEnv):  # type: ignore[misc]
    """A whole game between agents. Each round's points are their rewards."""

    metadata: ClassVar = {
        "name": "ascenseur_v1",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }
    agents: list[str]
    agent_selection: str
    _game: Game
    terminations: dict[str, bool]
    _cumulative_rewards: dict[str, int]

    def __init__(self, rules: Rules | None, render_mode: str | None, encoding: int | None) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise unknown("render_mode", render_mode, ["ansi"])
        self.rules = rules_or_classic(rules)
        self.render_mode = render_mode
        self.encoding = encoding_for(self.rules, encoding)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.observation_spaces = {
            agent: observation_space(self.encoding) for agent in self.possible_agents
        }
        self.action_spaces: dict[str, Any] = {
            agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents
        }
        self._start_game(checked_seed(None), block=0)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        if seed is None:
            self._start_game(self._game.seed, self._game.block + 1)
        else:
            self._start_game(checked_seed(seed), block=0)

    def observe(self, agent: str) -> dict[str, Any]:
        return observe(self._game, self.possible_agents.index(agent), self.encoding)

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        before = self._game
        self._game = self._game.move(checked_action(self._game, action))
        self._cumulative_rewards[self.agent_selection] = 0
        self.rewards = {
            agent: self._game.totals[seat] - before.totals[seat]
            for seat, agent in enumerate(self.agents)
        }
        self.terminations = dict.fromkeys(self.agents, self._game.is_over)
        self.agent_selection = self.possible_agents[self._game.to_act or 0]
        self._accumulate_rewards()

    def render(self) -> str:
        return describe(self._game.view(self._game.to_act or 0))

    def close(self) -> None:
        pass

    def _start_game(self, seed: int, block: int) -> None:
        self._game = Game(self.rules, seed, block=block)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[self._game.to_act or 0]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
