"""A hand as players write it: card by card, or suit by suit with `x` for any small card."""

import re
from collections.abc import Collection

from ..engine.cards import Card, Suit, as_cards
from ..engine.rules import Rules
from ..errors import BadInput, shown

_RANKS, _SUIT = r"(?P<ranks>(?:10|[2-9TJQKAX])+)", "(?P<suit>[CDHS♣♦♥♠♧♢♡♤])\ufe0f?"
_FORMS = [re.compile(form, re.I) for form in (f"{_RANKS}(?:{_SUIT})?", f"{_SUIT}:?{_RANKS}")]
_SMALL = 2, 3, 1, 4, 0, 5, 6, 7  # places from the bottom of a suit: the most ordinary first


def typed_hand(
    text: str, rules: Rules, trump: Suit | None, seen: Collection[Card]
) -> tuple[Card, ...]:
    """`AKxS`, `♠AKx` and `AS KS xS` are the same. Cards with no suit take one that is not named.

    An `x` becomes a small card that is not among those `seen` elsewhere.
    """
    joined = re.sub(r"(?<!\S)([♣♦♥♠]\ufe0f?) +", r"\1", text.replace(",", " "))  # as in "♠ AKx"
    holdings = [_holding(word) for word in joined.split()]
    named = {suit for suit, _ in holdings}
    spare = [suit for suit in Suit if suit not in named and suit != trump]
    if sum(suit is None for suit, _ in holdings) > len(spare):
        raise BadInput(f"too many suits in {shown(text)}; name them, as in AKxS QxH")
    written = [(suit or spare.pop(), ranks) for suit, ranks in holdings]
    cards = list(
        as_cards(rank + suit.symbol for suit, ranks in written for rank in ranks if rank != "X")
    )
    for suit in (suit for suit, ranks in written for rank in ranks if rank == "X"):
        of_suit = [card for card in rules.cards if card.suit == suit][:-3]  # no A, K or Q
        small = (of_suit[place] for place in _SMALL if place < len(of_suit))
        if (card := next((c for c in small if c not in cards and c not in seen), None)) is None:
            raise BadInput(f"no small card of {suit} is left for an x in {shown(text)}")
        cards.append(card)
    return tuple(cards)


def _holding(word: str) -> tuple[Suit | None, list[str]]:
    found = next(filter(None, (form.fullmatch(word) for form in _FORMS)), None)
    # With neither a suit nor an x, a lone rank is more likely a card that lacks its suit.
    if not found or not (found["suit"] or re.fullmatch(r".*x.*|(?i:10|[2-9TJQKA]){2,}", word)):
        raise BadInput(
            f"{shown(word)} is not a card; write cards as in QS or 10h, or a suit's as in AKxS, "
            "with x for a small card"
        )
    return Suit.parse(found["suit"]) if found["suit"] else None, re.findall(
        "10|.", found["ranks"].upper()
    )
