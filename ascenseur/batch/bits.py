"""Named operations on int64 words: masks of cards, and small numbers packed in bytes.

All are free of branches, so that loops over them vectorise. All but `nth_bit` also work on lanes,
which are SIMD vectors of sixteen numbers (see `simd/lanes.py`).
The body of an `@instruction` runs only in Python, where it must wrap to 64 bits by hand.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.extending import overload
from numpy import ndarray
from numpy.typing import NDArray

from ..engine.cards import FULL_DECK, SUIT_SIZE, Suit
from .jit import helper
from .numba_internals import target
from .simd import instructions
from .simd.instructions import WHOLE, alike, instruction
from .simd.lanes import as_lanes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Number = TypeVar("Number", int, float)

SUIT_COUNT = len(Suit)
ONE_SUIT = (1 << SUIT_SIZE) - 1
BYTE_BITS = 8
WORD_BYTES = 8
BYTE_MASK = 0xFF

# Code without branches also works on the −1 that means no card or no suit, and then discards the
# result. These masks keep such a value in range meanwhile.
SAFE_CARD = 63
SAFE_SUIT = 3

_WORD_MASK = 2**64 - 1
_WORD_SIGN = 2**63
_BYTE_SIGN = 0x80
_SLOW_AT_PDEP = ("bdver4", "znver1", "znver2")  # these run x86's PDEP instruction in microcode


def _in_each_lane(function: Callable[..., int], *arguments: Any) -> int:
    results = [function(*lane) for lane in np.broadcast(*arguments)]
    lanes: int = as_lanes(np.array(results, np.int64))
    return lanes


@instruction(ir.IRBuilder.select, instructions.types_of_select)
def pick(condition: bool, if_true: Number, if_false: Number) -> Number:
    """Choose between two values that are already worked out. Unlike `if`, this never branches."""
    if (
        isinstance(condition, ndarray)
        or isinstance(if_true, ndarray)
        or isinstance(if_false, ndarray)
    ):
        return cast(Number, as_lanes(np.where(condition, if_true, if_false)))
    return if_true if condition else if_false


# Bits.


@instruction(instructions.generate_popcount, alike(WHOLE))
def popcount(mask: int) -> int:
    """Count the cards, or the bids, in a mask.

    Args:
        mask: Any 64 bits.

    Returns:
        How many are set.
    """
    if isinstance(mask, ndarray):
        return _in_each_lane(popcount, mask)
    return (int(mask) & _WORD_MASK).bit_count()


@instruction(instructions.generate_lowest_bit, alike(WHOLE))
def lowest_bit(mask: int) -> int:
    """Find the lowest card, or the lowest bid, in a mask.

    Args:
        mask: Any 64 bits.

    Returns:
        The index of the lowest that is set, or 64 if none is.
    """
    lowest = mask & -mask
    return popcount(lowest - 1)


def nth_bit(mask: int, n: int) -> int:
    """Give the index of the set bit that has `n` set bits below it, by bisection."""
    index = 0
    for halvings in range(6):
        trial = index + (32 >> halvings)
        below_trial = mask & ((1 << trial) - 1)
        index = pick(popcount(below_trial) <= n, trial, index)
    return index


@instruction(instructions.generate_deposit, alike(WHOLE))
def _deposit(bits: int, mask: int) -> int:
    raise NotImplementedError("only compiled code deposits bits")


@overload(nth_bit, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _fastest_nth_bit(mask: Any, n: Any) -> Any:
    """Compile `nth_bit` to x86's PDEP (bit deposit), unless it is slow or bisection vectorises."""
    machine = target()
    deposits_quickly = machine.has("bmi2") and machine.processor not in _SLOW_AT_PDEP
    if deposits_quickly and not machine.has("avx512vpopcntdq"):
        return lambda mask, n: lowest_bit(_deposit(1 << n, mask))
    return nth_bit


def bit_matrix(masks: Ints, width: int = FULL_DECK) -> NDArray[np.bool_]:
    """Spread masks out into truth values. This is for numpy code, and not for kernels.

    Args:
        masks: An array of any shape.
        width: How many of each mask's bits to take.

    Returns:
        An array with one more axis, which says for each card or bid whether it is in the mask.
    """
    as_bytes = np.ascontiguousarray(masks)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=width, bitorder="little").view(np.bool_)


# Cards.


@helper
def suit_of(card: int) -> int:
    """Give a card's suit.

    Args:
        card: From 0 to 51.

    Returns:
        From 0 for clubs to 3 for spades.
    """
    return (card * 79) >> 10  # this is card // 13 for any card, and lanes cannot divide


@helper
def suit_mask(suit: int) -> int:
    """Give all the cards of a suit.

    Args:
        suit: From 0 to 3, or −1 as `view.trump` is without trumps.

    Returns:
        Their mask, which is empty for −1.
    """
    return pick(suit >= 0, ONE_SUIT << (SUIT_SIZE * (suit & SAFE_SUIT)), 0)


@helper
def card_mask(card: int) -> int:
    """Give the mask of one card, which is empty for −1."""
    return pick(card >= 0, 1 << (card & SAFE_CARD), 0)


@helper
def above(card: int) -> int:
    """Give the cards numbered above `card`. With `suit_mask`, that is the higher cards of a suit.

    Args:
        card: From 0 to 51.

    Returns:
        A mask of every higher bit, whatever the suit.
    """
    return -2 << (card & SAFE_CARD)


# Bytes.


@instruction(instructions.generate_signed_byte, alike(WHOLE))
def byte(word: int, index: int) -> int:
    """Read one of the eight signed bytes of a word."""
    if isinstance(word, ndarray):
        unsigned = unsigned_byte(word, index)
    else:
        unsigned = (int(word) >> (BYTE_BITS * int(index))) & BYTE_MASK
    return (unsigned ^ _BYTE_SIGN) - _BYTE_SIGN


@instruction(instructions.generate_unsigned_byte, alike(WHOLE))
def unsigned_byte(word: int, index: int) -> int:
    """Read a byte that is never negative, which is cheaper than `byte`."""
    if isinstance(word, ndarray):
        return (word >> (BYTE_BITS * index)) & BYTE_MASK
    return (int(word) >> (BYTE_BITS * int(index))) & BYTE_MASK


@instruction(instructions.generate_in_byte, alike(WHOLE))
def in_byte(value: int, index: int) -> int:
    """Make a word that holds `value` in one byte, and zero in the others."""
    if isinstance(value, ndarray) or isinstance(index, ndarray):
        return _in_each_lane(in_byte, value, index)
    unsigned = (int(value) & BYTE_MASK) << (BYTE_BITS * int(index))
    return (unsigned ^ _WORD_SIGN) - _WORD_SIGN


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Forbid writing to an array, and give it back."""
    array.flags.writeable = False
    return array
