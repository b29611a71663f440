"""Talking to the person at the terminal."""

import sys
from pathlib import Path

from ...reporting.text import printable, printable_lines
from ..names import tidy

_MOST_DIGITS = 6


class Quit(Exception):
    """The person has asked to stop, or standard input has ended."""


def say(text: str = "") -> None:
    """Print some text, with any control characters made harmless."""
    print(printable_lines(text), flush=True)


def ask(prompt: str, *, q_quits: bool = True) -> str:
    """Ask for a line. "quit" and "exit" raise `Quit`, and so does "q" if `q_quits` is true."""
    try:
        answer = tidy(input(printable(prompt)))
    except EOFError:
        say()
        raise Quit from None
    except UnicodeDecodeError:
        say("That was not text in this terminal's encoding.")
        return ask(prompt, q_quits=q_quits)
    if answer.lower() in ("quit", "exit") or (q_quits and answer.lower() == "q"):
        raise Quit
    return answer


def as_number(answer: str) -> int | None:
    """Give the whole number that was typed, or None if the answer is not one."""
    return int(answer) if answer.isdecimal() and len(answer) <= _MOST_DIGITS else None


def cards_text(count: int) -> str:
    """Write a number of cards, as in "1 card" and "2 cards"."""
    return "1 card" if count == 1 else f"{count} cards"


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
