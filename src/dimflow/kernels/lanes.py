"""A Numba type for 16 floats in vector registers, and what kernels can do with it.

LLVM's own vectoriser needs long, plain loops, and a neighbourhood has neither. Nothing here names an instruction
set: LLVM spreads the lanes over whatever registers the processor has. Beside lanes, a number stands for 16 of itself.
Arrays must be C-ordered. They are addressed by flat position, without bounds checks.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import intrinsic, models, overload, register_jitable, register_model

LANES = 16
INT = ir.IntType(32)
_INTS, _FLAGS = ir.VectorType(INT, LANES), ir.VectorType(ir.IntType(1), LANES)
# Lets a product and a sum become one instruction.
FUSED = ("contract",)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Lanes({dtype})")
        self.dtype = dtype


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def lanes_at(builder: Any, address: Any) -> Any:
    return builder.bitcast(address, ir.VectorType(address.type.pointee, LANES).as_pointer())


def address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


def _call(builder: Any, name: str, lanes: Any, *values: Any) -> Any:
    """One of LLVM's own functions, whose name includes the type of the lanes that it returns."""
    name = name.format(f"v{LANES}{lanes.element.intrinsic_name}")
    kind = ir.FunctionType(lanes, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _as_lanes(context: Any, builder: Any, kind: Any, value: Any, lanes: Lanes) -> Any:
    return value if kind == lanes else spread(builder, context.cast(builder, value, kind, lanes.dtype))


def _unary(emit: Callable[..., Any], result: Callable[[Lanes], Any] = lambda lanes: lanes) -> Any:
    return intrinsic(lambda _, a: (result(a)(a), lambda _, builder, __, values: emit(builder, *values)))


def _binary(emit: Callable[..., Any], result: Any = None) -> Any:
    def define(_typing: Any, a: Any, b: Any) -> Any:
        lanes = a if isinstance(a, Lanes) else b

        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            pairs = zip((a, b), values, strict=True)
            return emit(builder, *(_as_lanes(context, builder, *pair, lanes) for pair in pairs))

        return (result or lanes)(a, b), generate

    return intrinsic(define)


def _overload(symbol: Any, function: Any) -> None:
    @overload(symbol)
    def choose(a, b):  # type: ignore[no-untyped-def]  # Numba wants the two signatures identical.
        return (lambda a, b: function(a, b)) if isinstance(a, Lanes) or isinstance(b, Lanes) else None


def _bits_below(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES)), ir.IntType(64))


def _flags(builder: Any, bits: Any) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(LANES)), _FLAGS)


def _mantissa(builder: Any, a: Any) -> Any:
    fraction = builder.and_(builder.bitcast(a, _INTS), _INTS(0x007FFFFF))
    return builder.bitcast(builder.or_(fraction, _INTS(0x3F800000)), a.type)


def _exponent(builder: Any, a: Any) -> Any:
    return builder.sub(builder.lshr(builder.bitcast(a, _INTS), _INTS(23)), _INTS(127))


def _arithmetic(name: str, builder: Any, a: Any, b: Any) -> Any:
    if a.type.element == INT:
        return getattr(builder, name)(a, b)
    return getattr(builder, f"f{name}")(a, b, flags=FUSED)


def _extreme(order: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(order, a, b), a, b)


def _folded(combine: Callable[..., Any]) -> Any:
    """All lanes into one number, half with half, so that it is rounded alike on every processor."""

    def emit(builder: Any, a: Any) -> Any:
        while (half := a.type.count // 2) > 0:
            parts = (ir.VectorType(INT, half)(list(range(start, start + half))) for start in (0, half))
            a = combine(builder, *(builder.shuffle_vector(a, a, part) for part in parts))
        return builder.extract_element(a, INT(0))

    return _unary(emit, lambda lanes: lanes.dtype)


def _converted(dtype: Any, wider: bool) -> Any:
    to = ir.VectorType(ir.DoubleType() if wider else ir.FloatType(), LANES)
    return _unary(
        lambda builder, a: (builder.fpext if wider else builder.fptrunc)(a, to), lambda _: Lanes(dtype)
    )


_add, _subtract, _multiply = (partial(_arithmetic, name) for name in ("add", "sub", "mul"))
_overload(operator.add, _binary(_add))
_overload(operator.sub, _binary(_subtract))
_overload(operator.mul, _binary(_multiply))
# A comparison gives an integer with one bit for each lane.
_overload(operator.lt, _binary(_bits_below, types.int64))
minimum, maximum = _binary(partial(_extreme, "<")), _binary(partial(_extreme, ">"))
sqrt = _unary(lambda builder, a: _call(builder, "llvm.sqrt.{}", a.type, a))
total, product, largest = _folded(_add), _folded(_multiply), _folded(partial(_extreme, ">"))
fill = _unary(spread, Lanes)
narrow, widen = _converted(types.float32, wider=False), _converted(types.float64, wider=True)
# Of positive float32 lanes: a = mantissa x 2^exponent.
mantissa, exponent = _unary(_mantissa), _unary(_exponent, lambda _: Lanes(types.int32))


@intrinsic
def where(_typing: Any, bits: Any, a: Any, b: Any) -> Any:
    lanes = a if isinstance(a, Lanes) else b

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        choices = (_as_lanes(context, builder, *pair, lanes) for pair in zip((a, b), values[1:], strict=True))
        return builder.select(_flags(builder, values[0]), *choices)

    return lanes(types.int64, a, b), generate


@register_jitable(inline="always")
def first_bits(count: int) -> int:
    """The bits of the first `count` lanes, up to 16."""
    return (1 << min(count, LANES)) - 1


@intrinsic
def count_bits(_typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(*values)


@intrinsic
def load(_typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(lanes_at(builder, address(context, builder, array, *values)), align=4)

    return Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def load_first(_typing: Any, array: Any, at: Any, count: Any) -> Any:
    """Reads `count` values, up to 16, and leaves the other lanes zero."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        source = lanes_at(builder, address(context, builder, array, *values[:2]))
        wanted = builder.icmp_signed(
            "<", _INTS(list(range(LANES))), spread(builder, builder.trunc(values[2], INT))
        )
        lanes = source.type.pointee
        return _call(builder, "llvm.masked.load.{}.p0", lanes, source, INT(4), wanted, lanes(None))

    return Lanes(array.dtype)(array, types.intp, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[2], lanes_at(builder, address(context, builder, array, *values[:2])), align=4)

    return types.none(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def prefetch(_typing: Any, array: Any, at: Any) -> Any:
    """Ask for a cache line now that will be read later."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        line = builder.bitcast(address(context, builder, array, *values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [line.type, INT, INT, INT])
        # The numbers mean: to read, into the second level, as data.
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [line, INT(0), INT(2), INT(1)],
        )

    return types.none(array, types.intp), generate
