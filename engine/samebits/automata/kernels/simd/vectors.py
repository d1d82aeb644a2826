"""A SIMD value of 64 bytes for numba code, which LLVM maps to whatever vectors the processor has.

Kernels written with it are vectorised by construction, loops and branches inside them included.
A load or store takes a whole vector at any alignment, so callers pad their arrays. Only
SAMEBITS_CHECKED=1 checks that they did.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from samebits.automata.kernels.simd.instructions import I32, I64, WORDS, call, lanes, shuffle
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT, VOID, Array, intrinsic
from samebits.automata.kernels.simd.logic import Bit
from samebits.base.arrays import Bytes, Ints

WIDTH = 64
"""The bytes in a vector."""
_EACH_BYTE = 0x0101010101010101
"""Multiply a byte by this to fill a 64-bit word with it."""


class Vector(Protocol):
    """How a type checker sees a vector. Sums and differences are byte by byte, and wrap."""

    def __and__(self, other: Vector) -> Vector: ...
    def __or__(self, other: Vector) -> Vector: ...
    def __xor__(self, other: Vector) -> Vector: ...
    def __add__(self, other: Vector) -> Vector: ...
    def __sub__(self, other: Vector) -> Vector: ...


class _VectorType(types.Type):  # type: ignore[misc]
    """How numba sees a vector."""


_VECTOR = _VectorType("samebits.Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORDS))

_Binary = Callable[[Vector, Vector], Vector]
_Ternary = Callable[[Vector, Vector, Vector], Vector]
_Emit = Callable[[Any, Any, Any], Any]
"""Emits an operation, given LLVM's builder and two values."""


def _in_lanes(bits: int, emit: _Emit) -> _Emit:
    kind = lanes(bits, 8 * WIDTH // bits)
    return lambda builder, a, b: builder.bitcast(
        emit(builder, builder.bitcast(a, kind), builder.bitcast(b, kind)), WORDS
    )


def _define_operator(function: Callable[[Any, Any], Any], emit: _Emit) -> None:
    type_callable(function)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    register = lower_builtin(function, _VectorType, _VectorType)
    register(lambda _, builder, __, args: emit(builder, *args))


_define_operator(operator.and_, ir.IRBuilder.and_)
_define_operator(operator.or_, ir.IRBuilder.or_)
_define_operator(operator.xor, ir.IRBuilder.xor)
_define_operator(operator.add, _in_lanes(8, ir.IRBuilder.add))
_define_operator(operator.sub, _in_lanes(8, ir.IRBuilder.sub))


def lanewise(bits: int, emit: _Emit) -> _Binary:
    """Define an operation on two vectors, which `emit` receives as lanes of `bits` bits."""
    return cast(_Binary, intrinsic(_VECTOR, _VECTOR, _VECTOR)(_in_lanes(bits, emit)))


def reduction(emit: Callable[[Any, Any], Any]) -> Callable[[Vector], int]:
    """Define an operation from a vector, which `emit` receives as words, to an integer."""
    return cast(Callable[[Vector], int], intrinsic(INT, _VECTOR)(emit))


def permutation(bits: int, indices: list[int]) -> _Binary:
    """Define an operation that picks lanes of `bits` bits from two vectors, laid end to end."""
    return lanewise(bits, lambda builder, a, b: shuffle(builder, indices, a, b))


def ternary_logic(function: _Ternary) -> _Ternary:
    """Decorate a bitwise function of three vectors, to be one instruction with AVX-512."""

    def emit(builder: Any, *vectors: Any) -> Any:
        return cast(Callable[..., Bit], function)(*(Bit.of(builder, v) for v in vectors)).value

    return cast(_Ternary, intrinsic(_VECTOR, _VECTOR, _VECTOR, _VECTOR)(emit))


def aligned_zeros(planes: int, size: int) -> Bytes:
    """Zeros of shape (planes, size) that start at a multiple of WIDTH in memory."""
    raw = np.zeros(planes * size + WIDTH, np.uint8)
    start = -raw.ctypes.data % WIDTH
    return raw[start : start + planes * size].reshape(planes, size)


def _load(builder: Any, array: Array, index: Any) -> Any:
    return builder.load(array.at(index, WORDS, "a vector load"), align=1, typ=WORDS)


def _load_word(builder: Any, array: Array, index: Any) -> Any:
    return builder.load(array.at(index, I64, "a load of a word"), align=1, typ=I64)


def _store(builder: Any, array: Array, index: Any, vector: Any) -> None:
    builder.store(vector, array.at(index, WORDS, "a vector store"), align=1)


def _load_invariant(builder: Any, array: Array, index: Any) -> Any:
    assert array.item == I64, "the array must be of 64-bit integers"
    value = builder.load(array.at(index, I64, "an invariant load"), typ=I64)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _repeat(builder: Any, word: Any) -> Any:
    first_lane = builder.insert_element(WORDS(None), word, I32(0))
    return shuffle(builder, [0] * WORDS.count, first_lane)


def _repeat_byte(builder: Any, byte: Any) -> Any:
    return _repeat(builder, builder.mul(byte, I64(_EACH_BYTE)))


def _top_bits(builder: Any, vector: Any) -> Any:
    signed = builder.bitcast(vector, lanes(8, WIDTH))
    return builder.bitcast(builder.icmp_signed("<", signed, signed.type(None)), I64)


def _spread_bits(builder: Any, word: Any) -> Any:
    flags = builder.bitcast(word, lanes(1, WIDTH))
    return builder.bitcast(builder.sext(flags, lanes(8, WIDTH)), WORDS)


def _choose(builder: Any, condition: Any, yes: Any, no: Any) -> Any:
    chosen = builder.select(builder.icmp_unsigned("!=", condition, I64(0)), yes, no)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _prefetch(builder: Any, array: Array, index: Any) -> None:
    """A prefetch never faults, so checked mode lets it past the end."""
    read, every_level, data = I32(0), I32(3), I32(1)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), array.address(index), read, every_level, data)


load: Callable[[NDArray[Any], int], Vector] = intrinsic(_VECTOR, ARRAY, INT)(_load)
"""The 64 bytes of an array that start at an index, which counts items and not bytes."""
load_word: Callable[[NDArray[Any], int], int] = intrinsic(INT, ARRAY, INT)(_load_word)
"""The 8 bytes of an array that start at an index, as an integer."""
store: Callable[[NDArray[Any], int, Vector], None] = intrinsic(VOID, ARRAY, INT, _VECTOR)(_store)
"""Write a vector into an array, from an index on."""
load_invariant: Callable[[Ints, int], int] = intrinsic(INT, ARRAY, INT)(_load_invariant)
"""An item of an array that the kernel never writes, so that it can stay in a register."""
broadcast_word: Callable[[int], Vector] = intrinsic(_VECTOR, INT)(_repeat)
"""A vector of eight copies of a 64-bit word."""
broadcast_byte: Callable[[int], Vector] = intrinsic(_VECTOR, INT)(_repeat_byte)
"""A vector of 64 copies of a byte."""
top_bits: Callable[[Vector], int] = intrinsic(INT, _VECTOR)(_top_bits)
"""A word whose bit i is the top bit of byte i of a vector (x86's `movemask`)."""
count_bits: Callable[[int], int] = intrinsic(INT, INT)(lambda builder, word: builder.ctpop(word))
"""How many bits of a 64-bit word are set."""
lowest_bit: Callable[[int], int] = intrinsic(INT, INT)(
    lambda builder, word: builder.cttz(word, ir.IntType(1)(0))
)
"""The index of the lowest bit that is set in a 64-bit word, or 64 if none is."""
prefetch: Callable[[NDArray[Any], int], None] = intrinsic(VOID, ARRAY, INT)(_prefetch)
"""Ask for the item at a flat index to be brought into the processor's cache."""
choose: Callable[[int, int, int], int] = intrinsic(INT, INT, INT, INT)(_choose)
"""`yes if condition else no`, without a branch, for a condition that cannot be predicted."""
spread_bits: Callable[[int], Vector] = intrinsic(_VECTOR, INT)(_spread_bits)
"""A vector whose byte i is 255 if bit i of a word is set, and else 0."""
