"""The early network, quantised to integers.

Weights and activations are small integers held in float32, and no sum of their products can reach
2**24. Every partial sum is therefore exact, and a matrix product gives the same result in any
order: whatever the batch size, the thread count or the BLAS.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import attrs
import numpy as np

from ascenseur import ViewBatch
from ascenseur.batch.bits import Ints
from ascenseur.batch.simd.lanes import Float32s

from ..network import BELIEFS_KEY
from .beliefs import SHAPE, BeliefWeights
from .features import CARD_CHOICES, CHOICES, FEATURES, ONE, Int8s, features
from .prospects import PROSPECTS, TRAITS, prospects

INPUTS = FEATURES + PROSPECTS
# The outputs are a logit for each choice, the margin expected in made bids, and the gates: what
# each trait adds to a card's logit. All cards share the gates, so a lesson about one holds for all.
VALUE = CHOICES
GATES = CHOICES + 1
OUTPUTS = CHOICES + 1 + TRAITS


LEVELS = 1020  # activations are whole numbers up to this
_ROWS_PER_PRODUCT = 512
_GATE_STEPS = 64
_WIDEST_GATE = 8192  # gates are integers up to this, so that their sum over the traits is exact too


class Decisions(NamedTuple):
    """The early network's inputs."""

    moves: Int8s  # [view, CHOICES]: each output's move, or −1 if it is illegal
    rows: Ints  # the views that offer a choice, which alone have inputs and traits
    inputs: Int8s
    traits: Int8s


def decisions_in(views: ViewBatch, belief_weights: BeliefWeights) -> Decisions:
    """Work out the early network's inputs for a batch of views."""
    inputs, moves = features(views)
    options = (moves >= 0).view(np.uint8).sum(axis=1, dtype=np.uint8)
    rows = np.flatnonzero(options > 1)
    more, traits = prospects(views, rows, moves, belief_weights)
    return Decisions(moves, rows, np.hstack([inputs[rows], more]), traits)


class Layer(NamedTuple):
    """The layer `inputs @ weights * scale + bias`."""

    weights: Float32s  # [in, out], whole numbers
    scale: Float32s  # [out]
    bias: Float32s  # [out]


@attrs.frozen(eq=False)
class EarlyNetwork:
    """Trained weights of version 1 or 2."""

    layers: tuple[Layer, ...]
    belief_weights: BeliefWeights

    def __deepcopy__(self, memo: object) -> EarlyNetwork:
        return self

    def __call__(self, inputs: Int8s) -> Float32s:
        outputs = np.empty((len(inputs), OUTPUTS), np.float32)
        for start in range(0, len(inputs), _ROWS_PER_PRODUCT):
            signal = inputs[start : start + _ROWS_PER_PRODUCT].astype(np.float32)
            for layer in self.layers:
                signal = signal @ layer.weights
                signal *= layer.scale
                signal += layer.bias
                if layer is not self.layers[-1]:
                    np.rint(signal.clip(0, LEVELS, out=signal), out=signal)
            outputs[start : start + _ROWS_PER_PRODUCT] = signal
        return outputs

    def logits(self, asked: Decisions) -> Float32s:
        """Give the logits of some decisions, by `[decision, choice]`."""
        outputs = self(asked.inputs)
        gates = np.rint(outputs[:, GATES:] * _GATE_STEPS).clip(-_WIDEST_GATE, _WIDEST_GATE)
        by_traits = (asked.traits @ gates[..., None])[..., 0]
        outputs[:, :CARD_CHOICES] += by_traits / (_GATE_STEPS * ONE)
        return outputs[:, :CHOICES]

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> EarlyNetwork:
        """Read the arrays of a weights.npz, and raise `ValueError` if they are not a network."""
        layers = tuple(
            Layer(*(arrays[f"{part}{index}"].astype(np.float32) for part in Layer._fields))
            for index in range(len(arrays) // len(Layer._fields))
        )
        if arrays["version"] == 1:
            network = cls(_from_version_1(layers), np.zeros(SHAPE, np.int8))
        else:
            network = cls(layers, arrays[BELIEFS_KEY].astype(np.int8))
        if arrays["version"] < 1 or not network._fits_together():
            raise ValueError("the layers do not fit together")
        return network

    def _fits_together(self) -> bool:
        """Check every shape, since kernels do not check their indexes."""
        sizes = [INPUTS, *(len(layer.bias) for layer in self.layers[:-1]), OUTPUTS]
        shapes = [tuple(part.shape for part in layer) for layer in self.layers]
        wanted = [((taken, given), (given,), (given,)) for taken, given in pairwise(sizes)]
        return shapes == wanted and self.belief_weights.shape == SHAPE


def _from_version_1(layers: tuple[Layer, ...]) -> tuple[Layer, ...]:
    """Pad version 1's layers with zeros, for the prospects and the gates that it lacked."""
    first, *middle, last = layers
    first = first._replace(weights=np.pad(first.weights, ((0, INPUTS - FEATURES), (0, 0))))
    gates = (0, OUTPUTS - GATES)  # as padding before and after
    weights = np.pad(last.weights, ((0, 0), gates))
    last = Layer(weights, np.pad(last.scale, gates), np.pad(last.bias, gates))
    return first, *middle, last
