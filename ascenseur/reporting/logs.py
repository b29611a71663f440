"""What bots print: shown on the terminal after the bot's name, and kept for their authors."""

import hashlib
import re
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..storage.files import file_errors
from .text import printable

FOLDER = "logs"
MAX_BYTES = 100_000  # of one bot's log
LINES_SHOWN = 20  # on the terminal, per bot, when the rest goes to a log file
_LONGEST_STEM = 60
_FULL_NOTICE = f"\n[The log is full, at {MAX_BYTES:,} bytes.]\n".encode()


class Printed(NamedTuple):
    """Some text that a bot has printed."""

    bot: str
    text: str


class Logs:
    """Shows what bots print, with their names. Call it with each `Printed`, from any thread.

    Args:
        run: The folder of a stored run. If it is given, the text is kept for `write`, and only a
            bot's first lines are shown.
    """

    def __init__(self, run: Path | None = None) -> None:
        self._is_stored = run is not None
        self._lock = threading.Lock()
        self._lines_printed: Counter[str] = Counter()
        self._bytes_kept: Counter[str] = Counter()
        self.waiting: dict[str, bytes] = {}  # by bot: the text that `write` has yet to store

    def __call__(self, printed: Printed) -> None:
        """Show `printed`, and keep it if the run is stored."""
        lines = printed.text.splitlines()
        with self._lock:
            if self._is_stored:
                self._keep(printed.bot, lines)
                lines = self._still_to_show(printed.bot, lines)
            named = (printable(f"{printed.bot}: {line.expandtabs()}") + "\n" for line in lines)
            with suppress(OSError, ValueError):  # a bot must not wait on a stream that has gone
                print("".join(named), end="", file=sys.stderr, flush=True)

    def _keep(self, bot: str, lines: list[str]) -> None:
        if self._bytes_kept[bot] <= MAX_BYTES:
            text = "".join(f"{line}\n" for line in lines).encode()
            self.waiting[bot] = self.waiting.get(bot, b"") + text
            self._bytes_kept[bot] += len(text)

    def _still_to_show(self, bot: str, lines: list[str]) -> list[str]:
        room = LINES_SHOWN - self._lines_printed[bot]
        self._lines_printed[bot] += len(lines)
        if room < 0:
            return []
        if room >= len(lines):
            return lines
        # A league's next round is played in a subfolder and then moves, so no folder is named.
        return [*lines[:room], f"(the rest is in the run's {log_file(Path(), bot).as_posix()})"]

    def write(self, run: Path) -> None:
        """Add what has been printed since the last call to the logs in the folder `run`."""
        with self._lock:
            waiting = self.waiting
            self.waiting = {}
        for bot, text in waiting.items():
            path = log_file(run, bot)
            with file_errors("write", path):
                path.parent.mkdir(exist_ok=True)
                with path.open("ab") as file:
                    room = MAX_BYTES - len(_FULL_NOTICE) - file.tell()
                    if room >= len(text):
                        file.write(text)
                    elif room >= 0:
                        file.write(text[:room] + _FULL_NOTICE)


def log_file(run: Path, bot: str) -> Path:
    """Give the file in the folder `run` for what the bot with this name printed."""
    # Characters that a file's name cannot have become `_`. A hash then keeps such names distinct.
    stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]|^\.', "_", bot)[:_LONGEST_STEM]
    if stem != bot:
        stem += "-" + hashlib.sha256(bot.encode(errors="replace")).hexdigest()[:6]
    return run / FOLDER / f"{stem}.log"


def read_log(run: Path, bot: str) -> str:
    """Give all that is stored in the folder `run` of what a bot printed."""
    path = log_file(run, bot)
    with file_errors("read", path):
        return path.read_text("utf-8", "replace") if path.is_file() else ""
