"""What bots print: named on the terminal, and kept for their authors."""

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
LINES_SHOWN = 20  # of a bot whose log is kept
_FULL = f"\n[The log is full, at {MAX_BYTES:,} bytes.]\n".encode()


class Printed(NamedTuple):
    bot: str
    text: str


class Logs:
    """Call it with each `Printed`, from any thread. Given a run's folder, it also keeps them."""

    def __init__(self, run: Path | None = None) -> None:
        self._run, self._lock = run, threading.Lock()
        self._lines: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()
        self.waiting: dict[str, bytes] = {}

    def __call__(self, printed: Printed) -> None:
        bot, lines = printed.bot, printed.text.splitlines()
        with self._lock:
            if self._run:
                if self._bytes[bot] <= MAX_BYTES:
                    text = "".join(f"{line}\n" for line in lines).encode()
                    self.waiting[bot] = self.waiting.get(bot, b"") + text
                    self._bytes[bot] += len(text)
                room = LINES_SHOWN - self._lines[bot]
                self._lines[bot] += len(lines)
                rest = [f"(the rest is in {log_file(self._run, bot)})"] * (0 <= room < len(lines))
                lines = lines[: max(room, 0)] + rest
            named = (printable(f"{bot}: {line.expandtabs()}") + "\n" for line in lines)
            with suppress(OSError, ValueError):  # a bot must not wait on a stream that has gone
                print("".join(named), end="", file=sys.stderr, flush=True)

    def write(self, run: Path) -> None:
        """Add what has been printed since the last call to the logs in the folder `run`."""
        with self._lock:
            waiting, self.waiting = self.waiting, {}
        for bot, text in waiting.items():
            with file_errors("write", path := log_file(run, bot)):
                path.parent.mkdir(exist_ok=True)
                with path.open("ab") as file:
                    room = MAX_BYTES - len(_FULL) - file.tell()
                    file.write(text[: max(room, 0)] + _FULL * (0 <= room < len(text)))


def log_file(run: Path, bot: str) -> Path:
    """Give the file in the folder `run` for what the bot with this name printed."""
    # A name that cannot be a file's is spelled with `_`, and a hash keeps it from any other.
    stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]|^\.', "_", bot)[:60]
    if stem != bot:
        stem += "-" + hashlib.sha256(bot.encode(errors="replace")).hexdigest()[:6]
    return run / FOLDER / f"{stem}.log"


def read_log(run: Path, bot: str) -> str:
    path = log_file(run, bot)
    with file_errors("read", path):
        return path.read_text("utf-8", "replace") if path.is_file() else ""
