"""The early network, in whole numbers.

Weights and activations are small integers held in float32, and no sum of their products can reach
2**24. Every partial sum is therefore exact, and a matrix product gives the same result in any
order: whatever the batch size, the thread count or the BLAS.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from .decisions import GATES, INPUTS, OUTPUTS, Decisions
from .features import CARD_CHOICES, CHOICES, FEATURES, ONE, Int8s
from .tells import SHAPE, Tells

Float32s = NDArray[np.float32]

CEILING = 6  # activations are clipped to 0..6,
LEVELS = 1020  # which is this many steps
_ROWS_A_PRODUCT = 512
_GATE_STEPS, _WIDEST_GATE = 64, 8192  # whole gates keep their sum over the traits exact too


class Layer(NamedTuple):
    weights: Float32s  # [in, out], whole numbers
    scale: Float32s  # [out]
    bias: Float32s  # [out]


@attrs.frozen(eq=False)
class EarlyNetwork:
    layers: tuple[Layer, ...]
    tells: Tells

    def __deepcopy__(self, memo: object) -> EarlyNetwork:
        return self

    def __call__(self, inputs: Int8s) -> Float32s:
        outputs = np.empty((len(inputs), OUTPUTS), np.float32)
        for start in range(0, len(inputs), _ROWS_A_PRODUCT):
            signal = inputs[start : start + _ROWS_A_PRODUCT].astype(np.float32)
            for layer in self.layers:
                signal = signal @ layer.weights
                signal *= layer.scale
                signal += layer.bias
                if layer is not self.layers[-1]:
                    np.rint(signal.clip(0, LEVELS, out=signal), out=signal)
            outputs[start : start + _ROWS_A_PRODUCT] = signal
        return outputs

    def logits(self, asked: Decisions) -> Float32s:
        outputs = self(asked.inputs)
        gates = np.rint(outputs[:, GATES:] * _GATE_STEPS).clip(-_WIDEST_GATE, _WIDEST_GATE)
        outputs[:, :CARD_CHOICES] += (asked.traits @ gates[..., None])[..., 0] / (_GATE_STEPS * ONE)
        return outputs[:, :CHOICES]

    @classmethod
    def quantised(cls, trained: Sequence[tuple[Float32s, Float32s]], tells: Tells) -> EarlyNetwork:
        """From the real-valued `(weights[in, out], bias)` of each layer."""
        layers = []
        for index, (weights, bias) in enumerate(trained):
            one_in, one_out = _units(len(trained))[index : index + 2]
            room = 2**24 / LEVELS - len(weights)  # for a column's weights, rounding included
            step = np.maximum(np.abs(weights).max(axis=0) / 127, np.abs(weights).sum(axis=0) / room)
            step = np.maximum(step, 1e-12)
            parts = np.rint(weights / step), step * one_out / one_in, bias * one_out
            layers.append(Layer(*(np.ascontiguousarray(part, np.float32) for part in parts)))
        return cls(tuple(layers), tells)

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> EarlyNetwork:
        layers = tuple(
            Layer(*(arrays[f"{part}{index}"].astype(np.float32) for part in Layer._fields))
            for index in range(len(arrays) // 3)
        )
        if arrays["version"] == 1:
            network = cls(_from_version_1(layers), np.zeros(SHAPE, np.int8))
        else:
            network = cls(layers, arrays["tells"].astype(np.int8))
        if arrays["version"] < 1 or not network._fits_together():
            raise ValueError("the layers do not fit together")
        return network

    def _fits_together(self) -> bool:
        """Kernels do not check their indexes, so the shape of the tells matters above all."""
        sizes = [INPUTS, *(len(layer.bias) for layer in self.layers[:-1]), OUTPUTS]
        shapes = [tuple(part.shape for part in layer) for layer in self.layers]
        wanted = [((taken, given), (given,), (given,)) for taken, given in pairwise(sizes)]
        return shapes == wanted and self.tells.shape == SHAPE


def _from_version_1(layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
    """Version 1 had no prospects and no gates. With zeros for both, it plays as it did."""
    first, *middle, last = layers
    first = first._replace(weights=np.pad(first.weights, ((0, INPUTS - FEATURES), (0, 0))))
    more = 0, OUTPUTS - GATES
    last = Layer(np.pad(last.weights, ((0, 0), more)), *(np.pad(part, more) for part in last[1:]))
    return first, *middle, last


def _units(layers: int) -> list[float]:
    """What stands for 1 in the inputs, and after each layer."""
    return [ONE, *[LEVELS / CEILING] * (layers - 1), 1]
