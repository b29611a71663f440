"""Importing a user's file."""

import importlib
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..storage.files import file_errors
from .bot_folder import TURN, BotFolder
from .failures import blamed_on
from .files_used import FileRecorder, FilesUsed, changed_in, is_users, note_used_earlier, recording

OWN_FOLDERS_FILE = "bot.py"  # a bot in a file of this name goes by the name of its folder


class ImportedFile(NamedTuple):
    """A user's file as a module, with the folder to enter around each call of its bot."""

    module: ModuleType
    folder: BotFolder
    source: bytes
    used: FilesUsed


_imported: dict[tuple[Path, bool], ImportedFile] = {}


def import_file(given: str, at_home: bool) -> ImportedFile:
    """Import a file, and again whenever it or a file that it used has changed.

    Args:
        given: Its path.
        at_home: Whether its own folder becomes its working folder.

    Raises:
        BadInput: It cannot be read, or it raises as it is imported.
    """
    with TURN:
        with file_errors("read", given):
            path = Path(given).expanduser().resolve()
            source = path.read_bytes()
        imported = _imported.get((path, at_home))
        if not imported or imported.source != source or changed_in(imported.used):
            with blamed_on(f"cannot load {given}"):
                imported = _run_source(source, path, at_home)
            _imported[path, at_home] = imported
        note_used_earlier(imported.used)
        return imported


def _run_source(source: bytes, path: Path, at_home: bool) -> ImportedFile:
    name = _module_name(path)
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    module = module_from_spec(spec)
    shares = at_home and path.name.lower() != OWN_FOLDERS_FILE
    folder = BotFolder(path.parent, at_home, shares)
    folder.add_module(module)
    recorder = FileRecorder()
    importlib.invalidate_caches()
    with recording(recorder), folder:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return ImportedFile(module, folder, source, recorder.files)


def _module_name(path: Path) -> str:
    """Name a module after its file, as pickles, process pools and numba's cache expect.

    A file such as `random.py` gets another name, so that the library can still be imported.
    """
    name = path.stem.replace(".", "_")
    libraries = [folder for folder in sys.path if not is_users(f"{folder}/module")]
    is_reserved = name in sys.stdlib_module_names or name in ("ascenseur", "__main__")
    if is_reserved or PathFinder.find_spec(name, libraries):
        return f"users_{name}"
    return name
