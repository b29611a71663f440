"""The network while it learns: the twin of `../network.py`, real-valued and in torch.

A model is a list of matrices `[unit, input]`, each with its biases as a last column.
"""

from typing import Any

import numpy as np

from ascenseur.batch.simd.dense import MAX_SIGNAL
from ascenseur.errors import import_extra

from ..decisions import CHOICES, ONE
from ..hand import IS_TRUMP
from ..network import (
    CARDS_CONTEXT,
    FORECASTS,
    OUTPUT_LAYERS,
    PLAN,
    TO_BIDS,
    TO_CONTEXT,
    TO_PART,
    TO_PLAY,
    TO_PLAY_1,
    TO_PLAY_2,
    TO_READING,
    TO_TRUNK,
    layer_shapes,
)
from .experience import Experience

torch: Any = import_extra("torch", "train")
functional = torch.nn.functional

FASTEST_FLOAT = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_CEILING = MAX_SIGNAL / ONE
_ROWS = 256  # torch generates code for each new shape, so rows are padded to a multiple of this


def new_model(width: int, depth: int) -> list[Any]:
    """Make a model with random orthogonal weights, whose outputs start near zero."""
    model = [torch.zeros(units, inputs + 1) for inputs, units in layer_shapes(width, depth)]
    for index, matrix in enumerate(model):
        gain = 0.02 if index in OUTPUT_LAYERS else 1.0
        matrix[:, :-1] = torch.nn.init.orthogonal_(matrix[:, :-1].clone(), gain)
    return model


def working_copy(model: list[Any]) -> list[tuple[Any, Any]]:
    """Copy each layer's weights and biases into the fastest floats, ready for gradients."""

    def copied(part: Any) -> Any:
        return part.to(FASTEST_FLOAT, copy=True).requires_grad_()

    return [(copied(matrix[:, :-1]), copied(matrix[:, -1])) for matrix in model]


def judge(layers: list[tuple[Any, Any]], batch: Experience) -> tuple[Any, Any]:
    """Give the worth of each choice that was tried, and the forecasts."""

    def layer(index: int, *inputs: Any) -> Any:
        joined = torch.cat(inputs, 1) if len(inputs) > 1 else inputs[0]
        outputs = functional.linear(joined, *layers[index])
        if index in OUTPUT_LAYERS:
            return outputs
        return functional.hardtanh_(outputs, 0, _CEILING)

    # The context, and each card's reading and part. Padding belongs to a spare decision.
    count = len(batch.tables)
    tables = _signals(batch.tables)
    spare = len(tables) - 1
    owners = np.arange(count).repeat(batch.card_counts)  # each card's decision
    context = layer(TO_CONTEXT, tables)
    cards_context = _Gather.apply(context[:, :CARDS_CONTEXT], _indexes(owners, spare))
    reading = layer(TO_READING, _signals(batch.cards), cards_context)
    part = layer(TO_PART, reading)

    # The trunk, the bids and the forecasts. Each decision pools its plain cards, and its trumps.
    pools = _indexes(2 * owners + (batch.cards[:, IS_TRUMP] > 0), 2 * spare)
    pooled = _Pool.apply(part, pools, 2 * len(tables)).view(len(tables), -1)
    plan = layer(TO_TRUNK, context, (pooled / 2).clamp(max=_CEILING))
    for index in range(TO_TRUNK + 1, len(layers)):
        plan = layer(index, plan)
    outputs = layer(TO_BIDS, plan)[:count].float()

    # The cards that were tried.
    rows, choices = np.nonzero((batch.weights > 0) & ~batch.is_bid[:, None])
    first_cards = batch.card_counts.cumsum() - batch.card_counts
    cards = _indexes(first_cards[rows] + choices, len(part) - 1)
    planned = _Gather.apply(plan[:, :PLAN], _indexes(rows, spare))
    plays = layer(TO_PLAY_1, _Gather.apply(reading, cards), _Gather.apply(part, cards), planned)
    plays = layer(TO_PLAY, layer(TO_PLAY_2, plays))[: len(rows), 0].float()
    places = (torch.from_numpy(rows), torch.from_numpy(choices))
    worth = outputs[:, :CHOICES].index_put(places, plays)
    return worth, outputs[:, CHOICES : CHOICES + FORECASTS]


def _signals(inputs: Any) -> Any:
    """Turn quantised inputs into a real-valued tensor, with at least one row of padding."""
    padded = np.pad(inputs, ((0, _ROWS - len(inputs) % _ROWS), (0, 0)))
    return torch.from_numpy(padded).to(FASTEST_FLOAT).mul_(1 / ONE)


def _indexes(indexes: Any, spare: int) -> Any:
    """Pad indexes as `_signals` pads rows, with indexes that point to a `spare` row."""
    return np.append(indexes, np.full(_ROWS - len(indexes) % _ROWS, spare)).astype(np.int64)


def _sum_by_index(rows: Any, into: Any, count: int) -> Any:
    """Make `count` sums, adding `rows[n]` to sum `into[n]`. Torch's `index_add` is far slower."""
    order = np.argsort(into, kind="stable")
    sizes = np.bincount(into, minlength=count)
    starts = torch.from_numpy(sizes.cumsum() - sizes)
    return functional.embedding_bag(
        torch.from_numpy(order), rows.detach().contiguous(), starts, mode="sum"
    )


class _Gather(torch.autograd.Function):  # type: ignore[misc]
    """The operation `rows[indexes]`, with a fast gradient."""

    @staticmethod
    def forward(saved: Any, rows: Any, indexes: Any) -> Any:
        saved.indexes = indexes
        saved.count = len(rows)
        return rows.contiguous().index_select(0, torch.from_numpy(indexes))

    @staticmethod
    def backward(saved: Any, gradient: Any) -> Any:
        return _sum_by_index(gradient, saved.indexes, saved.count), None


class _Pool(torch.autograd.Function):  # type: ignore[misc]
    """The operation `_sum_by_index`, with its gradient."""

    @staticmethod
    def forward(saved: Any, rows: Any, into: Any, count: int) -> Any:
        saved.into = into
        return _sum_by_index(rows, into, count)

    @staticmethod
    def backward(saved: Any, gradient: Any) -> Any:
        return gradient.contiguous().index_select(0, torch.from_numpy(saved.into)), None, None
