"""A view from what one seat knows, for a bot's unit tests."""

import re
from collections.abc import Iterable

from ..engine.cards import Card, Suit, as_card, as_cards, as_suit, cards_text
from ..engine.rules import Rules, rules_or_classic
from ..engine.view import View
from ..errors import BadInput, whole_number
from ..errors import shown as quoted
from ..players.positions import view_from_code
from ..storage.settings import rules_from_dict, rules_to_dict
from .advice import view_of_hand

Cards = str | Iterable[Card | str]

_FLAG = re.compile(r"--(hand|turned|trump|bids|played|place|shown)\b")


def make_view(
    *,
    hand: Cards = "",
    turned: Card | str | None = None,
    trump: Suit | str | None = None,
    bids: Iterable[int] = (),
    played: Cards = "",
    place: int | None = None,
    shown: Cards = "",
    rules: Rules | None = None,
    code: str | None = None,
) -> View:
    """Build the view of a seat that is to move, as `ascenseur advise` does from the same facts.

    Args:
        hand: Its cards, as in "AS KS 7h" or "AKxS xxH". They may include those that it has played.
        turned: The turned card. Without it or `trump`, there are no trumps.
        trump: The suit of trumps, in a round that turns no card.
        bids: The bids so far, in the order in which they were made.
        played: Everyone's cards so far this round, in order.
        place: Its place in the bidding, from 1. It is needed to play a card, or for sealed bids.
        shown: In a blind round, the others' cards in the order of bidding, in place of `hand`.
        rules: The classic game for four, by default.
        code: A position that `diagnose` or a fault printed, in place of all the above.

    Returns:
        A view to pass to a bot's `bid` or `play`.

    Raises:
        BadInput: No deal fits these facts, or it is not that seat's turn.
    """
    earlier_bids = _listed_bids(bids)
    if code is not None:
        has_cards = hand or played or shown or earlier_bids
        if has_cards or (turned, trump, place, rules) != (None, None, None, None):
            raise BadInput("a code already holds the hand, the bids and the rules; leave those out")
        return view_from_code(code)

    rules = rules_or_classic(rules)
    if trump is not None:
        rules = _with_trump(rules, trump)
    typed_hand = hand if isinstance(hand, str) else cards_text(as_cards(hand))
    try:
        return view_of_hand(
            rules,
            typed_hand,
            None if turned is None else str(as_card(turned)),
            earlier_bids,
            others=cards_text(as_cards(shown)),
            place=place,
            played=cards_text(as_cards(played)),
        )
    except BadInput as error:
        raise BadInput(_for_python(str(error))) from None


def _listed_bids(bids: Iterable[int]) -> list[int]:
    if isinstance(bids, str) or not isinstance(bids, Iterable):
        raise BadInput(f"bids must be a list of numbers, such as [1, 0], not {quoted(bids)}")
    return [whole_number("each bid", bid, 0) for bid in bids]


def _with_trump(rules: Rules, trump: Suit | str) -> Rules:
    """Give `rules` with that suit as trumps throughout, as the flag `--trump` does."""
    settings = rules_to_dict(rules)
    settings["trump"] = "none" if trump == "none" else str(as_suit(trump))
    # These two are about turned cards, and follow from the new rule.
    settings.pop("no_trump_peak", None)
    settings.pop("no_stock_trump", None)
    return rules_from_dict(settings)


def _for_python(message: str) -> str:
    """Reword a refusal that names the flags of `advise`, so that it names our arguments."""
    message = message.replace("add --blind", "use Rules(blind=True)")
    return _FLAG.sub(r"`\1`", message)
