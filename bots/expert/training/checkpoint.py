"""The file from which a training run resumes."""

import shutil
from pathlib import Path
from typing import Any

import attrs

from ascenseur.botkit import BadInput, check_format, file_errors, import_extra, replacing

from .settings import Settings

torch: Any = import_extra("torch", "train")

FORMAT, VERSION = "ascenseur-training", 4
_SAME_NETWORK_FROM = 3
# A run that leaves these at their defaults is written as version 3, which earlier releases open.
_NEW_IN_4 = ("rounds", "against", "players", "hand_size", "objective")

# Once training has begun, it also holds the `model`, its `optimisers` and `tells`.
State = dict[str, Any]


def load(folder: Path, settings: Settings) -> State:
    """The run in `folder`, which must have had these settings, or else a new one."""
    path = folder / "checkpoint.pt"
    with file_errors("create", folder):
        folder.mkdir(parents=True, exist_ok=True)
    stored = attrs.asdict(
        settings, filter=lambda field, value: field.name not in _NEW_IN_4 or value != field.default
    )
    version = VERSION if stored.keys() & _NEW_IN_4 else _SAME_NETWORK_FROM
    fresh = {"format": FORMAT, "version": version, "settings": stored, "iteration": 0}
    if not path.exists():
        return fresh
    try:
        state: State = torch.load(path, weights_only=True)
    except Exception as error:
        raise BadInput(f"{path} is not a readable checkpoint; use another folder") from error
    check_format(state, FORMAT, VERSION)
    if state["version"] < _SAME_NETWORK_FROM:
        return fresh | {"teacher": _kept_as_teacher(folder, state["version"])}
    if Settings(**state["settings"]) != settings:
        flags = " ".join(
            f"--{name.replace('_', '-')} {value}"
            for name, value in state["settings"].items()
            if value != getattr(Settings(), name)
        )
        raise BadInput(
            f"{folder} was trained with {flags or 'the default settings'}. To resume that run, "
            "give the same settings; to start a new one, give another folder"
        )
    return state


def save(folder: Path, state: State) -> None:
    with replacing(folder / "checkpoint.pt") as partial:
        torch.save(state, partial)


def _kept_as_teacher(folder: Path, version: int) -> str:
    """An earlier version has another network. Its files are kept, and its weights teach."""
    kept = folder / f"version-{version}"
    with file_errors("create", kept):
        kept.mkdir(exist_ok=True)
        for name in ("weights.npz", "checkpoint.pt"):
            if not (kept / name).exists():
                shutil.copy2(folder / name, kept / name)
    print(f"{folder} holds a version {version} run, which is kept in {kept} and teaches a new one.")
    return f"{kept.name}/weights.npz"
