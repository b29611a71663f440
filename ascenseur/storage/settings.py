"""Rules as plain data, and settings as people write them in TOML."""

import warnings
from collections.abc import Mapping
from typing import Any

import attrs

from ..engine.house_rules import refuse_unplayed
from ..engine.rules import Rules
from ..errors import BadInput, as_meant, known_keys, shown
from .files import PathLike, read_toml

_WHOLE_NUMBER_KEYS = ("players", "deck", "peak", "hook", "games", "seed", "workers")
_ALWAYS_WRITTEN = ("players", "peak", "schedule", "trump", "no_trump_peak", "hook", "scoring")
RULE_KEYS = tuple(field.name for field in attrs.fields(Rules) if field.init)


def rules_to_dict(rules: Rules) -> dict[str, Any]:
    """Give `rules` as data, which leaves out each variation that is not in force."""
    values = {key: getattr(rules, key) for key in _ALWAYS_WRITTEN}
    settings = {key: value for key, value in values.items() if value is not None}
    if not isinstance(rules.scoring, str | tuple):
        settings["scoring"] = rules.scoring.to_dict()
    return settings | rules.variations


def rules_from_dict(data: object, kind: type[Rules] = Rules) -> Rules:
    """Make rules of class `kind` from the data of `rules_to_dict`, or raise `BadInput`."""
    if not isinstance(data, Mapping):
        raise BadInput(f"rules must be a table of {', '.join(RULE_KEYS)}, not {shown(data)}")
    return kind(**read_settings("rules key", data, RULE_KEYS))


def read_settings(kind: str, data: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """Give `data` under the `known` keys, with whole numbers as ints however they were typed."""
    for key in data:
        refuse_unplayed(str(key), f"unknown {kind} {shown(key)}: ")
    return {
        key: as_meant(value) if key in _WHOLE_NUMBER_KEYS else value
        for key, value in known_keys(kind, data, known).items()
    }


def read_rule_settings(path: PathLike) -> dict[str, Any]:
    """Read the settings of a TOML rules file, at its top or in a `[rules]` table."""
    data = read_toml(path)
    if list(data) == ["rules"] and isinstance(data["rules"], dict):
        data = data["rules"]
    if not data:
        warnings.warn(f"{path} sets no rule, so it leaves the classic game as it is", stacklevel=2)
    try:
        return read_settings("rules key", data, RULE_KEYS)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
