"""Defining numba intrinsics: functions for kernels to call, whose bodies emit LLVM instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from samebits.automata.kernels.simd.instructions import I64, POINTER, cast_pointer, pointer
from samebits.base import jit, numba_internals

INT, VOID = types.int64, types.void
ARRAY = types.Array
"""As a parameter's type: any contiguous array."""


class Array:
    """An array, as the body of an intrinsic receives it. `item` is the LLVM type to index by."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder, self.item = context, builder, ir.IntType(kind.dtype.bitwidth)
        data, self._size = numba_internals.array_memory(context, builder, kind, value)
        self._data = cast_pointer(builder, data, POINTER)

    def address(self, index: Any) -> Any:
        """A pointer to the first byte of the item at a flat `index`. It is never checked."""
        return pointer(self._builder, self._data, index, self.item)

    def at(self, index: Any, kind: Any, access: str) -> Any:
        """A pointer to an integer or vector of the LLVM type `kind`, at a flat `index`.

        In checked mode, all of the value must lie in the array. `access` is for the message.
        """
        if jit.CHECKED:
            bits = kind.element.width * kind.count if hasattr(kind, "count") else kind.width
            limit = self._builder.sub(self._size, I64(bits // self.item.width - 1))
            numba_internals.check_range(self._context, self._builder, index, limit, access)
        return self.address(index)


def intrinsic(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorate `body(builder, *arguments)` as an intrinsic with these numba types.

    Kernels call it without the builder. The body gets LLVM values, and an `Array` for an `ARRAY`.
    """

    def define(body: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            def argument(i: int, kind: Any) -> Any:
                value = builder.extract_value(packed[0], i)
                return Array(context, builder, kind, value) if isinstance(kind, ARRAY) else value

            return body(builder, *(argument(i, kind) for i, kind in enumerate(signature.args[0])))

        def resolve(_: Any, *given: Any) -> Any:
            pairs = zip(parameters, given, strict=True)
            kinds = [actual if wanted is ARRAY else wanted for wanted, actual in pairs]
            return result(numba_internals.star_args(kinds)), lower

        resolve.__name__, resolve.__doc__ = body.__name__, body.__doc__
        return extending.intrinsic(resolve)

    return define
