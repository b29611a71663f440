"""A folder as a list of entrants, of which the broken ones are set aside."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from ..errors import BadInput
from ..players.importing import OWN_FOLDERS_FILE
from ..players.names import Bot, name_of, unused_name, with_given_names
from ..players.registry import BOTS, registered
from ..reporting.text import printable
from ..storage.files import PathLike, file_errors
from .entrants import Entrant
from .identity import BotEntry, path_of


@attrs.frozen
class SetAside:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name} is set aside: {self.reason}"


@attrs.frozen
class Entries:
    """Bots by name. Those `from_folders` may turn out to be broken, or only to help the others."""

    bots: dict[str, Bot]
    from_folders: set[str]


def entries_of(given: Iterable[Bot] | Mapping[str, Bot] | PathLike) -> Entries:
    entries = Entries({}, set())
    for name, bot in with_given_names([given] if is_folder(given) else given):  # type: ignore[arg-type]
        if not is_folder(bot):
            entries.bots[unused_name(name or name_of(bot), entries.bots)] = bot
        elif (own := Path(bot, OWN_FOLDERS_FILE)).is_file() and name:
            entries.bots[unused_name(name, entries.bots)] = str(own)
        else:
            for file in _bot_files(Path(bot)):
                listed = unused_name((f"{name}/" if name else "") + name_of(file), entries.bots)
                entries.bots[listed] = str(file)
                entries.from_folders.add(listed)
    return entries


def is_folder(bot: Any) -> bool:
    if not isinstance(bot, str | os.PathLike):
        return False
    is_a_name = isinstance(bot, str) and bot.strip().lower() in ("", *registered(BOTS))
    return not is_a_name and os.path.isdir(bot)  # noqa: PTH112


def _bot_files(folder: Path) -> list[Path]:
    """A subfolder with code but no `bot.py` is listed too, so that its author is told."""
    with file_errors("read", folder):
        inside = sorted(
            (path for path in folder.iterdir() if not path.name.startswith((".", "_"))),
            key=lambda path: (path.stem if path.suffix == ".py" else path.name, path.name),
        )
        files = [
            path / OWN_FOLDERS_FILE if path.is_dir() else path
            for path in inside
            if (any(path.glob("*.py")) if path.is_dir() else path.suffix == ".py")
        ]
    if not files:
        raise BadInput(f"{folder} holds no .py file, and no folder with a {OWN_FOLDERS_FILE}")
    return files


def admitted(
    entrants: Sequence[Entrant], found: Sequence[BotEntry | BadInput], may_fail: set[str]
) -> tuple[list[tuple[Entrant, BotEntry]], list[SetAside]]:
    """Those that loaded, and those set aside. A file that only helps the others is neither."""
    loaded, failed = [], []
    for entrant, entry in zip(entrants, found, strict=True):
        if isinstance(entry, BotEntry):
            loaded.append((entrant, entry))
        elif entrant.name in may_fail:
            failed.append((entrant, str(entry)))
        else:
            raise entry
    used = {path_of(name, each.home) for each, entry in loaded for name in entry.files or ()}
    helping = used | {path.parent / OWN_FOLDERS_FILE for path in used}
    return loaded, [
        SetAside(entrant.name, _from_its_folder(reason, entrant.spec))
        for entrant, reason in failed
        if Path(entrant.spec).resolve() not in helping
    ]


def _from_its_folder(reason: str, file: str) -> str:
    return printable(reason.replace(file, Path(file).name))
