"""The options that several commands share."""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..engine.house_rules import CHOICES, SETTINGS, Choice
from ..errors import BadInput, shown

RuleSettings = dict[str, Any]

Seed = Annotated[
    int | None, Option(help="The same seed gives the same deals. By default one is drawn.")
]
Workers = Annotated[
    int | None,
    Option(help="Cores to use; all by default. 0 keeps your bots in this process, to debug them."),
]
Field = Annotated[str, Option(metavar="BOT", help="The bot in the other seats.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Csv = Annotated[Path | None, Option("--csv", metavar="FILE", help="Also write the table as CSV.")]
_TIME_LIMIT = "The longest that one of your bots may think about a move."
MoveTimeout = Annotated[
    float | None, Option(metavar="SECONDS", help=f"{_TIME_LIMIT} [default: 60]")
]
BotTimeout = Annotated[float, Option("--move-timeout", metavar="SECONDS", help=_TIME_LIMIT)]
MemoryLimit = Annotated[
    float | None,
    Option(metavar="MB", help="The most memory for one of your bots. [default: what is free]"),
]
OnFault = Annotated[
    str | None,
    Option(
        metavar="forfeit|stop",
        help="When a bot fails, it forfeits the round, or the run stops. [default: forfeit]",
    ),
]
Trust = Annotated[
    bool | None,
    Option(
        "--trust", help="Run a folder's bots unconfined, in their own places, with your rights."
    ),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster.")]


def _flag_for(choice: Choice) -> Any:
    """Give the annotation of the flag that sets a declared rule."""
    if choice.is_switch:
        flag = choice.name.replace("_", "-")
        return Annotated[bool | None, Option(f"--{flag}/--no-{flag}", help=f"{choice.help}.")]
    *earlier, last = choice.values
    values = f"{', '.join(earlier)} or {last}"
    return Annotated[str | None, Option(metavar="NAME", help=f"{choice.help}: {values}.")]


RULE_FLAGS = {
    "rules_file": Annotated[
        Path | None,
        Option("--rules", metavar="FILE", help="A TOML rules file, which flags override."),
    ],
    **{
        setting.name: Annotated[str | None, Option(metavar=setting.metavar, help=setting.help)]
        for setting in SETTINGS
    },
    "no_hook": Annotated[bool | None, Option("--no-hook", help="The same as --hook false.")],
    "no_trump_peak": Annotated[
        bool | None, Option("--no-trump-peak/--trump-peak", help="No trumps with the largest hand.")
    ],
    **{name: _flag_for(choice) for name, choice in CHOICES.items()},
}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each house rule. The flags given arrive as the dict `rules`."""

    @functools.wraps(command)
    def run_command(**given: Any) -> None:
        flags = {name: given.pop(name) for name in RULE_FLAGS}
        command(**given, rules=_settings(given_only(**flags)))

    own_parameters = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.name != "rules"
    ]
    rule_parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in RULE_FLAGS.items()
    ]
    parameters = own_parameters + rule_parameters
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def given_only(**options: Any) -> dict[str, Any]:
    """Give those of the `options` that are not None."""
    return {name: value for name, value in options.items() if value is not None}


def whole_numbers(text: str, what: str) -> list[int]:
    """Read a list such as `3,4,5`, or raise `BadInput` about `what`."""
    items = text.replace(",", " ").split()
    if not all(re.fullmatch(r"-?[0-9]{1,9}", item) for item in items):
        raise BadInput(f"{what} must be whole numbers with commas between them, not {text!r}")
    return [int(item) for item in items]


def overridden(settings: RuleSettings, flags: RuleSettings) -> RuleSettings:
    """Give a file's `settings` overridden by `flags`. A listed schedule drops the file's peak."""
    if isinstance(flags.get("schedule"), list):
        settings = {key: value for key, value in settings.items() if key != "peak"}
    return settings | flags


def _settings(flags: dict[str, Any]) -> RuleSettings:
    """Turn the flags' text into arguments for `Rules`, overriding those of any rules file."""
    from ..storage.settings import read_rule_settings

    if re.search("[0-9]", flags.get("schedule", "")):
        flags["schedule"] = whole_numbers(flags["schedule"], "the hand sizes of --schedule")
    if "," in flags.get("trump", ""):
        flags["trump"] = flags["trump"].replace(",", " ").split()
    if "=" in flags.get("scoring", ""):
        flags["scoring"] = _parse_dials(flags["scoring"])
    if "," in flags.get("players", ""):
        flags["players"] = whole_numbers(flags["players"], "--players")
    for name in ("players", "deck", "peak", "hook"):
        if re.fullmatch(r"-?[0-9]{1,9}", str(flags.get(name))):
            flags[name] = int(flags[name])
    if isinstance(flags.get("hook"), str):
        flags["hook"] = _SWITCHES.get(flags["hook"].lower(), flags["hook"])
    if flags.pop("no_hook", False):
        flags["hook"] = False
    file = flags.pop("rules_file", None)
    file_settings = read_rule_settings(file) if file else {}
    return overridden(file_settings, flags)


def _parse_dials(text: str) -> Any:
    """Read a scoring's dials, which are written as the inside of a TOML table."""
    import tomllib

    table = text if text.startswith("{") else "{" + text + "}"
    try:
        return tomllib.loads(f"scoring = {table}")["scoring"]
    except (ValueError, RecursionError):
        raise BadInput(
            f"cannot read the dials {shown(text)}; write them as in "
            "'made={points=5,per_trick=2},missed={per_off=-1}'"
        ) from None
