"""Explicit SIMD for numba. LLVM leaves the loops of the tuned path scalar without it.

A pack is two machine vectors of float32. The Fourier transform reads its halves as real and
imaginary parts; everything else reads it as `WIDTH` independent cells. Packs take arithmetic
operators, and the methods that the growth functions use on torch tensors. All of it is generic
LLVM, so it runs on any processor.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, overload, overload_method, register_model


def _lanes() -> int:
    features = config.CPU_FEATURES
    if features is None:
        features = codegen.get_host_cpu_features()
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


LANES = _lanes()
WIDTH = 2 * LANES

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_FUSE = ("contract",)
_REAL, _IMAGINARY = range(LANES), range(LANES, WIDTH)


class PackType(types.Type):  # type: ignore[misc]
    """The numba type of a pack."""


pack = PackType("Pack")


@register_model(PackType)
class _PackModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _shuffle(builder: Any, a: Any, b: Any, order: Iterable[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTEGERS, list(order)))


def _lower(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    """Turn an argument into LLVM: a number fills a pack."""
    if isinstance(numba_type, types.Number):
        number = context.cast(builder, value, numba_type, types.float32)
        first = builder.insert_element(ir.Constant(_FLOATS, None), number, cgutils.int32_t(0))
        return _shuffle(builder, first, first, [0] * WIDTH)
    return value


def _operation(emit: Callable[..., Any], result: Any = pack) -> Any:
    """Make a numba function of one or two packs or numbers from `emit(builder, *packs)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_lower(context, builder, *pair) for pair in pairs))

    def unary(_: Any, a: Any) -> Any:
        return result(a), generate

    def binary(_: Any, a: Any, b: Any) -> Any:
        return result(a, b), generate

    return intrinsic(unary if emit.__code__.co_argcount == 2 else binary)


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=4, typ=_FLOATS)

    return pack(array, index), generate


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, signature, values), align=4)

    return types.void(array, index, value), generate


def _total(builder: Any, a: Any) -> Any:
    half = LANES
    while half:
        a = builder.fadd(a, _shuffle(builder, a, a, (i ^ half for i in range(WIDTH))))
        half //= 2
    return builder.extract_element(a, cgutils.int32_t(0))


def _times_i(builder: Any, a: Any) -> Any:
    return _shuffle(builder, a, builder.fneg(a), [*(WIDTH + i for i in _IMAGINARY), *_REAL])


def _power_of_two(builder: Any, a: Any) -> Any:
    """Move the lowest bits of `a` into the exponent field."""
    shift = ir.Constant(_INTEGERS, [23] * WIDTH)
    return builder.bitcast(builder.shl(builder.bitcast(a, _INTEGERS), shift), _FLOATS)


load = intrinsic(_load)
"""`load(array, i)`: the i-th pack of a contiguous float32 array, with no bounds check."""
store = intrinsic(_store)
"""`store(array, i, pack)`."""
filled = _operation(lambda builder, a: a)
total = _operation(_total, types.float32)
times_i = _operation(_times_i)
splice = _operation(
    lambda builder, a, b: _shuffle(builder, a, b, [*_REAL, *(WIDTH + i for i in _IMAGINARY)])
)
"""The first half of one pack and the second half of another."""
pushed_last = _operation(lambda builder, a, b: _shuffle(builder, a, b, range(1, WIDTH + 1)))
"""A pack without its first lane, and then a number."""
pushed_first = _operation(lambda builder, a, b: _shuffle(builder, a, b, [WIDTH, *range(WIDTH - 1)]))
"""A number, and then a pack without its last lane."""
larger = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
"""The larger of two packs; the second where either is NaN."""
smaller = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_exponent = _operation(_power_of_two)


def _define(symbol: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    operation = _operation(emit)

    def choose(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return operation(a, b)

        return apply if pack in (a, b) else None

    overload(symbol, jit_options={"forceinline": True})(choose)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(
    operator.le, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("<=", a, b), _FLOATS)
)

# Adding this rounds to a whole number, and leaves that number's biased exponent in the low bits.
_ROUNDER = 1.5 * 2**23 + 127
# A minimax fit of (2**f - 1) / f on [-1/2, 1/2], which makes 2**f good to float32 rounding.
_C1, _C2, _C3, _C4, _C5, _C6 = (
    0.693147203,
    0.240226479,
    0.0555033247,
    0.00961843736,
    0.00133988744,
    0.000153533618,
)


def _exp2(self: Any) -> Any:
    def apply(self: Any) -> Any:
        power = larger(-60.0, self)
        shifted = power + _ROUNDER
        f = power - (shifted - _ROUNDER)
        series = 1 + f * (_C1 + f * (_C2 + f * (_C3 + f * (_C4 + f * (_C5 + f * _C6)))))
        return series * _exponent(shifted)

    return apply


def _relu(self: Any) -> Any:
    def apply(self: Any) -> Any:
        return larger(0.0, self)

    return apply


overload_method(PackType, "exp2", jit_options={"forceinline": True})(_exp2)
overload_method(PackType, "relu", jit_options={"forceinline": True})(_relu)
