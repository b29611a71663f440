"""The trained weights, and their file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ascenseur.botkit import Float32s, Layer, PathLike, replacing

from .decisions import ONE
from .forward import TO_BIDS, TO_PLAY, TO_TRUNK, layer_shapes
from .tells import SHAPE

VERSION = 3
SHIPPED = Path(__file__).with_name("weights.npz")
SHIPPED_RARE = SHIPPED.with_name("rare_weights.npz")  # for the rounds of `rare.py`
_TELL_STEPS = 32  # to a unit of log-odds


@attrs.frozen(eq=False)
class Network:
    layers: tuple[Layer, ...]
    tells: Float32s

    def __deepcopy__(self, memo: object) -> Network:
        return self

    @classmethod
    def quantised(cls, matrices: Sequence[Float32s], tells: Float32s) -> Network:
        """From each layer's real-valued `[unit, input]`, whose last column is the bias."""
        layers = []
        for index, matrix in enumerate(matrices):
            weights, bias = matrix[:, :-1].T, matrix[:, -1]
            step = np.maximum(np.abs(weights).max(axis=0) / 127, 1e-12)
            one, half = _output_units(index)
            layers.append(Layer.of(np.rint(weights / step), step * one / ONE, bias * one + half))
        return cls(tuple(layers), np.rint(tells * _TELL_STEPS).clip(-127, 127) / _TELL_STEPS)

    def real_valued(self) -> list[Float32s]:
        matrices = []
        for index, layer in enumerate(self.layers):
            one, half = _output_units(index)
            matrices.append(
                np.vstack([layer.matrix * layer.scale * ONE, layer.bias - half]).T / one
            )
        return matrices

    def save(self, path: PathLike) -> None:
        tells = (self.tells * _TELL_STEPS).astype(np.int8)
        arrays: dict[str, Any] = {"version": np.array(VERSION), "tells": tells}
        for index, layer in enumerate(self.layers):
            arrays[f"weights{index}"] = layer.matrix
            arrays[f"scale{index}"], arrays[f"bias{index}"] = layer.scale, layer.bias
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> Network:
        """Kernels do not check their indexes, so every shape is checked here."""
        parts = [
            [arrays[f"{part}{index}"] for part in Layer._fields]
            for index in range(len(arrays) // 3)
        ]
        shapes = layer_shapes(len(parts[TO_TRUNK][1]), len(parts) - TO_TRUNK)
        wanted = [[shape, shape[1:], shape[1:]] for shape in shapes]
        if [[each.shape for each in layer] for layer in parts] != wanted:
            raise ValueError("the layers do not fit together")
        if not all(np.isfinite(each).all() for layer in parts for each in layer):
            raise ValueError("a weight is not a number")
        tells = arrays["tells"].astype(np.int8).reshape(SHAPE) / np.float32(_TELL_STEPS)
        return cls(tuple(Layer.of(*layer) for layer in parts), np.ascontiguousarray(tells))


def _output_units(layer: int) -> tuple[float, float]:
    """What stands for 1 in a layer's outputs, and what makes them round to the nearest."""
    return (1, 0) if layer in (TO_BIDS, TO_PLAY) else (ONE, 0.5)
