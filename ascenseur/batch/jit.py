"""The project's two numba decorators, and the cache behind them.

Numba's own cache misses a change to an inlined helper in another file, so this one is keyed on
every function and constant that a kernel reaches. A lock lets one process compile while the others
wait. A damaged entry is compiled again, and where nothing is writable there is no cache.
With `NUMBA_DISABLE_JIT=1`, everything runs as plain Python.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import overload

from .announcing import announcers
from .inlining import inlined_digest
from .pipelines import HelperCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

_LOCK_SECONDS = 60
_is_small_work = ContextVar("is_small_work", default=False)


def kernel(function: F) -> F:
    """Compile a loop over a batch, and keep it on disk wherever that is possible."""
    as_python = np.errstate(over="ignore")(function)  # words wrap, as they do compiled
    if numba.config.DISABLE_JIT:
        return as_python
    compiled = numba.njit(
        nogil=True, no_cfunc_wrapper=True, error_model="numpy", pipeline_class=KernelCompiler
    )(function)
    with suppress(RuntimeError, OSError):  # nowhere to write, so every process compiles
        compiled._cache = _SharedCache(function)
    compile_for, is_on_disk = compiled._compile_for_args, hasattr(compiled._cache, "holds")

    def code_for(*arguments: Any, **named: Any) -> Any:
        """Numba asks this when it has loaded no code for such arguments."""
        nonlocal is_on_disk
        if _is_small_work.get():
            is_on_disk = is_on_disk and compiled._cache.holds(compiled, arguments)
            if not is_on_disk:
                return as_python
        return compile_for(*arguments, **named)

    compiled._compile_for_args = code_for
    return cast(F, compiled)


@contextmanager
def without_compiling(applies: bool = True) -> Iterator[None]:
    """For small work: a kernel that has never been compiled runs as plain Python."""
    token = _is_small_work.set(applies)
    try:
        yield
    finally:
        _is_small_work.reset(token)


def interpreted(compiled: F) -> F:
    """A kernel as plain Python, for work so small that it is done before a compiler has started."""
    return cast(F, getattr(compiled, "py_func", compiled))


def helper(function: F) -> F:
    """Let kernels inline `function`. From Python it stays an ordinary function.

    A helper cannot allocate or return arrays, and so need count no references to them.
    """
    return _compiled_as(function, function)


def remembered_helper(function: F) -> F:
    """A helper of plain numbers, whose answers Python keeps for work done without compiling."""
    remembered: Any = lru_cache(maxsize=4096)(function)
    remembered.py_func = function
    return cast(F, _compiled_as(function, remembered))


def _compiled_as(function: Callable[..., Any], stand_in: F) -> F:
    options = {"error_model": "numpy", "forceinline": True, "pipeline_class": HelperCompiler}
    options |= {"no_cfunc_wrapper": True, "_nrt": False}
    overload(stand_in, options, strict=False)(lambda *_, **__: function)
    return stand_in


class _SharedCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, keyed on all that a kernel inlines, and filled only once.

    A process that misses takes a lock until it has saved, so the others wait and then load.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._function = function
        self._lock_file = Path(self.cache_path, f"{function.__module__}.{function.__name__}.lock")

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        inlined = inlined_digest(self._function)
        return (*super()._index_key(signature, codegen), inlined, numba.config.BOUNDSCHECK)

    def holds(self, compiled: Any, arguments: tuple[Any, ...]) -> bool:
        signature = tuple(map(compiled.typeof_pyval, arguments))
        return self._loaded(signature, compiled.targetctx) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (loaded := self._loaded(signature, context)) is not None:
            return loaded
        from filelock import FileLock  # slow to import, and seldom needed

        announcers[-1]()
        self._lock = FileLock(self._lock_file, _LOCK_SECONDS)  # a forked child needs its own
        with suppress(OSError):  # a time-out included: compiling twice does no harm
            self._lock.acquire()
        if (loaded := self._loaded(signature, context)) is not None:
            self._lock.release()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk only costs a compilation next time
            super().save_overload(signature, compiled)
        self._lock.release()

    def _loaded(self, signature: Any, context: Any) -> Any:
        """Unlike numba's own loading, this does not first import the whole compiler."""
        try:
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # a damaged file can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None
