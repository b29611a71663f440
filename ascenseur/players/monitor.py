"""Watching a bot as it is called, and wording its failures."""

import traceback
from collections.abc import Callable, MutableSequence
from pathlib import Path
from typing import Any

from ..errors import AscenseurError, shown
from .files_used import is_users


class Monitor:
    """Who is told what a bot is doing. This one lets every failure come straight out."""

    def __init__(self) -> None:
        self.thinking: MutableSequence[int] = [0]  # the id of the seat whose move it is

    def create(self, factory: Callable[[], Any]) -> Any:
        """A new instance of the bot, whose making does not count as thinking."""
        return factory()

    def failed(self, row: int, error: BaseException) -> int:
        """The move to make for a row whose bot raised or moved illegally."""
        raise error


UNMONITORED = Monitor()


def reason_of(error: BaseException) -> str:
    """What went wrong in a bot, in a line."""
    if isinstance(error, AscenseurError):
        return str(error)
    if isinstance(error, SystemExit):
        return f"it called sys.exit({shown(error.code)})"
    if isinstance(error, SyntaxError) and error.filename:
        where = f"{Path(error.filename).name}, line {error.lineno}"
        return f"{type(error).__name__}: {error.msg} ({where})"
    said = traceback.format_exception_only(error)[-1].strip()[:300]
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if is_users(frame.filename) and frame.filename[0] != "<"
    ] or frames
    return f"{said} ({Path(own[-1].filename).name}:{own[-1].lineno})"
