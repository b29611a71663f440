"""Compiled kernels, kept on disk.

Each compiled kernel is one file. Its name is a hash of everything that went into it, and it gets
that name only once it is whole. So no write, however it fails, can put old code under a new name.
(Numba's own cache writes an index and then the code, and misses changes to inlined helpers.)

Reading needs no right to write, so a league's confined entrants load what others have compiled.
When one of them finds a kernel missing, it sends a `KernelRequest`, and a trusted process compiles
that kernel for the entrants that follow.
"""

import hashlib
import importlib
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from ..errors import BadInput
from ..storage.files import replacing
from .announcing import KernelRequest, announcers
from .numba_internals import (
    Signature,
    code_as_bytes,
    code_from_bytes,
    is_kernel,
    is_portable,
    target,
    users_cache_folder,
)

SUBFOLDER = "ascenseur"  # our own folder, inside a cache folder that other programs use too
_LOCK_SECONDS = 60
_HASH_DIGITS = 16
_PACKAGES_WITH_KERNELS = tuple(
    f"ascenseur.{package}." for package in ("batch", "bots", "research", "search")
)
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
# These files decide how every kernel is compiled, though no kernel names them.
_COMPILER_FILES = ("numba_internals.py", "simd/instructions.py")


class KernelCache:
    """One kernel's cache, which stands in for numba's.

    A process that misses holds a lock until it has saved, so that the others wait and then load.
    """

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._lock: Any = None

    def holds(self, signature: Signature) -> bool:
        """Say whether the kernel is on disk for arguments of these types."""
        return self._read(signature) is not None

    def claim(self, signature: Signature) -> bool:
        """Say whether `load` can go ahead without waiting for another process's compilation."""
        name = self._file_name(signature)
        if any((folder / name).exists() for folder in self._folders()):
            return True
        return self._take_lock(seconds=0)

    def load(self, signature: Signature) -> Any:
        """Give numba the compiled code, or None if it must compile."""
        code = self._read(signature)
        if code is None:
            announcers[-1](_request_for(self._function, signature))
            self._take_lock(_LOCK_SECONDS)  # if that times out, compiling twice does no harm
            code = self._read(signature)  # another process may have saved it meanwhile
        if code is not None:
            self.release_lock()
        return code

    def save(self, signature: Signature, code: Any) -> None:
        """Keep what numba has compiled. A failure only costs a compilation next time."""
        folder = self._writable_folder()
        if folder and is_portable(code):
            with suppress(BadInput, OSError, pickle.PicklingError):
                with replacing(folder / self._file_name(signature)) as partial:
                    partial.write_bytes(code_as_bytes(code))
                self._remove_outdated(folder)
        self.release_lock()

    def _read(self, signature: Signature) -> Any:
        name = self._file_name(signature)
        for folder in self._folders():
            with suppress(Exception):  # it is missing, or damaged, which can raise nearly anything
                return code_from_bytes((folder / name).read_bytes())
        return None

    def _folders(self) -> Iterator[Path]:
        """Yield the places for this kernel, best first, up to the first that is writable."""
        source = Path(self._function.__code__.co_filename).absolute()
        if not source.is_file():
            return
        by_source = Path(SUBFOLDER, _short_hash(source.parent))
        folders = [source.parent / "__pycache__", users_cache_folder() / by_source]
        if numba.config.CACHE_DIR:
            folders.insert(0, numba.config.CACHE_DIR / by_source)
        for folder in folders:
            yield folder
            if _can_write_in(folder):
                return

    def _writable_folder(self) -> Path | None:
        return next(filter(_can_write_in, self._folders()), None)

    @property
    def _stem(self) -> str:
        """The start of the names of all this kernel's files."""
        function = self._function
        place = _short_hash((function.__module__, function.__qualname__))
        return f"{function.__name__.strip('<>')}.{sys.implementation.cache_tag}.{place[:6]}"

    @property
    def _current_stem(self) -> str:
        """The start of the names of the files that were compiled from the present source."""
        return f"{self._stem}-{_sources_of(self._function).files[:_HASH_DIGITS]}"

    def _file_name(self, signature: Signature) -> str:
        compiler = (numba.__version__, tuple(target()), numba.config.BOUNDSCHECK)
        variant = (_sources_of(self._function).loaded, str(signature), compiler)
        return f"{self._current_stem}-{_short_hash(variant)}.nbc"

    def _remove_outdated(self, folder: Path) -> None:
        for file in folder.glob(f"{self._stem}-*.nbc"):
            if not file.name.startswith(self._current_stem):
                file.unlink()

    def _take_lock(self, seconds: float) -> bool:
        """Take this kernel's lock. Give False if another process has it for over `seconds`."""
        from filelock import FileLock, Timeout  # slow to import, and seldom needed

        folder = self._writable_folder()
        if not folder or self._lock:
            return True
        lock = FileLock(folder / f"{self._stem}.lock", thread_local=False)
        try:
            lock.acquire(seconds)
        except Timeout:
            return False
        except (OSError, NotImplementedError):  # this file system has no locks
            return True
        self._lock = lock
        return True

    def release_lock(self) -> None:
        """Let other processes compile this kernel."""
        if self._lock:
            self._lock.release()
            self._lock = None


def outside_cache_folder() -> Path:
    """Give the folder for kernels that are not kept beside their source."""
    return Path(numba.config.CACHE_DIR or users_cache_folder()).absolute()


@cache
def _can_write_in(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_HASH_DIGITS]


# Requests from confined processes.


def compile_requested(request: KernelRequest) -> None:
    """Compile one of the project's own kernels into the cache.

    Args:
        request: What a confined process found missing. The process is not trusted, so anything that
            fails to describe one of the project's kernels is ignored.
    """
    with suppress(Exception):
        module, name, arguments = request
        kernel = _project_attribute(module, name)
        if is_kernel(kernel):
            kernel.compile(tuple(map(_type_from_description, arguments)))


def _request_for(function: FunctionType, signature: Signature) -> KernelRequest:
    return KernelRequest(
        function.__module__, function.__name__, list(map(_describe_type, signature))
    )


def _describe_type(kind: Any) -> list[Any]:
    """Describe a numba type as plain data."""
    if isinstance(kind, types.Array):
        return ["array", str(kind.dtype), kind.ndim, kind.layout, not kind.mutable]
    if isinstance(kind, types.BaseNamedTuple):
        named = kind.instance_class
        return ["named tuple", named.__module__, named.__name__, list(map(_describe_type, kind))]
    if isinstance(kind, types.BaseTuple):
        return ["tuple", list(map(_describe_type, kind))]
    return ["scalar", str(kind)]


def _type_from_description(description: list[Any]) -> Any:
    match description:
        case ["array", scalar, dimensions, layout, is_read_only]:
            return types.Array(_scalar_type(scalar), dimensions, layout, readonly=is_read_only)
        case ["named tuple", module, name, fields]:
            field_types = list(map(_type_from_description, fields))
            return types.BaseTuple.from_types(field_types, _project_attribute(module, name))
        case ["tuple", fields]:
            return types.BaseTuple.from_types(list(map(_type_from_description, fields)))
        case ["scalar", scalar]:
            return _scalar_type(scalar)
    raise ValueError(description)


def _scalar_type(name: str) -> Any:
    return types.boolean if name == "bool" else getattr(types, name)


def _project_attribute(module: str, name: str) -> Any:
    if not module.startswith(_PACKAGES_WITH_KERNELS):
        raise ValueError(module)
    return getattr(importlib.import_module(module), name)


# What numba bakes into a kernel: the helpers that it calls, and the constants that they name.


class _Sources(NamedTuple):
    """Two hashes of all that goes into a kernel."""

    files: str  # of the source files, as they are on disk
    loaded: str  # of the code and constants in memory, which may be older than the files


@cache
def _sources_of(kernel: FunctionType) -> _Sources:
    """Hash `kernel`, every function that it reaches, and the constants that those name."""
    files = hashlib.sha256()
    loaded = hashlib.sha256()
    for name in _COMPILER_FILES:
        files.update(_file_digest(Path(__file__).parent / name))
    reached = [kernel]
    for function in reached:  # the list grows as the loop goes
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
    return _Sources(files.hexdigest(), loaded.hexdigest())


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
    for scope in scopes:  # the list grows as the loop goes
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
