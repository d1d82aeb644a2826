"""Operations on the lanes of a vector: 64 bytes, 32 "halves" of 16 bits, or 16 "words" of 32.

All lanes are unsigned. A comparison gives a mask: 255 in each byte where it holds, and 0 elsewhere.
"""

from typing import Any

from llvmlite import ir

from samebits.automata.kernels.simd import instructions
from samebits.automata.kernels.simd.instructions import call, has_feature, lanes, shuffle, splat
from samebits.automata.kernels.simd.vectors import (
    EACH_BYTE,
    WIDTH,
    Vector,
    broadcast_word,
    lanewise,
    ternary_logic,
)
from samebits.base.jit import inline

EACH_HALF = 0x0001000100010001
"""Multiply a 16-bit number by this to fill 64 bits with it."""
EACH_WORD = 0x0000000100000001
"""Multiply a 32-bit number by this to fill 64 bits with it."""


def _split(builder: Any, vector: Any, size: int) -> list[Any]:
    return [shuffle(builder, range(i, i + size), vector) for i in range(0, WIDTH, size)]


def _look_up_avx2(builder: Any, table: Any, indices: Any) -> Any:
    """Look up 32 indices in each quarter of the table in turn, and OR the results.

    `vpshufb` reads 16 entries, and gives 0 for an index whose top bit is set. Adding 0x70 sets
    that bit in just the indices that belong to another quarter.
    """
    kind, result = indices.type, indices.type(None)
    for first in range(0, WIDTH, 16):
        quarter = shuffle(builder, [*range(first, first + 16)] * 2, table)
        relative = builder.xor(indices, splat(kind, first))
        relative = call(builder, "llvm.uadd.sat.v32i8", kind, relative, splat(kind, 0x70))
        found = call(builder, "llvm.x86.avx2.pshuf.b", kind, quarter, relative)
        result = builder.or_(result, found)
    return result


def _look_up(builder: Any, table: Any, indices: Any) -> Any:
    if has_feature("avx512vbmi"):
        return call(builder, "llvm.x86.avx512.permvar.qi.512", table.type, table, indices)
    indices = builder.and_(indices, splat(indices.type, WIDTH - 1))
    if has_feature("avx2"):
        parts = [_look_up_avx2(builder, table, part) for part in _split(builder, indices, 32)]
        return instructions.concatenate(builder, parts)
    if builder.module.triple.startswith(("aarch64", "arm64")):
        name, quarters = "llvm.aarch64.neon.tbl4.v16i8", _split(builder, table, 16)
        parts = [call(builder, name, p.type, *quarters, p) for p in _split(builder, indices, 16)]
        return instructions.concatenate(builder, parts)
    result = table
    for lane in map(instructions.I32, range(WIDTH)):
        entry = builder.extract_element(table, builder.extract_element(indices, lane))
        result = builder.insert_element(result, entry, lane)
    return result


def _comparison(sign: str) -> Any:
    return lambda builder, a, b: builder.sext(builder.icmp_unsigned(sign, a, b), a.type)


def _byte_intrinsic(name: str) -> Any:
    return lambda builder, a, b: call(builder, f"llvm.{name}.v64i8", a.type, a, b)


def _quotient(builder: Any, dividend: Any, divisor: Any) -> Any:
    """Divide as floats. Rounding to 24 bits cannot carry a 16-bit quotient up to an integer."""
    floats, words = ir.VectorType(ir.FloatType(), 32), lanes(32, 32)
    a, b = (builder.sitofp(builder.zext(arg, words), floats) for arg in (dividend, divisor))
    return builder.trunc(builder.fptosi(builder.fdiv(a, b), words), dividend.type)


def _widening_product(first: int) -> Any:
    def emit(builder: Any, halves: Any, words: Any) -> Any:
        chosen = shuffle(builder, range(first, first + 16), builder.bitcast(halves, lanes(16, 32)))
        return builder.mul(builder.zext(chosen, words.type), words)

    return emit


look_up = lanewise(8, _look_up)
"""`look_up(table, indices)` finds each byte of `indices`, modulo 64, in `table` (`vpermb`)."""
equal = lanewise(8, _comparison("=="))
"""The mask of the bytes where a == b."""
at_most = lanewise(8, _comparison("<="))
"""The mask of the bytes where a <= b."""
minimum = lanewise(8, _byte_intrinsic("umin"))
"""The minimum of each pair of bytes."""
saturating_add = lanewise(8, _byte_intrinsic("uadd.sat"))
"""The sum of each pair of bytes, saturating at 255."""
add_halves = lanewise(16, ir.IRBuilder.add)
"""The sum of each pair of halves, which wraps."""
shift_halves_left = lanewise(16, ir.IRBuilder.shl)
"""Each half of a, shifted left by the same half of b."""
shift_halves_right = lanewise(16, ir.IRBuilder.lshr)
"""Each half of a, shifted right by the same half of b."""
divide_halves = lanewise(16, _quotient)
"""Each half of a, divided by the same half of b and rounded down."""
add_words = lanewise(32, ir.IRBuilder.add)
"""The sum of each pair of words, which wraps."""
first_products = lanewise(32, _widening_product(0))
"""The first 16 halves of a, each times a word of b, as words."""
last_products = lanewise(32, _widening_product(16))
"""The last 16 halves of a, each times a word of b, as words."""


@inline
def broadcast_byte(byte: int) -> Vector:
    """A vector with `byte` in every lane."""
    return broadcast_word(byte * EACH_BYTE)


@ternary_logic
def select(mask: Vector, yes: Vector, no: Vector) -> Vector:
    """The bits of `yes` where `mask` is set, and those of `no` elsewhere."""
    return no ^ (mask & (yes ^ no))
