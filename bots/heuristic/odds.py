"""The odds of a deal, from tables: looking one up is several times as fast as working it out."""

import numpy as np

from ascenseur.botkit import FULL_DECK, Floats, helper


def _chances_of_none() -> Floats:
    unseen, held, drawn = np.ogrid[:FULL_DECK, :FULL_DECK, :26]
    each = (1 - held / np.maximum(unseen - drawn, 1)).clip(0, 1)
    table: Floats = np.concatenate(
        [np.ones((FULL_DECK, FULL_DECK, 1)), each.cumprod(axis=2)], axis=2
    )
    return table


_NONE = _chances_of_none()
_ONE_OVER = 1 / np.arange(FULL_DECK + 1).clip(min=1)


@helper
def misses(unseen: int, held: int, wanted: int) -> float:
    """The chance that `held` of the `unseen` cards include none of up to 26 `wanted` ones."""
    chance: float = _NONE[np.uint64(unseen), np.uint64(held), np.uint64(wanted)]
    return chance


@helper
def one_over(count: int) -> float:
    """1 / `count`, and 1 for no cards at all."""
    share: float = _ONE_OVER[np.uint64(count)]
    return share


@helper
def clipped(chance: float) -> float:
    return min(max(chance, 0.0), 1.0)
