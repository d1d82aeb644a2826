"""Bit-sliced logic: Python's & | ^ and ~ on `Bit`s emit LLVM instructions for 512 cells at once."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from samebits.automata.kernels.simd.instructions import I32, WORDS, call, has_feature, splat

_INPUT_TABLES = 0b10101010, 0b11001100, 0b11110000
"""The truth table of each of three inputs by itself. Bit r of a table is the output for row r, in
which input i has the value of bit i of r."""
_UNUSED = 3
"""The position of an input that the output does not depend on."""
_Gate = Callable[[int, int], int]
_INSTRUCTIONS: dict[_Gate, str] = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}


class Bit:
    """One bit of each of 512 cells, as a vector in the code that is being generated."""

    def __init__(self, builder: Any, value: Any) -> None:
        self._builder, self._value = builder, value

    @staticmethod
    def of(builder: Any, value: Any) -> Bit:
        """Wrap an LLVM vector of 64 bytes in the kind of `Bit` that suits the processor."""
        if has_feature("avx512f"):
            return _TruthTable(builder, (value,), _INPUT_TABLES[0])
        return Bit(builder, value)

    @property
    def value(self) -> Any:
        """The LLVM vector. Any instruction that was put off is emitted now."""
        return self._value

    def materialise(self) -> Bit:
        """This bit, computed now, so that the many gates which use it don't each repeat it."""
        return Bit.of(self._builder, self.value)

    def constant(self, bit: int) -> Bit:
        """The constant 0 or 1 in every cell, for use in the same code as this bit."""
        return Bit(self._builder, splat(self.value.type, -bit))

    def _combine(self, gate: _Gate, other: Any) -> Bit:
        instruction = getattr(self._builder, _INSTRUCTIONS[gate])
        return Bit(self._builder, instruction(self.value, other.value))

    def __and__(self, other: Bit) -> Bit:
        return self._combine(operator.and_, other)

    def __or__(self, other: Bit) -> Bit:
        return self._combine(operator.or_, other)

    def __xor__(self, other: Bit) -> Bit:
        return self._combine(operator.xor, other)

    def __invert__(self) -> Bit:
        return self ^ self.constant(1)


@cache
def _permute(table: int, positions: tuple[int, ...]) -> int:
    """The truth table of the same function, with input i moved to `positions[i]`."""
    rows = (sum((row >> to & 1) << i for i, to in enumerate(positions)) for row in range(8))
    return sum((table >> old_row & 1) << row for row, old_row in enumerate(rows))


class _TruthTable(Bit):
    """A bit that is kept as a function of up to three vectors, until a fourth would join them.

    AVX-512's `vpternlog` computes any such function in one instruction, which LLVM seldom finds.
    """

    def __init__(self, builder: Any, inputs: tuple[Any, ...], table: int) -> None:
        self._builder, self._inputs, self._table = builder, inputs, table

    @property
    def value(self) -> Any:
        if self._table != _INPUT_TABLES[0]:
            builder, name = self._builder, "llvm.x86.avx512.pternlog.q.512"
            a, b, c = (builder.bitcast(vector, WORDS) for vector in (3 * self._inputs)[:3])
            result = call(builder, name, WORDS, c, b, a, I32(self._table))
            self._inputs = (builder.bitcast(result, self._inputs[0].type),)
            self._table = _INPUT_TABLES[0]
        return self._inputs[0]

    def constant(self, bit: int) -> Bit:
        return _TruthTable(self._builder, self._inputs[:1], 0xFF * bit)

    def _support(self) -> dict[int, Any]:
        """The inputs that the output depends on, by their `id`.

        The output depends on an input if two rows that differ only in that input give different
        bits.
        """
        flips = ((self._table ^ self._table << (1 << i)) & _INPUT_TABLES[i] for i in range(3))
        return {id(v): v for v, flip in zip(self._inputs, flips, strict=False) if flip}

    def _table_over(self, inputs: dict[int, Any]) -> int:
        """The truth table in terms of `inputs`, which include all that it uses."""
        positions = {key: position for position, key in enumerate(inputs)}
        return _permute(self._table, tuple(positions.get(id(v), _UNUSED) for v in self._inputs))

    def _combine(self, gate: _Gate, other: _TruthTable) -> Bit:
        while len(inputs := self._support() | other._support()) > 3:
            max(self, other, key=lambda bit: len(bit._support())).materialise()
        table = gate(self._table_over(inputs), other._table_over(inputs))
        return _TruthTable(self._builder, tuple(inputs.values()) or self._inputs[:1], table)
