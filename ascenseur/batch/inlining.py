"""What numba bakes into a kernel, of which its own cache sees only the kernel's file."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}


@cache
def inlined_digest(kernel: FunctionType) -> str:
    """A hash of the files of the functions that `kernel` reaches, and of their constants."""
    digest, reached = hashlib.sha256(), [kernel]
    for compiler in ("instructions.py", "pipelines.py"):  # which no kernel names
        digest.update(_file_digest(str(Path(__file__).with_name(compiler))))
    for function in reached:
        digest.update(_file_digest(function.__code__.co_filename))
        for value in _globals_named_by(function):
            value = getattr(value, "py_func", value)
            if isinstance(value, FunctionType):
                if value not in reached and not _is_library(value.__module__):
                    reached.append(value)
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | tuple | np.generic):
                digest.update(repr(value).encode())
    return digest.hexdigest()


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that some code mentions, its inner functions' included."""
    inner = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _globals_named_by(function: FunctionType) -> Iterator[Any]:
    names, scopes = names_in(function.__code__), [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if not isinstance(value, ModuleType):
                yield value
            elif not _is_library(value.__name__) and not any(vars(value) is s for s in scopes):
                scopes.append(vars(value))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@cache
def _file_digest(file: str) -> bytes:
    path = Path(file)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
