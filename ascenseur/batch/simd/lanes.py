"""Sixteen numbers that a kernel works on at once: sixteen rows of a batch, or a suit's ranks.

Lanes are of int64, float32 or truth values. They have Python's operators, with each other and with
numbers, and go through any helper that chooses with `pick` and not with `if`. The order of every
sum is spelled out, which gives the same bits on every processor, and in Python too.

Each public function's body is what runs in Python. Kernels use the generator above it instead.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from ..numba_internals import ArrayCode, call, unpack_tuple
from .instructions import (
    INT32,
    LANES,
    REAL,
    REALS,
    TRUTH,
    TRUTHS,
    WHOLES,
    CodeEmitter,
    alike,
    common_type,
    compare,
    instruction,
    lowered,
    shuffled,
)

Lanes: TypeAlias = Any
Float32s = NDArray[np.float32]

_STRIDES = (1, 2, 4, 8)  # lanes this far apart are combined in turn, which covers all sixteen
_ARITHMETIC = (np.add, np.subtract, np.multiply, np.negative)
_ROW_ALIGNMENT = 4  # bytes, which is all that a row of float32s is sure to have


class _InPython(np.ndarray):
    """Lanes for uncompiled code: an array that follows their type rules, and is never mutated."""

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **_: Any) -> Any:
        arrays = [np.asarray(operand) for operand in operands]
        if ufunc is np.divide or any(array.dtype.kind == "f" for array in arrays):
            arrays = [array.astype(np.float32) for array in arrays]
        elif ufunc in _ARITHMETIC:
            arrays = [array.astype(np.int64) for array in arrays]
        return as_lanes(getattr(ufunc, method)(*arrays))


def as_lanes(values: NDArray[Any]) -> Lanes:
    """Copy sixteen values into lanes, for code that runs as Python."""
    dtype = {"f": np.float32, "b": np.bool_}.get(values.dtype.kind, np.int64)
    return np.array(values, dtype).view(_InPython)


# Lane by lane.


def _types_of_in_lanes(number: Any) -> Any:
    lanes = common_type(TRUTHS, number)
    return lanes, lanes  # so converting the argument does all the work


@instruction(lambda builder, lanes: lanes, _types_of_in_lanes)
def in_lanes(number: float) -> Lanes:
    """Put the same number in every lane. A variable that will hold lanes must start as lanes."""
    return as_lanes(np.full(LANES, number))


def _select_first_if(symbol: str) -> CodeEmitter:
    def generate(builder: Any, first: Any, second: Any) -> Any:
        return builder.select(compare(builder, symbol, first, second), first, second)

    return generate


@instruction(_select_first_if("<"), alike(TRUTH))
def at_most(lanes: Lanes, limit: Lanes) -> Lanes:
    """Give the smaller of two values, in each lane."""
    return np.minimum(lanes, limit)


@instruction(_select_first_if(">"), alike(TRUTH))
def at_least(lanes: Lanes, limit: Lanes) -> Lanes:
    """Give the larger of two values, in each lane."""
    return np.maximum(lanes, limit)


def _generate_square_root(builder: Any, vector: Any) -> Any:
    return call(builder, f"llvm.sqrt.v{LANES}f32", vector.type, vector)


@instruction(_generate_square_root, lambda lanes: (REALS, REALS))
def square_root(lanes: Lanes) -> Lanes:
    """Give the square root of each lane."""
    return np.sqrt(lanes)


def _generate_masked(builder: Any, vector: Any, mask: Any) -> Any:
    is_kept = builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), TRUTHS.vector)
    return builder.select(is_kept, vector, vector.type(None))


@instruction(_generate_masked, lambda lanes, mask: (REALS, REALS, types.int64))
def masked(lanes: Lanes, mask: int) -> Lanes:
    """Keep the lanes whose bits are set in `mask`, and make the others zero."""
    is_kept = (int(mask) >> np.arange(LANES, dtype=np.int64)) & 1
    return as_lanes(np.where(is_kept, lanes, 0.0))


# Across the lanes.


def _generate_sum(builder: Any, vector: Any) -> Any:
    for half in reversed(_STRIDES):
        lower_half = shuffled(builder, vector, range(half))
        upper_half = shuffled(builder, vector, range(half, 2 * half))
        vector = builder.fadd(lower_half, upper_half)
    return builder.fpext(builder.extract_element(vector, INT32(0)), ir.DoubleType())


@instruction(_generate_sum, alike(REAL, types.float64))
def sum_of(lanes: Lanes) -> float:
    """Add up the lanes, by adding the upper half to the lower until one is left."""
    for half in reversed(_STRIDES):
        lanes = lanes[:half] + lanes[half:]
    return float(lanes[0])


def _scan(
    combine: Any, generate_combine: CodeEmitter, neutral: float, direction: int
) -> Callable[[Lanes], Lanes]:
    """Make a function that combines, for each lane, all the lanes above (1) or below (−1) it."""

    def neighbours(stride: int) -> list[int]:
        """List the lane that is so far from each lane. Past either end, `LANES` reads `neutral`."""
        lanes = [lane + direction * stride for lane in range(LANES)]
        return [lane if 0 <= lane < LANES else LANES for lane in lanes]

    def generate(builder: Any, vector: Any) -> Any:
        beyond = REALS.vector([neutral] * LANES)
        vector = shuffled(builder, vector, neighbours(1), beyond)
        for stride in _STRIDES:
            further = shuffled(builder, vector, neighbours(stride), beyond)
            vector = generate_combine(builder, vector, further)
        return vector

    @instruction(generate, alike(REAL))
    def scan(lanes: Lanes) -> Lanes:
        lanes = as_lanes(np.append(lanes, neutral)[neighbours(1)])
        for stride in _STRIDES:
            lanes = combine(lanes, np.append(lanes, neutral)[neighbours(stride)])
        return lanes

    return scan


sums_above = _scan(np.add, ir.IRBuilder.fadd, neutral=0.0, direction=1)
products_above = _scan(np.multiply, ir.IRBuilder.fmul, neutral=1.0, direction=1)
products_below = _scan(np.multiply, ir.IRBuilder.fmul, neutral=1.0, direction=-1)


# Reading and writing arrays.


def _lanes_in(table: Any) -> Any:
    """Give the kind of lanes that an array of this kind holds, or None if it can hold none."""
    if table.layout != "C":
        return None
    return {types.float32: REALS, types.int64: WHOLES}.get(table.dtype)


def _pointer_to_row(builder: Any, table: ArrayCode, row: Any) -> Any:
    # `table.pointer` checks the index, if bounds checks are on. The address itself is counted in
    # whole vectors, so that the compiler sees that neighbouring rows are at constant offsets.
    checked = table.pointer([row, row.type(0)], _lanes_in(table.kind).vector)
    first_row = builder.bitcast(table.data, checked.type)
    return builder.gep(first_row, [row], inbounds=True)


def _generate_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, row = values
    table = ArrayCode(context, builder, signature.args[0], array)
    return builder.load(_pointer_to_row(builder, table, row), align=_ROW_ALIGNMENT)


@lowered(lambda table, row: (_lanes_in(table), table, types.intp), _generate_load)
def lanes_at(table: NDArray[Any], row: int) -> Lanes:
    """Read a row of a contiguous array `[rows, LANES]`."""
    return as_lanes(table[row])


def _generate_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table_kind, _, given_kind = signature.args
    array, row, given = values
    table = ArrayCode(context, builder, table_kind, array)
    if isinstance(given_kind, types.BaseTuple):
        rows = list(zip(given_kind, unpack_tuple(builder, given), strict=True))
    else:
        rows = [(given_kind, given)]
    for kind, value in rows:
        lanes = context.cast(builder, value, kind, _lanes_in(table_kind))
        builder.store(lanes, _pointer_to_row(builder, table, row), align=_ROW_ALIGNMENT)
        row = builder.add(row, row.type(1))
    return row


@lowered(lambda table, row, lanes: (types.intp, table, types.intp, lanes), _generate_store)
def set_lanes(table: NDArray[Any], row: int, lanes: Lanes) -> int:
    """Write a row, or a tuple of rows, and give the number of the next."""
    rows = lanes if isinstance(lanes, tuple) else [lanes]
    for values in rows:
        table[row] = values
        row += 1
    return row


def _generate_gather(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, indexes = values
    table = ArrayCode(context, builder, signature.args[0], array)
    lanes = signature.return_type.vector(None)
    for lane in map(INT32, range(LANES)):
        index = builder.extract_element(indexes, lane)
        table.check_flat_index(index)
        element = builder.load(builder.gep(table.data, [index]))
        lanes = builder.insert_element(lanes, element, lane)
    return lanes


@lowered(lambda table, indexes: (_lanes_in(table), table, WHOLES), _generate_gather)
def gather(table: NDArray[Any], indexes: Lanes) -> Lanes:
    """Read for each lane an element of a contiguous array, which is indexed as if it were flat."""
    return as_lanes(table.ravel()[np.asarray(indexes)])
