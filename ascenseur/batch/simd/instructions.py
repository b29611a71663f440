"""Small functions that kernels compile straight to instructions, for numbers and for lanes alike.

Lanes are LLVM's vectors, which LLVM fits to whatever registers the processor has. This module gives
them a numba type, conversions and Python's operators.

An instruction has two parts. Its typer takes the numba types of the arguments, here called kinds,
and gives the kind of the result and then those that the arguments are converted to. Its generator
writes the LLVM code, through llvmlite's `builder`.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import lower_cast, models, register_model

from ..numba_internals import SAFE_CONVERSION, call, lower

F = TypeVar("F", bound=Callable[..., Any])
Typer = Callable[..., Any]
CodeEmitter = Callable[..., Any]

LANES = 16
INT32 = ir.IntType(32)

# The sorts of number: bool, int and float. Each converts to the later sorts. The tuples below are
# indexed by sort.
TRUTH, WHOLE, REAL = range(3)
_ELEMENT_TYPES = (ir.IntType(1), ir.IntType(64), ir.FloatType())
_ELEMENT_KINDS = (types.boolean, types.int64, types.float32)
_NUMBER_KINDS = (types.boolean, types.int64, types.float64)
_NUMBER_CLASSES = (types.Boolean, types.Integer, types.Float)


class LanesType(types.Type):  # type: ignore[misc]
    """Numba's type for lanes of one sort of number."""

    def __init__(self, sort: int) -> None:
        self.sort = sort
        self.vector = ir.VectorType(_ELEMENT_TYPES[sort], LANES)
        super().__init__(f"Lanes({self.vector.element})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        """Tell numba that numbers and lanes of this sort, or of an earlier one, convert to this."""
        return SAFE_CONVERSION if common_type(self, other) == self else None


TRUTHS = LanesType(TRUTH)
WHOLES = LanesType(WHOLE)
REALS = LanesType(REAL)
_LANES_KINDS = (TRUTHS, WHOLES, REALS)
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


# Typing.


def _sort_of(kind: Any) -> int | None:
    if isinstance(kind, LanesType):
        return kind.sort
    for sort, number_class in enumerate(_NUMBER_CLASSES):
        if isinstance(kind, number_class):
            return sort
    return None


def _has_lanes(kinds: Sequence[Any]) -> bool:
    return any(isinstance(kind, LanesType) for kind in kinds)


def common_type(*kinds: Any, least: int = TRUTH) -> Any:
    """Give the kind to which all `kinds` convert, of the sort `least` or a later sort."""
    latest = least
    for kind in kinds:
        sort = _sort_of(kind)
        if sort is None:  # it is neither a number nor lanes
            return None
        latest = max(latest, sort)
    return _LANES_KINDS[latest] if _has_lanes(kinds) else _NUMBER_KINDS[latest]


def alike(least: int, result: Any = None) -> Typer:
    """Make a typer that gives the arguments, and by default the result, their common type."""

    def typer(*kinds: Any) -> Any:
        common = common_type(*kinds, least=least)
        arguments = [common for _ in kinds]
        return result or common, *arguments

    return typer


def types_of_select(condition: Any, *options: Any) -> Any:
    """Type a choice between two options, which is made lane by lane if the condition is lanes."""
    if isinstance(condition, LanesType):
        common = common_type(condition, *options)
        return common, TRUTHS, common, common
    common = common_type(*options)
    return common, types.boolean, common, common


def lowered(typer: Typer, generate: CodeEmitter) -> Callable[[F], F]:
    """Make kernels replace a function by `generate(context, builder, signature, values)`."""

    def register(function: F) -> F:
        lower(function, typer, generate, operand_kind=LanesType)
        return function

    return register


def instruction(generate: CodeEmitter, typer: Typer) -> Callable[[F], F]:
    """Make kernels replace a function by `generate(builder, *values)`."""
    return lowered(typer, lambda context, builder, signature, values: generate(builder, *values))


# Pieces of generators.


def repeated(builder: Any, value: Any, count: int = LANES) -> Any:
    """Generate a vector that has `value` in every lane."""
    empty = ir.VectorType(value.type, count)(None)
    in_first_lane = builder.insert_element(empty, value, INT32(0))
    return shuffled(builder, in_first_lane, [0] * count)


def shuffled(builder: Any, vector: Any, order: Sequence[int], beyond: Any = None) -> Any:
    """Generate `vector[order]`, in which an index past its end reads the vector `beyond`."""
    indexes = ir.VectorType(INT32, len(order))(list(order))
    return builder.shuffle_vector(vector, beyond or vector.type(None), indexes)


def compare(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    """Generate a comparison, such as "<=", of two values of the same type."""
    element_type = getattr(left.type, "element", left.type)
    if isinstance(element_type, ir.IntType):
        return builder.icmp_signed(symbol, left, right)
    return builder.fcmp_ordered(symbol, left, right)


def _constant_like(value: Any, number: int) -> Any:
    """Give `number` as a constant of the same type as `value`."""
    return value.type([number] * LANES if isinstance(value.type, ir.VectorType) else number)


# The generators for `bits.py`.


def generate_popcount(builder: Any, mask: Any) -> Any:
    """Generate a count of the bits that are set."""
    suffix = f"v{LANES}i64" if isinstance(mask.type, ir.VectorType) else "i64"
    return call(builder, f"llvm.ctpop.{suffix}", mask.type, mask)


def generate_lowest_bit(builder: Any, mask: Any) -> Any:
    """Generate a count of the bits below the lowest that is set."""
    below = builder.and_(builder.not_(mask), builder.sub(mask, _constant_like(mask, 1)))
    return generate_popcount(builder, below)


def generate_deposit(builder: Any, bits: Any, mask: Any) -> Any:
    """Generate x86's instruction that spreads the low `bits` over the places set in `mask`."""
    return call(builder, "llvm.x86.bmi.pdep.64", ir.IntType(64), bits, mask)


def _bits_below_byte(builder: Any, index: Any) -> Any:
    return builder.shl(index, _constant_like(index, 3))  # times eight


def generate_signed_byte(builder: Any, word: Any, index: Any) -> Any:
    """Generate the reading of a byte, by moving it to the top and then down with its sign."""
    below_top_byte = _constant_like(word, 56)
    at_top = builder.shl(word, builder.sub(below_top_byte, _bits_below_byte(builder, index)))
    return builder.ashr(at_top, below_top_byte)


def generate_unsigned_byte(builder: Any, word: Any, index: Any) -> Any:
    """Generate the reading of a byte that has no sign."""
    at_bottom = builder.ashr(word, _bits_below_byte(builder, index))
    return builder.and_(at_bottom, _constant_like(word, 0xFF))


def generate_in_byte(builder: Any, value: Any, index: Any) -> Any:
    """Generate a word that holds `value` in one of its bytes."""
    low_byte = builder.and_(value, _constant_like(value, 0xFF))
    return builder.shl(low_byte, _bits_below_byte(builder, index))


# Conversions to lanes.


def _convert(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    if not isinstance(source, LanesType):
        return repeated(builder, context.cast(builder, value, source, _ELEMENT_KINDS[target.sort]))
    if target == WHOLES:
        return builder.zext(value, WHOLES.vector)
    if source == TRUTHS:
        return builder.uitofp(value, REALS.vector)
    # Few processors convert vectors of int64 to floats. Only small counts are ever converted, so
    # they are cut to int32 first.
    return builder.sitofp(builder.trunc(value, ir.VectorType(INT32, LANES)), REALS.vector)


for _source in (types.Number, types.Boolean, LanesType):
    lower_cast(_source, LanesType)(_convert)


# Python's operators, where at least one operand is lanes.


def _define(
    operators: Sequence[Callable[..., Any]], generate: CodeEmitter, least: int, result: Any = None
) -> None:
    def typer(*kinds: Any) -> Any:
        return alike(least, result)(*kinds) if _has_lanes(kinds) else None

    for function in operators:
        instruction(generate, typer)(function)


def _arithmetic(for_wholes: CodeEmitter, for_reals: CodeEmitter) -> CodeEmitter:
    def generate(builder: Any, left: Any, right: Any) -> Any:
        operation = for_reals if left.type == REALS.vector else for_wholes
        return operation(builder, left, right)

    return generate


def _comparison(symbol: str) -> CodeEmitter:
    return lambda builder, left, right: compare(builder, symbol, left, right)


_add = _arithmetic(ir.IRBuilder.add, ir.IRBuilder.fadd)
_subtract = _arithmetic(ir.IRBuilder.sub, ir.IRBuilder.fsub)
_multiply = _arithmetic(ir.IRBuilder.mul, ir.IRBuilder.fmul)


def _negate(builder: Any, lanes: Any) -> Any:
    zeros = lanes.type(None)
    return _subtract(builder, zeros, lanes)


_define([operator.add, operator.iadd], _add, WHOLE)
_define([operator.sub, operator.isub], _subtract, WHOLE)
_define([operator.mul, operator.imul], _multiply, WHOLE)
_define([operator.truediv], ir.IRBuilder.fdiv, REAL)
_define([operator.neg], _negate, WHOLE)
_define([operator.lt], _comparison("<"), WHOLE, TRUTHS)
_define([operator.le], _comparison("<="), WHOLE, TRUTHS)
_define([operator.eq], _comparison("=="), WHOLE, TRUTHS)
_define([operator.ne], _comparison("!="), WHOLE, TRUTHS)
_define([operator.ge], _comparison(">="), WHOLE, TRUTHS)
_define([operator.gt], _comparison(">"), WHOLE, TRUTHS)
_define([operator.and_, operator.iand], ir.IRBuilder.and_, TRUTH)
_define([operator.or_, operator.ior], ir.IRBuilder.or_, TRUTH)
_define([operator.xor, operator.ixor], ir.IRBuilder.xor, TRUTH)
_define([operator.invert], ir.IRBuilder.not_, TRUTH)
_define([operator.lshift], ir.IRBuilder.shl, WHOLE)
_define([operator.rshift], ir.IRBuilder.ashr, WHOLE)
