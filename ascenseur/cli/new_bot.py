import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..errors import BadInput
from ..reporting.text import printable_lines
from ..storage.files import file_errors
from . import options as o
from .output import as_json, results_only


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="The file to make, such as my_bot.py.")],
    json: o.Json = False,
) -> None:
    """Start your own bot from a copy of textbook. It never replaces a file."""
    from importlib.resources import files

    file = Path(os.path.expanduser(file))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if file.suffix != ".py":
        raise BadInput(f"a bot's file must end in .py, as my_bot.py does, but {file} does not")
    _write_new(file, files("ascenseur.bots").joinpath("textbook.py").read_bytes())
    name = _as_argument(file)
    steps = [
        f"ascenseur check {name}",
        f"ascenseur diagnose {name}",
        f"ascenseur compare {name} textbook",
    ]
    with results_only() as show:
        advice = f"Wrote {file}. Check it, find its mistakes, and measure each edit:"
        text = printable_lines("\n  ".join([advice, *steps]))
        show(as_json({"file": str(file), "next": steps}) if json else text)


def _write_new(file: Path, source: bytes) -> None:
    if os.path.lexists(file):
        raise BadInput(f"{file} exists already, and was left as it is; choose another name")
    with file_errors("write", file):
        opened = file.open("xb")  # which also refuses a file that has appeared meanwhile
        try:
            with opened:
                opened.write(source)
        except OSError:
            file.unlink()  # or half a bot would block the next try
            raise


def _as_argument(file: Path) -> str:
    """As this system's shell needs it, and never like a flag."""
    text = f"./{file}" if str(file).startswith("-") else str(file)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)
