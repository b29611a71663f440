"""Fitting the network to what its moves turned out to be worth.

The loss is the squared error in the differences between a decision's moves, plus the squared error
in the forecasts. The optimiser is SOAP (Vyas and others, 2024). That is Adam, applied to each
matrix in the eigenbases of its gradients' rows and columns, which are found afresh every so often.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from ascenseur.batch.bits import Ints
from ascenseur.errors import import_extra

from .experience import Experience
from .model import judge, working_copy

torch: Any = import_extra("torch", "train")

BATCH = 4000  # decisions in a gradient step
SHARES = 2  # work is always split this many ways, so the result is the same on any number of cores
KEPT_ALONE = 0.5  # the chance of keeping a decision at which only one move was tried
COMPARISONS = 4.0  # the weight in the loss of the comparisons between moves, against forecasts
FORECAST_WEIGHTS = torch.tensor([1.0, 0.2, 0.1, 0.1, 0.1, 0.1])
_ANCHOR = 0.01  # the pull of a decision's mean worth towards zero, since nothing else sets it

MOMENTUM = 0.9
POWER = 0.99  # the decay of the gradients' mean squares
WEIGHT_DECAY = 0.01
_STEPS_PER_SAMPLE = 4  # steps between updates of the gradients' covariances
_STEPS_PER_BASIS = 40
_LONGEST_STEP = 2  # in units of the rate

Optimiser = dict[str, Any]  # SOAP's state for one matrix


def learn(
    model: list[Any],
    optimisers: list[Optimiser],
    experience: Experience,
    rate: float,
    rng: np.random.Generator,
    threads: Executor,
) -> Any:
    """Make one pass over `experience`, and give the mean losses of comparisons and of forecasts."""
    tried = np.count_nonzero(experience.weights, axis=1)
    is_lucky = rng.random(len(tried)) < KEPT_ALONE
    kept = rng.permutation(np.flatnonzero((tried > 1) | ((tried == 1) & is_lucky)))
    first_cards = experience.card_counts.cumsum() - experience.card_counts

    def gradients_of(rows: Ints) -> tuple[list[Any], Any]:
        layers = working_copy(model)
        loss = _losses(layers, _take_decisions(experience, first_cards, rows)) / BATCH
        parts = torch.autograd.grad(loss.sum(), [part for layer in layers for part in layer])
        weights_and_biases = zip(parts[::2], parts[1::2], strict=True)
        return [torch.column_stack(pair).float() for pair in weights_and_biases], loss.detach()

    def update(shares: Sequence[list[Any]], first_layer: int) -> None:
        for index in range(first_layer, len(model), SHARES):
            gradient = sum(share[index] for share in shares)
            _soap_step(model[index], gradient, optimisers[index], rate)

    losses = []
    for rows in np.array_split(kept, len(kept) // BATCH + 1):
        results = threads.map(gradients_of, np.array_split(rows, SHARES))
        shares, shares_losses = zip(*results, strict=True)
        losses.append(sum(shares_losses) * BATCH / len(rows))
        list(threads.map(partial(update, shares), range(SHARES)))  # `list` waits for the threads
    return torch.stack(losses).mean(0)


def _take_decisions(experience: Experience, first_cards: Ints, rows: Ints) -> Experience:
    """Copy some of the decisions, with their cards."""
    counts = experience.card_counts[rows]
    new_first_cards = counts.cumsum() - counts
    cards = (first_cards[rows] - new_first_cards).repeat(counts) + np.arange(counts.sum())
    return Experience._make(
        column.take(cards if name == "cards" else rows, axis=0)
        for name, column in experience._asdict().items()
    )


def _losses(layers: list[tuple[Any, Any]], batch: Experience) -> Any:
    """Give the summed losses of the comparisons and of the forecasts."""
    worth, forecasts = judge(layers, batch)
    weights = torch.from_numpy(batch.weights)
    shares = weights / weights.sum(1, keepdim=True)
    errors = worth - torch.from_numpy(batch.worth)
    # Only the differences between a decision's moves matter, so the errors lose their mean.
    errors = errors - (shares * errors).sum(1, keepdim=True)
    drift = _ANCHOR * (shares * worth).sum(1).square().sum()
    compared = COMPARISONS * (weights * errors.square()).sum() + drift
    missed = (forecasts - torch.from_numpy(batch.forecasts)).square() @ FORECAST_WEIGHTS
    return torch.stack([compared, missed.sum()])


# The SOAP optimiser.


def new_optimiser(matrix: Any) -> Optimiser:
    """Make the optimiser's state for one matrix."""
    return {
        "steps": 0,
        "momentum": torch.zeros_like(matrix),
        "power": torch.zeros_like(matrix),
        "covariances": [torch.zeros(side, side) for side in matrix.shape],
        "bases": [torch.eye(side) for side in matrix.shape],
    }


def _soap_step(matrix: Any, gradient: Any, state: Optimiser, rate: float) -> None:
    """Move a matrix, in place, against its gradient."""
    if state["steps"] % _STEPS_PER_SAMPLE == 0:
        for covariance, side in zip(state["covariances"], (gradient, gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=POWER**_STEPS_PER_SAMPLE)
    if state["steps"] % _STEPS_PER_BASIS == 0:
        _update_bases(state)
    state["steps"] += 1
    left, right = state["bases"]
    rotated = left.T @ gradient @ right
    state["momentum"].lerp_(rotated, 1 - MOMENTUM)
    state["power"].lerp_(rotated.square_(), max(1 - POWER, 1 / state["steps"]))
    direction = state["momentum"] / (state["power"].sqrt() + 1e-9)
    direction.clamp_(-_LONGEST_STEP, _LONGEST_STEP)
    matrix.addmm_(left @ direction, right.T, beta=1 - rate * WEIGHT_DECAY, alpha=-rate)


def _update_bases(state: Optimiser) -> None:
    """Find the eigenbases afresh, and carry the running means over into them."""
    bases = []
    for covariance in state["covariances"]:
        jitter = torch.eye(len(covariance)) * (covariance.trace() * 1e-9 + 1e-30)
        _, eigenvectors = torch.linalg.eigh((covariance + jitter).double())
        bases.append(eigenvectors.float())
    left, right = (new.T @ old for new, old in zip(bases, state["bases"], strict=True))
    state["momentum"] = left @ state["momentum"] @ right.T
    state["power"] = left.square() @ state["power"] @ right.square().T
    state["bases"] = bases
