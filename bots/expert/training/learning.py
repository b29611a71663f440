"""Fitting the network to what its moves turned out to be worth."""

from concurrent.futures import Executor
from typing import Any

import numpy as np

from ascenseur.botkit import Ints, import_extra

from . import soap
from .experience import Experience
from .model import judge, working_copy

torch: Any = import_extra("torch", "train")

BATCH = 4000  # decisions in a gradient step
SHARES = 2  # work is always split this many ways, so the result is the same on any number of cores
KEPT_ALONE = 0.5  # the share kept of the decisions at which only one move was tried
COMPARISONS = 4.0  # their weight in the loss, beside the forecasts'
FORECAST_WEIGHTS = torch.tensor([1.0, 0.2, 0.1, 0.1, 0.1, 0.1])


def learn(
    model: list[Any],
    optimisers: list[soap.State],
    experience: Experience,
    rate: float,
    rng: np.random.Generator,
    threads: Executor,
) -> Any:
    """One pass over `experience`. Returns the mean losses of comparisons and of forecasts."""
    tried = np.count_nonzero(experience.weights, axis=1)
    kept = rng.permutation(np.flatnonzero(tried + (rng.random(len(tried)) < KEPT_ALONE) > 1))
    first_cards, losses = experience.card_counts.cumsum() - experience.card_counts, []
    for rows in np.array_split(kept, len(kept) // BATCH + 1):

        def gradients(share: Ints) -> Any:
            layers = working_copy(model)
            loss = _losses(layers, _taken(experience, first_cards, share)) / BATCH
            parts = torch.autograd.grad(loss.sum(), [part for layer in layers for part in layer])
            joined = [
                torch.column_stack(each).float()
                for each in zip(parts[::2], parts[1::2], strict=True)
            ]
            return joined, loss.detach()

        shares, loss = zip(*threads.map(gradients, np.array_split(rows, SHARES)), strict=True)
        losses.append(sum(loss) * BATCH / len(rows))

        def update(first: int, shares: Any = shares) -> None:
            for n in range(first, len(model), SHARES):
                soap.step(model[n], sum(share[n] for share in shares), optimisers[n], rate)

        list(threads.map(update, range(SHARES)))
    return torch.stack(losses).mean(0)


def _taken(experience: Experience, first_cards: Ints, rows: Ints) -> Experience:
    counts = experience.card_counts[rows]
    cards = (first_cards[rows] - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
    columns = experience._asdict().items()
    return Experience(
        *(each.take(cards if name == "cards" else rows, axis=0) for name, each in columns)
    )


def _losses(layers: list[tuple[Any, Any]], batch: Experience) -> Any:
    """Only the differences between a decision's moves matter, so each side loses its mean."""
    worth, forecasts = judge(layers, batch)
    weights = torch.from_numpy(batch.weights)
    shares = weights / weights.sum(1, keepdim=True)
    errors = worth - torch.from_numpy(batch.worth)
    errors = errors - (shares * errors).sum(1, keepdim=True)
    drift = 0.01 * (shares * worth).sum(1).square().sum()
    compared = COMPARISONS * (weights * errors.square()).sum() + drift
    missed = (forecasts - torch.from_numpy(batch.forecasts)).square() @ FORECAST_WEIGHTS
    return torch.stack([compared, missed.sum()])
