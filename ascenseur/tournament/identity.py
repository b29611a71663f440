"""What each entrant runs on, so that one run never blends two versions of a bot.

A file is known by its path from the bot's own folder, or as `./name` if the bot asked for it from
the working folder, so a run can be resumed after its bots have been moved.
"""

from __future__ import annotations

from pathlib import Path

import attrs

from ..errors import BadInput
from ..players.files_used import FilesUsed, file_digest
from ..players.loading import is_built_in


@attrs.frozen
class BotEntry:
    """An entrant, as a stored run remembers it. Earlier runs did not record `files`."""

    name: str
    spec: str
    parameters: dict[str, str]
    source_hash: str
    files: FilesUsed | None = None

    def is_copy_of(self, other: BotEntry) -> bool:
        """Only a built-in bot's spec says all that there is to it."""
        return self.spec == other.spec and is_built_in(self.spec)


def named_from(home: Path, used: FilesUsed, root: Path | None = None) -> FilesUsed:
    """`root` is where the files were unpacked, on a machine that they were sent to."""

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


def merged(bot: str, known: FilesUsed, seen: FilesUsed) -> FilesUsed:
    """A file that the bot has ever written is its own to change."""
    for name, digest in seen.items():
        if digest and known.get(name, digest) not in (digest, None):
            raise BadInput(
                f"{name}, which {bot} runs on, has changed since this run began; "
                "restore it, or start again"
            )
    return known | {name: digest for name, digest in seen.items() if known.get(name, True)}


def change_in(had: BotEntry, now: BotEntry, home: Path) -> str | None:
    """Why the bot is not the one that it was, if it is not."""
    if had.parameters != now.parameters:
        keys = had.parameters | now.parameters
        changed = [key for key in keys if had.parameters.get(key) != now.parameters.get(key)]
        return f"{had.name} had other parameters ({', '.join(changed)})"
    known = had.files or {}
    files = [n for n, digest in known.items() if digest and file_digest(path_of(n, home)) != digest]
    if had.files is not None:
        files += [name for name in now.files or () if name.endswith(".py") and name not in known]
    if files or had.source_hash != now.source_hash:
        distinct = list({path_of(name, home): name for name in files}.values())
        which = f" ({', '.join(distinct[:5])})" if files else ""
        return f"the code or the settings of {had.name} have changed{which}"
    return None
