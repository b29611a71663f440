"""The Gymnasium environment."""

from typing import Any

import gymnasium

from ..engine.game import Game, OneRound
from ..engine.rules import Rules, rules_or_classic
from ..errors import AscenseurError, IllegalMove, whole_number
from ..players.failures import failure_of
from ..players.game import move_among, play_on
from ..tournament.faults import fault_of
from .actions import ACTIONS, action_mask
from .encoding import encoding_for
from .registration import OPPONENTS, SEAT, STRICT
from .searching import player_for_a_game
from .single_table import (
    RENDER_MODES,
    checked_action,
    checked_opponents,
    checked_render_mode,
    checked_seat,
    observation_space,
    observe,
    rendered,
    warn_of_forfeit,
)

Observation = dict[str, Any]


class SeatEnv(gymnasium.Env[Observation, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | None = None,
        opponents: Any = OPPONENTS,
        seat: int | str = SEAT,
        strict: bool = STRICT,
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
        super().reset(seed=seed)
        rules = self.rules
        index = self._round_index
        seed = int(self.np_random.integers(2**62))
        is_drawn = self._given_seat is None
        self._take_seat(int(self.np_random.integers(rules.players)) if is_drawn else self.seat)
        game = Game(rules, seed) if index is None else OneRound(rules, seed, index)
        self._game = play_on(game, self._players)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game = self._started()
        info = {}
        try:
            move = checked_action(game, action)
        except IllegalMove as error:
            if self.strict:
                raise
            warn_of_forfeit()
            position = game.round
            info = {"illegal": str(error)}
            fault = fault_of(
                failure_of(error), position.round_index, len(position.moves), self.seat
            )
            game = game.with_faults([fault])
            move = min(position.legal_moves)
        self._game = after = play_on(move_among(game, move, self._players), self._players)
        reward = sum(each.scores[self.seat] for each in after.rounds[len(game.rounds) :])
        return self._observe(), float(reward), after.is_over, False, info

    def render(self) -> Any:
        """Show what the seat sees, in the way that `render_mode` names."""
        game = self._started()
        return rendered(game.view(self.seat)._replace(totals=game.totals), self.render_mode)

    def action_masks(self) -> Any:
        """The mask under the name that maskable agents look for."""
        return action_mask(self._started().view(self.seat))

    def _take_seat(self, seat: int) -> None:
        self.seat, others = seat, (other for other in range(self.rules.players) if other != seat)
        self._players = dict(zip(others, map(player_for_a_game, self._opponents), strict=True))

    def _observe(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return observe(self._started(), self.seat, self.encoding)

    def _started(self) -> Game:
        if self._game is None:
            raise AscenseurError("no episode is in progress; call reset() first")
        return self._game
