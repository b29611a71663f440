"""How `--help` is laid out: commands by job, and the house rules apart from other options."""

from collections.abc import Iterable, Mapping
from typing import Any

from typer.core import TyperCommand, TyperGroup

from .options import RULE_FLAGS


def grouped_by(jobs: Mapping[str, Iterable[str]]) -> type[TyperGroup]:
    class Grouped(TyperGroup):
        def format_commands(self, ctx: Any, formatter: Any) -> None:
            width = max(map(len, self.commands))
            for job, names in jobs.items():
                rows = [(n.ljust(width), self.commands[n].get_short_help_str(99)) for n in names]
                _write(formatter, job, rows)

    return Grouped


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*map(_name_of, filter(_is_argument, self.params)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {"Arguments": [], "Options": [], "House rules": []}
        for each in self.get_params(ctx):
            if _is_argument(each):
                sections["Arguments"].append((_name_of(each), getattr(each, "help", None) or ""))
            elif row := each.get_help_record(ctx):
                sections["House rules" if each.name in RULE_FLAGS else "Options"].append(row)
        for heading, rows in sections.items():
            _write(formatter, heading, rows)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _name_of(argument: Any) -> str:
    name = str(argument.metavar or argument.name.upper())
    return name if argument.required or name.startswith("[") else f"[{name}]"


def _write(formatter: Any, heading: str, rows: list[Any]) -> None:
    if rows:
        with formatter.section(heading):
            formatter.write_dl(rows)
