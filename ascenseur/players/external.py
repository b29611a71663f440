"""Bots in any language: a program that answers JSON lines on standard input and output."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ..engine.cards import Card
from ..engine.view import View
from ..errors import BadInput, known_keys, shown
from ..storage.files import read_toml
from ..storage.settings import rules_to_dict
from .failures import ProgramDied
from .files_used import note_read

PROTOCOL = 1
MAX_REPLY = 65_536
FLUSHING = "A program must end each answer with a newline, and flush its output"
_SECONDS_UNTIL_NOTICE = 2.0
_SECONDS_TO_EXIT = 0.2  # once its input has been closed


def words_of(command: str) -> list[str]:
    """Split a command as a shell would, except that on Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if os.sep == "\\":
        words.escape = ""
    return list(words)


def program_described_by(file: str) -> "Program":
    """Read a `bot.toml`, and give the program that runs its command in its folder."""
    path = Path(file).expanduser()
    data = read_toml(path)
    try:
        command = known_keys("key", data, ("command",)).get("command")
    except BadInput as error:
        raise BadInput(f"{file}: {error}") from None
    if not isinstance(command, str) or not command.strip():
        raise BadInput(f'{file} must give a command as text, as in: command = "node bot.js"')
    return Program(command, path.absolute().parent)


class Program:
    """An outside program's process, which is started on first use and again after any failure.

    Args:
        command: Its command line, which no shell reads.
        folder: Where it runs, if not in the working folder.
    """

    def __init__(self, command: str, folder: Path | None = None) -> None:
        try:
            self.arguments = words_of(command)
        except ValueError as error:
            raise BadInput(f"cannot read the command {shown(command)}: {error}") from None
        if not self.arguments:
            raise BadInput("exec: needs a command, as in 'exec:python my_bot.py'")
        program = self.arguments[0]
        is_a_path = program != Path(program).name
        executable = shutil.which(str(folder / program) if folder and is_a_path else program)
        if not executable:
            raise BadInput(f"cannot run {shown(program)}: no such executable program")
        self._command = command
        self._folder = folder
        self._executable = executable
        self._process: subprocess.Popen[bytes] | None = None
        self._answered: set[str] = set()  # the types of message that it has answered

    def __reduce__(self) -> tuple[type["Program"], tuple[str, Path | None]]:
        return Program, (self._command, self._folder)

    def __deepcopy__(self, memo: object) -> "Program":
        return self  # messages carry the whole view, so copies of a bot can share the process

    def start(self) -> None:
        """Start the process and greet it, unless it is running."""
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [self._executable, *self.arguments[1:]], stdin=pipe, stdout=pipe, cwd=self._folder
            )
            self._end_process = weakref.finalize(self, _end_program, self._process)
            self.ask({"type": "hello", "protocol": PROTOCOL}, "ready")
            self.note_files()

    def note_files(self) -> None:
        """Record the files that it can be seen to use: those in its command, and those open."""
        program, *arguments = self.arguments
        paths = [argument.rpartition("=")[2] for argument in arguments]  # as in --weights=FILE
        is_a_path = program != Path(program).name
        if is_a_path and "python" not in Path(program).name:  # an interpreter is no part of the bot
            paths.append(self._executable)
        if self._process and psutil.LINUX:  # no other system tells a file's mode
            with suppress(psutil.Error):
                held = psutil.Process(self._process.pid).open_files()
                paths += [file.path for file in held if file.mode == "r"]
        for path in paths:
            note_read(str(self._folder / path) if self._folder else path)

    def ask(self, message: dict[str, Any], field: str) -> Any:
        """Send one line, and return `field` of the line that comes back."""
        self.start()
        process = self._process
        assert process and process.stdin and process.stdout
        kind = message["type"]
        notice = None if kind in self._answered else _start_flushing_reminder(kind)
        try:
            with suppress(OSError):  # a broken pipe is reported below, when no answer comes
                process.stdin.write(json.dumps(message).encode() + b"\n")
                process.stdin.flush()
            while (line := process.stdout.readline(MAX_REPLY)).isspace():
                pass
            if not line:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                raise ProgramDied(f"the program ended without answering (status {process.poll()})")
            self._answered.add(kind)
            return _field_of(line, field)
        except BaseException:
            # Its next line might answer this message, so only a new process can be trusted.
            self._process = None
            self._end_process()
            raise
        finally:
            if notice:
                notice.cancel()


def _start_flushing_reminder(kind: str) -> threading.Timer:
    """Start a timer that advises on flushing, if a program's first such answer is slow to come."""
    text = f'Still waiting for the answer to "{kind}". {FLUSHING}.'
    timer = threading.Timer(_SECONDS_UNTIL_NOTICE, print, [text], {"file": sys.stderr})
    timer.start()
    return timer


class ExternalBot:
    """A player that passes each decision to an outside `program`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        program.start()

    def bid(self, view: View) -> Any:
        return self.program.ask({"type": "bid", "view": view_to_json(view)}, "bid")

    def play(self, view: View) -> Any:
        return Card.parse(self.program.ask({"type": "play", "view": view_to_json(view)}, "card"))


def view_to_json(view: View) -> dict[str, Any]:
    """Give a view as the data that the `exec:` protocol sends."""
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
        raise BadInput(
            f'expected one line of JSON with "{field}", not {text}; '
            "anything else belongs on standard error"
        ) from None


def _end_program(process: subprocess.Popen[bytes]) -> None:
    children: list[Any] = []
    if process.poll() is None:
        with suppress(psutil.Error):
            children = psutil.Process(process.pid).children(recursive=True)
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_EXIT)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    process.kill()
    process.wait()
