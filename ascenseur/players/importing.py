"""Importing a user's file, and knowing what that imported in turn."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..errors import BadInput
from ..storage.files import file_errors
from .files_used import FilesUsed, has_changed, is_users, note_read, note_used, recording
from .monitor import reason_of
from .surroundings import OWN_NAME, Surroundings

OWN_FOLDERS_FILE = "bot.py"  # a bot in a file of this name goes by the name of its folder


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn whatever users' code raises while it is loaded into one message."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BadInput(f"{what}: {reason_of(error)}") from error


class ImportedFile(NamedTuple):
    module: ModuleType
    surroundings: Surroundings
    used: FilesUsed


_IMPORTED: dict[str, ImportedFile] = {}


def import_file(given: str, at_home: bool) -> ImportedFile:
    """Import a file under a name of its own, again whenever it or a file that it used changes."""
    with file_errors("read", given):
        path = Path(given).expanduser().resolve()
        source = path.read_bytes()
    name = OWN_NAME + hashlib.sha256(bytes(path) + source + bytes(at_home)).hexdigest()[:16]
    if name not in _IMPORTED or has_changed(_IMPORTED[name].used):
        _IMPORTED.pop(name, None)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        shares = at_home and path.name != OWN_FOLDERS_FILE
        imported = ImportedFile(module, Surroundings(path.parent, at_home, shares), {})
        importlib.invalidate_caches()
        try:
            with blamed_on(f"cannot load {given}"), recording(imported.used), imported.surroundings:
                exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        _IMPORTED[name] = imported
    note_used(_IMPORTED[name].used)
    return _IMPORTED[name]


def note_imported(modules: Iterable[ModuleType]) -> None:
    """Tell the recordings under way of modules imported before they began, and of theirs."""
    reached = list(modules)
    for module in reached:
        file = getattr(module, "__file__", None)
        if not file or not is_users(file) or module.__name__ in ("__main__", *_IMPORTED):
            continue
        note_read(file)
        for name in [module.__name__, *_names_imported_by(module, Path(file))]:
            for package in accumulate(name.split("."), "{}.{}".format):
                if (imported := sys.modules.get(package)) and imported not in reached:
                    reached.append(imported)


def _names_imported_by(module: ModuleType, file: Path) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError, ImportError):
        nodes: list[ast.AST] = [ast.parse(file.read_bytes())]
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                base = importlib.util.resolve_name(relative, module.__package__)
                yield from (f"{base}.{each.name}" for each in node.names)
            elif not isinstance(node, ast.expr):
                nodes += ast.iter_child_nodes(node)
