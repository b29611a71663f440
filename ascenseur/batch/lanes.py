"""Sixteen numbers that a kernel works on at once: sixteen rows of a batch, or a suit's ranks.

Lanes are of int64, float32 or truth values. They have Python's operators, with each other and with
numbers, and go through any helper that chooses with `pick` and not with `if`. The order of every
sum is spelled out, which gives the same bits on every processor, and in Python too.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from .instructions import (
    LANES,
    REAL,
    REALS,
    TRUTH,
    TRUTHS,
    WHOLES,
    F,
    alike,
    call,
    common_type,
    compare,
    instruction,
    lowered,
    pointer_to,
    shuffled,
)

Lanes: TypeAlias = Any
Float32s = NDArray[np.float32]

_STEPS = (1, 2, 4, 8)
_ARITHMETIC = np.add, np.subtract, np.multiply, np.negative


class _InPython(np.ndarray):
    """Lanes where nothing is compiled: an array that converts as they do, and never changes."""

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **_: Any) -> Any:
        arrays = [np.asarray(each) for each in given]
        is_real = ufunc is np.divide or any(each.dtype.kind == "f" for each in arrays)
        if is_real or ufunc in _ARITHMETIC:
            arrays = [each.astype(np.float32 if is_real else np.int64) for each in arrays]
        return as_lanes(getattr(ufunc, method)(*arrays))


def as_lanes(values: NDArray[Any]) -> Lanes:
    kind = {"f": np.float32, "b": np.bool_}.get(values.dtype.kind, np.int64)
    return np.array(values, kind).view(_InPython)


@instruction(lambda builder, lanes: lanes, lambda number: (common_type(TRUTHS, number),) * 2)
def in_lanes(number: float) -> Lanes:
    """The same number in every lane, as a sum of lanes must start."""
    return as_lanes(np.full(LANES, number))


def _extreme(symbol: str) -> Callable[[F], F]:
    return instruction(
        lambda builder, a, b: builder.select(compare(builder, symbol, a, b), a, b), alike(TRUTH)
    )


@_extreme("<")
def at_most(lanes: Lanes, limit: Lanes) -> Lanes:
    return np.minimum(lanes, limit)


@_extreme(">")
def at_least(lanes: Lanes, limit: Lanes) -> Lanes:
    return np.maximum(lanes, limit)


@instruction(
    lambda builder, a: call(builder, f"llvm.sqrt.v{LANES}f32", a.type, a), lambda a: (REALS, REALS)
)
def square_root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def _keep(builder: Any, vector: Any, mask: Any) -> Any:
    kept = builder.bitcast(
        builder.trunc(mask, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
    )
    return builder.select(kept, vector, vector.type(None))


@instruction(_keep, lambda lanes, mask: (REALS, REALS, types.int64))
def only(lanes: Lanes, mask: int) -> Lanes:
    """Zero, but in the lanes whose bits are set."""
    return as_lanes(np.where(int(mask) >> np.arange(LANES, dtype=np.int64) & 1, lanes, 0.0))


def _sum_by_halves(builder: Any, vector: Any) -> Any:
    for half in reversed(_STEPS):
        vector = builder.fadd(
            *(shuffled(builder, vector, range(at, at + half)) for at in (0, half))
        )
    return builder.fpext(builder.extract_element(vector, ir.IntType(32)(0)), ir.DoubleType())


@instruction(_sum_by_halves, alike(REAL, types.float64))
def sum_of(lanes: Lanes) -> float:
    for half in reversed(_STEPS):
        lanes = lanes[:half] + lanes[half:]
    return float(lanes[0])


def _running(combine: Any, name: str, neutral: float, way: int) -> Callable[[Lanes], Lanes]:
    """A function that combines, for each lane, all the lanes on one side of it."""

    def sources(step: int) -> list[int]:
        return [n if 0 <= n < LANES else LANES for n in range(way * step, way * step + LANES)]

    def generate(builder: Any, vector: Any) -> Any:
        beyond = REALS.vector([neutral] * LANES)
        vector = shuffled(builder, vector, sources(1), beyond)
        for step in _STEPS:
            vector = getattr(builder, name)(
                vector, shuffled(builder, vector, sources(step), beyond)
            )
        return vector

    @instruction(generate, alike(REAL))
    def running(lanes: Lanes) -> Lanes:
        lanes = as_lanes(np.append(lanes, neutral)[sources(1)])
        for step in _STEPS:
            lanes = combine(lanes, np.append(lanes, neutral)[sources(step)])
        return lanes

    return running


sums_above = _running(np.add, "fadd", 0.0, 1)
products_above = _running(np.multiply, "fmul", 1.0, 1)
products_below = _running(np.multiply, "fmul", 1.0, -1)


def _lanes_in(table: Any) -> Any:
    """The type of the lanes that a contiguous array holds."""
    return (
        {types.float32: REALS, types.int64: WHOLES}.get(table.dtype)
        if table.layout == "C"
        else None
    )


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    """By the known width of a row, so that neighbouring rows are at constant offsets."""
    vector, zero = _lanes_in(kind).vector, row.type(0)
    checked = pointer_to(context, builder, kind, table, [row, zero], vector)
    first = builder.bitcast(context.make_array(kind)(context, builder, table).data, checked.type)
    return builder.gep(first, [row], inbounds=True)


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_row(context, builder, signature.args[0], *values), align=4)


@lowered(lambda table, row: (_lanes_in(table), table, types.intp), _load)
def lanes_at(table: NDArray[Any], row: int) -> Lanes:
    """A row of a contiguous `[rows, LANES]`."""
    return as_lanes(table[row])


def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (table_kind, _, kind), (table, row, given) = signature.args, values
    is_tuple = isinstance(kind, types.BaseTuple)
    each = (
        zip(kind, cgutils.unpack_tuple(builder, given), strict=True)
        if is_tuple
        else [(kind, given)]
    )
    for kind, value in each:
        lanes = context.cast(builder, value, kind, _lanes_in(table_kind))
        builder.store(lanes, _row(context, builder, table_kind, table, row), align=4)
        row = builder.add(row, row.type(1))
    return row


@lowered(lambda table, row, lanes: (types.intp, table, types.intp, lanes), _store)
def set_lanes(table: NDArray[Any], row: int, lanes: Lanes) -> int:
    """Write a row, or a tuple of rows, and return the number of the next."""
    for each in lanes if isinstance(lanes, tuple) else [lanes]:
        table[row], row = each, row + 1
    return row


def _gather(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, result = signature.args[0], signature.return_type.vector
    table, lanes = context.make_array(kind)(context, builder, values[0]), result(None)
    for lane in map(ir.IntType(32), range(LANES)):
        index = builder.extract_element(values[1], lane)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, table.nitems)
        lanes = builder.insert_element(lanes, builder.load(builder.gep(table.data, [index])), lane)
    return lanes


@lowered(lambda table, indexes: (_lanes_in(table), table, WHOLES), _gather)
def looked_up(table: NDArray[Any], indexes: Lanes) -> Lanes:
    """For each lane, an element of a contiguous array, counted as if it were flat."""
    return as_lanes(table.ravel()[np.asarray(indexes)])
