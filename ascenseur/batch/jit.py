"""The project's two numba decorators. `kernel_cache.py` keeps what they compile.

With `NUMBA_DISABLE_JIT=1`, everything runs as plain Python.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload

from .kernel_cache import KernelCache
from .pipelines import HelperCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

_is_small_work = ContextVar("is_small_work", default=False)


def kernel(function: F) -> F:
    """Compile a loop over a batch, and keep it on disk wherever that is possible."""
    as_python = np.errstate(over="ignore")(function)  # words wrap, as they do compiled
    if numba.config.DISABLE_JIT:
        return as_python
    compiled = numba.njit(
        nogil=True, no_cfunc_wrapper=True, error_model="numpy", pipeline_class=KernelCompiler
    )(function)
    compiled._cache = KernelCache(cast(FunctionType, function))
    compile_for = compiled._compile_for_args
    is_on_disk = True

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
