"""The Gymnasium environment."""

import warnings
from typing import Any

import attrs
import gymnasium

from ..engine.rules import Rules, rules_or_classic
from ..errors import AscenseurError, BadInput, IllegalMove, whole_number
from ..players.loading import load_bot
from .encoding import ACTIONS
from .episode import Episode, observation_space

Observation = dict[str, Any]


class SeatEnv(gymnasium.Env[Observation, Any]):
    def __init__(self, rules: Rules | None, opponents: Any, seat: int, strict: bool) -> None:
        self.rules, self.strict = rules_or_classic(rules), strict
        self.seat = whole_number("seat", seat, 0, self.rules.players - 1)
        others = [other for other in range(self.rules.players) if other != self.seat]
        listed = (
            list(opponents) if isinstance(opponents, list | tuple) else [opponents] * len(others)
        )
        if len(listed) != len(others):
            raise BadInput(f"these rules need {len(others)} opponents, not {len(listed)}")
        self._opponents = dict(zip(others, listed, strict=True))
        self._players = {other: load_bot(bot) for other, bot in self._opponents.items()}
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._episode: Episode | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = Episode(self.rules, int(self.np_random.integers(2**62)), 0)
        self._players = {other: load_bot(bot) for other, bot in self._opponents.items()}
        self._play_until_turn(self._episode, None)
        return self._episode.observe(self.seat), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode, info = self._started(), {}
        try:
            move = episode.move_of(action)
        except IllegalMove as error:
            if self.strict:
                raise
            warnings.warn("an illegal action forfeits the round; follow action_mask", stacklevel=2)
            position, info = episode.position, {"illegal": str(error)}
            episode.position = attrs.evolve(position, forfeits=frozenset([self.seat]))
            move = min(position.legal_bids or position.legal_cards)
        reward = self._play_until_turn(episode, move)
        return episode.observe(self.seat), float(reward), episode.position.is_over, False, info

    def action_masks(self) -> Any:
        """The mask under the name that maskable agents look for."""
        return self._started().observe(self.seat)["action_mask"].astype(bool)

    def _started(self) -> Episode:
        if self._episode is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        return self._episode

    def _play_until_turn(self, episode: Episode, move: int | None) -> int:
        reward = 0
        while (seat := episode.position.to_act) is not None and (
            move is not None or seat != self.seat
        ):
            if move is None:
                view, player = episode.view(seat), self._players[seat]
                move = player.bid(view) if view.legal_bids else player.play(view)
            if finished := episode.make(move):
                reward += finished.scores[self.seat]
                for other, player in self._players.items():
                    if hasattr(player, "round_over"):
                        player.round_over(finished.view(other, episode.seed))
            move = None
        return reward
