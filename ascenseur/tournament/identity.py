"""What each entrant runs on, so that one run never blends two versions of a bot.

A confined entrant can reach only its submission, so a hash of the submission identifies it. For a
user's own bot, the run remembers its settings and the files that it was seen to import or open.
Those are named by their paths from the bot's own folder, or as `./name` if the bot asked for them
from the working folder, so a run can be resumed after its bots have been moved.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import attrs

from ..errors import BadInput
from ..players.files_used import FilesUsed, changed_in
from ..players.fingerprint import given_settings
from ..players.loading import is_built_in

_FILES_NAMED = 5  # in a message


@attrs.frozen(kw_only=True)
class BotEntry:
    """An entrant, as a stored run remembers it."""

    name: str
    spec: str
    parameters: dict[str, str] = attrs.Factory(dict)
    files: FilesUsed = attrs.Factory(dict)
    submitted: dict[str, str] | None = None  # if confined: a hash for each name in its copy

    def is_copy_of(self, other: BotEntry) -> bool:
        """Say whether two entrants are sure to be the same bot, as only built-in ones can be."""
        return self.spec == other.spec and is_built_in(self.spec)


class FileUsed(NamedTuple):
    """A notice that a user's own bot has read a file, or has written it if `digest` is None."""

    bot: str
    name: str
    digest: str | None


class FileLedger:
    """The files of a run's bots. Each process reads them anew, perhaps after an edit.

    Args:
        watches_data: Whether a change to any file stops the run, or only one to Python source.
    """

    def __init__(self, watches_data: bool = False) -> None:
        self._watches_data = watches_data
        self._files: dict[str, FilesUsed] = defaultdict(dict)
        self._changed: list[FileUsed] = []
        self._lock = threading.Lock()

    def add(self, used: FileUsed) -> None:
        """Take a notice, from any thread. A file that the bot writes is its own to change."""
        with self._lock:
            known = self._files[used.bot]
            if used.name not in known or used.digest is None:
                known[used.name] = used.digest
            elif known[used.name] != used.digest:
                self._changed.append(used)

    def add_entry(self, bot: BotEntry) -> None:
        """Take all the files of `bot`."""
        for name, digest in bot.files.items():
            self.add(FileUsed(bot.name, name, digest))

    def files_of(self, bot: str) -> FilesUsed:
        """Give the files of the bot with this name, each as it was first seen."""
        with self._lock:
            return dict(self._files[bot])

    def check(self) -> None:
        """Raise `BadInput` if a bot has read two versions of a file."""
        for bot, name, _ in list(self._changed):
            is_watched = self._watches_data or name.endswith(".py")
            if is_watched and self._files[bot][name] is not None:
                raise BadInput(
                    f"{bot} uses {name}, which has changed since this run began; "
                    "restore it, or start again"
                )


def file_name(path: str, home: Path, root: Path | None = None) -> str:
    """Give the name by which a run knows a file.

    Args:
        path: The path that the bot opened.
        home: The bot's own folder.
        root: Where the user's files were unpacked, on a machine that they were sent to.

    Returns:
        A name that is the same wherever the bot's folder lies.
    """
    file = Path(path)
    if not file.is_absolute():
        return "./" + file.as_posix()
    if file.is_relative_to(home):
        return file.relative_to(home).as_posix()
    if root and file.is_relative_to(root):
        return "/" + file.relative_to(root).as_posix()
    return file.as_posix()


def path_of(name: str, home: Path) -> Path:
    """Undo `file_name`, for a bot whose own folder is now `home`."""
    return Path(name).absolute() if name.startswith("./") else home / name


def change_in(stored: BotEntry, now: BotEntry, home: Path) -> str | None:
    """Say how a bot's settings or files differ from those of a stored run, if they do.

    Args:
        stored: The stored entry.
        now: The entry that it has today.
        home: Its own folder today.

    Returns:
        The first difference in words, or None.
    """
    if stored.submitted is not None and now.submitted is None:
        return f"{stored.name} played confined, from a folder and without --trust"
    parameters = _changed_parameters(stored, now)
    if parameters:
        return f"{stored.name} had other parameters ({', '.join(parameters)})"
    files = _changed_files(stored, now, home)
    if files:
        return f"the files of {stored.name} have changed ({', '.join(files[:_FILES_NAMED])})"
    return None


def _changed_parameters(stored: BotEntry, now: BotEntry) -> list[str]:
    """List the parameters that differ. One that a release has added or dropped does not count."""
    compared = stored.parameters.keys() & now.parameters.keys()
    for entry in (stored, now):
        if entry.submitted is None:
            compared |= given_settings(entry.spec).keys()
    return sorted(key for key in compared if stored.parameters.get(key) != now.parameters.get(key))


def _changed_files(stored: BotEntry, now: BotEntry, home: Path) -> list[str]:
    if stored.submitted is not None and now.submitted is not None:
        differing = stored.submitted.items() ^ now.submitted.items()
        return sorted({name for name, _ in differing})
    names = changed_in(stored.files, lambda name: path_of(name, home))
    if stored.files:  # the earliest runs recorded none
        names += [name for name in now.files if name.endswith(".py") and name not in stored.files]
    one_name_per_file = {path_of(name, home): name for name in names}
    return list(one_name_per_file.values())
