"""A grid as a GeoJSON FeatureCollection, in the scene's own coordinates (y runs down)."""

from typing import BinaryIO

import msgspec
import numpy as np

from samebits.arrays import Bytes
from samebits.errors import InputError
from samebits.tilings.grid import Grid

MAX_CELLS = 1 << 24
_CELLS_AT_ONCE = 1 << 12


def check_size(grid: Grid) -> None:
    if grid.count > MAX_CELLS:
        raise InputError(f"GeoJSON is written for at most {MAX_CELLS:,} cells, not {grid.count:,}")


def write(file: BinaryIO, grid: Grid, states: Bytes) -> None:
    """One Polygon for each cell, in cell order, with its state and its neighbours."""
    check_size(grid)
    tiles, per_row = grid.shape[1], grid.count // grid.height
    step = max(_CELLS_AT_ONCE // per_row, 1)
    file.write(b'{"type":"FeatureCollection","features":[')
    for first in range(0, grid.height, step):
        rows = np.arange(first, min(first + step, grid.height))
        shapes = [grid.corners(t, rows, np.arange(grid.width)).tolist() for t in range(tiles)]
        cells = zip(
            (ring for row in zip(*shapes, strict=True) for line in row for ring in line),
            states[first * per_row : (first + step) * per_row].tolist(),
            grid.neighbours("edge", rows).tolist(),
            grid.neighbours("touch", rows).tolist(),
            strict=True,
        )
        features = [
            {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
                "properties": {
                    "state": state,
                    "edge": [i for i in edge if i >= 0],
                    "touch": [i for i in touch if i >= 0],
                },
            }
            for ring, state, edge, touch in cells
        ]
        file.write(b"," * bool(first) + msgspec.json.encode(features)[1:-1])
    file.write(b"]}\n")
