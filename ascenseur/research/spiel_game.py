"""One of our rounds as an OpenSpiel game. Importing this registers it as "ascenseur".

Chance deals each hand in the order of bidding, lowest card first, so that no deal has two
histories, and then picks the card that sets trumps, if one does. A cut for trumps is the ace of
that suit. After that, a state is a `Round`, and knows no rule itself.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from ..analysis.exploit.strategy import checked_objective, payoffs_of
from ..engine.cards import DECK, FULL_DECK, Card, Rank, cards_text
from ..engine.round import Round
from ..engine.rules import MAX_PLAYERS, MIN_PLAYERS, Rules
from ..engine.view import View
from ..errors import BadInput, whole_number
from ..search.sampling import uniform_deals
from ..storage.settings import rules_from_dict, rules_to_dict
from .encoding import FIRST_BID, action_of, encode, encoding_for, information_state

NAME = "ascenseur"
_DEFAULTS = {"rules": "", "round_index": 0, "objective": "points"}
_SEEDS = 2**53  # as many as a float from 0 to 1 can tell apart
_ACES = tuple(card for card in DECK if card.rank == Rank.ACE)
_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)


def load(rules: Rules, round_index: int, objective: str) -> Any:
    """Load one round as an OpenSpiel game."""
    # A game's parameters cannot hold a comma, so the rules are URL-quoted.
    text = quote(json.dumps(rules_to_dict(rules), separators=(",", ":")), safe='{}[]":')
    round_index = whole_number("round_index", round_index, 0, len(rules.hand_sizes) - 1)
    given = {"rules": text, "round_index": round_index, "objective": checked_objective(objective)}
    return pyspiel.load_game(NAME, given)


def _game_type(is_zero_sum: bool) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=NAME,
        long_name="A round of Ascenseur",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=MIN_PLAYERS,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """One round of some rules, with the `parameters` that `load` writes."""

    def __init__(self, parameters: dict[str, Any] | None = None) -> None:
        given: dict[str, Any] = _DEFAULTS | (parameters or {})
        try:
            rules = rules_from_dict(json.loads(unquote(given["rules"]) or "{}"))
        except json.JSONDecodeError as error:
            raise BadInput(f"the parameter rules must be quoted JSON: {error}") from None
        index = whole_number("round_index", given["round_index"], 0, len(rules.hand_sizes) - 1)
        objective = checked_objective(given["objective"])
        size = rules.hand_sizes[index]
        is_zero_sum = objective == "margin"
        spread = rules.points_range(size)
        lowest = rules.lowest_points(size)
        information = pyspiel.GameInfo(
            num_distinct_actions=FIRST_BID + size + 1,
            max_chance_outcomes=FULL_DECK,
            num_players=rules.players,
            min_utility=-spread if is_zero_sum else lowest,
            max_utility=spread if is_zero_sum else lowest + spread,
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=rules.players * (size + 1),
        )
        super().__init__(_game_type(is_zero_sum), information, given)
        self.rules = rules
        self.round_index = index
        self.objective = objective
        self.hand_size = size
        self.order = rules.bidding_order(rules.dealer(index))
        self.trump_rule = rules.trump_in(index)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling calls `load`, so a new process imports this module and registers the game.
        return load, (self.rules, self.round_index, self.objective)

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        draws_trumps = self.trump_rule in ("turned", "cut", "dealer-card")
        return self.rules.players * self.hand_size + draws_trumps

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> _Observer | None:
        """Give the observer of a seat's whole view. OpenSpiel takes None to mean a kind we lack."""
        wants_a_view = not isinstance(kind, pyspiel.IIGObservationType) or (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if parameters:
            raise BadInput("this game's observations take no parameters")
        return _Observer(self.rules) if wants_a_view else None

    def state_behind(self, view: View, seed: int) -> SpielState:
        """Sample a state uniformly from those that fit `view`, even if another seat dealt it."""
        position = Round.from_view(view, uniform_deals(view, 1, seed)[0])
        order = view.rules.bidding_order(view.dealer)
        hands = position.start.hands
        moves = list(position.moves)
        rng = np.random.default_rng(seed)
        for place, seat in enumerate(order[: len(moves)]):
            if view.bids[seat] is None:  # a sealed bid, which the view hides, so invent it
                moves[place] = int(rng.integers(self.hand_size + 1))
        cards = [card for seat in order for card in sorted(hands[seat])]
        if self.trump_rule == "cut":
            cards += [ace for ace in _ACES if ace.suit == view.trump]
        elif view.turned:
            cards.append(view.turned)
        return self._after(map(action_of, [*cards, *moves]))

    def _after(self, actions: Iterable[int]) -> SpielState:
        state = self.new_initial_state()
        for action in actions:
            state.apply_action(action)
        return state


class _Progress(NamedTuple):
    dealt: tuple[Card, ...] = ()
    position: Round | None = None  # once the deal is over

    def __deepcopy__(self, memo: object) -> _Progress:
        return self  # it is immutable, so OpenSpiel's clones of a state can share it


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A state of a `SpielGame`: part of a deal, and then a `Round`."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._progress = _Progress()

    @property
    def position(self) -> Round | None:
        """The round so far, or None during the deal."""
        return self._progress.position

    def current_player(self) -> int:
        position = self._progress.position
        if position is None:
            return _CHANCE
        return _TERMINAL if position.to_act is None else position.to_act

    def is_terminal(self) -> bool:
        return self.current_player() == _TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        game = self.get_game()
        dealt = self._progress.dealt
        left = [int(card) for card in game.rules.cards if card not in dealt]
        if len(dealt) == game.rules.players * game.hand_size:
            dealers_hand = _hand_of(game, dealt, game.rules.dealer(game.round_index))
            pile = {"turned": left, "cut": _ACES, "dealer-card": dealers_hand}[game.trump_rule]
            return [(int(card), 1 / len(pile)) for card in pile]
        held = len(dealt) % game.hand_size
        if held:
            left = [card for card in left if card > dealt[-1]]
        # A card comes next if it is the lowest of those that the hand has yet to get.
        due = game.hand_size - held
        all_ways = math.comb(len(left), due)
        outcomes = []
        for place, card in enumerate(left[: len(left) - due + 1]):
            higher_cards = len(left) - place - 1
            outcomes.append((card, math.comb(higher_cards, due - 1) / all_ways))
        return outcomes

    def _legal_actions(self, player: int) -> list[int]:
        return list(map(action_of, self.position.legal_moves if self.position else ()))

    def _apply_action(self, action: int) -> None:
        dealt, position = self._progress
        if position:
            move = action - FIRST_BID if position.is_bidding else action
            self._progress = _Progress(dealt, position.move(move))
            return
        if action not in dict(self.chance_outcomes()):
            raise BadInput(f"chance cannot deal {action} now: each hand comes lowest card first")
        game = self.get_game()
        dealt = (*dealt, DECK[action])
        if len(dealt) == game.max_chance_nodes_in_history():
            rules = game.rules
            index = game.round_index
            hands = [_hand_of(game, dealt, seat) for seat in range(rules.players)]
            turned = dealt[-1] if game.trump_rule in ("turned", "dealer-card") else None
            trump = dealt[-1].suit if game.trump_rule == "cut" else rules.fixed_trump(index)
            position = Round.from_hands(
                rules, hands, rules.dealer(index), turned, trump, round_index=index
            )
        self._progress = _Progress(dealt, position)

    def _action_to_string(self, player: int, action: int) -> str:
        return str(DECK[action]) if action < FIRST_BID else f"bid {action - FIRST_BID}"

    def returns(self) -> list[float]:
        game = self.get_game()
        scores = self.position.scores if self.position else [0] * game.rules.players
        payoffs: list[float] = payoffs_of(scores, game.objective).tolist()
        return payoffs

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> SpielState:
        """Draw a state that `player` cannot tell from this. The stock is dealt again too."""
        if not self.position:
            raise BadInput("a state can be resampled only once the cards are dealt")
        view = self.position.view(player)
        seed = int(sampler() * _SEEDS)
        state: SpielState = self.get_game().state_behind(view, seed)
        return state

    def __str__(self) -> str:
        return str(self.position or f"Dealing: {cards_text(self._progress.dealt)}")


def _hand_of(game: SpielGame, dealt: tuple[Card, ...], seat: int) -> tuple[Card, ...]:
    first = game.order.index(seat) * game.hand_size
    return dealt[first : first + game.hand_size]


class _Observer:
    """Gives a seat's view, as numbers or as text. Nobody looks at a card until the deal is over.

    A view forgets nothing, so it is both the observation and the information state.
    """

    def __init__(self, rules: Rules) -> None:
        encoding = encoding_for(rules)
        self.tensor = np.zeros(encoding.size, np.float32)
        self.dict = {name: self.tensor[part] for name, part in encoding.fields.items()}

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = encode(state.position.view(player)) if state.position else 0

    def string_from(self, state: SpielState, player: int) -> str:
        return information_state(state.position.view(player)) if state.position else "dealing"


pyspiel.register_game(_game_type(is_zero_sum=False), SpielGame)
