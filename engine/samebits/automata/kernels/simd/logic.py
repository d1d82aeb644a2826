"""The bits that circuits compute with, as LLVM's instructions."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core.registry import cpu_target

from samebits.automata.kernels.simd.vectors import call, has

_WORDS = ir.VectorType(ir.IntType(64), 8)
_INPUTS = 0xAA, 0xCC, 0xF0
"""The truth table of each input by itself."""
_Operation = Callable[[int, int], int]
_NAMES: dict[_Operation, str] = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}


class Bit:
    """One bit of each of 512 cells. An operation on it adds an instruction."""

    def __init__(self, builder: Any, value: Any) -> None:
        self._builder, self._value = builder, value

    @staticmethod
    def of(builder: Any, value: Any) -> "Bit":
        return _Ternary(builder, (value,), _INPUTS[0]) if _has_ternary() else Bit(builder, value)

    @property
    def value(self) -> Any:
        return self._value

    def shared(self) -> "Bit":
        """For one that much else is made from, so that it is worked out once."""
        return Bit.of(self._builder, self.value)

    def _with(self, operation: _Operation, other: Any) -> "Bit":
        instruction = getattr(self._builder, _NAMES[operation])
        return Bit(self._builder, instruction(self.value, other.value))

    def __and__(self, other: "Bit") -> "Bit":
        return self._with(operator.and_, other)

    def __or__(self, other: "Bit") -> "Bit":
        return self._with(operator.or_, other)

    def __xor__(self, other: "Bit") -> "Bit":
        return self._with(operator.xor, other)

    def __invert__(self) -> "Bit":
        return self ^ self.fixed(1)

    def fixed(self, bit: int) -> "Bit":
        return Bit(self._builder, self.value.type([-bit] * self.value.type.count))


@cache
def _has_ternary() -> bool:
    return has(cpu_target.target_context, "avx512f")


@cache
def _moved(table: int, places: tuple[int, ...]) -> int:
    """A truth table whose inputs have gone to other places. Those in place 3 count as 0."""
    rows = (sum((row >> to & 1) << i for i, to in enumerate(places)) for row in range(8))
    return sum((table >> old & 1) << row for row, old in enumerate(rows))


class _Ternary(Bit):
    """AVX-512 has an instruction for every function of three bits, which LLVM seldom finds.

    So this is a truth table, and becomes an instruction only when a fourth input would join it.
    """

    def __init__(self, builder: Any, inputs: tuple[Any, ...], table: int) -> None:
        self._builder, self._inputs, self._table = builder, inputs, table

    @property
    def value(self) -> Any:
        if self._table != _INPUTS[0]:
            builder, kind = self._builder, self._inputs[0].type
            a, b, c = (builder.bitcast(own, _WORDS) for own in (3 * self._inputs)[:3])
            name, table = "llvm.x86.avx512.pternlog.q.512", ir.IntType(32)(self._table)
            made = builder.bitcast(call(builder, name, _WORDS, c, b, a, table), kind)
            self._inputs, self._table = (made,), _INPUTS[0]
        return self._inputs[0]

    def _used(self) -> list[Any]:
        table = self._table
        return [
            own for i, own in enumerate(self._inputs) if (table ^ table << (1 << i)) & _INPUTS[i]
        ]

    def _over(self, inputs: list[Any]) -> int:
        places = {id(own): place for place, own in enumerate(inputs)}
        return _moved(self._table, tuple(places.get(id(own), 3) for own in self._inputs))

    def _with(self, operation: _Operation, other: "_Ternary") -> Bit:
        while (
            len(inputs := list({id(own): own for own in self._used() + other._used()}.values())) > 3
        ):
            max(self, other, key=lambda own: len(own._used())).shared()
        table = operation(self._over(inputs), other._over(inputs))
        return _Ternary(self._builder, tuple(inputs) or self._inputs[:1], table)

    def fixed(self, bit: int) -> Bit:
        return _Ternary(self._builder, self._inputs[:1], 0xFF * bit)
