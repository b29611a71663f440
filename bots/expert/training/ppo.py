"""Proximal policy optimisation (Schulman and others, 2017) of the expert's network."""

from concurrent.futures import Executor
from typing import Any

import numpy as np

from ascenseur.botkit import import_extra

from ..features import CARD_CHOICES, CHOICES
from .experience import Experience
from .model import judge

torch: Any = import_extra("torch", "train")

CLIP = 0.2
BATCHES = 12  # gradient steps in each pass
SHARES = 2  # work is always split this many ways, so the result is the same on any number of cores
FEWEST_KEPT = 0.3


def learn(
    model: Any,
    optimisers: list[Any],
    experience: Experience,
    exploration: float,
    rng: np.random.Generator,
    threads: Executor,
) -> None:
    """One pass over `experience`. `exploration` is the weight of the bonuses for exploring."""
    spread = (experience.returns - experience.values).std()
    # A choice that was all but certain teaches little, so a few of them stand for the rest.
    keep = (8 * (1 - experience.log_chances.exp())).clamp(FEWEST_KEPT, 1)
    kept = torch.from_numpy(rng.permutation(np.flatnonzero(rng.random(len(keep)) < keep.numpy())))
    parameters = list(model.parameters())

    def gradients(rows: Any) -> Any:
        batch = Experience(*(column.index_select(0, rows) for column in experience))
        loss = _losses(model, batch, keep[rows], spread, exploration).sum() * BATCHES / len(keep)
        return torch.autograd.grad(loss, parameters)

    for rows in kept.chunk(BATCHES):
        shares = threads.map(gradients, rows.chunk(SHARES))
        for parameter, *parts in zip(parameters, *shares, strict=True):
            parameter.grad = sum(parts)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        list(threads.map(lambda optimiser: optimiser.step(), optimisers))


def _losses(model: Any, batch: Experience, keep: Any, spread: Any, exploration: float) -> Any:
    log_chances, values = judge(model, batch.inputs, batch.traits, batch.legal)
    ratios = (log_chances.gather(1, batch.choices[:, None])[:, 0] - batch.log_chances).exp()
    advantages = (batch.returns - batch.values) / spread
    gain = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(log_chances.softmax(1) * log_chances).sum(1)
    bonus = exploration * (entropy + _openness_to_hints(batch, log_chances))
    return 2 * (values - batch.returns) ** 2 - (gain + bonus) / keep


def _openness_to_hints(batch: Experience, log_chances: Any) -> Any:
    """Keeps the bids near the heuristic's in use, the high ones above all.

    A novice loses by bidding high, and entropy cannot bring back a bid that is never tried.
    """
    hints = batch.hints[:, None]
    near = ((torch.arange(CHOICES - CARD_CHOICES) - hints).abs() <= 1) & batch.legal[
        :, CARD_CHOICES:
    ]
    weights = (hints >= 0) * (4 + hints**2) / 12
    return (log_chances[:, CARD_CHOICES:] * (near * weights)).sum(1)
