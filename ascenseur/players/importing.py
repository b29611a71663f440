"""Importing a user's file."""

import hashlib
import importlib
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..storage.files import file_errors
from .bot_folder import OWN_NAME, TURN, BotFolder
from .failures import blamed_on
from .files_used import FilesUsed, changed_in, note_used, recording

OWN_FOLDERS_FILE = "bot.py"  # a bot in a file of this name goes by the name of its folder


class ImportedFile(NamedTuple):
    module: ModuleType
    folder: BotFolder
    used: FilesUsed


_IMPORTED: dict[str, ImportedFile] = {}


def import_file(given: str, at_home: bool) -> ImportedFile:
    """Import a file under a name of its own, again whenever it or a file that it used changes."""
    with TURN:
        with file_errors("read", given):
            path = Path(given).expanduser().resolve()
            source = path.read_bytes()
        name = OWN_NAME + hashlib.sha256(bytes(path) + source + bytes(at_home)).hexdigest()[:16]
        if name not in _IMPORTED or changed_in(_IMPORTED[name].used):
            _IMPORTED.pop(name, None)
            spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
            assert spec is not None
            module = sys.modules[name] = module_from_spec(spec)
            shares = at_home and path.name.lower() != OWN_FOLDERS_FILE
            imported = ImportedFile(module, BotFolder(path.parent, at_home, shares), {})
            importlib.invalidate_caches()
            with blamed_on(f"cannot load {given}"), recording(imported.used), imported.folder:
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            _IMPORTED[name] = imported
        note_used(_IMPORTED[name].used)
        return _IMPORTED[name]
