"""Shorthand for the LLVM types and instructions that all generators of vector code use.

Throughout, `builder` is llvmlite's `IRBuilder`, and each function adds instructions to it.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from llvmlite import ir

from samebits.base import numba_internals

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
WORDS = ir.VectorType(I64, 8)
"""The type of a whole vector, of 64 bytes."""
POINTER = ir.PointerType()
"""Pointers are opaque, so each offset and each load names the type that it means."""


@cache
def has_feature(feature: str) -> bool:
    """Whether code is compiled for a processor with this feature, such as "avx2"."""
    return f"+{feature}" in numba_internals.target()[2].split(",")


def lanes(bits: int, count: int) -> Any:
    """The type of a vector of `count` integers, of `bits` bits each."""
    return ir.VectorType(ir.IntType(bits), count)


def splat(kind: Any, number: int) -> Any:
    """A constant of the vector type `kind`, with `number` in every lane."""
    return kind([number] * kind.count)


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call the LLVM intrinsic `name`, which returns the type `result`."""
    module, kind = builder.module, ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(module.globals.get(name) or ir.Function(module, kind, name), args)


def pointer(builder: Any, base: Any, offset: Any, item: Any = I8) -> Any:
    """The address that lies `offset` values of the type `item` after `base`."""
    return builder.gep(base, [offset], source_etype=item)


def cast_pointer(builder: Any, address: Any, kind: Any) -> Any:
    """Convert between a typed and an opaque pointer, which llvmlite's `bitcast` declines to do.

    A `select` has the type of its first value, and LLVM folds it away.
    """
    return builder.select(ir.IntType(1)(0), kind(None), address)


def load_item(builder: Any, base: Any, index: int, item: Any) -> Any:
    """Load from an array of values of the type `item`."""
    return builder.load(pointer(builder, base, I64(index), item), typ=item)


def shuffle(builder: Any, indices: Iterable[int], first: Any, second: Any = None) -> Any:
    """A vector of the lanes at `indices`. Those of `second` are numbered after those of `first`."""
    chosen = list(indices)
    return builder.shuffle_vector(first, second or first, lanes(32, len(chosen))(chosen))


def concatenate(builder: Any, parts: list[Any]) -> Any:
    """Join vectors of one type end to end. Their count must be a power of 2."""
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [shuffle(builder, range(2 * a.type.count), a, b) for a, b in pairs]
    return parts[0]
