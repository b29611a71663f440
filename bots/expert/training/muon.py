"""The Muon optimiser (Jordan and others, 2024): momentum, with its singular values levelled.

Torch's own always multiplies in bfloat16, which makes training ten times as slow on a processor
that lacks it.
"""

from typing import Any

from ascenseur.botkit import import_extra

torch: Any = import_extra("torch", "train")

FASTEST_FLOAT = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
MOMENTUM, WEIGHT_DECAY = 0.9, 0.05
_QUINTIC = 3.4445, -4.7750, 2.0315  # takes any singular value in (0, 1] towards 1
_ADAMS_STEP = 0.2  # the root mean square of an Adam update, so that both can share a rate


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, matrix: Any) -> None:
        super().__init__([matrix], {"lr": 0.0})

    def step(self) -> None:
        (group,) = self.param_groups
        (matrix,) = group["params"]
        average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
        average.lerp_(matrix.grad, 1 - MOMENTUM)
        direction = _levelled(matrix.grad.lerp(average, MOMENTUM))
        size = group["lr"] * _ADAMS_STEP * max(matrix.shape) ** 0.5
        matrix.data.mul_(1 - group["lr"] * WEIGHT_DECAY).sub_(direction, alpha=size)


def _levelled(matrix: Any) -> Any:
    if matrix.shape[0] > matrix.shape[1]:
        return _levelled(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = (matrix / (matrix.norm() + 1e-7)).to(FASTEST_FLOAT)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = linear * matrix + (cubic * square + quintic * square @ square) @ matrix
    return matrix
