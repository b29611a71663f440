"""Cards, and sets of cards as bit masks.

bit   51 ... 39 | 38 ... 26 | 25 ... 13 | 12 ... 0
      AS ... 2S | AH ... 2H | AD ... 2D | AC ... 2C
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, lru_cache

from ..errors import BadInput, shown, whole_number

FULL_DECK = 52  # cards are numbered below this, whichever of them the rules deal
SUIT_SIZE = 13


class Suit(IntEnum):
    """A suit: `CLUBS`, `DIAMONDS`, `HEARTS` or `SPADES`, which are 0 to 3.

    Every suit is truthy, so that `if view.trump:` holds for clubs too.
    """

    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    @property
    def symbol(self) -> str:
        """The suit's sign, such as ♥."""
        return "♣♦♥♠"[self]

    @classmethod
    def parse(cls, text: str) -> Suit:
        """Give the suit that `text` names, as `hearts`, `H` or `♥`, or raise `BadInput`."""
        wanted = text.strip().lower()
        for suit in cls:
            name = str(suit)
            if wanted in (name, name.removesuffix("s"), name[0], suit.symbol, "♧♢♡♤"[suit]):
                return suit
        raise BadInput(f"{shown(text)} is not a suit; write clubs, diamonds, hearts or spades")


class Rank(IntEnum):
    """A rank, from `TWO` (0) through `TEN`, `JACK`, `QUEEN` and `KING` to `ACE` (12).

    Each is truthy, the two included.
    """

    TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE = range(SUIT_SIZE)

    def __bool__(self) -> bool:
        return True


_RANK_LETTERS = "23456789TJQKA"
# Phones add U+FE0F after a suit's symbol.
_CARD = re.compile(r"(10|[2-9TJQKA])([CDHS♣♦♥♠♧♢♡♤])\ufe0f?", re.IGNORECASE | re.ASCII)


class Card(int):
    """A card, which is the int `13 * suit + rank`. Each is truthy, the two of clubs included.

    Args:
        number: The card's number, from 0 to 51.

    Attributes:
        suit: Its `Suit`.
        rank: Its `Rank`.
    """

    suit: Suit
    rank: Rank

    def __new__(cls, number: int) -> Card:
        return DECK[whole_number("a card", number, 0, FULL_DECK - 1)]

    @classmethod
    def parse(cls, text: str) -> Card:
        """Give the card that `text` names, as `QS`, `Q♠`, `10h` or `Th`, or raise `BadInput`."""
        match = _CARD.fullmatch(text.strip()) if isinstance(text, str) else None
        if not match:
            raise BadInput(
                f"{shown(text)} is not a card; write a rank (2 to 10, T, J, Q, K, A) "
                "and a suit (C, D, H, S), such as QS or 10h"
            )
        rank = _RANK_LETTERS.index(match[1].upper().replace("10", "T"))
        return DECK[SUIT_SIZE * Suit.parse(match[2]) + rank]

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return _RANK_LETTERS[self.rank] + self.suit.name[0]

    def __format__(self, spec: str) -> str:
        return format(int(self) if spec.endswith("d") else repr(self), spec)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a card cannot be changed")

    def __reduce__(self) -> tuple[type[Card], tuple[int]]:
        return Card, (int(self),)


def _new_card(number: int) -> Card:
    card = int.__new__(Card, number)
    suit, rank = divmod(number, SUIT_SIZE)
    vars(card).update(suit=Suit(suit), rank=Rank(rank))
    return card


DECK = tuple(_new_card(number) for number in range(FULL_DECK))


def as_suit(suit: int | str) -> Suit:
    """Give the `Suit` that a name or a number stands for."""
    if isinstance(suit, Suit):
        return suit
    if isinstance(suit, str):
        return Suit.parse(suit)
    if isinstance(suit, Card):
        raise BadInput(f"{suit} is a card, not a suit; write card.suit")
    return Suit(whole_number("a suit", suit, 0, len(Suit) - 1))


def as_card(card: int | str) -> Card:
    """Give the `Card` that a number or a text stands for."""
    if isinstance(card, Card):
        return card
    return Card.parse(card) if isinstance(card, str) else Card(card)


def as_cards(cards: str | Iterable[int | str]) -> tuple[Card, ...]:
    """Read cards in order, from text such as `"AS KS, 7h"` or from a collection."""
    if isinstance(cards, str):
        cards = cards.replace(",", " ").split()
    if not isinstance(cards, Iterable):
        raise BadInput(f"{shown(cards)} is not a collection of cards, such as 'AS KS 7h'")
    return tuple(as_card(card) for card in cards)


def cards_text(cards: Iterable[Card]) -> str:
    """Write cards as in `AS KS 7H`."""
    return " ".join(map(str, cards))


def mask_of(cards: Iterable[int]) -> int:
    """Give the mask of some cards, or of some bids. None may be listed twice."""
    return sum(map(_BITS.__getitem__, cards))


@lru_cache(maxsize=2**15)  # a search meets the same hands again and again
def cards_in(mask: int) -> tuple[Card, ...]:
    """List the cards of a mask, from the lowest number."""
    return (
        _of_one_suit(mask & _CLUBS)
        + _of_one_suit(mask & _DIAMONDS)
        + _of_one_suit(mask & _HEARTS)
        + _of_one_suit(mask & _SPADES)
    )


@cache  # a suit has few enough masks for all of them to be kept
def _of_one_suit(mask: int) -> tuple[Card, ...]:
    if not mask:
        return ()
    highest = int(mask).bit_length() - 1
    return (*_of_one_suit(mask ^ _BITS[highest]), DECK[highest])


_BITS = [1 << card for card in DECK]
SUIT_MASKS = [mask_of(card for card in DECK if card.suit == suit) for suit in Suit]
_CLUBS, _DIAMONDS, _HEARTS, _SPADES = SUIT_MASKS
