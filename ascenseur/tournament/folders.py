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

_DEEPEST, _NAMES_LISTED = 4, 30
_ADVICE: dict[tuple[str, ...], str] = {
    (".ipynb",): "it is a notebook; save its code as a .py file",
    (".zip", ".gz", ".tgz", ".tar", ".7z", ".rar"): "it is an archive; unpack it into a folder",
    (".pyc", ".pyw", ".doc", ".docx", ".rtf", ".odt"): "save its code as a .py file",
    (".c", ".cpp", ".java", ".jar", ".js", ".rs", ".go", ".exe"): "it is not Python; enter the "
    "program by itself, as NAME=exec:COMMAND",
}


@attrs.frozen
class SetAside:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name} is set aside: {self.reason}"


@attrs.define
class Entries:
    """Bots by name. Those `from_folders` may turn out to be broken, or only to help the others."""

    bots: dict[str, Bot] = attrs.Factory(dict)
    from_folders: set[str] = attrs.Factory(set)
    set_aside: list[SetAside] = attrs.Factory(list)  # meant as entrants, but in no form that runs
    passed_over: list[str] = attrs.Factory(list)  # all else that the folders hold

    def add_folder(self, folder: Path, prefix: str) -> None:
        with file_errors("read", folder):
            inside = sorted(folder.iterdir(), key=lambda path: (_entrants_name(path), path.name))
            visible = [path for path in inside if not _is_clutter(path)]
            found = {path: None if path.name[0] == "_" else _bot_in(path) for path in visible}
        if not any(found.values()):
            raise BadInput(f"{folder} holds no .py file, and no folder with a {OWN_FOLDERS_FILE}")
        for path, bot in found.items():
            own_name = name_of(bot) if bot == path else _entrants_name(path)
            if isinstance(bot, Path):
                self.bots[name := unused_name(prefix + own_name, self.bots)] = str(bot)
                self.from_folders.add(name)
            elif bot:
                self.set_aside.append(SetAside(printable(prefix + path.name), printable(bot)))
            else:
                self.passed_over.append(printable(prefix + path.name))


def entries_of(given: Iterable[Bot] | Mapping[str, Bot] | PathLike) -> Entries:
    entries = Entries()
    for name, bot in with_given_names([given] if is_folder(given) else given):  # type: ignore[arg-type]
        if not is_folder(bot):
            entries.bots[unused_name(name or name_of(bot), entries.bots)] = bot
        elif (own := Path(bot, OWN_FOLDERS_FILE).expanduser()).is_file() and name:
            entries.bots[unused_name(name, entries.bots)] = str(own)
        else:
            entries.add_folder(own.parent, f"{name}/" if name else "")
    return entries


def is_folder(bot: Any) -> bool:
    if not isinstance(bot, str | os.PathLike):
        return False
    is_a_name = isinstance(bot, str) and bot.strip().lower() in ("", *registered(BOTS))
    return not is_a_name and os.path.isdir(os.path.expanduser(bot))  # noqa: PTH111, PTH112


def _entrants_name(path: Path) -> str:
    return path.stem if path.suffix.lower() == ".py" else path.name


def _is_clutter(path: Path) -> bool:
    return path.name.startswith((".", "__"))


def _bot_in(path: Path) -> Path | str | None:
    """The file to enter, or what its author must do, or None if it seems not to be meant as one."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if not path.is_dir():
        if suffixes[-1:] == [".py"]:
            return path
        if ".py" in suffixes:
            return f"its name must end in .py; rename it {path.name.partition('.')[0]}.py"
        return next(
            (advice for ends, advice in _ADVICE.items() if path.suffix.lower() in ends), None
        )
    level = [path]
    for _ in range(_DEEPEST):  # an archive often unpacks into a folder within a folder
        level = [each for f in level if f.is_dir() for each in f.iterdir() if not _is_clutter(each)]
        bots = sorted(each for each in level if each.name.lower() == OWN_FOLDERS_FILE)
        if len(bots) > 1:
            return (
                f"it holds several files named {OWN_FOLDERS_FILE}; keep one, or give each a folder"
            )
        if bots:
            return bots[0]
        if any(each.suffix.lower() == ".py" for each in level):
            return path / OWN_FOLDERS_FILE  # its author is told that this is missing
        if advice := next(filter(None, (_bot_in(each) for each in level if each.is_file())), None):
            return advice
    return None


def admitted(
    entrants: Sequence[Entrant], found: Sequence[BotEntry | BadInput], entries: Entries
) -> tuple[list[tuple[Entrant, BotEntry]], list[SetAside]]:
    """Those that loaded, and those set aside. A file that only helps the others is passed over."""
    loaded, failed = [], []
    for entrant, entry in zip(entrants, found, strict=True):
        if isinstance(entry, BotEntry):
            loaded.append((entrant, entry))
        elif entrant.is_from_folder:
            failed.append((entrant, str(entry)))
        else:
            raise entry
    used = {path_of(name, each.home) for each, entry in loaded for name in entry.files or ()}
    helping, set_aside = (
        used | {path.parent / OWN_FOLDERS_FILE for path in used},
        entries.set_aside[:],
    )
    for entrant, reason in failed:
        if Path(entrant.spec).resolve() in helping:
            entries.passed_over.append(printable(entrant.name))
        else:
            set_aside.append(SetAside(entrant.name, _from_its_folder(reason, entrant.spec)))
    return loaded, sorted(set_aside, key=lambda each: each.name)


def passed_over_note(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED
    listed = ", ".join(names[:_NAMES_LISTED]) + f" and {more} more" * (more > 0)
    return f"Not entered, as they are helpers or data, or start with _: {listed}"


def _from_its_folder(reason: str, file: str) -> str:
    return printable(reason.replace(file, Path(file).name))
