"""The Gymnasium environment."""

import warnings
from typing import Any

import gymnasium

from ..engine.game import Game
from ..engine.rules import Rules, rules_or_classic
from ..errors import AscenseurError, BadInput, IllegalMove, unknown, whole_number
from ..players.failures import failure_of
from ..players.game import move_among, play_on
from ..players.loading import load_bot
from ..reporting.views import describe
from ..tournament.faults import fault_of
from .actions import ACTIONS
from .encoding import encoding_for
from .single_table import checked_action, observation_space, observe

Observation = dict[str, Any]


class SeatEnv(gymnasium.Env[Observation, Any]):
    metadata = {"render_modes": ["ansi", "human"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        opponents: Any = "heuristic",
        seat: int = 0,
        strict: bool = False,
        encoding: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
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
        self.encoding = encoding_for(self.rules, encoding)
        self.observation_space = observation_space(self.encoding)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._game: Game | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._players = {other: load_bot(bot) for other, bot in self._opponents.items()}
        self._game = play_on(Game(self.rules, int(self.np_random.integers(2**62))), self._players)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game, info = self._started(), {}
        try:
            move = checked_action(game, action)
        except IllegalMove as error:
            if self.strict:
                raise
            warnings.warn("an illegal action forfeits the round; follow action_mask", stacklevel=2)
            position, info = game.round, {"illegal": str(error)}
            fault = fault_of(
                failure_of(error), position.round_index, len(position.moves), self.seat
            )
            game, move = game.with_faults([fault]), min(position.legal_bids or position.legal_cards)
        self._game = after = play_on(move_among(game, move, self._players), self._players)
        reward = after.totals[self.seat] - game.totals[self.seat]
        return self._observe(), float(reward), after.is_over, False, info

    def render(self) -> Any:
        """What the seat sees, as a line of text: returned in "ansi" mode, printed in "human"."""
        game = self._started()
        seen = describe(game.view(self.seat))
        text = f"Round {game.round.round_index + 1}; totals {game.totals}. {seen}"
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def action_masks(self) -> Any:
        """The mask under the name that maskable agents look for."""
        return observe(self._started(), self.seat, self.encoding)["action_mask"].astype(bool)

    def _observe(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return observe(self._started(), self.seat, self.encoding)

    def _started(self) -> Game:
        if self._game is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        return self._game
