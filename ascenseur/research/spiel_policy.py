"""A policy that OpenSpiel computed for one of our rounds, as a bot."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.player import BatchBot
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.cards import FULL_DECK
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, import_extra, shown
from .encoding import action_of, information_state

Chances = Callable[[View], dict[int, float]]  # by action

_FLOAT_BITS = 53


def policy_bot(policy: Any, game: Any = None) -> Callable[[], "PolicyBot"]:
    """Make a bot that draws its moves from a policy that OpenSpiel computed.

    Args:
        policy: A policy for a game from `openspiel_game`, such as `solver.average_policy()`.
        game: That game. It is needed only for OpenSpiel's C++ policies, which do not store it.

    Returns:
        A bot for any round that is like that game's.

    Raises:
        BadInput: That is no policy, or it is for some other game.
    """
    pyspiel = import_extra("pyspiel", "openspiel")
    from .spiel_game import SpielGame

    if not hasattr(policy, "action_probabilities"):
        raise BadInput(f"expected a policy, such as solver.average_policy(), not {shown(policy)}")
    game = getattr(policy, "game", None) if game is None else game
    if not isinstance(game, SpielGame):
        raise BadInput("policy_bot(policy, game) needs a game from openspiel_game")
    # A table travels to the bot's process as plain data, which needs no OpenSpiel there.
    chances: Chances = partial(_ask_policy, policy, game)
    if isinstance(policy, pyspiel.TabularPolicy) or hasattr(policy, "to_dict"):
        rows = policy.to_dict() if hasattr(policy, "to_dict") else policy.policy_table()
        table = {name: _without_zeros(row) for name, row in rows.items()}
        chances = partial(_from_table, table)
    return partial(PolicyBot, chances, game.rules, game.round_index)


class PolicyBot(BatchBot):
    """A player that draws each move by its `chances`, in rounds like one of `rules`."""

    skips_forced_moves = True

    def __init__(self, chances: Chances, rules: Rules, round_index: int) -> None:
        self._chances = chances
        self._rules = rules
        self._round_index = round_index

    def act(self, views: ViewBatch) -> Ints:
        """Draw a move for each row, from that row's key."""
        running_totals = self.move_chances(views).cumsum(axis=1)
        draws = [seeds.draw(key, 0) >> (seeds.KEY_BITS - _FLOAT_BITS) for key in views.key.tolist()]
        fractions = np.array(draws) / 2**_FLOAT_BITS
        targets = fractions[:, None] * running_totals[:, -1:]
        moves: Ints = (running_totals <= targets).sum(axis=1)
        return moves

    def move_chances(self, views: ViewBatch) -> Floats:
        """Give each `[row, move]` its chance, which is uniform where the policy has no entry."""
        for index in np.unique(views.round_index).tolist():
            if _round_signature(views.rules, index) != _round_signature(
                self._rules, self._round_index
            ):
                raise BadInput(
                    f"this policy was computed for round {self._round_index + 1} of a game with "
                    f"{self._rules}; it cannot play round {index + 1} of one with {views.rules}, "
                    "which is not like it"
                )
        chances = np.zeros((len(views), FULL_DECK))
        for row, view in zip(chances, unpacked(views), strict=True):
            moves = list(view.legal_bids or view.legal_cards)
            stated = self._chances(view) if len(moves) > 1 else {}
            weights = np.array([stated.get(action_of(move), 0.0) for move in moves])
            row[moves] = weights / weights.sum() if weights.any() else 1 / len(moves)
        return chances


def _without_zeros(row: Iterable[tuple[int, float]]) -> dict[int, float]:
    return {action: float(chance) for action, chance in row if chance}


def _from_table(table: dict[str, dict[int, float]], view: View) -> dict[int, float]:
    return table.get(information_state(view), {})


def _ask_policy(policy: Any, game: Any, view: View) -> dict[int, float]:
    """Ask the policy, in a state whose hidden cards are one sample and not the real ones."""
    return dict(policy.action_probabilities(game.state_behind(view, view.key)))


def _round_signature(rules: Rules, round_index: int) -> tuple[Any, ...]:
    """Give all that decides what a round's views and moves can be."""
    size = rules.hand_sizes[round_index]
    trumps = rules.trump_in(round_index)
    return rules.players, rules.variations, size, trumps, size >= rules.hook_from
