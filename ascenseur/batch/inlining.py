"""What numba bakes into a kernel: the helpers that it calls, and the constants that they name."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
# These files decide how every kernel is compiled, though no kernel names them.
_COMPILER_FILES = ("instructions.py", "pipelines.py")


class Sources(NamedTuple):
    """Two hashes of all that goes into a kernel."""

    files: str  # of the source files, as they are on disk
    loaded: str  # of the code and the constants in memory, which an edit to a file leaves behind


@cache
def sources_of(kernel: FunctionType) -> Sources:
    """Hash `kernel`, every function that it reaches, and the constants that those name."""
    files = hashlib.sha256()
    loaded = hashlib.sha256()
    for name in _COMPILER_FILES:
        files.update(_file_digest(Path(__file__).with_name(name)))
    reached = [kernel]
    for function in reached:
        files.update(_file_digest(Path(function.__code__.co_filename)))
        for part in _parts_of(function.__code__):
            loaded.update(part)
        for value in _values_used_by(function):
            value = getattr(value, "py_func", value)
            if isinstance(value, FunctionType):
                if value not in reached and not _is_library(value.__module__):
                    reached.append(value)
            elif isinstance(value, np.ndarray):
                loaded.update(value.tobytes())
            elif isinstance(value, int | float | complex | str | bytes | tuple | type | np.generic):
                loaded.update(repr(value).encode())
    return Sources(files.hexdigest(), loaded.hexdigest())


def _parts_of(code: CodeType) -> Iterator[bytes]:
    yield code.co_code
    yield repr(code.co_names).encode()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _parts_of(constant)
        else:
            yield repr(constant).encode()


def _names_in(code: CodeType) -> list[str]:
    """List the globals and attributes that some code mentions, its inner functions' included."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _names_in(constant)
    return names


def _values_used_by(function: FunctionType) -> Iterator[Any]:
    """Yield a function's defaults, what it closes over, and the globals that it names."""
    yield from function.__defaults__ or ()
    for cell in function.__closure__ or ():
        yield cell.cell_contents
    names = _names_in(function.__code__)
    scopes = [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if not isinstance(value, ModuleType):
                yield value
                continue
            # In `layout.SEAT`, the name SEAT belongs to the module's scope.
            is_listed = any(vars(value) is listed for listed in scopes)
            if not is_listed and not _is_library(value.__name__):
                scopes.append(vars(value))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _file_digest(path: Path) -> bytes:
    if not path.is_file():
        return b""
    return _digest_as_of(path, path.stat().st_mtime_ns)


@cache
def _digest_as_of(path: Path, modified: int) -> bytes:
    """Hash a file. `modified` is there so that an edit gets past the cache."""
    return hashlib.sha256(path.read_bytes()).digest()
