"""OpenSpiel's bots at this table. They are given a state built from the view alone."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..engine.cards import DECK, Card, Suit
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, import_extra
from ..search.sampling import uniform_deals

# OpenSpiel numbers a card 4 * rank + suit, with the suits in this order, and a bid 52 + bid.
_SUIT_ORDER = (Suit.CLUBS, Suit.DIAMONDS, Suit.SPADES, Suit.HEARTS)
_ACTION_OF = {card: 4 * card.rank + _SUIT_ORDER.index(card.suit) for card in DECK}
_CARD_OF = {action: card for card, action in _ACTION_OF.items()}
_FIRST_BID = 52

MakeBot = Callable[[Any, int, int], Any]


def openspiel_bot(make: MakeBot, rules: Rules) -> Callable[[], "OpenSpielBot"]:
    """A bot that asks `make(game, seat, seed)` for an OpenSpiel bot at each decision.

    Rules that OpenSpiel cannot express are refused here, before any play.
    """
    for size in set(rules.hand_sizes):
        game_of(rules, size)
    for index, size in enumerate(rules.hand_sizes):
        if not rules.turns_card(index):
            raise BadInput(
                f"OpenSpiel turns a card for trumps in every round, but round {index + 1} ({size} "
                "cards) has none; use trump='turned', no_trump_peak=False and hands that "
                "leave a stock"
            )
    return partial(OpenSpielBot, make)


class OpenSpielBot:
    repeatable = False  # OpenSpiel resamples hidden cards with a generator that no seed reaches

    def __init__(self, make: MakeBot) -> None:
        self._make = make

    def bid(self, view: View) -> int:
        return self._action(view) - _FIRST_BID

    def play(self, view: View) -> Card:
        return _CARD_OF[self._action(view)]

    def _action(self, view: View) -> int:
        """The hidden cards of the state are one sample, which tells nothing of the real ones."""
        state = state_of(Round.from_view(view, uniform_deals(view, 1, view.key)[0]))
        return int(self._make(state.get_game(), view.seat, view.key % 2**31).step(state))


@cache
def game_of(rules: Rules, hand_size: int) -> Any:
    for name, value in rules.variations.items():
        raise BadInput(f"OpenSpiel cannot play {name}={value!r}")
    if not 3 <= rules.players <= 7:
        raise BadInput(f"OpenSpiel seats 3 to 7 players, not {rules.players}")
    if rules.scoring not in ("tricks", "penalty"):
        raise BadInput("OpenSpiel can only score as scoring='tricks' or scoring='penalty' do")
    if hand_size < rules.hook_from:
        raise BadInput("OpenSpiel applies the hook in every round; use hook=True")
    if hand_size * rules.players >= len(rules.cards):
        raise BadInput(f"OpenSpiel needs a card to turn, and hands of {hand_size} leave none")
    settings = {
        "players": rules.players,
        "num_tricks_fixed": hand_size,
        "off_bid_penalty": rules.scoring == "penalty",
    }
    return import_extra("pyspiel", "openspiel").load_game("oh_hell", settings)


def state_of(position: Round) -> Any:
    """The OpenSpiel state of a position, hidden cards and all."""
    if position.turned is None:
        raise BadInput("OpenSpiel cannot play a round without a turned card")
    state = game_of(position.rules, position.hand_size).new_initial_state()
    dealt = [card for one_each in zip(*position.start.hands, strict=True) for card in one_each]
    chances = [position.hand_size, position.dealer, *map(action_of, [*dealt, position.turned])]
    for action in [*chances, *map(action_of, position.moves)]:
        state.apply_action(action)
    return state


def action_of(move: int) -> int:
    return _ACTION_OF[move] if isinstance(move, Card) else _FIRST_BID + move


def move_of(action: int) -> int:
    return _CARD_OF[action] if action < _FIRST_BID else action - _FIRST_BID
