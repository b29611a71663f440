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
from types import FunctionType
from typing import Any

import numba
from numba.core import serialize, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.types.containers import BaseNamedTuple, BaseTuple
from numba.misc.appdirs import AppDirs

from ..errors import BadInput
from ..storage.files import replacing
from .announcing import KernelRequest, announcers
from .inlining import sources_of

SUBFOLDER = "ascenseur"  # of a cache folder that other programs use too
_LOCK_SECONDS = 60
_HASH_DIGITS = 16
_PACKAGES_WITH_KERNELS = tuple(
    f"ascenseur.{package}." for package in ("batch", "bots", "research", "search")
)


class KernelCache(NullCache):  # type: ignore[misc]
    """One kernel's cache, which stands in for numba's.

    A process that misses holds a lock until it has saved, so that the others wait and then load.
    """

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._lock: Any = None

    def holds(self, compiled: Any, arguments: tuple[Any, ...]) -> bool:
        """Say whether the kernel `compiled` is on disk for arguments of these types."""
        signature = tuple(map(compiled.typeof_pyval, arguments))
        return self._load(signature, compiled.targetctx) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Give numba the compiled code, or None if it must compile."""
        loaded = self._load(signature, context)
        if loaded is not None:
            return loaded
        announcers[-1](_request_for(self._function, signature))
        self._take_lock()
        loaded = self._load(signature, context)  # another process may have saved it meanwhile
        if loaded is not None:
            self._release_lock()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Keep what numba has compiled. A failure only costs a compilation next time."""
        folder = self._writable_folder()
        # Such code holds addresses, which mean nothing to another process.
        is_portable = not compiled.library.has_dynamic_globals and not compiled.lifted
        if folder and is_portable:
            with suppress(BadInput, OSError, pickle.PicklingError):
                with replacing(folder / self._file_name(signature, compiled.codegen)) as partial:
                    partial.write_bytes(serialize.dumps(compiled._reduce()))
                self._remove_outdated(folder)
        self._release_lock()

    def _load(self, signature: Any, context: Any) -> Any:
        """Load the code. Unlike numba's own loading, this does not import the whole compiler."""
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in self._folders():
            with suppress(Exception):  # it is missing, or damaged, which can raise nearly anything
                return CompileResult._rebuild(context, *pickle.loads((folder / name).read_bytes()))
            if _can_write_in(folder):
                break
        return None

    def _folders(self) -> Iterator[Path]:
        """Yield the places for this kernel, best first. The first that is writable ends them."""
        source = Path(self._function.__code__.co_filename).absolute()
        if not source.is_file():
            return
        by_source = Path(SUBFOLDER, _short_hash(source.parent))
        if numba.config.CACHE_DIR:
            yield numba.config.CACHE_DIR / by_source
        yield source.parent / "__pycache__"
        yield _users_cache_folder() / by_source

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
        return f"{self._stem}-{sources_of(self._function).files[:_HASH_DIGITS]}"

    def _file_name(self, signature: Any, codegen: Any) -> str:
        compiler = (numba.__version__, codegen.magic_tuple(), numba.config.BOUNDSCHECK)
        variant = (sources_of(self._function).loaded, str(tuple(signature)), compiler)
        return f"{self._current_stem}-{_short_hash(variant)}.nbc"

    def _remove_outdated(self, folder: Path) -> None:
        for file in folder.glob(f"{self._stem}-*.nbc"):
            if not file.name.startswith(self._current_stem):
                file.unlink()

    def _take_lock(self) -> None:
        from filelock import FileLock  # slow to import, and seldom needed

        folder = self._writable_folder()
        if folder:
            self._lock = FileLock(folder / f"{self._stem}.lock", _LOCK_SECONDS)
            with suppress(OSError):  # a time-out included: compiling twice does no harm
                self._lock.acquire()

    def _release_lock(self) -> None:
        if self._lock:
            self._lock.release()


def outside_cache_folder() -> Path:
    """Give the folder for kernels that are not kept beside their source."""
    return Path(numba.config.CACHE_DIR or _users_cache_folder()).absolute()


def compile_requested(request: KernelRequest) -> None:
    """Compile one of the project's own kernels into the cache.

    Args:
        request: What a confined process found missing. It is a stranger's word, so anything that
            does not describe one of the project's kernels is ignored.
    """
    with suppress(Exception):
        module, name, arguments = request
        kernel = _project_attribute(module, name)
        if isinstance(kernel, Dispatcher):
            kernel.compile(tuple(map(_type_described_by, arguments)))


def _request_for(function: FunctionType, signature: Any) -> KernelRequest:
    return KernelRequest(function.__module__, function.__name__, list(map(_described, signature)))


def _described(kind: Any) -> list[Any]:
    """Describe a numba type as plain data."""
    if isinstance(kind, types.Array):
        return ["array", str(kind.dtype), kind.ndim, kind.layout, not kind.mutable]
    if isinstance(kind, BaseNamedTuple):
        named = kind.instance_class
        return ["named tuple", named.__module__, named.__name__, list(map(_described, kind))]
    if isinstance(kind, BaseTuple):
        return ["tuple", list(map(_described, kind))]
    return ["scalar", str(kind)]


def _type_described_by(description: list[Any]) -> Any:
    match description:
        case ["array", scalar, dimensions, layout, is_read_only]:
            return types.Array(_scalar_type(scalar), dimensions, layout, readonly=is_read_only)
        case ["named tuple", module, name, fields]:
            field_types = list(map(_type_described_by, fields))
            return BaseTuple.from_types(field_types, _project_attribute(module, name))
        case ["tuple", fields]:
            return BaseTuple.from_types(list(map(_type_described_by, fields)))
        case ["scalar", scalar]:
            return _scalar_type(scalar)
    raise ValueError(description)


def _scalar_type(name: str) -> Any:
    return types.boolean if name == "bool" else getattr(types, name)


def _project_attribute(module: str, name: str) -> Any:
    if not module.startswith(_PACKAGES_WITH_KERNELS):
        raise ValueError(module)
    return getattr(importlib.import_module(module), name)


def _users_cache_folder() -> Path:
    return Path(AppDirs(appname="numba", appauthor=False).user_cache_dir)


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
