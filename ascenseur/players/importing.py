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

from ..errors import AscenseurError, BadInput, shown
from ..storage.files import file_errors
from .files_used import FilesUsed, has_changed, is_users, note_read, note_used, recording

_FILES_USED: dict[str, FilesUsed] = {}  # by the name that a file was imported under


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn whatever users' code raises while it is loaded into one message."""
    try:
        yield
    except AscenseurError as error:
        raise BadInput(f"{what}: {error}") from error
    except (Exception, SystemExit) as error:
        raise BadInput(f"{what}: {type(error).__name__}: {error}") from error


def import_file(path: Path) -> ModuleType:
    """Import a file under a name of its own, again whenever it or a file that it used changes."""
    with file_errors("read", path):
        path = path.expanduser().resolve()
        source = path.read_bytes()
    name = "ascenseur_file_" + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    if name not in sys.modules or has_changed(_FILES_USED[name]):
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        used = _FILES_USED[name] = {}
        try:
            with (
                blamed_on(f"cannot load {shown(path.name)}"),
                _own_neighbours(path.parent),
                recording(used),
            ):
                exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    note_used(_FILES_USED[name])
    return sys.modules[name]


def note_imported(modules: Iterable[ModuleType]) -> None:
    """Tell the recordings under way of modules imported before they began, and of theirs."""
    reached = list(modules)
    for module in reached:
        file = getattr(module, "__file__", None)
        if not file or not is_users(file) or module.__name__ in ("__main__", *_FILES_USED):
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


@contextmanager
def _own_neighbours(folder: Path) -> Iterator[None]:
    """Let a file import the files beside it, though another author's may have the same names."""
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports made later, inside a method
        for name in set(sys.modules) - before:
            own = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if file == own.with_suffix(".py") or own in file.parents:
                del sys.modules[name]
