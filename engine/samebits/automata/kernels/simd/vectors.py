"""A value of 64 bytes for numba code, which LLVM maps to whatever vectors the processor has.

Kernels written with it are vectorised by construction, loops and branches inside them included.
Loads and stores are unchecked: the caller pads its arrays.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from samebits.base.arrays import Bytes, Ints

WIDTH = 64
EACH_BYTE = 0x0101010101010101


class Vector(Protocol):
    """How a type checker sees the value. Sums and differences are byte by byte."""

    def __and__(self, other: "Vector") -> "Vector": ...
    def __or__(self, other: "Vector") -> "Vector": ...
    def __xor__(self, other: "Vector") -> "Vector": ...
    def __add__(self, other: "Vector") -> "Vector": ...
    def __sub__(self, other: "Vector") -> "Vector": ...


_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH // 8)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("samebits.Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))

_Logic = Callable[[Vector, Vector, Vector], Vector]
_Build = Callable[..., Any]


def _operator(function: _Build, build: _Build) -> None:
    type_callable(function)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    lower_builtin(function, _VectorType, _VectorType)(
        lambda _, builder, __, args: build(builder, *args)
    )


def _in_lanes(bits: int, build: _Build) -> _Build:
    lanes = ir.VectorType(ir.IntType(bits), 8 * WIDTH // bits)

    def built(builder: Any, *args: Any) -> Any:
        return builder.bitcast(build(builder, *(builder.bitcast(a, lanes) for a in args)), _WORDS)

    return built


def lanewise(bits: int, build: _Build) -> Callable[[Vector, Vector], Vector]:
    """An operation on lanes of so many bits. `build` takes LLVM's builder and two values."""
    return binary(lambda _, builder, a, b: _in_lanes(bits, build)(builder, a, b))


def binary(build: _Build) -> Callable[[Vector, Vector], Vector]:
    """An operation whose `build` takes numba's context too."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.bitcast(build(context, builder, *args), _WORDS)

    operation = intrinsic(lambda _, a, b: (_VECTOR(_VECTOR, _VECTOR), lower))
    return cast(Callable[[Vector, Vector], Vector], operation)


def aligned_zeros(planes: int, size: int) -> Bytes:
    """Planes that each start at a whole vector, if `size` is of whole vectors."""
    raw = np.zeros(planes * size + WIDTH, np.uint8)
    start = -raw.ctypes.data % WIDTH
    return raw[start : start + planes * size].reshape(planes, size)


def has(context: Any, feature: str) -> bool:
    """Whether the code is being compiled for a processor with this feature."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """A call of one of LLVM's intrinsics."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


_operator(operator.and_, ir.IRBuilder.and_)
_operator(operator.or_, ir.IRBuilder.or_)
_operator(operator.xor, ir.IRBuilder.xor)
_operator(operator.add, _in_lanes(8, ir.IRBuilder.add))
_operator(operator.sub, _in_lanes(8, ir.IRBuilder.sub))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]]
    )


def _load(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _WORDS.as_pointer()), align=1)

    return _VECTOR(array, types.int64), build


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _WORDS.as_pointer()), align=1)

    return types.void(array, types.int64, _VECTOR), build


def _constant(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, signature, args))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    return array.dtype(array, types.int64), build


def _repeat(_: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_WORDS(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH // 8)(None))

    return _VECTOR(types.int64), build


def _as_bits(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_signed("<", builder.bitcast(args[0], _BYTES), _BYTES(None))
        return builder.bitcast(flags, ir.IntType(WIDTH))

    return types.int64(_VECTOR), build


def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, args), ir.IntType(8).as_pointer()
        )
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))

    return types.void(array, types.int64), build


def fused(function: _Logic) -> _Logic:
    """A bitwise function of three vectors, as one instruction where there is AVX-512.

    Left to itself, LLVM spends two on many of them.
    """
    truth_table = cast(Callable[[int, int, int], int], function)(0xF0, 0xCC, 0xAA)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not has(context, "avx512f"):
            return context.compile_internal(builder, function, signature, args)
        name = "llvm.x86.avx512.pternlog.q.512"
        return call(builder, name, _WORDS, *args, ir.IntType(32)(truth_table))

    return cast(_Logic, intrinsic(lambda _, a, b, c: (_VECTOR(_VECTOR, _VECTOR, _VECTOR), build)))


load: Callable[[NDArray[Any], int], Vector] = intrinsic(_load)
"""The 64 bytes from an index on."""
store: Callable[[NDArray[Any], int, Vector], None] = intrinsic(_store)
constant: Callable[[Ints, int], int] = intrinsic(_constant)
"""An item of an array that the kernel never writes, so that it can stay in a register."""
repeat: Callable[[int], Vector] = intrinsic(_repeat)
"""Eight copies of a 64-bit word."""
as_bits: Callable[[Vector], int] = intrinsic(_as_bits)
"""A word whose bit i is the top bit of byte i."""
count_bits: Callable[[int], int] = intrinsic(_count_bits)
prefetch: Callable[[NDArray[Any], int], None] = intrinsic(_prefetch)
"""Ask for the item at a flat index to be brought into the cache."""
