"""Python's tuples, built by a kernel several times as fast as by the interpreter.

A kernel holds an object by its address. Each function here that gives one gives a reference, which
must be put in exactly one tuple, or returned. Such a kernel has to keep the GIL.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import box, models, register_model

from .instructions import F, call, instruction, lowered

Held: TypeAlias = Any

_ADDRESS = ir.IntType(8).as_pointer()


class _HeldType(types.Opaque):  # type: ignore[misc]
    pass


_HELD = _HeldType("Held")
register_model(_HeldType)(models.OpaqueModel)
box(_HeldType)(lambda kind, address, context: address)


def lent(things: tuple[Any, ...]) -> Any:
    """What a kernel takes for `item_of`. The caller keeps `things` alive."""
    return things if numba.config.DISABLE_JIT else id(things)


def _slot(builder: Any, whole: Any, index: Any) -> Any:
    first = builder.gep(whole, [ir.IntType(64)(tuple.__basicsize__)])
    return builder.gep(builder.bitcast(first, _ADDRESS.as_pointer()), [index])


def _shared(builder: Any, held: Any) -> Any:
    call(builder, "Py_IncRef", ir.VoidType(), held)
    return held


def _item(builder: Any, things: Any, index: Any) -> Any:
    return _shared(builder, builder.load(_slot(builder, builder.inttoptr(things, _ADDRESS), index)))


@instruction(_item, lambda things, index: (_HELD, types.intp, types.intp))
def item_of(things: Any, index: int) -> Held:
    return things[index]


@instruction(_shared, lambda held: (_HELD, _HELD))
def again(held: Held) -> Held:
    return held


def _made_by(function: str) -> Callable[[F], F]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made = call(builder, function, _ADDRESS, *values)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, made)):
            context.call_conv.return_exc(builder)  # Python has raised MemoryError
        return made

    return lowered(lambda number: (_HELD, types.int64), generate)


@_made_by("PyLong_FromLongLong")
def new_int(number: int) -> Held:
    return int(number)


@_made_by("PyTuple_New")
def new_tuple(length: int) -> Held:
    """To be filled by `put`, and then `finished`."""
    return [None] * length


def _put(builder: Any, whole: Any, index: Any, item: Any) -> Any:
    builder.store(item, _slot(builder, whole, index))
    return builder.add(index, index.type(1))


@instruction(_put, lambda whole, index, item: (types.intp, _HELD, types.intp, _HELD))
def put(whole: Held, index: int, item: Held) -> int:
    """Returns the next index."""
    whole[index] = item
    return index + 1


@instruction(lambda builder, whole: whole, lambda whole: (_HELD, _HELD))
def finished(whole: Held) -> Held:
    return tuple(whole)
