"""Rules as plain data, and settings as people write them in TOML."""

import re
from collections.abc import Mapping
from typing import Any

import attrs

from ..engine.rules import Rules
from ..errors import BadInput, shown, unknown
from .files import PathLike, read_toml

_WHOLE_NUMBER_KEYS = ("players", "peak", "hook", "games", "seed", "workers")
_ALWAYS_WRITTEN = ("players", "peak", "schedule", "trump", "no_trump_peak", "hook", "scoring")
RULE_KEYS = tuple(field.name for field in attrs.fields(Rules) if field.init)


def rules_to_dict(rules: Rules) -> dict[str, Any]:
    """A variation that is not in force is left out, so that earlier releases read the rest."""
    settings = {key: value for key in _ALWAYS_WRITTEN if (value := getattr(rules, key)) is not None}
    return settings | rules.variations


def version_for(rules: Rules) -> int:
    """The oldest version, of any format that holds rules, that can hold these."""
    return 2 if rules.variations else 1


def rules_from_dict(data: object) -> Rules:
    if not isinstance(data, Mapping):
        raise BadInput(f"rules must be a table of {', '.join(RULE_KEYS)}, not {shown(data)}")
    return Rules(**known_keys("rules key", data, RULE_KEYS))


def known_keys(kind: str, data: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """`data` by the `known` keys, which may be written in any case and with hyphens."""
    found: dict[str, Any] = {}
    for written, value in data.items():
        key = str(written).strip().lower().replace("-", "_")
        if key not in known:
            raise unknown(kind, written, known)
        if key in found:
            raise BadInput(f"the {kind} {key} is given twice")
        found[key] = as_meant(value) if key in _WHOLE_NUMBER_KEYS else value
    return found


def as_meant(value: object) -> object:
    """5 for `5.0` or `"5"`, and anything else as it is."""
    match = isinstance(value, str | float) and re.fullmatch(r"([0-9]{1,20})(\.0)?", str(value))
    return int(match[1]) if match else value


def read_rule_settings(path: PathLike) -> dict[str, Any]:
    """The settings of a TOML rules file, at its top or in a `[rules]` table."""
    data = read_toml(path)
    if list(data) == ["rules"] and isinstance(data["rules"], dict):
        data = data["rules"]
    try:
        return known_keys("rules key", data, RULE_KEYS)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
