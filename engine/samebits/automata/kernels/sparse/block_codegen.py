"""Generating the machine code that takes one block of an arena a few generations on.

A block is 24 by 24 unit cells of a tiling, and is bit-sliced. It has a plane for each tile of the
unit cell and each bit of a state. A plane is 24 rows of int32, and bit u of a row is column u.

    rows[block, layer, tile * bits + bit, v]    layers 0 and 1 are the old and the new, in turn
    links[block] = 0 1 2                        the blocks around it, in reading order;
                   3 4 5                        link 4 is the block itself
                   6 7 8

With a halo of 4 from the blocks around, that makes a *frame* of 32 by 32. Each generation spoils
more of the halo. A frame's rows are interleaved among a few vectors, as `simd/networks.py` draws,
and `trace[generation, plane]` holds them so: before the first step, and after each.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from itertools import chain
from typing import Any

from llvmlite import ir

from samebits.automata.kernels.simd import codegen
from samebits.automata.kernels.simd.instructions import (
    I32,
    I64,
    concatenate,
    has_feature,
    lanes,
    load_item,
    pointer,
    shuffle,
    splat,
)
from samebits.automata.kernels.simd.intrinsics import ARRAY, INT
from samebits.automata.kernels.simd.networks import Network, Wire
from samebits.automata.kernels.stencil_networks import Stencil, network_of
from samebits.automata.rules.forms import Cases, Counts
from samebits.base.arrays import Ints32
from samebits.base.jit import inline

SIDE, HALO, FRAME, LAYERS = 24, 4, 32, 4
ROW_MASK = (1 << SIDE) - 1
LINKS, SELF_LINK = 9, 4
VECTORS = 2 if has_feature("avx512f") else 4
"""How many hold a plane of a frame."""
_LANES, _CHUNK = FRAME // VECTORS, lanes(32, HALO)
"""A chunk is four rows. Shuffles that stay within 16 bytes are the fastest."""
_VECTOR, _CHUNKS = lanes(32, _LANES), SIDE // HALO
_FIELD, _EACH_FIELD = 16, 0x000100010001
_BLOCK = codegen.Prototype(ARRAY, ARRAY, ARRAY, INT, INT, INT)


def _within_chunks(builder: Any, order: Sequence[int], a: Any, b: Any) -> Any:
    """Choose four rows for each chunk: 0 to 3 are those of `a`, and 4 to 7 those of `b`."""
    chosen = (at + i % HALO + i // HALO * _LANES for at in range(0, _LANES, HALO) for i in order)
    return shuffle(builder, chosen, a, b)


def _interleave(builder: Any, vectors: list[Any]) -> list[Any]:
    """Interleave the rows, where vector i has the chunks i, i + VECTORS, and so on."""
    for _ in range(VECTORS.bit_length() - 1):
        pairs = list(zip(vectors[::2], vectors[1::2], strict=True))
        vectors = [_within_chunks(builder, range(i, 8, 2), *pair) for i in (0, 1) for pair in pairs]
    return vectors


def _into_chunks(builder: Any, vectors: list[Any]) -> list[Any]:
    """The inverse of `_interleave`."""
    for _ in range(VECTORS.bit_length() - 1):
        pairs = zip(vectors[: VECTORS // 2], vectors[VECTORS // 2 :], strict=True)
        halves = (0, 4, 1, 5), (2, 6, 3, 7)
        vectors = [_within_chunks(builder, half, *pair) for pair in pairs for half in halves]
    return vectors


def _load_frame(builder: Any, chunk_at: Callable[[int, int], Any]) -> list[Any]:
    """Gather a plane. `chunk_at(link, i)` points to a linked block's chunk i."""
    vectors = []
    for first in range(VECTORS):
        chunks = [divmod(i - 1, _CHUNKS) for i in range(first, FRAME // HALO, VECTORS)]
        west, centre, east = (
            concatenate(
                builder, [builder.load(chunk_at(link + 3 * v, i), typ=_CHUNK) for v, i in chunks]
            )
            for link in (SELF_LINK - 1, SELF_LINK, SELF_LINK + 1)
        )
        west = builder.lshr(west, splat(_VECTOR, SIDE - HALO))
        east = builder.shl(east, splat(_VECTOR, SIDE + HALO))
        centre = builder.shl(centre, splat(_VECTOR, HALO))
        vectors.append(builder.or_(builder.or_(west, east), centre))
    return _interleave(builder, vectors)


def _store_block(builder: Any, chunk_at: Callable[[int, int], Any], vectors: list[Any]) -> None:
    """Store a plane without its halo."""
    for first, vector in enumerate(_into_chunks(builder, vectors)):
        rows = builder.and_(builder.lshr(vector, splat(_VECTOR, HALO)), splat(_VECTOR, ROW_MASK))
        for at, i in enumerate(range(first, FRAME // HALO, VECTORS)):
            if 0 < i <= _CHUNKS:
                chunk = shuffle(builder, range(at * HALO, (at + 1) * HALO), rows)
                builder.store(chunk, chunk_at(SELF_LINK, i - 1))


@inline
def wake_bit(link: int) -> int:
    """The bit of the result of `step_block` that stands for a link."""
    return link % 3 * _FIELD + _FIELD - 1 - link // 3


def _links_to_wake(builder: Any, changed: Any) -> Any:
    """A word with the `wake_bit` of each link whose frame has a changed cell of this block.

    There is a field for each column of links, with a bit for each lane. Adding ones to all but the
    top bit of a field carries into that, unless the field is 0.
    """
    spans, same, mask = ((HALO, 2 * HALO), (HALO, HALO + SIDE), (SIDE, HALO + SIDE)), I64(0), I64(0)
    for i, (left, right) in enumerate(spans):
        in_columns = builder.and_(changed, splat(_VECTOR, (1 << right) - (1 << left)))
        flags = builder.icmp_unsigned("==", in_columns, _VECTOR(None))
        field = builder.zext(builder.bitcast(flags, ir.IntType(_LANES)), I64)
        same = builder.or_(same, builder.shl(field, I64(i * _FIELD)))
    for i, (top, bottom) in enumerate(spans):
        in_rows = I64(_EACH_FIELD * ((1 << bottom // VECTORS) - (1 << top // VECTORS)))
        tops = _EACH_FIELD << _FIELD - 1
        carried = builder.add(builder.and_(builder.not_(same), in_rows), I64(tops - _EACH_FIELD))
        mask = builder.or_(mask, builder.lshr(builder.and_(carried, I64(tops)), I64(i)))
    return mask


@contextmanager
def _repeat(builder: Any, times: Any) -> Iterator[Any]:
    """Emit the body of a `with` as a loop that runs at least once, and give the loop's index."""
    entry, loop = builder.block, builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    index = builder.phi(I64)
    yield index
    index.add_incoming(I64(0), entry)
    index.add_incoming(following := builder.add(index, I64(1)), loop)
    end = builder.append_basic_block()
    builder.cbranch(builder.icmp_signed("<", following, times), loop, end)
    builder.position_at_end(end)


def _emit_step(builder: Any, circuit: tuple[Network, list[Wire]], frame: Any) -> None:
    """Step the frame at an address, and store the result in the frame that follows it."""
    network, outputs = circuit

    def read(name: tuple[int, int], i: int) -> Any:
        plane, u = name
        rows = load_item(builder, frame, plane * VECTORS + i, _VECTOR)
        shift = builder.lshr if u > 0 else builder.shl
        return shift(rows, splat(_VECTOR, abs(u))) if u else rows

    new = chain.from_iterable(network.emit(builder, outputs, read, VECTORS))
    for i, vector in enumerate(new, len(outputs) * VECTORS):
        builder.store(vector, pointer(builder, frame, I64(i), _VECTOR))


@lru_cache(maxsize=16)
def compile_block(form: Counts | Cases, bits: int, stencil: Stencil) -> tuple[object, int]:
    """The object that keeps a rule's code alive, and the address to give to `step_block`."""
    builder, arguments = _BLOCK.begin(ir.Module("sparse_block"), "block")
    (rows, links, trace, block, layer, depth), planes = arguments, len(stencil) * bits

    def offset(base: Any, index: Any, size: int, item: Any = _CHUNK) -> Any:
        return pointer(builder, base, builder.mul(index, I64(size)), item)

    def chunks_of(layer: Any, plane: Any) -> Callable[[int, int], Any]:
        first = offset(offset(rows, layer, planes * _CHUNKS), plane, _CHUNKS)

        def chunk_at(link: int, i: int) -> Any:
            other = load_item(builder, offset(links, block, LINKS, I32), link, I32)
            start = offset(first, builder.zext(other, I64), LAYERS * planes * _CHUNKS)
            return pointer(builder, start, I64(i), _CHUNK)

        return chunk_at

    def vectors_of(generation: Any, plane: Any) -> list[Any]:
        first = offset(trace, generation, planes * VECTORS, _VECTOR)
        first = offset(first, plane, VECTORS, _VECTOR)
        return [pointer(builder, first, I64(i), _VECTOR) for i in range(VECTORS)]

    with _repeat(builder, I64(planes)) as plane:
        frame = _load_frame(builder, chunks_of(layer, plane))
        for vector, address in zip(frame, vectors_of(I64(0), plane), strict=True):
            builder.store(vector, address)
    with _repeat(builder, depth) as generation:
        _emit_step(builder, network_of(form, bits, stencil), vectors_of(generation, I64(0))[0])
    before = builder.block
    with _repeat(builder, I64(planes)) as plane:
        so_far = builder.phi(_VECTOR)
        old, new = (
            [builder.load(at, typ=_VECTOR) for at in vectors_of(g, plane)] for g in (I64(0), depth)
        )
        changed = reduce(builder.or_, map(builder.xor, old, new, strict=True), so_far)
        so_far.add_incoming(_VECTOR(None), before)
        so_far.add_incoming(changed, builder.block)
        _store_block(builder, chunks_of(builder.xor(layer, I64(1)), plane), new)
    builder.ret(_links_to_wake(builder, changed))
    code_owner, [entry_point] = codegen.link(builder.module)
    return code_owner, entry_point


@inline
def _in_bounds(
    rows: Ints32, links: Ints32, trace: Ints32, block: int, layer: int, depth: int
) -> bool:
    links_exist = block >= 0 and min(links[block]) >= 0 and max(links[block]) < len(rows)
    return links_exist and 0 <= layer <= 1 and rows.shape[1] == LAYERS and 0 < depth < len(trace)


step_block: Callable[[int, Ints32, Ints32, Ints32, int, int, int], int] = _BLOCK.caller(_in_bounds)
"""`step_block(address, rows, links, trace, block, layer, depth)` takes a block `depth` generations
on, from layer 0 to 1 or from 1 to 0. It gives the links to wake, each as its `wake_bit`."""
