"""A neural network's layer in bytes, for kernels.

Its sums are of whole numbers, so it gives the same result in any batch and on any processor. One
with VNNI multiplies 64 pairs in an instruction, which is four times the rate of float32.
"""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from .bits import Floats
from .instructions import LANES, call, lowered, pointer_to, repeated, shuffled
from .jit import helper
from .lanes import Float32s

Signals = NDArray[np.uint8]  # [row, unit]

TILE_ROWS, TILE_UNITS = 8, 2 * LANES  # what the registers hold
_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))
_SUMS, _REALS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)


class Layer(NamedTuple):
    """`inputs @ weights * scale + bias`, with inputs in fours and units in `TILE_UNITS`."""

    weights: NDArray[np.int8]  # [unit // LANES, input // 4, unit % LANES, input % 4]
    scale: Float32s
    bias: Float32s

    @classmethod
    def of(cls, matrix: NDArray[Any], scale: NDArray[Any], bias: NDArray[Any]) -> Layer:
        """From `matrix[input, unit]`, of whole numbers from −127 to 127."""
        tiled = matrix.reshape(len(matrix) // 4, 4, -1, LANES).transpose(2, 0, 3, 1)
        return cls(np.ascontiguousarray(tiled, np.int8), *np.array([scale, bias], np.float32))

    @property
    def matrix(self) -> NDArray[np.int8]:
        return self.weights.transpose(1, 3, 0, 2).reshape(-1, len(self.bias))


@helper
def apply_layer(layer: Layer, rows: int, inputs: Signals, outputs: NDArray[Any], at: int) -> None:
    """From the first columns of `inputs` to those of `outputs` from `at`.

    Outputs that are bytes are clipped to 0..255 and rounded down; float32s are left as they are.
    Both arrays need `rows` rounded up to a multiple of `TILE_ROWS`.
    """
    for unit in range(0, len(layer.bias), TILE_UNITS):
        for row in range(0, rows, TILE_ROWS):
            _apply_tile(layer.weights, layer.scale, layer.bias, inputs, outputs, row, unit, at)


def _generate_tile(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    weights, scale, bias, inputs, outputs = zip(signature.args[:5], values, strict=False)
    row, unit, at = values[5:]
    has_vnni = "+avx512vnni" in context.codegen().magic_tuple()[2]
    add_products = _add_products_by_vnni if has_vnni else _add_products
    fours = builder.extract_value(
        context.make_array(weights[0])(context, builder, weights[1]).shape, 1
    )

    def address(array: Any, kind: Any, *indexes: Any) -> Any:
        return pointer_to(context, builder, array[0], array[1], indexes, kind)

    def plus(value: Any, number: int) -> Any:
        return builder.add(value, _I64(number))

    height, width = (TILE_ROWS, TILE_UNITS) if has_vnni else (4, LANES)
    for top, left in product(range(0, TILE_ROWS, height), range(0, TILE_UNITS, width)):
        rows = [plus(row, top + n) for n in range(height)]
        units = [plus(unit, left + n) for n in range(0, width, LANES)]
        sums = [[cgutils.alloca_once_value(builder, _SUMS(None)) for _ in units] for _ in rows]
        with cgutils.for_range(builder, fours) as loop:
            blocks = (builder.udiv(each, _I64(LANES)) for each in units)
            places = (address(weights, _SUMS, n, loop.index, _I64(0), _I64(0)) for n in blocks)
            columns = [builder.load(place, align=1) for place in places]
            for each_row, row_sums in zip(rows, sums, strict=True):
                place = address(inputs, _I32, each_row, builder.mul(loop.index, _I64(4)))
                four = repeated(builder, builder.load(place, align=1), LANES)
                for total, column in zip(row_sums, columns, strict=True):
                    builder.store(add_products(builder, builder.load(total), four, column), total)
        for each_row, row_sums in zip(rows, sums, strict=True):
            for each, total in zip(units, row_sums, strict=True):
                times, more = (
                    builder.load(address(a, _REALS, each), align=4) for a in (scale, bias)
                )
                result = builder.sitofp(builder.load(total), _REALS)
                result = builder.fadd(builder.fmul(result, times), more)
                result = _as_bytes(builder, result) if outputs[0].dtype == types.uint8 else result
                place = address(outputs, result.type, each_row, builder.add(at, each))
                builder.store(result, place, align=1)
    return context.get_dummy_value()


def _add_products_by_vnni(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    return call(builder, "llvm.x86.avx512.vpdpbusd.512", _SUMS, sums, signals, weights)


def _add_products(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    """The same for any processor, in the shape that LLVM knows as a multiply-add of pairs."""
    halves, wide = ir.VectorType(_I16, 2 * LANES), ir.VectorType(_I32, 2 * LANES)
    signals, weights = builder.bitcast(signals, halves), builder.bitcast(weights, halves)
    eight = halves([8] * 2 * LANES)
    low = builder.shl(signals, eight), builder.shl(weights, eight)
    for signal, weight in (low, (signals, weights)):
        signal, weight = builder.lshr(signal, eight), builder.ashr(weight, eight)
        products = builder.mul(builder.sext(signal, wide), builder.sext(weight, wide))
        even, odd = (shuffled(builder, products, range(n, 2 * LANES, 2)) for n in (0, 1))
        sums = builder.add(sums, builder.add(even, odd))
    return sums


def _as_bytes(builder: Any, reals: Any) -> Any:
    for comparison, limit in ((">", _REALS(None)), ("<", _REALS([255.0] * LANES))):
        reals = builder.select(builder.fcmp_ordered(comparison, reals, limit), reals, limit)
    return builder.trunc(builder.fptosi(reals, _SUMS), ir.VectorType(_I8, LANES))


@lowered(lambda *kinds: (types.none, *kinds[:5], *[types.intp] * 3), _generate_tile)
def _apply_tile(*given: Any) -> None:
    weights, scale, bias, inputs, outputs, row, unit, at = given
    units = slice(unit, unit + TILE_UNITS)
    matrix = Layer(weights[unit // LANES :][:2], scale[units], bias[units]).matrix
    sums = inputs[row : row + TILE_ROWS, : len(matrix)].astype(np.int32) @ matrix
    reals = sums.astype(np.float32) * scale[units] + bias[units]
    clipped = reals.clip(0, 255) if outputs.dtype == np.uint8 else reals
    outputs[row : row + TILE_ROWS, at:][:, units] = clipped


def _generate_additions(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (array_kind, _, kinds), (array, at, numbers) = signature.args, values
    for kind, number in zip(kinds, cgutils.unpack_tuple(builder, numbers), strict=True):
        place = pointer_to(context, builder, array_kind, array, [at], ir.DoubleType())
        number = context.cast(builder, number, kind, types.float64)
        builder.store(builder.fadd(builder.load(place), number), place)
        at = builder.add(at, _I64(1))
    return at


@lowered(lambda inputs, at, values: (types.intp, inputs, types.intp, values), _generate_additions)
def add_inputs(inputs: Floats, at: int, values: tuple[float, ...]) -> int:
    """Add numbers or truth values to a contiguous `inputs` from `at`, and return where they end."""
    inputs[at : at + len(values)] += values
    return at + len(values)
