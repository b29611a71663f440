"""A dense layer of a neural network, quantised to 8 bits, for kernels.

Its sums are of integers, so it gives the same result in any batch and on any processor. A processor
with VNNI, which is AVX-512's dot product of bytes, multiplies 64 pairs in one instruction. That is
four times the rate of float32.

The product is worked out a tile at a time: a few rows by a few units, whose sums all fit in the
registers. Inputs are taken in quads, which are four bytes read as one int32. Each quad is
multiplied by the four matching weights of sixteen units at once, and added to those units' sums.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from ..numba_internals import (
    ArrayCode,
    call,
    for_range,
    for_range_slice,
    is_true,
    new_variable,
    target,
    unpack_tuple,
)
from .instructions import INT32, LANES, CodeEmitter, lowered, repeated, shuffled
from .lanes import Float32s

Signals = NDArray[np.uint8]  # a layer's inputs or outputs, by [row, unit]

TILE_ROWS = 8
TILE_UNITS = 2 * LANES
MAX_SIGNAL = 255
MAX_WEIGHT = 127
_QUAD = 4

_INT8 = ir.IntType(8)
_INT16 = ir.IntType(16)
_INT64 = ir.IntType(64)
_INT32_LANES = ir.VectorType(INT32, LANES)
_FLOAT32_LANES = ir.VectorType(ir.FloatType(), LANES)
_ZERO_SUMS = _INT32_LANES([0] * LANES)
_ZERO_REALS = _FLOAT32_LANES([0.0] * LANES)


class Layer(NamedTuple):
    """The layer `inputs @ weights * scale + bias`.

    Its inputs must be a multiple of four, and its units a multiple of `TILE_UNITS`.
    """

    weights: NDArray[np.int8]  # [unit // LANES, input // 4, unit % LANES, input % 4]
    scale: Float32s
    bias: Float32s

    @classmethod
    def of(cls, matrix: NDArray[Any], scale: NDArray[Any], bias: NDArray[Any]) -> Layer:
        """Make a layer from `matrix[input, unit]`, which holds whole numbers from −127 to 127."""
        tiled = matrix.reshape(len(matrix) // _QUAD, _QUAD, -1, LANES).transpose(2, 0, 3, 1)
        weights = np.ascontiguousarray(tiled, np.int8)
        return cls(weights, np.array(scale, np.float32), np.array(bias, np.float32))

    @property
    def matrix(self) -> NDArray[np.int8]:
        """The weights, by `[input, unit]`."""
        return self.weights.transpose(1, 3, 0, 2).reshape(-1, len(self.bias))


class _LayerCode:
    """Generates `apply_layer` for this processor."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        layer_kind, _, inputs_kind, outputs_kind, _ = signature.args
        layer, self.row_count, inputs, outputs, self.first_output = values
        self.builder = builder
        self.inputs = ArrayCode(context, builder, inputs_kind, inputs)
        self.outputs = ArrayCode(context, builder, outputs_kind, outputs)
        fields = zip(layer_kind, unpack_tuple(builder, layer), strict=True)
        self.weights, self.scale, self.bias = (
            ArrayCode(context, builder, kind, value) for kind, value in fields
        )

    def generate(self) -> None:
        builder = self.builder
        has_vnni = target().has("avx512vnni")
        # Other processors have fewer and narrower registers, so their tiles are smaller.
        height = TILE_ROWS if has_vnni else TILE_ROWS // 2
        with for_range_slice(builder, _INT64(0), self.row_count, _INT64(height)) as (first, _):
            rows = [builder.add(first, _INT64(offset)) for offset in range(height)]
            if has_vnni:
                self._tiles(rows, TILE_UNITS, _add_products_by_vnni)
            elif target().has("avx2"):
                with builder.if_else(self._has_large_pair(rows)) as (if_large, if_small):
                    with if_large:
                        self._tiles(rows, LANES, _add_products)
                    with if_small:
                        self._tiles(rows, LANES, _add_small_products)
            else:
                self._tiles(rows, LANES, _add_products)

    def _has_large_pair(self, rows: list[Any]) -> Any:
        """Generate a test of whether any two neighbouring signals add up to more than 256."""
        # AVX2 adds the products of such a pair in 16 bits, and saturates at 32,767. That is enough
        # for 256 × MAX_WEIGHT, so only a larger pair needs the slower code.
        # A quad's two pairs are summed in its two halves. Adding 255 to a half then carries into
        # its bit for 512 exactly if the sum is over 256.
        builder = self.builder
        low_bytes = INT32(0x00FF00FF)
        both_255 = INT32((255 << 16) | 255)
        bits_for_512 = INT32(0x02000200)
        seen = new_variable(builder, INT32(0))
        with for_range(builder, self.weights.length(axis=1)) as quads:
            for row in rows:
                quad = self._signals(row, quads.index)
                odd = builder.and_(builder.lshr(quad, INT32(8)), low_bytes)
                even = builder.and_(quad, low_bytes)
                raised_sums = builder.add(builder.add(even, odd), both_255)
                builder.store(builder.or_(builder.load(seen), raised_sums), seen)
        return is_true(builder, builder.and_(builder.load(seen), bits_for_512))

    def _tiles(self, rows: list[Any], width: int, add_products: CodeEmitter) -> None:
        """Generate the outputs of some rows, for `width` units at a time."""
        builder = self.builder
        unit_count = self.bias.length(axis=0)
        with for_range_slice(builder, _INT64(0), unit_count, _INT64(width)) as (first, _):
            units = [builder.add(first, _INT64(offset)) for offset in range(0, width, LANES)]
            sums = [[new_variable(builder, _ZERO_SUMS) for _ in units] for _ in rows]
            with for_range(builder, self.weights.length(axis=1)) as quads:
                weights_by_unit = [self._weights(unit, quads.index) for unit in units]
                for row, row_sums in zip(rows, sums, strict=True):
                    signals = repeated(builder, self._signals(row, quads.index))
                    for total, weights in zip(row_sums, weights_by_unit, strict=True):
                        added = add_products(builder, builder.load(total), signals, weights)
                        builder.store(added, total)
            for row, row_sums in zip(rows, sums, strict=True):
                for unit, total in zip(units, row_sums, strict=True):
                    self._store_outputs(row, unit, builder.load(total))

    def _store_outputs(self, row: Any, unit: Any, sums: Any) -> None:
        builder = self.builder
        scale = self.scale.load([unit], _FLOAT32_LANES)
        bias = self.bias.load([unit], _FLOAT32_LANES)
        result = builder.fadd(builder.fmul(builder.sitofp(sums, _FLOAT32_LANES), scale), bias)
        if self.outputs.kind.dtype == types.uint8:
            result = _as_bytes(builder, result)
        column = builder.add(self.first_output, unit)
        builder.store(result, self.outputs.pointer([row, column], result.type), align=1)

    def _signals(self, row: Any, quad: Any) -> Any:
        return self.inputs.load([row, self.builder.mul(quad, _INT64(_QUAD))], INT32)

    def _weights(self, unit: Any, quad: Any) -> Any:
        """Load the weights of one quad, for the sixteen units from `unit`."""
        block = self.builder.udiv(unit, _INT64(LANES))
        return self.weights.load([block, quad, _INT64(0), _INT64(0)], _INT32_LANES)


def _types_of_apply_layer(layer: Any, rows: Any, inputs: Any, outputs: Any, at: Any) -> Any:
    return types.none, layer, types.intp, inputs, outputs, types.intp


def _generate_apply_layer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    _LayerCode(context, builder, signature, values).generate()
    return context.get_dummy_value()


@lowered(_types_of_apply_layer, _generate_apply_layer)
def apply_layer(layer: Layer, rows: int, inputs: Signals, outputs: NDArray[Any], at: int) -> None:
    """Pass some rows through a layer.

    Kernels run the code that `_LayerCode` generates. The body below gives the same result, and
    runs when Python calls this.

    Args:
        layer: The layer.
        rows: How many rows. Both arrays need this many, rounded up to a multiple of `TILE_ROWS`.
        inputs: The layer reads their first columns.
        outputs: Bytes, which are clipped to 0..255 and rounded down, or else float32s.
        at: The first column of `outputs` to write.
    """
    sums = inputs[:rows, : len(layer.matrix)].astype(np.int32) @ layer.matrix
    reals = sums.astype(np.float32) * layer.scale + layer.bias
    clipped = reals.clip(0, MAX_SIGNAL) if outputs.dtype == np.uint8 else reals
    outputs[:rows, at : at + len(layer.bias)] = clipped


# Three ways to add to each of sixteen sums the products of a quad of signals with four weights.


def _add_products_by_vnni(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    return call(builder, "llvm.x86.avx512.vpdpbusd.512", _INT32_LANES, sums, signals, weights)


def _add_small_products(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    """Use AVX2, which holds a pair's products in 16 bits. It is exact unless the pair is large."""
    half = LANES // 2  # of the sums, which is what one register holds
    as_bytes = ir.VectorType(_INT8, _QUAD * half)
    as_pairs = ir.VectorType(_INT16, 2 * half)
    as_quads = ir.VectorType(INT32, half)
    ones = as_pairs([1] * LANES)
    halves = []
    for lanes in (range(half), range(half, LANES)):
        signal_bytes = builder.bitcast(shuffled(builder, signals, lanes), as_bytes)
        weight_bytes = builder.bitcast(shuffled(builder, weights, lanes), as_bytes)
        pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", as_pairs, signal_bytes, weight_bytes)
        halves.append(call(builder, "llvm.x86.avx2.pmadd.wd", as_quads, pairs, ones))
    return builder.add(sums, shuffled(builder, halves[0], range(LANES), beyond=halves[1]))


def _add_products(builder: Any, sums: Any, signals: Any, weights: Any) -> Any:
    """Use what any processor has, in the shape that LLVM knows as a multiply-add of pairs."""
    pair_count = 2 * LANES
    as_pairs = ir.VectorType(_INT16, pair_count)
    widened = ir.VectorType(INT32, pair_count)
    by_8_bits = as_pairs([8] * pair_count)
    signals = builder.bitcast(signals, as_pairs)
    weights = builder.bitcast(weights, as_pairs)
    # Each pass takes the upper byte of every pair, so for the first the lower bytes are moved up.
    moved_up = (builder.shl(signals, by_8_bits), builder.shl(weights, by_8_bits))
    for signal_pairs, weight_pairs in (moved_up, (signals, weights)):
        signal = builder.lshr(signal_pairs, by_8_bits)
        weight = builder.ashr(weight_pairs, by_8_bits)  # with its sign
        products = builder.mul(builder.sext(signal, widened), builder.sext(weight, widened))
        even = shuffled(builder, products, range(0, pair_count, 2))
        odd = shuffled(builder, products, range(1, pair_count, 2))
        sums = builder.add(sums, builder.add(even, odd))
    return sums


def _as_bytes(builder: Any, reals: Any) -> Any:
    """Generate the clipping of reals to 0..255, and their rounding down."""
    least = _ZERO_REALS
    most = _FLOAT32_LANES([float(MAX_SIGNAL)] * LANES)
    reals = builder.select(builder.fcmp_ordered(">", reals, least), reals, least)
    reals = builder.select(builder.fcmp_ordered("<", reals, most), reals, most)
    return builder.trunc(builder.fptosi(reals, _INT32_LANES), ir.VectorType(_INT8, LANES))


# Filling in a network's inputs, which are reals until they are quantised. Numba cannot loop over a
# tuple that mixes integers, reals and truth values, so that loop is generated here.


def _generate_add_inputs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_kind, _, number_kinds = signature.args
    array, at, numbers = values
    inputs = ArrayCode(context, builder, array_kind, array)
    for kind, number in zip(number_kinds, unpack_tuple(builder, numbers), strict=True):
        place = inputs.pointer([at], ir.DoubleType())
        real = context.cast(builder, number, kind, types.float64)
        builder.store(builder.fadd(builder.load(place), real), place)
        at = builder.add(at, _INT64(1))
    return at


@lowered(lambda inputs, at, values: (types.intp, inputs, types.intp, values), _generate_add_inputs)
def add_inputs(inputs: NDArray[np.float64], at: int, values: tuple[float, ...]) -> int:
    """Add numbers or truth values to a contiguous `inputs` from `at`, and say where they end."""
    inputs[at : at + len(values)] += values
    return at + len(values)
