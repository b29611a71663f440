"""The compiled twin of `engine/seeds.py`."""

import numpy as np

from ..engine import seeds
from .bits import Ints, nth_bit, popcount
from .jit import helper, kernel

# Numba turns a mix of uint64 and int64 into a float, so every operand of the mixer is unsigned.
_GAMMA, _MIX_1, _MIX_2 = map(np.uint64, (seeds.GOLDEN_GAMMA, seeds.MIX_1, seeds.MIX_2))


@helper
def draw(key: int, counter: int) -> int:
    word = np.uint64(key) + np.uint64(counter + 1) * _GAMMA
    word = (word ^ word >> np.uint64(30)) * _MIX_1
    word = (word ^ word >> np.uint64(27)) * _MIX_2
    return np.int64((word ^ word >> np.uint64(31)) >> np.uint64(1))  # type: ignore[return-value]


@helper
def fraction(drawn: int) -> float:
    """A draw as a number from 0 up to, but not including, 1."""
    return (drawn >> 10) / 9007199254740992.0


@helper
def any_bit(mask: int, drawn: int) -> int:
    """The index of one of the set bits of `mask`, each as likely as the others."""
    return nth_bit(mask, (drawn >> 7) * popcount(mask) >> 56)


def draws(keys: Ints | int, counters: Ints | int) -> Ints:
    """`draw` over arrays, which are broadcast together."""
    shape = np.broadcast(keys, counters).shape
    both = np.empty((2, *shape), np.int64)
    both[0], both[1] = keys, counters
    return _draw_each(both[0].ravel(), both[1].ravel()).reshape(shape)


@kernel
def _draw_each(keys: Ints, counters: Ints) -> Ints:
    drawn = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        drawn[row] = draw(keys[row], counters[row])
    return drawn


@helper
def any_cards(pool: int, count: int, key: int) -> int:
    """`count` cards at random from `pool`."""
    taken = 0
    for index in range(count):
        taken |= 1 << any_bit(pool ^ taken, draw(key, index))
    return taken
