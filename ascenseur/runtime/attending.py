"""A bot's own process, from inside."""

from __future__ import annotations

import mmap
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ..batch import packed  # noqa: F401  so that the fork server loads it for all
from ..errors import BadInput
from ..players.bot_folder import BotFolder
from ..players.files_used import record_for_good
from ..players.fingerprint import fingerprint
from ..players.names import Bot
from ..players.pulse import ANSWERED, PROGRESS, PULSE, notice_compiling
from ..players.seats import Answer, Question, SeatedBot, Traits
from .jobs import Notify
from .packing import received

ALL_PRINTED = b"\0ascenseur: all printed\0"


class Attendant:
    """Takes `(method, *arguments)`, in a bot's own process or in the caller's."""

    def __call__(self, message: tuple[Any, ...]) -> Any:
        return getattr(self, message[0])(*message[1:])

    def fingerprint(self, bot: Bot, as_first_released: bool) -> Any:
        return fingerprint(received(bot), as_first_released)

    def load(self, bot: Bot, name: str, role: str) -> Traits:
        self._bot = SeatedBot(received(bot), name, role)
        return self._bot.traits

    def answer(self, question: Question) -> Answer:
        return self._bot.answer(question)

    def new_games(self) -> None:
        self._bot.new_games()


@attrs.frozen
class Attending:
    """The job of a bot's own process. Its notices are the files that it uses."""

    pulse_file: Path

    def start(self, notify: Notify) -> Attendant:
        with self.pulse_file.open("r+b") as file:
            PULSE.cells = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")  # type: ignore[assignment]
        with suppress(OSError):  # so that not even a killed parent leaves it behind
            self.pulse_file.unlink()
        with suppress(OSError):  # a container that runs out of memory should lose a bot
            Path("/proc/self/oom_score_adj").write_text("1000")

        class Reported(dict[str, Any]):
            def __setitem__(self, path: str, state: Any) -> None:
                super().__setitem__(path, state)
                notify((path, state))

        bytes(30_000_000)  # once it has freed a block this large, glibc reuses those of messages
        record_for_good(Reported())
        sys.addaudithook(_on_event)
        SeatedBot.interrupts = ()  # Ctrl-C never reaches this process
        return _AttendantApart()


class _AttendantApart(Attendant):
    def __init__(self) -> None:
        self._printed = os.dup(2)

    def __call__(self, message: tuple[Any, ...]) -> Any:
        try:
            return super().__call__(message)
        except KeyboardInterrupt:
            raise BadInput("it raised KeyboardInterrupt") from None
        finally:
            PULSE.cells[ANSWERED] += 1

    def load(self, bot: Bot, name: str, role: str) -> Traits:
        traits = super().load(bot, name, role)
        if isinstance(folder := self._bot.folder, BotFolder) and role == "player":
            folder.settle()
        return traits

    def answer(self, question: Question) -> Answer:
        values, failures, seconds = super().answer(question)
        return Answer(values, [each._replace(error=None) for each in failures], seconds)

    def new_games(self) -> None:
        super().new_games()
        with suppress(Exception):  # it may be anything by now
            sys.stdout.flush()
        os.write(self._printed, ALL_PRINTED)


_imported: set[str] = set()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    """A first import starts the move's clock again, and numba's work stops it."""
    if event == "import" and arguments[0] not in _imported:
        _imported.add(arguments[0])
        PULSE.cells[PROGRESS] += 1
        if hasattr(sys.modules.get("numba.core.event"), "register"):
            notice_compiling()
