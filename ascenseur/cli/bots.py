import inspect
import re
import textwrap
from typing import Annotated, Any

from typer import Argument

from ..errors import AscenseurError, unknown
from . import options as o
from .output import as_json, results_only

_PARAMETERS_LISTED, _WIDTH = 7, 64


def command(
    name: Annotated[str | None, Argument(help="One bot, with all its parameters.")] = None,
    json: o.Json = False,
) -> None:
    """List the installed bots and bidders, with their parameters."""
    from ..players.specs import BIDDERS, BOTS, registered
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
    from ..players.importing import find_target
    from ..players.specs import Spec, default_settings, registered

    try:
        target = find_target(Spec("registered", name), "bot", registered(group))
    except AscenseurError as error:
        return {"name": name, "description": str(error), "parameters": {}, "meanings": {}}
    description, _, more = (inspect.getdoc(target) or "").partition("\n")
    defaults = default_settings(target)
    # Those that the docstring explains, as `name: meaning`, are the ones that a user would set.
    meanings = {k: v for k, v in re.findall(r"(?m)^(\w+): (.+)", more) if k in defaults}
    parameters = {key: defaults[key] for key in (*meanings, *defaults)}
    return {
        "name": name,
        "description": description,
        "parameters": parameters,
        "meanings": meanings,
    }


def _entry(bot: dict[str, Any], in_full: bool) -> str:
    settings = {key: f"{key}={value}" for key, value in bot["parameters"].items()}
    lines = textwrap.wrap(bot["description"], _WIDTH)
    if in_full and bot["meanings"]:
        lines.append("")
        for key, meaning in bot["meanings"].items():
            lines += textwrap.wrap(
                f"{settings.pop(key)}: {meaning}", _WIDTH, subsequent_indent="  "
            )
        lines += ["", "The other parameters:"] * bool(settings)
    listed = list(settings.values())
    if not in_full and len(listed) > _PARAMETERS_LISTED:
        listed[3:] = [f"and {len(listed) - 3} more (ascenseur bots {bot['name']})"]
    lines += textwrap.wrap(", ".join(listed), _WIDTH)
    text = textwrap.indent("\n".join(lines), " " * 16)
    return f"  {bot['name']:<13} {text.lstrip()}"
