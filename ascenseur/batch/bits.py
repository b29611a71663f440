"""Named bit tricks on int64 words, all free of branches so that loops over them vectorise."""

from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from .jit import helper

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Number = TypeVar("Number", int, float)

ALL_CARDS = (1 << 52) - 1
ONE_SUIT = (1 << 13) - 1


def popcount(mask: int) -> int:
    return int(mask).bit_count()


def lowest_bit(mask: int) -> int:
    """The index of the lowest set bit."""
    return popcount((mask & -mask) - 1)


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(typing_context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, sig, args: builder.ctpop(args[0])


overload(popcount, strict=False)(lambda mask: lambda mask: _population_count(mask))
helper(lowest_bit)


@helper
def pick(condition: bool, if_true: Number, if_false: Number) -> Number:
    """A choice between two values that are already worked out, so it compiles to a select."""
    return if_true if condition else if_false


@helper
def nth_bit(mask: int, n: int) -> int:
    """The index of the set bit that has `n` set bits below it, by bisection."""
    index = 0
    for level in range(6):
        trial = index + (32 >> level)
        index = pick(popcount(mask & ((1 << trial) - 1)) <= n, trial, index)
    return index


@helper
def suit_of(card: int) -> int:
    return card * 79 >> 10  # card // 13, for any card


@helper
def suit_mask(suit: int) -> int:
    """Every card of `suit`; none for suit −1."""
    return pick(suit >= 0, ONE_SUIT << 13 * (suit & 3), 0)


@helper
def above(card: int) -> int:
    """Every bit above `card`, whatever the suit."""
    return -2 << (card & 63)


@helper
def byte(word: int, index: int) -> int:
    """One of the eight signed bytes of a word."""
    return word << 56 - 8 * index >> 56


@helper
def in_byte(value: int, index: int) -> int:
    """A word that holds `value` in one byte and zero in the others."""
    return (value & 255) << 8 * index


def bit_matrix(masks: Ints, width: int = 52) -> NDArray[np.bool_]:
    """Masks as `bool[rows, width]`."""
    as_bytes = np.ascontiguousarray(masks)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=width, bitorder="little").view(np.bool_)
