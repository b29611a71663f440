"""The decorators that compile code: `kernel` for what Python calls, `helper` for what kernels call.

With `NUMBA_DISABLE_JIT=1`, everything runs as plain Python.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .kernel_cache import KernelCache
from .numba_internals import inline_in_kernels, new_kernel, signature_of

F = TypeVar("F", bound=Callable[..., Any])

_is_small_work = ContextVar("is_small_work", default=False)
_is_sharing = ContextVar("is_sharing", default=False)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the code on disk wherever that is possible.

    Args:
        function: Usually a loop over a batch, in the Python that numba accepts. Its indexes are
            not checked.

    Returns:
        A function that takes the same arguments, and is compiled when it is first called.
    """
    as_python = np.errstate(over="ignore")(function)  # words wrap, as they do compiled
    if numba.config.DISABLE_JIT:
        return as_python
    cache = KernelCache(cast(FunctionType, function))
    is_on_disk = True  # after one miss, the disk is not searched again

    def stand_in_for(arguments: Sequence[Any]) -> F | None:
        nonlocal is_on_disk
        if _is_sharing.get():
            return None if cache.claim(signature_of(compiled, arguments)) else as_python
        if not _is_small_work.get():
            return None
        is_on_disk = is_on_disk and cache.holds(signature_of(compiled, arguments))
        return None if is_on_disk else as_python

    compiled = new_kernel(function, cache, stand_in_for)
    return compiled


def helper(function: F) -> F:
    """Let kernels, and other helpers, inline a function.

    Args:
        function: It may neither allocate an array nor return one. Its indexes are not checked.

    Returns:
        The same function, which Python can still call.
    """
    inline_in_kernels(function, function)
    return function


def remembered_helper(function: F) -> F:
    """Make a helper of plain numbers, whose answers Python caches when it runs uncompiled."""
    remembered: Any = lru_cache(maxsize=4096)(function)
    remembered.py_func = function
    inline_in_kernels(remembered, function)
    return cast(F, remembered)


@contextmanager
def without_compiling(applies: bool = True) -> Iterator[None]:
    """Run as plain Python any kernel that has never been compiled. This is for small work."""
    token = _is_small_work.set(applies)
    try:
        yield
    finally:
        _is_small_work.reset(token)


@contextmanager
def sharing_compilation() -> Iterator[None]:
    """Run as plain Python any kernel that another process is compiling, and do not wait for it."""
    token = _is_sharing.set(True)
    try:
        yield
    finally:
        _is_sharing.reset(token)


def interpreted(compiled: F) -> F:
    """Give a kernel as plain Python, for work so small that compiling would take longer."""
    return cast(F, getattr(compiled, "py_func", compiled))
