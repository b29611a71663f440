"""The calls of Linux's C library that Python lacks, in some builds or in all."""

import ctypes
import os
from typing import Any

# From the kernel's headers.
_CLOSE_ON_EXEC = 0x1
_ALLOW_SEALING = 0x2
_ADD_SEALS = 1033
_SEAL_SHRINKING = 0x2


def call(function: str, *arguments: Any) -> int:
    """Call a function of the C library and give its result, or raise `OSError` if it fails."""
    in_c = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*in_c)
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def unshrinkable_file(name: bytes, size: int) -> int:
    """Make a file of `size` bytes in memory that no process can shorten. Give its descriptor."""
    # conda's builds of Python have neither `os.memfd_create` nor the seals of `fcntl`.
    descriptor = call("memfd_create", name, _ALLOW_SEALING | _CLOSE_ON_EXEC)
    os.ftruncate(descriptor, size)
    call("fcntl", descriptor, _ADD_SEALS, _SEAL_SHRINKING)
    return descriptor
