"""The SOAP optimiser (Vyas and others, 2024): Adam, in the eigenbases of a matrix's gradients."""

from typing import Any

from ascenseur.botkit import import_extra

torch: Any = import_extra("torch", "train")

MOMENTUM, POWER, WEIGHT_DECAY = 0.9, 0.99, 0.01
_STEPS_A_SAMPLE, _STEPS_A_BASIS = 4, 40

State = dict[str, Any]


def new_state(matrix: Any) -> State:
    return {
        "steps": 0,
        "momentum": torch.zeros_like(matrix),
        "power": torch.zeros_like(matrix),
        "covariances": [torch.zeros(side, side) for side in matrix.shape],
        "bases": [torch.eye(side) for side in matrix.shape],
    }


def step(matrix: Any, gradient: Any, state: State, rate: float) -> None:
    if state["steps"] % _STEPS_A_SAMPLE == 0:
        for covariance, side in zip(state["covariances"], (gradient, gradient.T), strict=True):
            covariance.addmm_(side, side.T, beta=POWER**_STEPS_A_SAMPLE)
    if state["steps"] % _STEPS_A_BASIS == 0:
        _turn_bases(state)
    state["steps"] += 1
    left, right = state["bases"]
    turned = left.T @ gradient @ right
    state["momentum"].lerp_(turned, 1 - MOMENTUM)
    state["power"].lerp_(turned.square_(), max(1 - POWER, 1 / state["steps"]))
    direction = (state["momentum"] / (state["power"].sqrt() + 1e-9)).clamp_(-2, 2)
    matrix.addmm_(left @ direction, right.T, beta=1 - rate * WEIGHT_DECAY, alpha=-rate)


def _turn_bases(state: State) -> None:
    bases = []
    for covariance in state["covariances"]:
        jitter = torch.eye(len(covariance)) * (covariance.trace() * 1e-9 + 1e-30)
        bases.append(torch.linalg.eigh((covariance + jitter).double())[1].float())
    left, right = (new.T @ old for new, old in zip(bases, state["bases"], strict=True))
    state["momentum"] = left @ state["momentum"] @ right.T
    state["power"] = left.square() @ state["power"] @ right.square().T
    state["bases"] = bases
