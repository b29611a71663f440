"""Named bit tricks on int64 words, all free of branches so that loops over them vectorise.

Those with a compiled twin wrap by hand in Python, whose integers do not.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload
from numpy import ndarray
from numpy.typing import NDArray

from ..engine.cards import FULL_DECK
from .instructions import (
    LANES,
    TRUTHS,
    WHOLE,
    LanesType,
    alike,
    call,
    common_type,
    instruction,
    like,
)
from .jit import helper
from .lanes import as_lanes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Number = TypeVar("Number", int, float)

ONE_SUIT = (1 << 13) - 1
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")


def _count_bits(builder: Any, mask: Any) -> Any:
    suffix = f"v{LANES}i64" if isinstance(mask.type, ir.VectorType) else "i64"
    return call(builder, f"llvm.ctpop.{suffix}", mask.type, mask)


def _in_each_lane(function: Callable[..., int], *given: Any) -> int:
    lanes: int = as_lanes(np.array([function(*each) for each in np.broadcast(*given)], np.int64))
    return lanes


@instruction(_count_bits, alike(WHOLE))
def popcount(mask: int) -> int:
    return (
        _in_each_lane(popcount, mask)
        if isinstance(mask, ndarray)
        else (int(mask) & 2**64 - 1).bit_count()
    )


def _count_below_lowest(builder: Any, mask: Any) -> Any:
    return _count_bits(builder, builder.and_(builder.not_(mask), builder.sub(mask, like(mask, 1))))


@instruction(_count_below_lowest, alike(WHOLE))
def lowest_bit(mask: int) -> int:
    """The index of the lowest set bit."""
    return popcount((mask & -mask) - 1)


def _types_of_pick(condition: Any, *options: Any) -> Any:
    if isinstance(condition, LanesType):
        return (kind := common_type(condition, *options)), TRUTHS, kind, kind
    return (kind := common_type(*options)), types.boolean, kind, kind


@instruction(ir.IRBuilder.select, _types_of_pick)
def pick(condition: bool, if_true: Number, if_false: Number) -> Number:
    """A choice between two values that are already worked out, so it compiles to a select."""
    if (
        isinstance(condition, ndarray)
        or isinstance(if_true, ndarray)
        or isinstance(if_false, ndarray)
    ):
        return cast(Number, as_lanes(np.where(condition, if_true, if_false)))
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
        return call(builder, "llvm.x86.bmi.pdep.64", ir.IntType(64), *args)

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


def _bits_below(builder: Any, index: Any) -> Any:
    return builder.shl(index, like(index, 3))


def _signed_byte(builder: Any, word: Any, index: Any) -> Any:
    at_top = builder.shl(word, builder.sub(like(word, 56), _bits_below(builder, index)))
    return builder.ashr(at_top, like(word, 56))


@instruction(_signed_byte, alike(WHOLE))
def byte(word: int, index: int) -> int:
    """One of the eight signed bytes of a word."""
    if isinstance(word, ndarray):
        return (count_in(word, index) ^ 128) - 128
    return (int(word) >> 8 * int(index) & 255 ^ 128) - 128


def _unsigned_byte(builder: Any, word: Any, index: Any) -> Any:
    return builder.and_(builder.ashr(word, _bits_below(builder, index)), like(word, 255))


@instruction(_unsigned_byte, alike(WHOLE))
def count_in(word: int, index: int) -> int:
    """A byte that is never negative, which is cheaper to read."""
    return (
        word >> 8 * index & 255 if isinstance(word, ndarray) else int(word) >> 8 * int(index) & 255
    )


def _into_byte(builder: Any, value: Any, index: Any) -> Any:
    return builder.shl(builder.and_(value, like(value, 255)), _bits_below(builder, index))


@instruction(_into_byte, alike(WHOLE))
def in_byte(value: int, index: int) -> int:
    """A word that holds `value` in one byte and zero in the others."""
    if isinstance(value, ndarray) or isinstance(index, ndarray):
        return _in_each_lane(in_byte, value, index)
    return ((int(value) & 255) << 8 * int(index) ^ 2**63) - 2**63


def bit_matrix(masks: Ints, width: int = FULL_DECK) -> NDArray[np.bool_]:
    """Masks as `bool[rows, width]`."""
    as_bytes = np.ascontiguousarray(masks)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=width, bitorder="little").view(np.bool_)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
