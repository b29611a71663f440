"""A neural network's layer in bytes, for kernels.

Its sums are of whole numbers, so it gives the same result in any batch and on any processor. One
with VNNI multiplies 64 pairs in an instruction, which is four times the rate of float32.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from .bits import Floats
from .instructions import LANES, call, lowered, pointer_to, repeated, shuffled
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


class _LayerCode:
    """Writes `apply_layer` for this processor, a tile of sums at a time."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        layer, (_, self.count), self.inputs, self.outputs, (_, self.at) = zip(
            signature.args, values, strict=True
        )
        self.weights, self.scale, self.bias = zip(
            layer[0], cgutils.unpack_tuple(builder, layer[1]), strict=True
        )
        self.features = context.codegen().magic_tuple()[2].split(",")

    def write(self) -> Any:
        builder, has_vnni = self.builder, "+avx512vnni" in self.features
        height = TILE_ROWS if has_vnni else TILE_ROWS // 2
        with cgutils.for_range_slice(builder, _I64(0), self.count, _I64(height)) as (row, _):
            rows = [builder.add(row, _I64(n)) for n in range(height)]
            if has_vnni:
                self._tiles(rows, TILE_UNITS, _add_products_by_vnni)
            elif "+avx2" in self.features:
                with builder.if_else(self._has_large_pair(rows)) as (large, small):
                    with large:
                        self._tiles(rows, LANES, _add_products)
                    with small:
                        self._tiles(rows, LANES, _add_small_products)
            else:
                self._tiles(rows, LANES, _add_products)
        return self.context.get_dummy_value()

    def _has_large_pair(self, rows: list[Any]) -> Any:
        """Whether any two neighbouring signals add up to more than 256."""
        builder, even = self.builder, _I32(0x00FF00FF)
        carries = cgutils.alloca_once_value(builder, _I32(0))  # with 255 added, it passes 511
        with cgutils.for_range(builder, self._length(self.weights, 1)) as loop:
            for row in rows:
                four = self._four_signals(row, loop.index)
                odd = builder.and_(builder.lshr(four, _I32(8)), even)
                pairs = builder.add(builder.add(builder.and_(four, even), odd), even)
                builder.store(builder.or_(builder.load(carries), pairs), carries)
        return cgutils.is_true(builder, builder.and_(builder.load(carries), _I32(0x02000200)))

    def _tiles(self, rows: list[Any], width: int, add_products: Any) -> None:
        builder, stop = self.builder, self._length(self.bias, 0)
        with cgutils.for_range_slice(builder, _I64(0), stop, _I64(width)) as (first, _):
            units = [builder.add(first, _I64(n)) for n in range(0, width, LANES)]
            sums = [[cgutils.alloca_once_value(builder, _SUMS(None)) for _ in units] for _ in rows]
            with cgutils.for_range(builder, self._length(self.weights, 1)) as loop:
                columns = [self._column(unit, loop.index) for unit in units]
                for row, row_sums in zip(rows, sums, strict=True):
                    four = repeated(builder, self._four_signals(row, loop.index), LANES)
                    for total, column in zip(row_sums, columns, strict=True):
                        added = add_products(builder, builder.load(total), four, column)
                        builder.store(added, total)
            for row, row_sums in zip(rows, sums, strict=True):
                for unit, total in zip(units, row_sums, strict=True):
                    self._put_out(row, unit, builder.load(total))

    def _put_out(self, row: Any, unit: Any, sums: Any) -> None:
        builder = self.builder
        scale, bias = (self._load(array, _REALS, unit) for array in (self.scale, self.bias))
        result = builder.fadd(builder.fmul(builder.sitofp(sums, _REALS), scale), bias)
        if self.outputs[0].dtype == types.uint8:
            result = _as_bytes(builder, result)
        indexes = row, builder.add(self.at, unit)
        place = pointer_to(self.context, builder, *self.outputs, indexes, result.type)
        builder.store(result, place, align=1)

    def _four_signals(self, row: Any, four: Any) -> Any:
        return self._load(self.inputs, _I32, row, self.builder.mul(four, _I64(4)))

    def _column(self, unit: Any, four: Any) -> Any:
        block = self.builder.udiv(unit, _I64(LANES))
        return self._load(self.weights, _SUMS, block, four, _I64(0), _I64(0))

    def _load(self, array: tuple[Any, Any], kind: Any, *indexes: Any) -> Any:
        place = pointer_to(self.context, self.builder, *array, indexes, kind)
        return self.builder.load(place, align=1)

    def _length(self, array: tuple[Any, Any], axis: int) -> Any:
        made = self.context.make_array(array[0])(self.context, self.builder, array[1])
        return self.builder.extract_value(made.shape, axis)


@lowered(
    lambda layer, rows, inputs, outputs, at: (
        (types.none, layer, types.intp, inputs, outputs, types.intp)
    ),
    lambda *given: _LayerCode(*given).write(),
)
def apply_layer(layer: Layer, rows: int, inputs: Signals, outputs: NDArray[Any], at: int) -> None:
    """From the first columns of `inputs` to those of `outputs` from `at`.

    Outputs that are bytes are clipped to 0..255 and rounded down; float32s are left as they are.
    Both arrays need `rows` rounded up to a multiple of `TILE_ROWS`.
    """
    sums = inputs[:rows, : len(layer.matrix)].astype(np.int32) @ layer.matrix
    reals = sums.astype(np.float32) * layer.scale + layer.bias
    clipped = reals.clip(0, 255) if outputs.dtype == np.uint8 else reals
    outputs[:rows, at : at + len(layer.bias)] = clipped


def _add_products_by_vnni(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    return call(builder, "llvm.x86.avx512.vpdpbusd.512", _SUMS, sums, signals, weights)


def _add_small_products(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    """By AVX2, which holds a pair's products in 16 bits: exact unless the pair is large."""
    half, shorts = LANES // 2, ir.VectorType(_I16, LANES)
    added = []
    for lanes in (range(half), range(half, LANES)):
        given = (shuffled(builder, each, lanes) for each in (signals, weights))
        as_bytes = (builder.bitcast(each, ir.VectorType(_I8, 2 * LANES)) for each in given)
        pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *as_bytes)
        fours = ir.VectorType(_I32, half)
        added.append(call(builder, "llvm.x86.avx2.pmadd.wd", fours, pairs, shorts([1] * LANES)))
    return builder.add(sums, shuffled(builder, added[0], range(LANES), added[1]))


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
