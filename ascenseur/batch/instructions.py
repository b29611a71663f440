"""Small functions that kernels compile straight to instructions, for numbers and for lanes alike.

Numba takes tens of milliseconds over each use of a helper with new types, and next to no time over
one of these. Lanes are LLVM's vectors, which it fits to whatever registers the processor has.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast, models, register_model

F = TypeVar("F", bound=Callable[..., Any])

LANES = 16
TRUTH, WHOLE, REAL = range(3)  # each converts to the later ones
_ELEMENTS = ir.IntType(1), ir.IntType(64), ir.FloatType()
_NUMBERS = types.boolean, types.int64, types.float64


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, rank: int) -> None:
        self.rank, self.vector = rank, ir.VectorType(_ELEMENTS[rank], LANES)
        super().__init__(f"Lanes({self.vector.element})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if common_type(self, other) == self else None


TRUTHS, WHOLES, REALS = _LANES = [LanesType(rank) for rank in (TRUTH, WHOLE, REAL)]
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _rank(kind: Any) -> int | None:
    kinds = types.Boolean, types.Integer, types.Float
    ranks = (rank for rank, each in enumerate(kinds) if isinstance(kind, each))
    return kind.rank if isinstance(kind, LanesType) else next(ranks, None)


def common_type(*kinds: Any, least: int = TRUTH) -> Any:
    """Lanes if any of `kinds` is, of the highest rank among them; None if one is not a number."""
    ranks = [rank for kind in kinds if (rank := _rank(kind)) is not None]
    has_lanes = any(isinstance(kind, LanesType) for kind in kinds)
    return (
        (_LANES if has_lanes else _NUMBERS)[max(least, *ranks)]
        if len(ranks) == len(kinds)
        else None
    )


def repeated(builder: Any, value: Any, count: int = LANES) -> Any:
    empty = ir.VectorType(value.type, count)(None)
    return shuffled(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), [0] * count)


def shuffled(builder: Any, vector: Any, order: Sequence[int], beyond: Any = None) -> Any:
    """`vector[order]`, where an index past its end reads `beyond`."""
    indexes = ir.VectorType(ir.IntType(32), len(order))(list(order))
    return builder.shuffle_vector(vector, beyond or vector.type(None), indexes)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def pointer_to(context: Any, builder: Any, kind: Any, array: Any, indexes: Any, to: Any) -> Any:
    """To a `to` that starts at `array[indexes]`."""
    made = context.make_array(kind)(context, builder, array)
    start = cgutils.get_item_pointer(
        context, builder, kind, made, indexes, boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(start, to.as_pointer())


def like(value: Any, number: int) -> Any:
    """A constant of the same type as `value`."""
    return value.type([number] * LANES if isinstance(value.type, ir.VectorType) else number)


def _widened(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    if not isinstance(source, LanesType):
        element = (types.boolean, types.int64, types.float32)[target.rank]
        return repeated(builder, context.cast(builder, value, source, element))
    if target == WHOLES:
        return builder.zext(value, WHOLES.vector)
    if source == TRUTHS:
        return builder.uitofp(value, REALS.vector)
    # Only counts become real, and few processors convert 64 bits at once.
    return builder.sitofp(builder.trunc(value, ir.VectorType(ir.IntType(32), LANES)), REALS.vector)


for _source in (types.Number, types.Boolean, LanesType):
    lower_cast(_source, LanesType)(_widened)


def lowered(typer: Callable[..., Any], generate: Callable[..., Any]) -> Callable[[F], F]:
    """In kernels, replace a function by `generate(context, builder, signature, values)`.

    `typer(*types)` gives the type of the result and those that the arguments are converted to.
    """

    def register(function: F) -> F:
        class Template(AbstractTemplate):  # type: ignore[misc]
            key = staticmethod(function)

            def generic(self, kinds: Any, named: Any) -> Any:
                typed = None if named else typer(*kinds)
                return signature(*typed) if typed and None not in typed else None

        infer_global(function, types.Function(Template))
        is_operator = function.__module__ == operator.add.__module__
        lower_builtin(function, types.VarArg(LanesType if is_operator else types.Any))(generate)
        return function

    return register


def instruction(generate: Callable[..., Any], typer: Callable[..., Any]) -> Callable[[F], F]:
    """`lowered`, for a `generate(builder, *values)` that need know no more."""
    return lowered(typer, lambda context, builder, kinds, values: generate(builder, *values))


def alike(least: int, result: Any = None) -> Callable[..., Any]:
    """A typer that gives the arguments, and by default the result, their common type."""

    def typer(*kinds: Any) -> Any:
        common = common_type(*kinds, least=least)
        return result or common, *[common] * len(kinds)

    return typer


def compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    is_whole = isinstance(getattr(a.type, "element", a.type), ir.IntType)
    return (builder.icmp_signed if is_whole else builder.fcmp_ordered)(symbol, a, b)


def _operator(names: str, generate: Callable[..., Any], least: int, result: Any = None) -> None:
    def typer(*kinds: Any) -> Any:
        has_lanes = any(isinstance(kind, LanesType) for kind in kinds)
        return alike(least, result)(*kinds) if has_lanes else None

    for name in names.split():
        instruction(generate, typer)(getattr(operator, name))


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, "f" * (a.type == REALS.vector) + name)(a, b)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: compare(builder, symbol, a, b)


for _name in ("add", "sub", "mul"):
    _operator(f"{_name} i{_name}", _arithmetic(_name), WHOLE)
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "eq": "==",
    "ne": "!=",
    "ge": ">=",
    "gt": ">",
}.items():
    _operator(_name, _comparison(_symbol), WHOLE, TRUTHS)
_operator("truediv", ir.IRBuilder.fdiv, REAL)
_operator("neg", lambda builder, a: _arithmetic("sub")(builder, a.type(None), a), WHOLE)
_operator("and_ iand", ir.IRBuilder.and_, TRUTH)
_operator("or_ ior", ir.IRBuilder.or_, TRUTH)
_operator("xor ixor", ir.IRBuilder.xor, TRUTH)
_operator("invert", ir.IRBuilder.not_, TRUTH)
_operator("lshift", ir.IRBuilder.shl, WHOLE)
_operator("rshift", ir.IRBuilder.ashr, WHOLE)
