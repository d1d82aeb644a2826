"""Writing cells as a GeoJSON FeatureCollection, in the scene's coordinates (y runs down)."""

from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from samebits.automata.tilings.domain import Domain
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Ints
from samebits.base.errors import InputError

MAX_CELLS = 1 << 24
_CELLS_AT_ONCE = 1 << 12
_END_OF_ROW = -2
"""Marks where to split one flat list into rows. No neighbour has this number, and -1 is padding."""
_KINDS: tuple[Neighbourhood, ...] = "edge", "touch"
_FEATURE = (
    b'{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[%s]]},'
    b'"properties":{"state":%s,"edge":[%s],"touch":[%s]}}'
)


def check_size(grid: Domain) -> None:
    """Refuse a grid with too many cells to write."""
    if grid.count > MAX_CELLS:
        raise InputError(f"GeoJSON is written for at most {MAX_CELLS:,} cells, not {grid.count:,}")


def _json_values(values: NDArray[Any]) -> list[bytes]:
    """Each value as JSON. A flat list is encoded, as nested ones slow the garbage collector."""
    return msgspec.json.encode(values.ravel().tolist())[1:-1].split(b",")


def _json_rows(neighbours: Ints) -> list[bytes]:
    """Each row as JSON without its brackets, leaving out the -1s that pad it."""
    ends = np.full((len(neighbours), 1), _END_OF_ROW)
    numbers = np.hstack([neighbours, ends]).ravel()
    text = msgspec.json.encode(numbers[numbers != -1].tolist())[1:-1]
    return [row.strip(b",") for row in text.split(b"%d" % _END_OF_ROW)[:-1]]


def _rings(domain: Domain, cells: Ints) -> list[bytes]:
    """Each cell's outline, as the points of a closed GeoJSON ring."""
    rings = [b""] * len(cells)
    for which, corners in domain.outline_batches(cells):
        closed = np.hstack([corners, corners[:, :1]])
        template = b",".join([b"[%s,%s]"] * closed.shape[1]) + b" "
        texts = (template * len(which) % tuple(_json_values(closed))).split()
        for i, text in zip(which.tolist(), texts, strict=True):
            rings[i] = text
    return rings


def write(file: BinaryIO, grid: Domain, states: NDArray[Any]) -> None:
    """Write one Polygon for each cell, in cell order, with its state and its neighbours."""
    check_size(grid)
    file.write(b'{"type":"FeatureCollection","features":[')
    for first in range(0, grid.count, _CELLS_AT_ONCE):
        cells = np.arange(first, min(first + _CELLS_AT_ONCE, grid.count))
        lists = (_json_rows(grid.neighbours(cells, kind)) for kind in _KINDS)
        parts = zip(_rings(grid, cells), _json_values(states[cells]), *lists, strict=True)
        file.write(b"," * bool(first) + b",".join(map(_FEATURE.__mod__, parts)))
    file.write(b"]}\n")
