"""The file from which a training run resumes."""

from pathlib import Path
from typing import Any

import attrs

from ascenseur.botkit import BadInput, check_format, file_errors, import_extra, replacing

from ..decisions import GATES, INPUTS, OUTPUTS
from ..features import FEATURES
from ..tells import SHAPE
from .settings import Settings

torch: Any = import_extra("torch", "train")

FORMAT, VERSION = "ascenseur-training", 2

# `parts` holds the `state_dict` of the model and then of each optimiser; `past`, of earlier models.
State = dict[str, Any]


def load(folder: Path, settings: Settings) -> State:
    """The run in `folder`, which must have had these settings, or else a new one."""
    path = folder / "checkpoint.pt"
    with file_errors("create", folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        fresh = {"settings": attrs.asdict(settings), "iteration": 0, "parts": [], "past": []}
        return {"format": FORMAT, "version": VERSION, **fresh}
    try:
        state: State = torch.load(path, weights_only=True)
    except Exception as error:
        raise BadInput(f"{path} is not a readable checkpoint; use another folder") from error
    check_format(state, FORMAT, VERSION)
    if Settings(**state["settings"]) != settings:
        raise BadInput(
            f"{folder} was trained with {state['settings']}; use those, or another folder"
        )
    return _from_version_1(state) if state["version"] == 1 else state


def save(folder: Path, state: State) -> None:
    with replacing(folder / "checkpoint.pt") as partial:
        torch.save(state, partial)


def _from_version_1(state: State) -> State:
    """Version 1 had no tells, prospects or gates, and one Muon for all the hidden matrices."""
    model, muon, adam = state["parts"]
    first = muon["state"][0]
    first["momentum_buffer"] = _with_prospects(first["momentum_buffer"])
    group = {**muon["param_groups"][0], "params": [0]}
    muons = [{"state": {0: each}, "param_groups": [group]} for each in muon["state"].values()]
    head_weights, *_, head_bias = adam["state"].values()
    for moments in (head_weights, head_bias):
        moments.update({name: _with_gates(moments[name]) for name in ("exp_avg", "exp_avg_sq")})
    parts, past = [_widened(model), *muons, adam], list(map(_widened, state["past"]))
    return {**state, "version": 2, "parts": parts, "past": past}


def _widened(model: State) -> State:
    first, *_, head_weights, head_bias = model
    head = {name: _with_gates(model[name]) for name in (head_weights, head_bias)}
    return {"tells": torch.zeros(SHAPE), **model, first: _with_prospects(model[first]), **head}


def _with_prospects(matrix: Any) -> Any:
    return torch.nn.functional.pad(matrix, (0, INPUTS - FEATURES))


def _with_gates(tensor: Any) -> Any:
    return torch.cat([tensor, torch.zeros(OUTPUTS - GATES, *tensor.shape[1:])])
