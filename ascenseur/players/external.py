"""Bots in any language: a program that answers JSON lines on standard input and output."""

import json
import shlex
import shutil
import subprocess
import weakref
from contextlib import suppress
from typing import Any

from ..engine.cards import Card
from ..engine.view import View
from ..errors import AscenseurError, BadInput, shown
from ..storage.settings import rules_to_dict

PROTOCOL = 1
MAX_REPLY = 65_536


class ProgramDied(AscenseurError):
    """An outside program ended while it owed an answer."""


class BadReply(AscenseurError):
    """An outside program answered with something that the protocol does not allow."""


class Program:
    """One process, started on first use and again after any failure."""

    def __init__(self, command: str) -> None:
        try:
            self.arguments = shlex.split(command)
        except ValueError as error:
            raise BadInput(f"cannot read the command {shown(command)}: {error}") from None
        if not self.arguments:
            raise BadInput("exec: needs a command, as in 'exec:python my_bot.py'")
        if not shutil.which(self.arguments[0]):
            raise BadInput(f"cannot run {shown(self.arguments[0])}: no such executable program")
        self._process: subprocess.Popen[bytes] | None = None

    def __reduce__(self) -> tuple[type["Program"], tuple[str]]:
        return Program, (shlex.join(self.arguments),)

    def __deepcopy__(self, memo: object) -> "Program":
        return self  # messages carry the whole view, so copies of a bot can share the process

    def start(self) -> None:
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self.arguments, stdin=pipe, stdout=pipe)
            self._end_process = weakref.finalize(self, _end, self._process)
            self.ask({"type": "hello", "protocol": PROTOCOL}, "ready")

    def ask(self, message: dict[str, Any], field: str) -> Any:
        """Send one line, and return `field` of the line that comes back."""
        self.start()
        process = self._process
        assert process and process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError):  # reported below, when no answer comes
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
            while (line := process.stdout.readline(MAX_REPLY)).isspace():
                pass
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                raise ProgramDied(f"the program ended without answering (status {process.poll()})")
            return _field_of(line, field)
        except BaseException:
            # Its next line might answer this message, so only a new process can be trusted.
            self._process = None
            self._end_process()
            raise


class ExternalBot:
    def __init__(self, program: Program) -> None:
        self.program = program
        program.start()

    def bid(self, view: View) -> Any:
        return self.program.ask({"type": "bid", "view": view_to_json(view)}, "bid")

    def play(self, view: View) -> Any:
        card = self.program.ask({"type": "play", "view": view_to_json(view)}, "card")
        try:
            return Card.parse(card)
        except BadInput as error:
            raise BadReply(str(error)) from None


def view_to_json(view: View) -> dict[str, Any]:
    return {
        "rules": rules_to_dict(view.rules),
        "points": view.rules.points_in_round(view.hand_size),
        "seat": view.seat,
        "dealer": view.dealer,
        "hand_size": view.hand_size,
        "hand": [str(card) for card in view.hand],
        "shown": [[str(card) for card in cards] for cards in view.shown],
        "turned": str(view.turned) if view.turned else None,
        "trump": str(view.trump) if view.trump else None,
        "bids": view.bids,
        "tricks_won": view.tricks_won,
        "trick": [(seat, str(card)) for seat, card in view.trick],
        "plays": [(seat, str(card)) for seat, card in view.plays],
        "legal_bids": view.legal_bids,
        "legal_cards": [str(card) for card in view.legal_cards],
        "round_index": view.round_index,
        "totals": view.totals,
        "key": str(view.key),  # as text, since many languages read JSON numbers as doubles
    }


def _field_of(line: bytes, field: str) -> Any:
    try:
        return json.loads(line)[field]
    except (ValueError, KeyError, TypeError, RecursionError):
        text = shown(line.decode(errors="replace").strip())
        raise BadReply(
            f'expected one line of JSON with "{field}", not {text}; '
            "anything else belongs on standard error"
        ) from None


def _end(process: subprocess.Popen[bytes]) -> None:
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(0.2)
    process.kill()
    process.wait()
