"""How `--help` is laid out: commands by job, and the house rules apart from other options."""

from collections.abc import Iterable, Mapping
from typing import Any

from typer.core import TyperCommand, TyperGroup

from .options import RULE_FLAGS

_LONGEST_SUMMARY = 99  # characters: enough that no command's summary is cut short

# A question, the command that answers it, and the unit of its answer. The manual has this table.
QUESTIONS = (
    ("Is my bot legal and fast enough?", "check", "seconds a move"),
    ("Where does it lose points?", "diagnose", "points a round"),
    ("What is the best move here?", "advise", "points this round"),
    ("Which parameters are best?", "tune", "points a round"),
    ("Did my edit help?", "compare", "points a game"),
    ("How strong is a slow bot?", "rate", "points a round"),
    ("What does A gain at a table of B?", "edge", "points a round"),
    ("Which of several bots is best?", "tournament", "points a game"),
    ("Which way of bidding is best?", "bidding", "points a round"),
)


def grouped_by(jobs: Mapping[str, Iterable[str]]) -> type[TyperGroup]:
    """Make the class of a program whose help lists its commands by job."""

    class Grouped(TyperGroup):
        def format_commands(self, ctx: Any, formatter: Any) -> None:
            width = max(map(len, self.commands))
            for job, names in jobs.items():
                rows = [
                    (name.ljust(width), self.commands[name].get_short_help_str(_LONGEST_SUMMARY))
                    for name in names
                ]
                _write_section(formatter, job, rows)
            with formatter.section("Which command answers which question"):
                # A first line of a backspace tells click not to wrap the others.
                formatter.write_text("\b\n" + "\n".join(_question_lines()))

    return Grouped


class Command(TyperCommand):
    """A command whose help lists its arguments, options and house rules in separate sections."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*map(_name_of, filter(_is_argument, self.params)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {"Arguments": [], "Options": [], "House rules": []}
        for parameter in self.get_params(ctx):
            if _is_argument(parameter):
                sections["Arguments"].append(
                    (_name_of(parameter), getattr(parameter, "help", None) or "")
                )
            elif row := parameter.get_help_record(ctx):
                sections["House rules" if parameter.name in RULE_FLAGS else "Options"].append(row)
        for heading, rows in sections.items():
            _write_section(formatter, heading, rows)


def _question_lines() -> list[str]:
    """Lay `QUESTIONS` out in columns."""
    question_width = max(len(question) for question, _, _ in QUESTIONS)
    command_width = max(len(command) for _, command, _ in QUESTIONS)
    return [
        f"{question:{question_width}}  {command:{command_width}}  in {unit}"
        for question, command, unit in QUESTIONS
    ]


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _name_of(argument: Any) -> str:
    name = str(argument.metavar or argument.name.upper())
    return name if argument.required or name.startswith("[") else f"[{name}]"


def _write_section(formatter: Any, heading: str, rows: list[Any]) -> None:
    if rows:
        with formatter.section(heading):
            formatter.write_dl(rows)
