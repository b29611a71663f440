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


class Suit(IntEnum):
    """Always truthy, so that `if view.trump:` holds for clubs too."""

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
        return "♣♦♥♠"[self]

    @classmethod
    def parse(cls, text: str) -> Suit:
        """Read `hearts`, `H` or `♥`."""
        wanted = text.strip().lower()
        for suit in cls:
            if wanted in (str(suit), str(suit)[:-1], str(suit)[0], suit.symbol, "♧♢♡♤"[suit]):
                return suit
        raise BadInput(f"{shown(text)} is not a suit; write clubs, diamonds, hearts or spades")


class Rank(IntEnum):
    """Always truthy, the two included."""

    TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE = range(13)

    def __bool__(self) -> bool:
        return True


_RANK_LETTERS = "23456789TJQKA"
# Phones add U+FE0F after a suit's symbol.
_CARD = re.compile(r"(10|[2-9TJQKA])([CDHS♣♦♥♠♧♢♡♤])\ufe0f?", re.IGNORECASE | re.ASCII)


class Card(int):
    """The int `13 * suit + rank`. Always truthy, the two of clubs included."""

    suit: Suit
    rank: Rank

    def __new__(cls, number: int) -> Card:
        return DECK[whole_number("a card", number, 0, FULL_DECK - 1)]

    @classmethod
    def parse(cls, text: str) -> Card:
        """Read `QS`, `qs`, `Q♠`, `10h` or `Th`."""
        match = _CARD.fullmatch(text.strip()) if isinstance(text, str) else None
        if not match:
            raise BadInput(
                f"{shown(text)} is not a card; write a rank (2 to 10, T, J, Q, K, A) "
                "and a suit (C, D, H, S), such as QS or 10h"
            )
        rank = _RANK_LETTERS.index(match[1].upper().replace("10", "T"))
        return DECK[13 * Suit.parse(match[2]) + rank]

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
    vars(card).update(suit=Suit(number // 13), rank=Rank(number % 13))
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
    if isinstance(card, Card):
        return card
    return Card.parse(card) if isinstance(card, str) else Card(card)


def as_cards(cards: str | Iterable[int | str]) -> tuple[Card, ...]:
    """Cards from text such as `"AS KS, 7h"`, or from a collection, in the order given."""
    if isinstance(cards, str):
        cards = cards.replace(",", " ").split()
    if not isinstance(cards, Iterable):
        raise BadInput(f"{shown(cards)} is not a collection of cards, such as 'AS KS 7h'")
    return tuple(as_card(card) for card in cards)


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def mask_of(cards: Iterable[int]) -> int:
    return sum(map(_BITS.__getitem__, cards))


@lru_cache(maxsize=1 << 15)  # a search meets the same hands again and again
def cards_in(mask: int) -> tuple[Card, ...]:
    return (
        _of_one_suit(mask & _CLUBS)
        + _of_one_suit(mask & _DIAMONDS)
        + _of_one_suit(mask & _HEARTS)
        + _of_one_suit(mask & _SPADES)
    )


@cache
def _of_one_suit(mask: int) -> tuple[Card, ...]:
    top = int(mask).bit_length() - 1
    return (*_of_one_suit(mask ^ 1 << top), DECK[top]) if mask else ()


_BITS = [1 << card for card in DECK]
SUIT_MASKS = _CLUBS, _DIAMONDS, _HEARTS, _SPADES = [mask_of(DECK[13 * s :][:13]) for s in Suit]
