"""The expert's network: its shape, a pass through it, and the file of its weights.

    table inputs ───────────────────────────► context
    a card's inputs, some context ──────────► its reading ► its part
    context, the parts of trumps and others ► the trunk ► what each bid is worth, and the forecasts
    a card's reading and part, some trunk ──► two layers ► what playing it is worth

Every card goes through the same layers, and the cards' parts are summed, so the hand may have any
size. Activations, here called signals, and weights are quantised to 8 bits. `training/model.py` is
the network's twin in torch.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ascenseur.batch.bits import pick
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.simd.dense import (
    MAX_SIGNAL,
    MAX_WEIGHT,
    TILE_ROWS,
    TILE_UNITS,
    Layer,
    Signals,
    apply_layer,
)
from ascenseur.batch.simd.lanes import Float32s
from ascenseur.storage.files import PathLike, replacing

from . import beliefs
from .decisions import CHOICES, ONE, TABLE_INPUTS, Decisions
from .hand import CARD_INPUTS, IS_TRUMP
from .opponents import PLACES

VERSION = 3
SHIPPED = Path(__file__).with_name("weights.npz")
SHIPPED_RARE = SHIPPED.with_name("rare_weights.npz")  # for the rounds of `policy.is_rare`

# The widths of the signals in the drawing.
CONTEXT = 160
CARDS_CONTEXT = 48  # the part of the context that each card sees
READING = 96
PART = 64
PLAN = 96  # the part of the trunk that each card sees
_FIRST_PLAY_LAYER = 96

# The layers, in order. The trunk's are `TO_TRUNK` and all after it.
TO_CONTEXT, TO_READING, TO_PART, TO_PLAY_1, TO_PLAY_2, TO_PLAY, TO_BIDS, TO_TRUNK = range(8)
OUTPUT_LAYERS = (TO_BIDS, TO_PLAY)

# The forecasts follow the bids among the outputs of `TO_BIDS`. They are of what the seat plays for,
# of its own points, and of the points of each place's opponents.
GOAL_FORECAST, OWN_POINTS_FORECAST, FIRST_PLACE_FORECAST = range(3)
FORECASTS = FIRST_PLACE_FORECAST + PLACES

_DECISIONS_PER_PASS = 64  # few enough that their signals stay in the processor's cache
_BELIEF_STEPS = 32  # quantisation steps per unit of log-odds, in a stored belief weight
BELIEFS_KEY = "tells"  # the name of the belief weights in stored files


def layer_shapes(width: int, depth: int) -> list[tuple[int, int]]:
    """List each layer's inputs and units, with `width` rounded up to what the kernel needs."""
    width = max(math.ceil(width / TILE_UNITS) * TILE_UNITS, PLAN)
    trunk = [CONTEXT + 2 * PART] + [width] * depth
    return [
        (TABLE_INPUTS, CONTEXT),
        (CARD_INPUTS + CARDS_CONTEXT, READING),
        (READING, PART),
        (READING + PART + PLAN, _FIRST_PLAY_LAYER),
        (_FIRST_PLAY_LAYER, TILE_UNITS),
        (TILE_UNITS, TILE_UNITS),  # only the first unit's output is used
        (width, TILE_UNITS),
        *pairwise(trunk),
    ]


@attrs.frozen(eq=False)
class Network:
    """Trained weights, in the form in which they play."""

    layers: tuple[Layer, ...]
    belief_weights: Float32s

    def __deepcopy__(self, memo: object) -> Network:
        return self

    @classmethod
    def quantised(cls, matrices: Sequence[Float32s], belief_weights: Float32s) -> Network:
        """Quantise each layer's real-valued matrix `[unit, input]`. Its last column is the bias."""
        layers = []
        for index, matrix in enumerate(matrices):
            weights = matrix[:, :-1].T
            bias = matrix[:, -1]
            step = np.maximum(np.abs(weights).max(axis=0) / MAX_WEIGHT, 1e-12)  # for each unit
            one, half = _output_units(index)
            layers.append(Layer.of(np.rint(weights / step), step * one / ONE, bias * one + half))
        quantised_beliefs = np.rint(belief_weights * _BELIEF_STEPS).clip(-MAX_WEIGHT, MAX_WEIGHT)
        return cls(tuple(layers), quantised_beliefs / _BELIEF_STEPS)

    def real_valued(self) -> list[Float32s]:
        """Give the layers as the matrices that `quantised` takes."""
        matrices = []
        for index, layer in enumerate(self.layers):
            one, half = _output_units(index)
            weights = layer.matrix * layer.scale * ONE
            matrices.append(np.vstack([weights, layer.bias - half]).T / one)
        return matrices

    def save(self, path: PathLike) -> None:
        """Write a weights.npz."""
        quantised_beliefs = (self.belief_weights * _BELIEF_STEPS).astype(np.int8)
        arrays: dict[str, Any] = {"version": np.array(VERSION), BELIEFS_KEY: quantised_beliefs}
        for index, layer in enumerate(self.layers):
            arrays[f"weights{index}"] = layer.matrix
            arrays[f"scale{index}"] = layer.scale
            arrays[f"bias{index}"] = layer.bias
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> Network:
        """Read the arrays of a weights.npz, and raise `ValueError` if they are not a network."""
        layer_count = len(arrays) // len(Layer._fields)
        stored = [
            Layer(*(arrays[f"{field}{index}"] for field in Layer._fields))
            for index in range(layer_count)
        ]
        # Kernels do not check their indexes, so every shape is checked here.
        shapes = layer_shapes(width=len(stored[TO_TRUNK].scale), depth=layer_count - TO_TRUNK)
        wanted = [[(inputs, units), (units,), (units,)] for inputs, units in shapes]
        if [[array.shape for array in layer] for layer in stored] != wanted:
            raise ValueError("the layers do not fit together")
        if not all(np.isfinite(array).all() for layer in stored for array in layer):
            raise ValueError("a weight is not a number")
        quantised_beliefs = arrays[BELIEFS_KEY].astype(np.int8).reshape(beliefs.SHAPE)
        belief_weights = np.ascontiguousarray(quantised_beliefs / np.float32(_BELIEF_STEPS))
        return cls(tuple(Layer.of(*layer) for layer in stored), belief_weights)


def _output_units(layer: int) -> tuple[float, float]:
    """Give the value that stands for 1 in a layer's outputs, and the offset that rounds them."""
    return (1, 0) if layer in OUTPUT_LAYERS else (ONE, 0.5)


@cache
def shipped(path: Path = SHIPPED) -> Network:
    """Load one of the networks that come with the package."""
    with np.load(path) as arrays:
        return Network.of(arrays)


@kernel
def judge(layers: tuple[Layer, ...], asked: Decisions) -> tuple[Float32s, Float32s]:
    """Pass some decisions through the network.

    Args:
        layers: The network's layers.
        asked: The decisions.

    Returns:
        What each move is worth by `[view, choice]`, in made bids, which is −inf if it is not open.
        And the forecasts, by `[decision, forecast]`.
    """
    worth = np.empty(asked.moves.shape, np.float32)
    for row in range(len(worth)):
        for choice in range(CHOICES):
            worth[row, choice] = -np.inf if asked.moves[row, choice] < 0 else 0.0
    forecasts = np.empty((len(asked.rows), FORECASTS), np.float32)

    # A layer reads one array, so each of these holds side by side the signals that feed a layer.
    most_cards = _DECISIONS_PER_PASS * CHOICES
    summary = np.empty((_DECISIONS_PER_PASS, CONTEXT + 2 * PART), np.uint8)
    cards = np.empty((most_cards, CARD_INPUTS + CARDS_CONTEXT), np.uint8)
    readings = np.empty((most_cards, READING + PART), np.uint8)
    plays = np.empty((most_cards, READING + PART + PLAN), np.uint8)
    # The trunk's layers write to these two buffers alternately.
    trunk = np.empty((2, _DECISIONS_PER_PASS, len(layers[TO_TRUNK].bias)), np.uint8)
    outputs = np.empty((most_cards + TILE_ROWS, TILE_UNITS), np.float32)
    sums = np.empty(2 * PART, np.int16)
    play_sources = np.empty((most_cards, 2), np.int64)  # the view and the choice of each of `plays`

    for start in range(0, len(asked.rows), _DECISIONS_PER_PASS):
        count = min(len(asked.rows) - start, _DECISIONS_PER_PASS)
        card_inputs = asked.cards[asked.first_cards[start] :]
        first_cards = asked.first_cards[start : start + count + 1] - asked.first_cards[start]

        # The context, and each card's reading and part.
        _hidden_layer(layers[TO_CONTEXT], count, asked.tables[start:], summary, 0)
        for decision in range(count):
            for card in range(first_cards[decision], first_cards[decision + 1]):
                _copy(card_inputs[card], cards[card], CARD_INPUTS)
                _copy(summary[decision], cards[card, CARD_INPUTS:], CARDS_CONTEXT)
        _hidden_layer(layers[TO_READING], first_cards[count], cards, readings, 0)
        _hidden_layer(layers[TO_PART], first_cards[count], readings, readings, READING)

        # The trunk.
        for decision in range(count):
            first = first_cards[decision]
            stop = first_cards[decision + 1]
            _pool(card_inputs, readings, first, stop, sums, summary[decision, CONTEXT:])
        plan = summary
        for index in range(TO_TRUNK, len(layers)):
            _hidden_layer(layers[index], count, plan, trunk[index & 1], 0)
            plan = trunk[index & 1]

        # The bids and the forecasts, and a list of the cards that may be played.
        apply_layer(layers[TO_BIDS], count, plan, outputs, 0)
        play_count = 0
        for decision in range(count):
            row = asked.rows[start + decision]
            for index in range(FORECASTS):
                forecasts[start + decision, index] = outputs[decision, CHOICES + index]
            if asked.is_bid[start + decision]:
                for choice in range(CHOICES):
                    worth[row, choice] += outputs[decision, choice]
                continue
            first = first_cards[decision]
            for choice in range(first_cards[decision + 1] - first):
                _copy(readings[first + choice], plays[play_count], READING + PART)
                _copy(plan[decision], plays[play_count, READING + PART :], PLAN)
                play_sources[play_count, 0] = row
                play_sources[play_count, 1] = choice
                play_count += (
                    asked.moves[row, choice] >= 0
                )  # a card that is not open is overwritten

        # What each of those cards is worth. `readings` and `cards` are now free to be reused.
        _hidden_layer(layers[TO_PLAY_1], play_count, plays, readings, 0)
        _hidden_layer(layers[TO_PLAY_2], play_count, readings, cards, 0)
        apply_layer(layers[TO_PLAY], play_count, cards, outputs, 0)
        for index in range(play_count):
            worth[play_sources[index, 0], play_sources[index, 1]] = outputs[index, 0]
    return worth, forecasts


@kernel
def _hidden_layer(layer: Layer, rows: int, inputs: Signals, outputs: Signals, at: int) -> None:
    """Apply a layer. This is a kernel, so that its long unrolled code is compiled only once."""
    apply_layer(layer, rows, inputs, outputs, at)


@helper
def _copy(source: Signals, target: Signals, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@helper
def _pool(
    inputs: Signals,
    readings: Signals,
    first: int,
    stop: int,
    sums: NDArray[np.int16],
    pooled: Signals,
) -> None:
    """Fill `pooled` with half the sum of a hand's plain cards' parts, and then of its trumps'."""
    for index in range(2 * PART):
        sums[index] = 0
    for card in range(first, stop):
        sums_of_its_kind = sums[pick(inputs[card, IS_TRUMP] > 0, PART, 0) :]
        part = readings[card, READING:]
        for index in range(PART):
            sums_of_its_kind[index] += part[index]
    for index in range(2 * PART):
        pooled[index] = min(sums[index] >> 1, MAX_SIGNAL)
