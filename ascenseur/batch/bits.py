"""Named bit tricks on int64 words, all free of branches so that loops over them vectorise.

Those with a compiled twin wrap by hand in Python, whose integers do not.
"""

from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from ..engine.cards import FULL_DECK
from .jit import helper

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Number = TypeVar("Number", int, float)

ONE_SUIT = (1 << 13) - 1
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")


def popcount(mask: int) -> int:
    return (int(mask) & 2**64 - 1).bit_count()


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


def nth_bit(mask: int, n: int) -> int:
    """The index of the set bit that has `n` set bits below it, by bisection."""
    index = 0
    for level in range(6):
        trial = index + (32 >> level)
        index = pick(popcount(mask & ((1 << trial) - 1)) <= n, trial, index)
    return index


@intrinsic  # type: ignore[untyped-decorator]
def _deposit(typing_context: Any, bits: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 2)
        return builder.call(
            get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64"), args
        )

    return types.int64(types.int64, types.int64), generate


@overload(nth_bit, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _fastest_nth_bit(mask: Any, n: Any) -> Any:
    """Bisection is the faster only where it vectorises, or where depositing bits is microcode."""
    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    if "+bmi2" not in features or "+avx512vpopcntdq" in features or processor in _SLOW_DEPOSIT:
        return nth_bit
    return lambda mask, n: lowest_bit(_deposit(1 << n, mask))


@helper
def suit_of(card: int) -> int:
    return card * 79 >> 10  # card // 13, for any card


@helper
def suit_mask(suit: int) -> int:
    """Every card of `suit`; none for suit −1."""
    return pick(suit >= 0, ONE_SUIT << 13 * (suit & 3), 0)


@helper
def card_mask(card: int) -> int:
    """One card; none for card −1."""
    return pick(card >= 0, 1 << (card & 63), 0)


@helper
def above(card: int) -> int:
    """Every bit above `card`, whatever the suit."""
    return -2 << (card & 63)


def byte(word: int, index: int) -> int:
    """One of the eight signed bytes of a word."""
    return (int(word) >> 8 * int(index) & 255 ^ 128) - 128


@overload(byte, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _byte_by_shifts(word: Any, index: Any) -> Any:
    return lambda word, index: word << 56 - 8 * index >> 56


@helper
def count_in(word: int, index: int) -> int:
    """A byte that is never negative, which is cheaper to read."""
    return word >> 8 * index & 255


def in_byte(value: int, index: int) -> int:
    """A word that holds `value` in one byte and zero in the others."""
    return ((int(value) & 255) << 8 * int(index) ^ 2**63) - 2**63


@overload(in_byte, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _in_byte_wrapping(value: Any, index: Any) -> Any:
    return lambda value, index: (value & 255) << 8 * index


def bit_matrix(masks: Ints, width: int = FULL_DECK) -> NDArray[np.bool_]:
    """Masks as `bool[rows, width]`."""
    as_bytes = np.ascontiguousarray(masks)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=width, bitorder="little").view(np.bool_)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
