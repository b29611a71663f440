"""The rounds that have a network of their own, as the usual tables seldom or never meet them."""

from typing import Any

from ascenseur import Rules

LONG_HAND, SMALL_DECK, FEW_PLAYERS = 14, 16, 3


def is_rare(rules: Rules, hand_sizes: Any) -> Any:
    """For one hand size, or an array of them."""
    return (hand_sizes >= LONG_HAND) | (rules.deck <= SMALL_DECK and rules.players <= FEW_PLAYERS)
