"""What a bot is: its settings, a hash of its definition, and the files that it loaded."""

import ast
import hashlib
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..batch.inlining import names_in
from .bot_folder import OWN_NAME
from .external import Program
from .files_used import FilesUsed, is_users, note, own_folders, recording
from .loading import Pairing, factory_of
from .names import Bot
from .registry import BIDDERS, BOTS, default_settings, find_target, registered, spec_of

_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")
_MAX_DEPTH = 40


class Fingerprint(NamedTuple):
    parameters: dict[str, str]
    source_hash: str
    files: FilesUsed  # to which its games will add


def fingerprint(bot: Bot, as_first_released: bool = False) -> Fingerprint:
    """Runs stored without their files were hashed with the neighbours that a bot names."""
    digest, walk, files = hashlib.sha256(), _Walk(as_first_released), FilesUsed()
    with recording(files):
        settings = default_settings(factory_of(bot))
        for part in walk.bot(bot):
            digest.update(part if isinstance(part, bytes) else part.encode(errors="replace"))
        _note_imported(walk.modules.values())
    if isinstance(bot, str):
        spec = spec_of(bot)
        settings |= {"command": spec.where} if spec.kind == "exec" else spec.parameters
    return Fingerprint({k: str(v) for k, v in settings.items()}, digest.hexdigest(), files)


def _note_imported(modules: Iterable[ModuleType]) -> None:
    """Those that were imported before the recording began, and all that they import."""
    reached = list(modules)
    for module in reached:
        file, name = getattr(module, "__file__", None), module.__name__
        if file and is_users(file) and not name.startswith(("__main__", OWN_NAME)):
            note(file)
            for imported in [name, *_names_imported_by(module, Path(file))]:
                for package in accumulate(imported.split("."), "{}.{}".format):
                    if (found := sys.modules.get(package)) and found not in reached:
                        reached.append(found)


def _names_imported_by(module: ModuleType, file: Path) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                base = importlib.util.resolve_name(relative, module.__package__)
                yield from (f"{base}.{each.name}" for each in node.names)


class _Walk:
    """Everything that makes up a bot: the files that define it, and its settings.

    A script or a notebook also holds the call that runs the tournament, which may change freely.
    What is defined there counts by its own code and by the globals that this code names.
    """

    def __init__(self, with_neighbours: bool = False) -> None:
        self.modules: dict[str, ModuleType] = {}  # the user's that it has met
        self._takes_neighbours = with_neighbours
        self._seen: dict[int, object] = {}
        self._files: set[Path] = set()

    def bot(self, bot: Bot) -> Iterator[bytes | str]:
        if not isinstance(bot, str | Path):
            yield from self._value(bot, 0)
            return
        spec, known = spec_of(bot), registered(BIDDERS, BOTS)
        if spec.kind == "exec":
            yield from self._value(factory_of(bot), 0)
            return
        yield from self._value(find_target(spec, "bot", known), 0)
        for text in spec.parameters.values():
            if text in known or ".py:" in text or text.startswith("exec:"):
                yield from self.bot(text)
            else:
                yield from self.file(text)

    def _value(self, value: Any, depth: int) -> Iterator[bytes | str]:
        if isinstance(value, str | bytes | int | float | None):
            yield repr(value)
        elif id(value) not in self._seen and depth < _MAX_DEPTH:
            self._seen[id(value)] = value  # kept alive, so that its id is not used again
            if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
                yield value.tobytes()
            elif isinstance(value, Program):
                yield from (part for word in value.arguments for part in self.file(word))
            elif isinstance(value, Pairing):
                yield from (*self.bot(value.player), *self.bot(value.bidder))
            elif isinstance(value, type | FunctionType | ModuleType):
                yield from self._definition(value, depth)
            else:
                for part in _parts_of(value):
                    yield from self._value(part, depth + 1)

    def _definition(self, value: Any, depth: int) -> Iterator[bytes | str]:
        yield getattr(value, "__qualname__", "")
        home = getattr(value, "__module__", None) or value.__name__
        file = _file_of(value)
        if home.startswith("ascenseur.bots"):
            yield _built_in_bots_digest()
            return
        if home.startswith("ascenseur.") or home in sys.stdlib_module_names:
            return
        is_library = home != "__main__" and file.startswith(_LIBRARIES)
        if home != "__main__" and not (is_library and depth > 1):
            yield from self.file(file) if is_library else self._with_neighbours(Path(file))
        if not is_library:
            if home in sys.modules:
                self.modules[home] = sys.modules[home]
            for part in _named_by(value, with_data=home == "__main__" or not Path(file).is_file()):
                yield from self._value(part, depth + 1)

    def _with_neighbours(self, path: Path) -> Iterator[bytes]:
        """A source file, and the files beside it that it imports, if only for a constant."""
        for source in self.file(path):
            yield source
            for name in _imported_by(source) if self._takes_neighbours else ():
                yield from self._with_neighbours(path.parent / f"{name.replace('.', '/')}.py")

    def file(self, name: str | Path) -> Iterator[bytes]:
        try:
            path = Path(name).resolve()
            if path not in self._files and path.is_file():
                self._files.add(path)
                yield path.read_bytes().replace(b"\r\n", b"\n")
        except (OSError, ValueError):
            return  # most words of a command name no file


@cache
def _built_in_bots_digest() -> bytes:
    """Their code and weights, and the search that they are built on."""
    folders = own_folders()[1], own_folders()[0] / "search"
    paths, walk = (path for folder in folders for path in sorted(folder.rglob("*"))), _Walk()
    kept = (path for path in paths if path.suffix in (".py", ".json", ".npy", ".npz"))
    return hashlib.sha256(b"".join(part for path in kept for part in walk.file(path))).digest()


def _imported_by(source: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module:
                yield node.module
            elif isinstance(node, ast.Import | ast.ImportFrom):
                yield from (each.name for each in node.names)


def _file_of(value: Any) -> str:
    try:
        return inspect.getfile(value)
    except (TypeError, OSError):
        return ""


def _parts_of(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(repr(each) for each in value if isinstance(each, str | int | float | tuple))
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, property):
        return [value.fget]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
        return []  # loggers, locks and generators hold state that differs from run to run
    slots = [getattr(value, name, None) for name in getattr(type(value), "__slots__", ())]
    return [type(value), getattr(value, "__dict__", None), slots]


def _named_by(definition: Any, with_data: bool) -> list[Any]:
    """What a class or a function refers to. Data counts only where no file stands for it."""
    parts: list[Any] = []
    if isinstance(definition, type):
        own = [v for k, v in vars(definition).items() if callable(v) or not k.startswith("_")]
        parts = [*definition.__bases__, *own]
    elif isinstance(definition, FunctionType):
        code, known = definition.__code__, definition.__globals__
        parts = [code, definition.__defaults__, definition.__kwdefaults__]
        parts += [known[name] for name in names_in(code) if name in known]
    parts = [part for part in parts if with_data or callable(part) or isinstance(part, ModuleType)]
    return parts + [cell.cell_contents for cell in getattr(definition, "__closure__", None) or ()]
