"""Asking the user whether a saved game's bots may run."""

import sys
from pathlib import Path

from ...reporting.text import printable
from .prompts import Quit, ask, say


def ask_to_run(path: Path, specs: list[str]) -> bool:
    """Ask at the terminal whether some bots may run. Piped input is never taken for a yes.

    Args:
        path: The saved game that names them.
        specs: The bots' specs.

    Returns:
        Whether the user agreed.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    say(f"The game in {path} names bots that would run with your rights:")
    for spec in specs:
        say(f"  {printable(spec)}")
    try:
        answer = ask("Run them? Say yes only if you know what they are (y/N): ")
    except Quit:
        return False
    return answer.lower() in ("y", "yes")
