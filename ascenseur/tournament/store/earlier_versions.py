"""Manifests of versions 1 to 3, converted as they are read, so that no other code knows of them."""

import hashlib
import json
from typing import Any

import attrs

from ...engine.rules import Rules
from ...players.specs import present_spec
from ...storage.formats import structured
from ...storage.settings import rules_to_dict

# These ended the name of a file that a bot had only looked for, and of a folder that it had listed.
_NOT_FILES = ("?", "*")


@attrs.frozen
class _Bot:
    name: str
    spec: str
    parameters: dict[str, str]
    source_hash: str
    files: dict[str, str | None] | None = None


@attrs.frozen
class _Run:
    rules: Rules
    seed: int
    bots: list[_Bot]
    field: int = 0


def converted(data: dict[str, Any]) -> dict[str, Any]:
    """Give the data of a manifest of version 1, 2 or 3 as that of version 4."""
    run = structured(data, _Run)
    bots = []
    for stored, bot in zip(data["bots"], run.bots, strict=True):
        files = (bot.files or {}).items()
        changes = {
            "spec": present_spec(bot.spec),
            "parameters": _present_parameters(bot),
            "files": {name: digest for name, digest in files if not name.endswith(_NOT_FILES)},
        }
        bots.append(stored | changes)
    return data | {"id": _mark_on_its_parts(run), "bots": bots}


def _present_parameters(bot: _Bot) -> dict[str, str]:
    """Give a bot's parameters, in which the heuristic's `finesse` has become its `correction`."""
    parameters = {name: present_spec(value) for name, value in bot.parameters.items()}
    if bot.spec.partition(":")[0].strip().lower() == "heuristic":
        finesse = parameters.pop("finesse", "None")
        if finesse != "None":
            parameters["correction"] = finesse
    return parameters


def _mark_on_its_parts(run: _Run) -> str:
    """Work out the run's id as those versions did, since its Parquet parts carry that id."""
    bots = [(bot.name, bot.parameters, bot.source_hash) for bot in run.bots]
    text = json.dumps([rules_to_dict(run.rules), run.seed, run.field, bots], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
