"""OpenSpiel's bots at this table. They are given a state built from the view alone.

A state must place every card, so its hidden cards are invented. OpenSpiel's own resampling only
shuffles them among the opponents, and so takes the invented stock as fact. A bot that searches is
therefore given our sampler, and one that cannot take it is refused.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from typing import Any

from ..engine import seeds
from ..engine.cards import DECK, Card, Suit
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, import_extra
from ..search.sampling import uniform_deals

# OpenSpiel numbers a card 4 * rank + suit, with the suits in this order, and a bid 52 + bid.
_SUIT_ORDER = (Suit.CLUBS, Suit.DIAMONDS, Suit.SPADES, Suit.HEARTS)
_ACTION_OF = {card: len(Suit) * card.rank + _SUIT_ORDER.index(card.suit) for card in DECK}
_CARD_OF = {action: card for card, action in _ACTION_OF.items()}
_FIRST_BID = 52
_DEALS_AT_ONCE = 256
_SEED_LIMIT = 2**31  # OpenSpiel's seeds are C ints
_WHAT_WORKS = (
    "use open_spiel.python.algorithms.ismcts.ISMCTSBot, which is given a fair sampler, or the "
    "built-in bot ismcts"
)

MakeBot = Callable[[Any, int, int], Any]


def openspiel_bot(make: MakeBot, rules: Rules) -> Callable[[], "OpenSpielBot"]:
    """Seat a bot that was written for OpenSpiel's `oh_hell`.

    Args:
        make: Called as `make(game, seat, seed)` at each decision, to give an OpenSpiel bot.
        rules: The rules that the bot will play under.

    Returns:
        A bot, which can go wherever a spec can.

    Raises:
        BadInput: OpenSpiel cannot express the rules, or the bot would trust invented cards.
    """
    for size in set(rules.hand_sizes):
        game_of(rules, size)  # raises if OpenSpiel cannot play such a round
    for index, size in enumerate(rules.hand_sizes):
        if not rules.turns_card(index):
            raise BadInput(
                f"OpenSpiel turns a card for trumps in every round, but round {index + 1} ({size} "
                "cards) has none; use trump='turned', no_trump_peak=False and hands that "
                "leave a card to turn"
            )
    smallest = min(rules.hand_sizes)
    seat = seed = 0
    trial_bot = make(game_of(rules, smallest), seat, seed)
    _refuse_if_misled(trial_bot, rules, smallest)
    return partial(OpenSpielBot, make)


class OpenSpielBot:
    """A player that asks a new OpenSpiel bot for each of its moves."""

    repeatable = False  # OpenSpiel's searches use generators that no seed reaches

    def __init__(self, make: MakeBot) -> None:
        self._make = make

    def bid(self, view: View) -> int:
        return self._action(view) - _FIRST_BID

    def play(self, view: View) -> Card:
        return _CARD_OF[self._action(view)]

    def _action(self, view: View) -> int:
        """Ask the bot, in a state whose hidden cards are one sample and not the real ones."""
        states = _sampled_states(view)
        state = next(states)
        bot = self._make(state.get_game(), view.seat, view.key % _SEED_LIMIT)
        _refuse_if_misled(bot, view.rules, view.hand_size)
        for part in _parts_of(bot):
            if hasattr(part, "set_resampler"):
                part.set_resampler(lambda *_: next(states))
        return int(bot.step(state))


def _sampled_states(view: View) -> Iterator[Any]:
    """Yield states without end, each with new hands for the others and a new stock."""
    for batch in count():
        deals = _DEALS_AT_ONCE if batch else 1  # a bot that does not search needs only one
        for hands in uniform_deals(view, deals, seeds.draw(view.key, batch)):
            yield state_of(Round.from_view(view, hands))


def _parts_of(bot: Any) -> list[Any]:
    """List the bot and its attributes, as it may be a wrapper around the one that searches."""
    return [bot, *getattr(bot, "__dict__", {}).values()]


def _refuse_if_misled(bot: Any, rules: Rules, hand_size: int) -> None:
    """Refuse a bot whose search would take a state's invented cards for the real ones."""
    pyspiel = import_extra("pyspiel", "openspiel")
    mcts = import_extra("open_spiel.python.algorithms.mcts", "openspiel")
    has_stock = hand_size * rules.players + 1 < len(rules.cards)
    for part in _parts_of(bot):
        if isinstance(part, pyspiel.MCTSBot | mcts.MCTSBot):
            raise BadInput(
                "MCTSBot needs to see every hand, so it would search one invented deal as if it "
                f"were real; {_WHAT_WORKS}"
            )
        if has_stock and isinstance(part, pyspiel.ISMCTSBot):
            raise BadInput(
                "pyspiel.ISMCTSBot never redeals the stock (the cards left over), so it would "
                f"trust an invented one; {_WHAT_WORKS}"
            )


@cache
def game_of(rules: Rules, hand_size: int) -> Any:
    """Give OpenSpiel's game for one round, or raise `BadInput` if it cannot play that."""
    if rules.variations:
        name, value = next(iter(rules.variations.items()))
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
    """Give the OpenSpiel state of a position, hidden cards and all."""
    if position.turned is None:
        raise BadInput("OpenSpiel cannot play a round without a turned card")
    state = game_of(position.rules, position.hand_size).new_initial_state()
    dealt = [card for one_each in zip(*position.start.hands, strict=True) for card in one_each]
    chance_actions = [
        position.hand_size,
        position.dealer,
        *map(action_of, [*dealt, position.turned]),
    ]
    for action in [*chance_actions, *map(action_of, position.moves)]:
        state.apply_action(action)
    return state


def action_of(move: int) -> int:
    """Give OpenSpiel's action for a bid or a `Card`."""
    return _ACTION_OF[move] if isinstance(move, Card) else _FIRST_BID + move


def move_of(action: int) -> int:
    """Give the bid or the `Card` for one of OpenSpiel's actions."""
    return _CARD_OF[action] if action < _FIRST_BID else action - _FIRST_BID
