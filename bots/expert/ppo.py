"""Proximal policy optimisation (Schulman and others, 2017) of the expert's network."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascenseur.engine.errors import BadInput, import_extra
from ascenseur.research import BatchEnv, Step, to_actions

from .features import CHOICES, INPUTS, ONE, features, stake
from .muon import FASTEST_FLOAT, Muon
from .network import Network

torch: Any = import_extra("torch", "train")

CLIP = 0.2
TRACE = 0.75  # the lambda of generalised advantage estimation
VALUE_WEIGHT = 1.0
_ILLEGAL = -50.0  # a logit low enough to count for nothing, without slow underflows


class Experience(NamedTuple):
    """Tensors with a row for each decision that offered a choice."""

    inputs: Any
    legal: Any
    choices: Any
    log_chances: Any
    values: Any
    returns: Any


def new_model(width: int, depth: int) -> Any:
    layers = []
    for inputs in (INPUTS, *[width] * (depth - 1)):
        layers += [torch.nn.Linear(inputs, width), torch.nn.ReLU6(inplace=True)]
        torch.nn.init.orthogonal_(layers[-2].weight, 1.4)
    head = torch.nn.Linear(width, CHOICES + 1)
    torch.nn.init.orthogonal_(head.weight, 0.01)
    return torch.nn.Sequential(*layers, head)


def new_optimisers(model: Any) -> list[Any]:
    """Muon for the hidden matrices, where it learns faster than Adam, and Adam for the rest."""
    hidden = [layer.weight for layer in model[:-1:2]]
    rest = [model[-1].weight, *(layer.bias for layer in model[::2])]
    return [Muon(hidden), torch.optim.Adam(rest, betas=(0.9, 0.99), fused=True)]


def quantised(state: dict[str, Any]) -> Network:
    """The network that plays, from a model's `state_dict`."""
    arrays = [tensor.numpy() for tensor in state.values()]
    return Network.quantised([(w.T, b) for w, b in zip(arrays[::2], arrays[1::2], strict=True)])


def restore(model: Any, network: Network) -> None:
    """The inverse of `quantised`, but for its rounding."""
    arrays = [array for weights, bias in network.real_valued() for array in (weights.T, bias)]
    if [array.shape for array in arrays] != [each.shape for each in model.parameters()]:
        raise BadInput("the weights to start from are of another width or depth")
    model.load_state_dict(dict(zip(model.state_dict(), map(torch.tensor, arrays), strict=True)))


def _judge(model: Any, inputs: Any, legal: Any) -> tuple[Any, Any]:
    """Log-probabilities of the choices, and the value."""
    # Torch generates code for each new shape, so the rows are padded to a few sizes.
    padded = torch.nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % 256))
    with torch.autocast("cpu", torch.bfloat16, enabled=FASTEST_FLOAT is torch.bfloat16):
        outputs = model(padded.to(FASTEST_FLOAT).mul_(1 / ONE))[: len(inputs)].float()
    return torch.where(legal, outputs[:, :CHOICES], _ILLEGAL).log_softmax(1), outputs[:, CHOICES]


def play(model: Any, tables: Sequence[BatchEnv], rng: np.random.Generator) -> Experience:
    """Play one round at all the tables together, sampling the model's choices."""
    steps = [table.reset() for table in tables]
    # Each seat of each row of each table has a number, by which its decisions are linked.
    firsts = np.cumsum([0, *(table.size * table.rules.players for table in tables)])
    seat_0 = [np.arange(firsts[n], firsts[n + 1], t.rules.players) for n, t in enumerate(tables)]
    turns = []
    while live := [n for n, step in enumerate(steps) if not step.done]:
        inputs, moves = map(
            np.concatenate, zip(*(features(steps[n].views) for n in live), strict=True)
        )
        owners = np.concatenate([seat_0[n] + steps[n].seats for n in live])
        legal = moves >= 0
        choices = legal.argmax(axis=1)
        rows = np.flatnonzero(legal.view(np.uint8).sum(axis=1, dtype=np.uint8) > 1)
        if len(rows):
            turn = _decide(
                model, torch.from_numpy(inputs[rows]), torch.from_numpy(legal[rows]), rng
            )
            turns.append((turn, torch.from_numpy(owners[rows])))
            choices[rows] = turn.choices.numpy()
        ends = np.cumsum([tables[n].size for n in live])
        for n, made in zip(
            live, np.split(moves[np.arange(len(moves)), choices], ends), strict=False
        ):
            steps[n] = tables[n].step(to_actions(steps[n].views, made))

    target = torch.from_numpy(np.concatenate([_margins(step) for step in steps], dtype=np.float32))
    parts = []
    for turn, owner in reversed(turns):
        parts.append(turn._replace(returns=target[owner]))
        target[owner] = TRACE * target[owner] + (1 - TRACE) * turn.values
    return Experience(*(torch.cat(column) for column in zip(*parts, strict=True)))


def _decide(model: Any, inputs: Any, legal: Any, rng: np.random.Generator) -> Experience:
    with torch.no_grad():
        log_chances, values = _judge(model, inputs, legal)
    running = (log_chances.softmax(1) * legal).cumsum(1)
    drawn = torch.from_numpy(1 - rng.random((len(inputs), 1), np.float32)) * running[:, -1:]
    chosen = torch.searchsorted(running, drawn)
    return Experience(
        inputs, legal, chosen[:, 0], log_chances.gather(1, chosen)[:, 0], values, None
    )


def _margins(last: Step) -> Any:
    """Each seat's points less the mean of the others', in stakes: what the expert plays for."""
    scores = last.rewards / stake(last.views.rules)
    return (scores - (scores.sum(axis=1, keepdims=True) - scores) / (scores.shape[1] - 1)).ravel()


def learn(
    model: Any,
    optimisers: list[Any],
    experience: Experience,
    batches: int,
    curiosity: float,
    rng: np.random.Generator,
) -> None:
    """One pass over `experience`. `curiosity` is the weight of the entropy bonus."""
    spread = (experience.returns - experience.values).std()
    for rows in torch.from_numpy(rng.permutation(len(experience.choices))).chunk(batches):
        batch = Experience(*(column.index_select(0, rows) for column in experience))
        log_chances, values = _judge(model, batch.inputs, batch.legal)
        ratios = (log_chances.gather(1, batch.choices[:, None])[:, 0] - batch.log_chances).exp()
        advantages = (batch.returns - batch.values) / spread
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
        entropy = -(log_chances.softmax(1) * log_chances).sum(1)
        loss = (VALUE_WEIGHT * (values - batch.returns) ** 2 - gain - curiosity * entropy).mean()
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.step()
