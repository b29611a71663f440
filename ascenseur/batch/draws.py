"""Keyed random numbers for kernels: the compiled twin of `engine/seeds.py`."""

import numpy as np

from ..engine import seeds
from .bits import Ints, nth_bit, popcount
from .jit import helper, kernel

# Numba turns a mix of uint64 and int64 into a float, so every operand of the mixer is unsigned.
_GAMMA = np.uint64(seeds.GOLDEN_GAMMA)
_MIX_1 = np.uint64(seeds.MIX_1)
_MIX_2 = np.uint64(seeds.MIX_2)

_FLOAT_BITS = 53  # the bits of a whole number that a float64 holds exactly
_BITS_BEYOND_A_FLOAT = seeds.KEY_BITS - _FLOAT_BITS
_FRACTIONS = 2.0**_FLOAT_BITS
_ROOM_FOR_A_COUNT = 7  # bits, so that a draw times a count of up to 64 fits an int64
_BITS_LEFT = seeds.KEY_BITS - _ROOM_FOR_A_COUNT


@helper
def draw(key: int, counter: int) -> int:
    """Give a random number, by the SplitMix64 mixer. The same arguments give the same number.

    Args:
        key: A decision's key, or an earlier draw.
        counter: Which of that key's numbers is wanted, from 0.

    Returns:
        A draw of 63 bits, for `fraction` or `any_bit`, or to use as a key.
    """
    word = np.uint64(key) + np.uint64(counter + 1) * _GAMMA
    word = (word ^ (word >> np.uint64(30))) * _MIX_1
    word = (word ^ (word >> np.uint64(27))) * _MIX_2
    word = word ^ (word >> np.uint64(31))
    return np.int64(word >> np.uint64(1))  # type: ignore[return-value]


@helper
def fraction(drawn: int) -> float:
    """Turn a draw into a real number.

    Args:
        drawn: A result of `draw`, or a decision's key.

    Returns:
        A number from 0 up to, but not including, 1.
    """
    return (drawn >> _BITS_BEYOND_A_FLOAT) / _FRACTIONS


@helper
def any_bit(mask: int, drawn: int) -> int:
    """Choose a card, or a bid, from a mask. Each is as likely as the others.

    Args:
        mask: The choices. There must be at least one.
        drawn: A result of `draw`, or a decision's key.

    Returns:
        The index of one of the set bits.
    """
    chosen = ((drawn >> _ROOM_FOR_A_COUNT) * popcount(mask)) >> _BITS_LEFT
    return nth_bit(mask, chosen)


@helper
def any_cards(pool: int, count: int, key: int) -> int:
    """Give the mask of `count` cards that are drawn at random from the mask `pool`."""
    taken = 0
    for index in range(count):
        taken |= 1 << any_bit(pool ^ taken, draw(key, index))
    return taken


def draws(keys: Ints | int, counters: Ints | int) -> Ints:
    """Apply `draw` to arrays, which are broadcast together."""
    shape = np.broadcast(keys, counters).shape
    both = np.empty((2, *shape), np.int64)
    both[0] = keys
    both[1] = counters
    return _draw_each(both[0].ravel(), both[1].ravel()).reshape(shape)


@kernel
def _draw_each(keys: Ints, counters: Ints) -> Ints:
    drawn = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        drawn[row] = draw(keys[row], counters[row])
    return drawn
