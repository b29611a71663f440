"""The grammar of a bot's spec: `TARGET[:key=value,...]`, with nested specs in parentheses.

A target is a name that an installed package has registered, a Python file, a module and a name in
it, a saved bidding chart, a `bot.toml`, or `exec:` and a command. Nothing here runs a user's code.
"""

import inspect
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import attrs

from ..errors import BadInput, shown, unknown

# These are the entry-point groups under which packages register names.
BOTS = "ascenseur.bots"
BIDDERS = "ascenseur.bidders"

MAX_SPEC = 10_000
OWN_FOLDERS_FILE = "bot.py"  # a bot in a file of this name goes by the name of its folder
PROGRAM_FILE = "bot.toml"  # it gives the command of a program that runs in the file's folder

_FILE = re.compile(r"(?P<where>.+?\.py)(?::(?P<name>[\w.]+))?(?::(?P<rest>.*))?", re.DOTALL | re.I)
_MODULE = re.compile(r"(?P<where>[\w.]+):(?P<name>[\w.]+)(?::(?P<rest>.*))?", re.DOTALL)
# Old files may give `heuristic` the parameter `finesse`, whose name is now `correction`. The bot
# may be inside another's spec, and a parameter that comes earlier may be a spec in parentheses.
_OLD_PARAMETER = re.compile(
    r"((?:^|[=(])\s*(?i:heuristic):(?:(?:[^()]|\([^()]*\))*?,)?\s*)finesse(?=\s*=)"
)
_CHARTS_MODULE = "ascenseur.analysis.charts.numbers"
_LITERALS = {"true": True, "false": False, "none": None}
_TYPES_IN_WORDS = {"int": "a whole number", "float": "a number", "bool": "true or false"}


@attrs.frozen
class Spec:
    """A spec, taken apart."""

    kind: str  # "registered", "file", "module", "exec" or "program"
    where: str  # the registered name, the path, the module or the command
    name: str | None = None  # the class or function in a file or a module
    parameters: dict[str, str] = attrs.Factory(dict)

    @property
    def is_program(self) -> bool:
        """Whether it stands for an outside program, by its command or by its `bot.toml`."""
        return self.kind in ("exec", "program")


@cache
def registered(*groups: str) -> dict[str, EntryPoint]:
    """Give what the installed packages offer under some entry-point groups, by name."""
    found = (entry for group in groups for entry in entry_points(group=group))
    return {entry.name: entry for entry in sorted(found, key=lambda entry: entry.name)}


def present_spec(stored: str) -> str:
    """Give a spec from an old file as it is written today. Only the readers of files call this."""
    return _OLD_PARAMETER.sub(r"\1correction", stored)


def spec_of(text: str | os.PathLike[str]) -> Spec:
    """Parse a spec, knowing the names of all the installed bots and bidders."""
    return parse_spec(os.fspath(text), tuple(registered(BIDDERS, BOTS)))


def parse_spec(text: str, registered: tuple[str, ...] = ()) -> Spec:
    """Take a spec apart.

    Args:
        text: The spec.
        registered: The names that stand for installed bots.

    Returns:
        Its parts. Text of no known form passes for a registered name, which loading will refuse.

    Raises:
        BadInput: It is too long, or its parameters are not written as `key=value`.
    """
    if len(text) > MAX_SPEC:
        raise BadInput(f"a spec may have at most {MAX_SPEC:,} characters")
    text = text.strip()
    head, _, rest = text.partition(":")
    if head == "exec":
        return Spec("exec", rest.strip())
    if head.lower() in registered:
        return Spec("registered", head.lower(), None, _parameters(rest, text))
    if Path(text).name.lower() == PROGRAM_FILE and _is_a_path(text):
        return Spec("program", text)
    file = _FILE.fullmatch(text)
    if file and _is_a_path(file["where"]):
        return Spec("file", file["where"], file["name"], _parameters(file["rest"], text))
    if text.lower().endswith(".json") and _is_a_path(text):
        return Spec("module", _CHARTS_MODULE, "chart_bot", {"file": text})
    module = _MODULE.fullmatch(text)
    if module:
        return Spec("module", module["where"], module["name"], _parameters(module["rest"], text))
    return Spec("registered", head)


def _is_a_path(text: str) -> bool:
    """Tell a path from a spec that only ends in one, as `mybots:Bot:chart=ours.json` does."""
    return "=" not in text or Path(text).exists()


def _parameters(text: str | None, spec: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for item in filter(str.strip, _split_outside_parentheses(text or "", spec)):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or not key.isidentifier():
            raise BadInput(f"in {shown(spec)}, {shown(item)} must be written as key=value")
        if key in parameters:
            raise BadInput(f"in {shown(spec)}, the parameter {key} is given twice")
        is_nested = value.startswith("(") and value.endswith(")")
        parameters[key] = value[1:-1].strip() if is_nested else value
    return parameters


def _split_outside_parentheses(text: str, spec: str) -> list[str]:
    items = [""]
    depth = 0
    for character in text:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        if depth < 0:
            break
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    if depth:
        raise BadInput(f"the parentheses in {shown(spec)} do not match")
    return items


def parameter_value(text: str) -> object:
    """Give the number, truth value or None that a parameter's text spells, or else the text."""
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    return _LITERALS.get(text.lower(), text)


def parameters_of(target: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Give the parameters of a class or a function by name, or none if Python cannot tell."""
    try:
        return dict(inspect.signature(target).parameters)
    except (TypeError, ValueError):
        return {}


def default_settings(target: Callable[..., Any]) -> dict[str, object]:
    """Give the parameters of `target` that a spec can set, with their defaults."""
    defaults = {name: each.default for name, each in parameters_of(target).items()}
    return {name: value for name, value in defaults.items() if isinstance(value, str | int | float)}


def keyword_arguments(target: Callable[..., Any], given: Mapping[str, str]) -> dict[str, object]:
    """Turn a spec's parameters into arguments.

    Args:
        target: The class or function that will be called with them.
        given: Each parameter's text.

    Returns:
        The values by name. One that `target` declares as `str` stays text.

    Raises:
        BadInput: `target` has no such parameter, or needs a number where text was given.
    """  # noqa: DOC501
    declared = parameters_of(target)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
    arguments: dict[str, object] = {}
    for key, text in given.items():
        if key not in declared and not takes_any:
            raise unknown(f"parameter of {getattr(target, '__name__', 'the bot')}:", key, declared)
        annotation = declared[key].annotation if key in declared else None
        type_name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
        if text.startswith("~/"):
            text = os.path.expanduser(text)  # noqa: PTH111
        arguments[key] = text if type_name == "str" else parameter_value(text)
        if type_name in _TYPES_IN_WORDS and isinstance(arguments[key], str):
            wanted = _TYPES_IN_WORDS[type_name]
            raise BadInput(f"the parameter {key} must be {wanted}, not {shown(text)}")
    return arguments
