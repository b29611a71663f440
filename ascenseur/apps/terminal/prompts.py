"""Asking a person."""

from ...reporting.text import printable, printable_lines
from ..names import tidy


class Quit(Exception):
    """The person has asked to stop, or standard input has ended."""


def say(text: str = "") -> None:
    print(printable_lines(text), flush=True)


def ask(prompt: str, *, may_quit: bool = True) -> str:
    try:
        answer = tidy(input(printable(prompt)))
    except EOFError:
        say()
        raise Quit from None
    except UnicodeDecodeError:
        say("That was not text in this terminal's encoding.")
        return ask(prompt, may_quit=may_quit)
    if answer.lower() in ("quit", "exit") or (may_quit and answer.lower() == "q"):
        raise Quit
    return answer


def as_number(answer: str) -> int | None:
    return int(answer) if answer.isdecimal() and len(answer) < 7 else None
