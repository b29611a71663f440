import inspect
import textwrap
from typing import Annotated, Any

from typer import Argument

from ..errors import AscenseurError, unknown
from . import options as o
from .output import as_json, results_only

_PARAMETERS_LISTED = 6


def command(
    name: Annotated[str | None, Argument(help="One bot, with all its parameters.")] = None,
    json: o.Json = False,
) -> None:
    """List the installed bots and bidders, with their parameters."""
    from ..players.registry import BIDDERS, BOTS, registered
    from ..reporting.text import printable_lines

    if name is not None and name not in registered(BOTS, BIDDERS):
        raise unknown("bot", name, registered(BOTS, BIDDERS))
    with results_only() as show:
        listing = {
            heading: [_describe(each, group) for each in registered(group) if name in (None, each)]
            for heading, group in (("bots", BOTS), ("bidders", BIDDERS))
        }
        sections = [
            "\n".join([f"{heading.title()}:", *(_entry(each, bool(name)) for each in described)])
            for heading, described in listing.items()
            if described
        ]
        show(as_json(listing) if json else printable_lines("\n\n".join(sections)))


def _describe(name: str, group: str) -> dict[str, Any]:
    from ..players.registry import default_settings, find_target, registered
    from ..players.specs import Spec

    try:
        target = find_target(Spec("registered", name), "bot", registered(group))
    except AscenseurError as error:
        return {"name": name, "description": str(error), "parameters": {}}
    description = (inspect.getdoc(target) or "").partition("\n")[0]
    return {"name": name, "description": description, "parameters": default_settings(target)}


def _entry(bot: dict[str, Any], in_full: bool) -> str:
    settings = [f"{key}={value}" for key, value in bot["parameters"].items()]
    if not in_full and len(settings) > _PARAMETERS_LISTED:
        settings[3:] = [f"and {len(settings) - 3} more (ascenseur bots {bot['name']})"]
    lines = textwrap.wrap(bot["description"], 64) + textwrap.wrap(", ".join(settings), 64)
    return f"  {bot['name']:<13} " + ("\n" + " " * 16).join(lines)
