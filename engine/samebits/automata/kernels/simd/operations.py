"""Operations on the lanes of a vector: its 64 bytes, its 32 halves of 16 bits, or its 16 words."""

from typing import Any

from llvmlite import ir

from samebits.automata.kernels.simd.vectors import (
    EACH_BYTE,
    WIDTH,
    Vector,
    binary,
    call,
    fused,
    has,
    lanewise,
    repeat,
)
from samebits.base.jit import inline

EACH_HALF = 0x0001000100010001
EACH_WORD = 0x0000000100000001


def _of(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def _part(builder: Any, value: Any, places: list[int], second: Any = None) -> Any:
    return builder.shuffle_vector(value, second or value, _of(32, len(places))(places))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_part(builder, a, list(range(2 * a.type.count)), b) for a, b in pairs]
    return parts[0]


def _pieces(builder: Any, value: Any, size: int) -> list[Any]:
    return [_part(builder, value, list(range(i, i + size))) for i in range(0, WIDTH, size)]


def _look_up_avx2(builder: Any, table: Any, index: Any) -> Any:
    """vpshufb reads 16 entries, and gives 0 for an index with its top bit set."""
    kind, results = _of(8, 32), []
    for half in _pieces(builder, index, 32):
        result = kind(None)
        for first in range(0, WIDTH, 16):
            entries = _part(builder, table, [*range(first, first + 16)] * 2)
            near = builder.xor(half, kind([first] * 32))
            near = call(builder, "llvm.uadd.sat.v32i8", kind, near, kind([0x70] * 32))
            found = call(builder, "llvm.x86.avx2.pshuf.b", kind, entries, near)
            result = builder.or_(result, found)
        results.append(result)
    return _joined(builder, results)


def _look_up(context: Any, builder: Any, *args: Any) -> Any:
    table, index = (builder.bitcast(arg, _of(8, WIDTH)) for arg in args)
    if has(context, "avx512vbmi"):
        return call(builder, "llvm.x86.avx512.permvar.qi.512", table.type, table, index)
    index = builder.and_(index, index.type([WIDTH - 1] * WIDTH))
    if has(context, "avx2"):
        return _look_up_avx2(builder, table, index)
    if builder.module.triple.startswith(("aarch64", "arm64")):
        name, quarters = "llvm.aarch64.neon.tbl4.v16i8", _pieces(builder, table, 16)
        parts = _pieces(builder, index, 16)
        return _joined(builder, [call(builder, name, p.type, *quarters, p) for p in parts])
    result = table
    for lane in map(ir.IntType(32), range(WIDTH)):
        entry = builder.extract_element(table, builder.extract_element(index, lane))
        result = builder.insert_element(result, entry, lane)
    return result


def _test(sign: str) -> Any:
    return lambda builder, a, b: builder.sext(builder.icmp_unsigned(sign, a, b), a.type)


def _on_bytes(name: str) -> Any:
    return lambda builder, a, b: call(builder, f"llvm.{name}.v64i8", a.type, a, b)


def _quotient(builder: Any, a: Any, b: Any) -> Any:
    # Rounding to 24 bits cannot carry a quotient of 16-bit numbers up to the next integer.
    floats, words = ir.VectorType(ir.FloatType(), 32), _of(32, 32)
    a, b = (builder.sitofp(builder.zext(arg, words), floats) for arg in (a, b))
    return builder.trunc(builder.fptosi(builder.fdiv(a, b), words), _of(16, 32))


def _widened_product(first: int) -> Any:
    def build(_: Any, builder: Any, halves: Any, words: Any) -> Any:
        some = _part(builder, builder.bitcast(halves, _of(16, 32)), list(range(first, first + 16)))
        return builder.mul(builder.zext(some, _of(32, 16)), builder.bitcast(words, _of(32, 16)))

    return binary(build)


look_up = binary(_look_up)
"""For each byte of the second, the byte of the first that its low six bits number."""
equal = lanewise(8, _test("=="))
"""255 in each byte that is the same in both, and 0 in the others."""
at_most = lanewise(8, _test("<="))
smaller = lanewise(8, _on_bytes("umin"))
capped_sum = lanewise(8, _on_bytes("uadd.sat"))
add_halves = lanewise(16, ir.IRBuilder.add)
halves_left = lanewise(16, ir.IRBuilder.shl)
halves_right = lanewise(16, ir.IRBuilder.lshr)
divide_halves = lanewise(16, _quotient)
add_words = lanewise(32, ir.IRBuilder.add)
first_products, last_products = _widened_product(0), _widened_product(16)
"""The first or the last 16 halves of one vector, each times a word of another."""


@inline
def each(byte: int) -> Vector:
    return repeat(byte * EACH_BYTE)


@fused
def pick(mask: Vector, yes: Vector, no: Vector) -> Vector:
    return no ^ (mask & (yes ^ no))
