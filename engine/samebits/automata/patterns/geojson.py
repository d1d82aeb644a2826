"""A grid as a GeoJSON FeatureCollection, in the scene's own coordinates (y runs down)."""

from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood
from samebits.base.arrays import Ints
from samebits.base.errors import InputError

MAX_CELLS = 1 << 24
_CELLS_AT_ONCE = 1 << 12
_END = -2
_KINDS: tuple[Neighbourhood, ...] = "edge", "touch"
_FEATURE = (
    b'{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[%s]]},'
    b'"properties":{"state":%s,"edge":[%s],"touch":[%s]}}'
)


def check_size(grid: Land) -> None:
    if grid.count > MAX_CELLS:
        raise InputError(f"GeoJSON is written for at most {MAX_CELLS:,} cells, not {grid.count:,}")


def _items(values: NDArray[Any]) -> list[bytes]:
    """The JSON of each, through one flat list: lists in lists keep the garbage collector busy."""
    return msgspec.json.encode(values.ravel().tolist())[1:-1].split(b",")


def _lists(neighbours: Ints) -> list[bytes]:
    ends = np.full((len(neighbours), 1), _END)
    numbers = np.hstack([neighbours, ends]).ravel()
    text = msgspec.json.encode(numbers[numbers != -1].tolist())[1:-1]
    return [own.strip(b",") for own in text.split(b"%d" % _END)[:-1]]


def _rings(land: Land, cells: Ints) -> list[bytes]:
    rings = [b""] * len(cells)
    for which, corners in land.shapes(cells):
        closed = np.hstack([corners, corners[:, :1]])
        template = b",".join([b"[%s,%s]"] * closed.shape[1]) + b" "
        texts = (template * len(which) % tuple(_items(closed))).split()
        for i, text in zip(which.tolist(), texts, strict=True):
            rings[i] = text
    return rings


def write(file: BinaryIO, grid: Land, states: NDArray[Any]) -> None:
    """One Polygon for each cell, in cell order, with its state and its neighbours."""
    check_size(grid)
    file.write(b'{"type":"FeatureCollection","features":[')
    for first in range(0, grid.count, _CELLS_AT_ONCE):
        some = np.arange(first, min(first + _CELLS_AT_ONCE, grid.count))
        lists = (_lists(grid.neighbours(some, kind)) for kind in _KINDS)
        parts = zip(_rings(grid, some), _items(states[some]), *lists, strict=True)
        file.write(b"," * bool(first) + b",".join(map(_FEATURE.__mod__, parts)))
    file.write(b"]}\n")
