"""Generating the machine code that takes one chunk through a *pass* of up to four generations.

A chunk is 24 squares across and 56 down, a bit each. With a halo of 4 from the chunks around it,
that is 64 rows of 32 bits, which stay in vectors for the whole pass. With AVX-512 there are four
vectors of 16 lanes, and otherwise eight of 8:

    lane j of vector k is row 8j + k      rows 0 to 3 and 60 to 63 are the halo above and below
    bit x of a lane is column x           bits 0 to 3 and 28 to 31 are the halo left and right

A *plane* is those vectors in memory. A chunk's cells are two planes, with 0 in the halo:

    cells[chunk, layer]      a pass reads one layer and writes the other
    links[chunk] = 0 1 2     the chunks around it, in reading order;
                   3 4 5     link 4 is the chunk itself
                   6 7 8
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import product
from typing import Any

from llvmlite import ir

from samebits.automata.kernels.simd import codegen
from samebits.automata.kernels.simd.instructions import (
    I32,
    I64,
    has_feature,
    lanes,
    load_item,
    pointer,
    shuffle,
    splat,
)
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT
from samebits.automata.kernels.stencil_networks import Stencil, emit_step
from samebits.automata.rules.forms import Cases, Counts
from samebits.base.arrays import Ints, UInts32
from samebits.base.jit import inline

HALO = 4
"""Also the generations in a full pass."""
VECTORS, LANES = (4, 16) if has_feature("avx512f") else (8, 8)
PLANE_WORDS = VECTORS * LANES
ACROSS, DOWN = 32 - 2 * HALO, PLANE_WORDS - 2 * HALO
LINKS, SELF = 9, 4
_VECTOR = lanes(32, LANES)
_PASS = codegen.Prototype(ARRAY, ARRAY, INT, INT, ARRAY)
_ROWS_READ = range(HALO, 2 * HALO), range(HALO, HALO + DOWN), range(DOWN, HALO + DOWN)
READ_BY = tuple(
    sum({columns << 4 * (row // VECTORS) for row in rows})
    for rows, columns in product(_ROWS_READ, (0b0001, 0b1111, 0b1000))
)
"""For each link, the bits of `step_chunk`'s result that stand for cells which that link reads."""


@inline
def word_in_plane(row: int) -> int:
    """Which word of a plane holds a row, where row 0 is the top of the halo."""
    return LANES * (row % VECTORS) + row // VECTORS


def _gather(builder: Any, planes: list[Any], k: int) -> Any:
    """Vector k of a chunk with its halo, from the planes of its nine links."""

    def column(north: Any, middle: Any, south: Any) -> Any:
        rows = load_item(builder, middle, k, _VECTOR)
        for lane, row in enumerate(range(k, PLANE_WORDS, VECTORS)):
            if not HALO <= row < HALO + DOWN:
                plane, source = (north, row + DOWN) if row < HALO else (south, row - DOWN)
                word = load_item(builder, plane, word_in_plane(source), I32)
                copies = shuffle(builder, [0] * LANES, builder.insert_element(rows, word, I32(0)))
                rows = shuffle(
                    builder, (i + LANES * (i == lane) for i in range(LANES)), rows, copies
                )
        return rows

    west, centre, east = (column(*planes[x::3]) for x in range(3))
    across = splat(_VECTOR, ACROSS)
    return builder.or_(centre, builder.or_(builder.lshr(west, across), builder.shl(east, across)))


def _finish(builder: Any, vectors: list[Any], target: Any, reference: Any) -> None:
    """Store a chunk without its halo. Return a bit for each byte of a lane that has changed."""
    changes, columns = [], (1 << ACROSS) - 1 << HALO
    for k, vector in enumerate(vectors):
        mask = [columns * (HALO <= row < HALO + DOWN) for row in range(k, PLANE_WORDS, VECTORS)]
        inside = builder.and_(vector, _VECTOR(mask))
        changes.append(builder.xor(inside, load_item(builder, reference, k, _VECTOR)))
        builder.store(inside, pointer(builder, target, I64(k), _VECTOR))
    changed = builder.bitcast(reduce(builder.or_, changes), lanes(8, 4 * LANES))
    flags = builder.icmp_unsigned("!=", changed, changed.type(None))
    builder.ret(builder.zext(builder.bitcast(flags, ir.IntType(4 * LANES)), I64))


@lru_cache(maxsize=64)
def compile_pass(forms: tuple[Counts | Cases, ...], stencil: Stencil) -> tuple[object, int]:
    """The object that keeps a rule's code alive, and the address to give to `step_chunk`.

    The code is a loop that applies each of `forms` in turn, and may return before any of them.
    """
    builder, (cells, links, layer, generations, history) = _PASS.begin(ir.Module("chunk"), "chunk")

    def plane(link: int, layer: Any) -> Any:
        chunk = load_item(builder, links, link, I64)
        first = pointer(builder, cells, builder.mul(layer, I64(PLANE_WORDS)), I32)
        return pointer(builder, first, builder.mul(chunk, I64(2 * PLANE_WORDS)), I32)

    planes, target = (
        [plane(k, layer) for k in range(LINKS)],
        plane(SELF, builder.xor(layer, I64(1))),
    )
    is_full = builder.icmp_signed("==", generations, I64(HALO))
    reference = builder.select(is_full, planes[SELF], cells)
    first = builder.mul(builder.sub(I64(HALO), generations), I64(VECTORS))
    values = [first, *(_gather(builder, planes, k) for k in range(VECTORS))]
    for form, (at, *rows) in zip(forms, codegen.cycle(builder, values, len(forms)), strict=True):
        with builder.if_then(builder.icmp_signed("==", at, I64(HALO * VECTORS)), False):
            _finish(builder, rows, target, reference)
        for k, row in enumerate(rows):
            builder.store(row, pointer(builder, history, builder.add(at, I64(k)), _VECTOR))
        values[:] = builder.add(at, I64(VECTORS)), *emit_step(builder, rows, form, stencil)
    code_owner, [address] = codegen.link(builder.module)
    return code_owner, address


@inline
def _in_bounds(cells: UInts32, links: Ints, layer: int, steps: int, history: UInts32) -> bool:
    links_exist = links.size >= LINKS and 0 <= min(links[:LINKS]) <= max(links[:LINKS]) < len(cells)
    shapes_fit = cells[0].size == 2 * PLANE_WORDS and history.size == HALO * PLANE_WORDS
    return links_exist and shapes_fit and 0 <= layer <= 1 and 0 <= steps <= HALO


step_chunk: Callable[[int, UInts32, Ints, int, int, UInts32], int] = _PASS.caller(_in_bounds)
"""`step_chunk(address, cells, links[chunk], layer, generations, history)` steps from `layer`.

Bit 4j + b of its result is set if byte b of lane j of any vector has changed or, after fewer than
four generations, has a live cell. The last planes of `history` get the state before each one.
"""
