"""One name for an object, whatever its place, phase and orientation.

On a periodic tiling it is an apgcode, in which each tile of the unit cell has a column of its own
and each binary digit of the states a layer. So it can be read back. Elsewhere it is a digest of
the shapes of all the phases.
"""

import re
from collections.abc import Sequence

import numpy as np

from samebits.automata.patterns import apgcodes
from samebits.automata.tilings.domain import Domain, cell_outlines
from samebits.automata.tilings.periodic.symmetries import Symmetry
from samebits.base.arrays import Floats, Ints
from samebits.base.errors import InputError
from samebits.exact.streams import draw

_FINENESS = 256


def class_of(population: int, period: int, moves: bool) -> tuple[str, str]:
    """Its kind, and how its name begins."""
    if moves:
        return "ship", f"xq{period}_"
    return ("oscillator", f"xp{period}_") if period > 1 else ("still", f"xs{population}_")


def tidied(cells: Ints) -> Ints:
    """Rows of u, v, tile and state, in order, and moved so that the least u and v are 0."""
    cells = cells[np.lexsort((cells[:, 2], cells[:, 0], cells[:, 1]))]
    cells[:, :2] -= cells[:, :2].min(axis=0)
    return cells


def as_key(cells: Ints) -> bytes:
    """The same for cells that differ only in place and order."""
    return tidied(cells).tobytes()


def from_key(key: bytes) -> Ints:
    return np.frombuffer(key, np.int64).reshape(-1, 4).copy()


def code_of(cells: Ints, tiles: int) -> str:
    rows = cells.tolist()
    left, top = min(row[0] for row in rows), min(row[1] for row in rows)
    return "_".join(
        apgcodes.encode_wechsler(
            ((u - left) * tiles + t, v - top) for u, v, t, s in rows if s >> bit & 1
        )
        for bit in range(max(row[3] for row in rows).bit_length())
    )


def least(phases: Sequence[Ints], symmetries: Sequence[Symmetry]) -> tuple[str, Ints]:
    """The shortest code, and then the first in the alphabet; and its cells."""
    tiles = symmetries[0].images.shape[2]
    turned = (symmetry.apply(phase) for phase in phases for symmetry in symmetries)
    codes = ((code_of(cells, tiles), cells) for cells in turned)
    code, cells = min(codes, key=lambda entry: (len(entry[0]), entry[0]))
    return code, tidied(cells)


def cells_named(name: str, tiles: int) -> Ints:
    states: dict[tuple[int, int], int] = {}
    match = re.fullmatch(r"x[spq][0-9]+_(.{1,10000})", name)
    layers = [apgcodes.decode_wechsler(layer) for layer in match[1].split("_")[:9]] if match else []
    for bit, layer in enumerate(layers):
        states |= {cell: states.get(cell, 0) | 1 << bit for cell in layer or ()}
    if not states or None in layers:
        raise InputError(f"{name[:80]!r} is not the name of an object, such as xs4_33 or xq4_153")
    return tidied(np.array([(x // tiles, y, x % tiles, s) for (x, y), s in states.items()]))


def _corners(land: Domain, pattern: Ints) -> Floats:
    """A row for each corner of each cell: its x and y, the middle of the cell, and the state."""
    rows = []
    for outline, state in zip(
        cell_outlines(land, pattern >> 8), (pattern & 255).tolist(), strict=True
    ):
        x = y = 0.0
        for point in outline:
            x, y = x + point[0] / len(outline), y + point[1] / len(outline)
        rows += [(*point, x, y, state) for point in outline]
    return np.array(rows)


def _digests(first: Floats, phases: Sequence[Floats]) -> list[int]:
    """One for each hand, and each way from the middle of `first` to a furthest corner."""
    middle = np.cumsum(first[:, :2], axis=0)[-1] / len(first)  # a sum in a fixed order
    x, y = (first[:, :2] - middle).T
    far = np.sqrt(x * x + y * y)
    c, s = (side[far > far.max() - 1e-6, None] / far.max() for side in (x, y))
    totals = np.zeros((2, len(c)), np.uint64)
    for t, rows in enumerate(phases):
        for total, hand in zip(totals, (1, -1), strict=True):
            mixed = draw(t, rows[:, 4].astype(np.uint64))  # type: ignore[arg-type]
            for x, y in ((rows[:, :2] - middle).T, (rows[:, 2:4] - middle).T):
                for value in (x * c + y * s, hand * (y * c - x * s)):
                    whole = np.floor(value * _FINENESS + 0.25).astype(np.int64).view(np.uint64)
                    mixed = draw(mixed, whole)  # type: ignore[arg-type]
            total += np.asarray(mixed).sum(axis=1)
    return list(totals.ravel().tolist())


def shape_digest(land: Domain, phases: Sequence[Ints]) -> str:
    """Of the patterns of a whole period on a bounded land."""
    shapes = [_corners(land, phase) for phase in phases]
    alone = [min(_digests(shape, [shape])) for shape in shapes]
    firsts = [t for t, own in enumerate(alone) if own == min(alone)]
    return f"{min(min(_digests(shapes[t], shapes[t:] + shapes[:t])) for t in firsts):016x}"
