"""A tournament described in a TOML file."""

from pathlib import Path
from typing import Any

from ..errors import BadInput, shown
from ..storage.files import read_toml
from ..storage.settings import RULE_KEYS, read_settings

_SETTINGS = (
    "bots",
    "games",
    "seed",
    "workers",
    "out",
    "move_timeout",
    "memory_limit",
    "on_fault",
    "scheduler",
    "field",
    "rank_by",
    "update",
    "trust",
)


def read_description(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Read a tournament file.

    Returns:
        Arguments for `run_tournament`, and the settings of each of its `[rules]` tables.

    Raises:
        BadInput: It cannot be read, or has a key or a value that is not understood.
    """
    data = read_toml(path)
    try:
        settings = read_settings("key", data, (*_SETTINGS, "rules", *RULE_KEYS))
        tables = settings.pop("rules", {})
        tables = tables if isinstance(tables, list) and tables else [tables]
        common = {key: settings.pop(key) for key in RULE_KEYS if key in settings}
        rules = [_rule_settings(table, common) for table in tables]
        bots = settings.get("bots")
        specs = list(bots.values()) if isinstance(bots, dict) else bots
        if not isinstance(specs, list) or not all(isinstance(spec, str) for spec in specs):
            raise BadInput('bots must be a list of specs, or a [bots] table of name = "spec"')
        if not isinstance(settings.get("out", ""), str):
            raise BadInput(f"out must be the name of a folder, not {shown(settings['out'])}")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return settings, rules


def _rule_settings(table: object, common: dict[str, Any]) -> dict[str, Any]:
    """Join one `[rules]` table with the rules that stand at the top of the file."""
    if not isinstance(table, dict):
        raise BadInput(f"rules must be a [rules] table, or several [[rules]], not {shown(table)}")
    own = read_settings("rules key", table, RULE_KEYS)
    for key in own:
        if key in common:
            raise BadInput(f"{key} is given twice")
    return common | own
