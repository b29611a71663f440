"""The network's shape, and a pass through it.

    table inputs ───────────────────────────► context
    a card's inputs, some context ──────────► its reading ► its part
    context, the parts of trumps and others ► the trunk ► what each bid is worth, and the forecasts
    a card's reading and part, some trunk ──► two layers ► what playing it is worth

`training/model.py` is its twin in torch.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ascenseur.botkit import (
    TILE_ROWS,
    TILE_UNITS,
    Float32s,
    Layer,
    Signals,
    apply_layer,
    helper,
    kernel,
)

from .decisions import CHOICES, TABLE_INPUTS, Decisions
from .hand import CARD_INPUTS, IS_TRUMP
from .opponents import PLACES

CONTEXT, CARDS_CONTEXT, READING, PART, PLAN = 160, 48, 96, 64, 96
# The forecasts follow the bids: the goal's worth, then the points of the seat and of each place.
FORECASTS = 2 + PLACES
# The layers, in order. The rest are the trunk's.
TO_CONTEXT, TO_READING, TO_PART, TO_PLAY_1, TO_PLAY_2, TO_PLAY, TO_BIDS, TO_TRUNK = range(8)
_DECISIONS_A_PASS = 64  # whose signals stay in the processor's cache


def layer_shapes(width: int, depth: int) -> list[tuple[int, int]]:
    """Each layer's inputs and units, with `width` rounded up to what the kernel needs."""
    width = max(-(-width // TILE_UNITS) * TILE_UNITS, PLAN)
    return [
        (TABLE_INPUTS, CONTEXT),
        *pairwise((CARD_INPUTS + CARDS_CONTEXT, READING, PART)),
        *pairwise((READING + PART + PLAN, 96, TILE_UNITS, TILE_UNITS)),
        (width, TILE_UNITS),
        *pairwise((CONTEXT + 2 * PART, *[width] * depth)),
    ]


@kernel
def judge(layers: tuple[Layer, ...], asked: Decisions) -> tuple[Float32s, Float32s]:
    """`worth[view, CHOICES]` in made bids, −inf if not open; `forecasts[decision, FORECASTS]`."""
    worth = np.empty(asked.moves.shape, np.float32)
    for row in range(len(worth)):
        for choice in range(CHOICES):
            worth[row, choice] = -np.inf if asked.moves[row, choice] < 0 else 0.0
    forecasts = np.empty((len(asked.rows), FORECASTS), np.float32)
    most, width = _DECISIONS_A_PASS * CHOICES, len(layers[TO_TRUNK].bias)
    summary = np.empty((_DECISIONS_A_PASS, CONTEXT + 2 * PART), np.uint8)
    trunk = np.empty((2, _DECISIONS_A_PASS, width), np.uint8)
    cards = np.empty((most, CARD_INPUTS + CARDS_CONTEXT), np.uint8)
    read, plays = (
        np.empty((most, READING + PART), np.uint8),
        np.empty((most, READING + PART + PLAN), np.uint8),
    )
    outputs, sums = (
        np.empty((most + TILE_ROWS, TILE_UNITS), np.float32),
        np.empty(2 * PART, np.int16),
    )
    played = np.empty((most, 2), np.int64)
    for start in range(0, len(asked.rows), _DECISIONS_A_PASS):
        count = min(len(asked.rows) - start, _DECISIONS_A_PASS)
        inputs = asked.cards[asked.first_cards[start] :]
        firsts = asked.first_cards[start : start + count + 1] - asked.first_cards[start]
        _to_bytes(layers[TO_CONTEXT], count, asked.tables[start:], summary, 0)
        for n in range(count):
            for card in range(firsts[n], firsts[n + 1]):
                _copy(inputs[card], cards[card], CARD_INPUTS)
                _copy(summary[n], cards[card, CARD_INPUTS:], CARDS_CONTEXT)
        _to_bytes(layers[TO_READING], firsts[count], cards, read, 0)
        _to_bytes(layers[TO_PART], firsts[count], read, read, READING)
        for n in range(count):
            _pool(inputs, read, firsts[n], firsts[n + 1], sums, summary[n, CONTEXT:])
        plan = summary
        for index in range(TO_TRUNK, len(layers)):
            _to_bytes(layers[index], count, plan, trunk[index & 1], 0)
            plan = trunk[index & 1]

        apply_layer(layers[TO_BIDS], count, plan, outputs, 0)
        options = 0
        for n in range(count):
            row = asked.rows[start + n]
            for index in range(FORECASTS):
                forecasts[start + n, index] = outputs[n, CHOICES + index]
            for choice in range(CHOICES if asked.is_bid[start + n] else 0):
                worth[row, choice] += outputs[n, choice]
            for choice in range(0 if asked.is_bid[start + n] else firsts[n + 1] - firsts[n]):
                _copy(read[firsts[n] + choice], plays[options], READING + PART)
                _copy(plan[n], plays[options, READING + PART :], PLAN)
                played[options, 0], played[options, 1] = row, choice
                options += asked.moves[row, choice] >= 0
        _to_bytes(layers[TO_PLAY_1], options, plays, read, 0)
        _to_bytes(layers[TO_PLAY_2], options, read, cards, 0)
        apply_layer(layers[TO_PLAY], options, cards, outputs, 0)
        for index in range(options):
            worth[played[index, 0], played[index, 1]] = outputs[index, 0]
    return worth, forecasts


@kernel
def _to_bytes(layer: Layer, rows: int, inputs: Signals, outputs: Signals, at: int) -> None:
    """A kernel, so that its long unrolled code is compiled once."""
    apply_layer(layer, rows, inputs, outputs, at)


@helper
def _copy(source: Signals, target: Signals, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@helper
def _pool(
    inputs: Signals, read: Signals, first: int, stop: int, sums: NDArray[np.int16], pooled: Signals
) -> None:
    """Half the sum of the plain cards' parts, and then of the trumps'."""
    for index in range(2 * PART):
        sums[index] = 0
    for card in range(first, stop):
        kind, part = sums[PART * (inputs[card, IS_TRUMP] > 0) :], read[card, READING:]
        for index in range(PART):
            kind[index] += part[index]
    for index in range(2 * PART):
        pooled[index] = min(sums[index] >> 1, 255)
