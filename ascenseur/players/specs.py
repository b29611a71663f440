"""The grammar of a bot's spec: `TARGET[:key=value,...]`, with nested specs in parentheses."""

import re
from pathlib import Path

import attrs

from ..errors import BadInput, shown

MAX_SPEC = 10_000
_FILE = re.compile(r"(?P<where>.+?\.py)(?::(?P<name>[\w.]+))?(?::(?P<rest>.*))?", re.DOTALL | re.I)
_MODULE = re.compile(r"(?P<where>[\w.]+):(?P<name>[\w.]+)(?::(?P<rest>.*))?", re.DOTALL)
_CHARTS = "ascenseur.bidding.charts.bot"  # a saved chart's path is a spec too
PROGRAM_FILE = "bot.toml"  # it gives the command of a program that runs in the file's folder
_WORDS = {"true": True, "false": False, "none": None}


@attrs.frozen
class Spec:
    kind: str  # "registered", "file", "module", "exec" or "program"
    where: str  # the registered name, the path, the module or the command
    name: str | None = None  # the class or function in a file or a module
    parameters: dict[str, str] = attrs.Factory(dict)

    @property
    def is_program(self) -> bool:
        """Whether it stands for an outside program, by its command or by its `bot.toml`."""
        return self.kind in ("exec", "program")


def parse_spec(text: str, registered: tuple[str, ...] = ()) -> Spec:
    if len(text) > MAX_SPEC:
        raise BadInput(f"a spec may have at most {MAX_SPEC:,} characters")
    text = text.strip()
    head, _, rest = text.partition(":")
    if head == "exec":
        return Spec("exec", rest.strip())
    if head.lower() in registered:
        return Spec("registered", head.lower(), None, _parameters(rest, text))
    if Path(text).name.lower() == PROGRAM_FILE and ("=" not in text or Path(text).exists()):
        return Spec("program", text)
    file = _FILE.fullmatch(text)
    if file and ("=" not in file["where"] or Path(file["where"]).exists()):
        return Spec("file", file["where"], file["name"], _parameters(file["rest"], text))
    if text.lower().endswith(".json") and ("=" not in text or Path(text).exists()):
        return Spec("module", _CHARTS, "chart_bot", {"file": text})
    if module := _MODULE.fullmatch(text):
        return Spec("module", module["where"], module["name"], _parameters(module["rest"], text))
    return Spec("registered", head)


def parameter_value(text: str) -> object:
    """A parameter's text as the number, truth value or None that it spells, or else as it is."""
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return _WORDS.get(text.lower(), text)


def _parameters(text: str | None, spec: str) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for item in filter(str.strip, _split_outside_parentheses(text or "", spec)):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or not key.isidentifier():
            raise BadInput(f"in {shown(spec)}, {shown(item)} must be written as key=value")
        if key in parameters:
            raise BadInput(f"in {shown(spec)}, the parameter {key} is given twice")
        nested = value.startswith("(") and value.endswith(")")
        parameters[key] = value[1:-1].strip() if nested else value
    return parameters


def _split_outside_parentheses(text: str, spec: str) -> list[str]:
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    if depth:
        raise BadInput(f"the parentheses in {shown(spec)} do not match")
    return items
