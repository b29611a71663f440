"""What each entrant runs on, so that one run never blends two versions of a bot.

A file is known by its path from the bot's own folder, or as `./name` if the bot asked for it from
the working folder, so a run can be resumed after its bots have been moved.
"""

from __future__ import annotations

from pathlib import Path

import attrs

from ..errors import BadInput
from ..players.files_used import EXISTS, FilesUsed, changed_in
from ..players.loading import is_built_in


@attrs.frozen
class BotEntry:
    """An entrant, as a stored run remembers it. Earlier runs did not record `files`."""

    name: str
    spec: str
    parameters: dict[str, str]
    source_hash: str
    files: FilesUsed | None = None

    @property
    def is_opaque(self) -> bool:
        """Not all that an outside program reads can be seen, so an update plays it again."""
        return "exec:" in self.spec

    def is_copy_of(self, other: BotEntry) -> bool:
        """Only a built-in bot's spec says all that there is to it."""
        return self.spec == other.spec and is_built_in(self.spec)


def named_from(home: Path, used: FilesUsed, root: Path | None = None) -> FilesUsed:
    """`root` is where the files were unpacked, on a machine that they were sent to."""

    if root:  # where only the files that were read have been sent
        used = {path: state for path, state in used.items() if not is_search(path)}

    def name(path: Path) -> str:
        if not path.is_absolute():
            return "./" + path.as_posix()
        if path.is_relative_to(home):
            return path.relative_to(home).as_posix()
        if root and path.is_relative_to(root):
            return "/" + path.relative_to(root).as_posix()
        return path.as_posix()

    return {name(Path(path)): digest for path, digest in used.items()}


def path_of(name: str, home: Path) -> Path:
    return Path(name).absolute() if name.startswith("./") else home / name


def is_search(name: str) -> bool:
    """Whether it stands for a file that was only looked for, or a folder that was listed."""
    return name.endswith((EXISTS, "*"))


def merged(bot: str, known: FilesUsed, seen: FilesUsed) -> FilesUsed:
    """A file that the bot has written is its own to change. A search keeps its first answer."""
    for name, state in seen.items():
        if state and known.get(name, state) not in (state, None) and not is_search(name):
            raise BadInput(
                f"{bot} uses {name}, which has changed since this run began; "
                "restore it, or start again"
            )
    return known | {name: state and known.get(name, state) for name, state in seen.items()}


def change_in(had: BotEntry, now: BotEntry, home: Path) -> str | None:
    """Why the bot is not the one that it was, if it is not."""
    if had.parameters != now.parameters:
        keys = had.parameters | now.parameters
        changed = [key for key in keys if had.parameters.get(key) != now.parameters.get(key)]
        return f"{had.name} had other parameters ({', '.join(changed)})"
    known = had.files or {}
    files = changed_in(known, lambda name: path_of(name, home))
    if had.files is not None:
        files += [name for name in now.files or () if name.endswith(".py") and name not in known]
    if files or had.source_hash != now.source_hash:
        distinct = list({path_of(n, home): n for n in (n.rstrip(EXISTS) for n in files)}.values())
        which = f" ({', '.join(distinct[:5])})" if files else ""
        return f"the code or the settings of {had.name} have changed{which}"
    return None
