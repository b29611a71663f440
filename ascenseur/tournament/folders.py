"""Sorting what a league's folder holds into entrants, shared files, and what cannot play.

Nothing here runs anybody's code. That leaves one question open, which `entries.py` settles: a
Python file that another imports may be a helper or an entrant.
"""

import ast
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ..errors import BadInput
from ..players.specs import BOTS, OWN_FOLDERS_FILE, PROGRAM_FILE, registered
from ..storage.files import file_errors, read_bytes, read_toml

_DEEPEST = 4  # levels of folders in which an entrant's bot is looked for
_NAMES_LISTED = 30
_LARGEST_SOURCE = 5_000_000  # bytes, for a file whose imports are read
_MARKS_OF_A_PROGRAM = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, ELF and Mach-O
_PROGRAM_ADVICE = (
    f"it is not Python; give it a folder of its own with a {PROGRAM_FILE}, which holds its "
    'command, as in: command = "node bot.js"'
)
_ADVICE_BY_SUFFIXES = {
    ".ipynb": "it is a notebook; save its code as a .py file",
    ".zip .gz .tgz .tar .7z .rar": "it is an archive; unpack it into a folder",
    ".pyc .pyw .doc .docx .rtf .odt": "save its code as a .py file",
    ".c .cc .cpp .cs .exe .go .hs .jar .java .jl .js .kt .lua .mjs .ml .php .pl .r .rb .rs .sh "
    ".swift .ts": _PROGRAM_ADVICE,
}


@attrs.frozen
class SetAside:
    """An entrant that does not play, and why."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name} is set aside: {self.reason}"


@attrs.define
class FolderContents:
    """What lies at the top of a league's folder, by kind."""

    bot_files: dict[Path, Path] = attrs.Factory(dict)  # for each entrant, the file with its bot
    unplayable: dict[Path, str] = attrs.Factory(dict)  # for each, what its author must fix
    shared: list[Path] = attrs.Factory(list)
    imports: dict[Path, set[str]] = attrs.Factory(dict)  # for each Python file, the modules named

    @property
    def imported(self) -> list[Path]:
        """The entrants that another file imports, and that may therefore be mere helpers."""
        return [path for path in self.bot_files if self.importers_of(path)]

    def importers_of(self, path: Path) -> list[Path]:
        """List the other Python files that import the file or the package at `path`."""
        module = entrants_name(path)
        return [file for file, names in self.imports.items() if module in names and file != path]

    def share(self, path: Path) -> None:
        """Take `path` for a helper, and not for an entrant."""
        del self.bot_files[path]
        self.shared.append(path)


def contents_of_league(folder: Path, run: Path | None) -> FolderContents:
    """Sort what `folder` holds.

    Args:
        folder: A folder of entrants.
        run: Where the league is stored, which may lie in that folder.

    Returns:
        What may be an entrant, what is shared, and what is neither.

    Raises:
        BadInput: It cannot be read, or holds nothing like an entrant.
    """
    contents = FolderContents()
    with file_errors("read", folder):
        paths = sorted(_visible_in(folder), key=lambda path: (entrants_name(path), path.name))
    for path in paths:
        if is_organisers_file(path, run):
            continue
        found = None if path.name.startswith("_") else _bot_or_advice(path)
        if isinstance(found, Path):
            contents.bot_files[path] = found
        elif found:
            contents.unplayable[path] = found
        else:
            contents.shared.append(path)
        if path.suffix.lower() == ".py":
            contents.imports[path] = set(_modules_imported_by(path))
    if not contents.bot_files and not contents.unplayable:
        raise BadInput(
            f"{folder} holds no .py file, and no folder with a {OWN_FOLDERS_FILE} or a "
            f"{PROGRAM_FILE}"
        )
    return contents


def is_folder(bot: Any) -> bool:
    """Say whether `bot` is the path of a folder. An installed bot's name never is."""
    if not isinstance(bot, str | os.PathLike):
        return False
    is_a_name = isinstance(bot, str) and bot.strip().lower() in ("", *registered(BOTS))
    return not is_a_name and os.path.isdir(os.path.expanduser(bot))  # noqa: PTH111, PTH112


def is_organisers_file(path: Path, run: Path | None) -> bool:
    """Say whether `path` is a stored run or a tournament file, either of which can hold a seed."""
    if path.suffix.lower() == ".toml":
        with suppress(BadInput):
            return "bots" in map(str.lower, read_toml(path))
    target = path.resolve()
    if run and target.is_relative_to(run.resolve()):
        return True
    folder = target if target.is_dir() else target.parent
    is_a_run = any(folder.glob("manifest.json")) and any(folder.glob("rounds"))
    is_an_event = any(folder.glob("event.json")) and any(folder.glob("tables-*"))
    return is_a_run or is_an_event


def entrants_name(path: Path) -> str:
    """Give the name of the entrant at `path`, at the top of a league's folder."""
    return path.stem if path.suffix.lower() == ".py" else path.name


def passed_over_note(names: Sequence[str]) -> str:
    """Say in a line which of a folder's `names` are not entrants."""
    listed = ", ".join(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        listed += f" and {len(names) - _NAMES_LISTED} more"
    return f"Not entered, but shared with the entrants that are single files: {listed}"


def _visible_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]


def _bot_or_advice(path: Path) -> Path | str | None:
    """Give the file to enter, or what its author must do, or None if it is not meant to play."""
    try:
        return _bot_in_subfolder(path) if path.is_dir() else _bot_in_file(path)
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def _bot_in_file(path: Path) -> Path | str | None:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes[-1:] == [".py"]:
        return path
    if ".py" in suffixes:
        return f"its name must end in .py; rename it {path.name.partition('.')[0]}.py"
    for listed, advice in _ADVICE_BY_SUFFIXES.items():
        if path.suffix.lower() in listed.split():
            return advice
    if not suffixes and path.is_file():
        with path.open("rb") as file:
            if file.read(4).startswith(_MARKS_OF_A_PROGRAM):
                return _PROGRAM_ADVICE
    return None


def _bot_in_subfolder(subfolder: Path) -> Path | str | None:
    """Do as `_bot_or_advice` does, for a subfolder."""
    # It looks level by level, since an archive often unpacks into a folder within a folder.
    level = [subfolder]
    best_advice: Path | str | None = None
    for _ in range(_DEEPEST):
        folders = [path for path in level if path.is_dir()]
        level = sorted(path for folder in folders for path in _visible_in(folder))
        for wanted in (PROGRAM_FILE, OWN_FOLDERS_FILE):
            found = [path for path in level if path.name.lower() == wanted]
            if len(found) > 1:
                return f"it holds several files named {wanted}; keep one, or give each a folder"
            if found:
                return found[0]
        files = [path for path in level if path.is_file()]
        if any(path.suffix.lower() == ".py" for path in files):
            return subfolder / OWN_FOLDERS_FILE  # its author will be told that this is missing
        best_advice = best_advice or next(filter(None, map(_bot_in_file, files)), None)
    return best_advice


def _modules_imported_by(file: Path) -> Iterator[str]:
    """Yield the top-level modules that a file's import statements name, wherever they stand."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(read_bytes(file, _LARGEST_SOURCE))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.partition(".")[0]
