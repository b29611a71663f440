"""The network while it learns: the twin of `forward.py`, real-valued and in torch.

A model is a list of matrices `[unit, input]`, each with its biases as a last column.
"""

from typing import Any

import numpy as np

from ascenseur.botkit import import_extra

from ..decisions import CHOICES, ONE
from ..forward import (
    CARDS_CONTEXT,
    FORECASTS,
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
from ..hand import IS_TRUMP
from .experience import Experience

torch: Any = import_extra("torch", "train")
functional = torch.nn.functional

FASTEST_FLOAT = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_CEILING = 255 / ONE
_ROWS = 256  # torch generates code for each new shape, so rows are padded to a multiple of this


def new_model(width: int, depth: int) -> list[Any]:
    model = [torch.zeros(units, inputs + 1) for inputs, units in layer_shapes(width, depth)]
    for index, matrix in enumerate(model):
        gain = 0.02 if index in (TO_BIDS, TO_PLAY) else 1.0
        matrix[:, :-1] = torch.nn.init.orthogonal_(matrix[:, :-1].clone(), gain)
    return model


def working_copy(model: list[Any]) -> list[tuple[Any, Any]]:
    """Each layer's weights and biases, in the fastest floats, ready for gradients."""
    parts = ((matrix[:, :-1], matrix[:, -1]) for matrix in model)
    return [tuple(p.to(FASTEST_FLOAT, copy=True).requires_grad_() for p in each) for each in parts]


def judge(layers: list[tuple[Any, Any]], batch: Experience) -> tuple[Any, Any]:
    """The worth of each choice that was tried, and the forecasts."""

    def layer(index: int, *inputs: Any) -> Any:
        outputs = functional.linear(
            torch.cat(inputs, 1) if inputs[1:] else inputs[0], *layers[index]
        )
        return (
            outputs if index in (TO_BIDS, TO_PLAY) else functional.hardtanh_(outputs, 0, _CEILING)
        )

    count = len(batch.tables)
    tables = _signals(batch.tables)
    spare, owners = len(tables) - 1, np.arange(count).repeat(batch.card_counts)
    context = layer(TO_CONTEXT, tables)
    told = _Gather.apply(context[:, :CARDS_CONTEXT], _indexes(owners, spare))
    reading = layer(TO_READING, _signals(batch.cards), told)
    part = layer(TO_PART, reading)
    pools = _indexes(2 * owners + (batch.cards[:, IS_TRUMP] > 0), 2 * spare)
    pooled = _Pool.apply(part, pools, 2 * len(tables)).view(len(tables), -1)
    plan = layer(TO_TRUNK, context, (pooled / 2).clamp(max=_CEILING))
    for index in range(TO_TRUNK + 1, len(layers)):
        plan = layer(index, plan)
    outputs = layer(TO_BIDS, plan)[:count].float()

    rows, choices = np.nonzero((batch.weights > 0) & ~batch.is_bid[:, None])
    cards = _indexes(
        (batch.card_counts.cumsum() - batch.card_counts)[rows] + choices, len(part) - 1
    )
    planned = _Gather.apply(plan[:, :PLAN], _indexes(rows, spare))
    plays = layer(TO_PLAY_1, _Gather.apply(reading, cards), _Gather.apply(part, cards), planned)
    plays = layer(TO_PLAY, layer(TO_PLAY_2, plays))[: len(rows), 0].float()
    worth = outputs[:, :CHOICES].index_put(tuple(map(torch.from_numpy, (rows, choices))), plays)
    return worth, outputs[:, CHOICES : CHOICES + FORECASTS]


def _signals(inputs: Any) -> Any:
    padded = np.pad(inputs, ((0, _ROWS - len(inputs) % _ROWS), (0, 0)))
    return torch.from_numpy(padded).to(FASTEST_FLOAT).mul_(1 / ONE)


def _indexes(indexes: Any, spare: int) -> Any:
    return np.append(indexes, np.full(_ROWS - len(indexes) % _ROWS, spare)).astype(np.int64)


def _summed(rows: Any, into: Any, count: int) -> Any:
    """Many times as fast as `index_add`."""
    order, sizes = np.argsort(into, kind="stable"), np.bincount(into, minlength=count)
    bags = (
        torch.from_numpy(order),
        rows.detach().contiguous(),
        torch.from_numpy(sizes.cumsum() - sizes),
    )
    return functional.embedding_bag(*bags, mode="sum")


class _Gather(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(saved: Any, rows: Any, indexes: Any) -> Any:
        saved.indexes, saved.count = indexes, len(rows)
        return rows.contiguous().index_select(0, torch.from_numpy(indexes))

    @staticmethod
    def backward(saved: Any, gradient: Any) -> Any:
        return _summed(gradient, saved.indexes, saved.count), None


class _Pool(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(saved: Any, rows: Any, into: Any, count: int) -> Any:
        saved.into = into
        return _summed(rows, into, count)

    @staticmethod
    def backward(saved: Any, gradient: Any) -> Any:
        return gradient.contiguous().index_select(0, torch.from_numpy(saved.into)), None, None
