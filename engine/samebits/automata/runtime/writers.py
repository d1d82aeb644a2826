"""What writes a world's first field in each of the formats that only automata have."""

from typing import BinaryIO

import numpy as np

from samebits.automata.patterns import geojson
from samebits.automata.runtime import exports
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.scenes.source import Writer


def _write_rle(world: Simulation, file: BinaryIO) -> None:
    file.write(exports.to_rle(world.state, world.scene.figure.credit).encode())


def _write_macrocell(world: Simulation, file: BinaryIO) -> None:
    file.write(exports.to_macrocell(world.state, world.scene.figure.credit).encode())


def _write_array(world: Simulation, file: BinaryIO) -> None:
    np.save(file, next(world.field_values()))


def _write_geojson(world: Simulation, file: BinaryIO) -> None:
    state = world.state.bounded()
    geojson.write(file, state.grid, exports.values_of(state.fields[0], state.grid).ravel())


WRITERS: dict[str, Writer] = {
    "rle": _write_rle,
    "mc": _write_macrocell,
    "npy": _write_array,
    "geojson": _write_geojson,
}


def check_writable(world: Simulation, kind: str) -> None:
    """Refuse a tiling or a size that the format with this ending cannot hold."""
    if kind in ("rle", "mc"):
        exports.check_squares(world.state)
    elif kind == "geojson" and type(world.state) is State:
        geojson.check_size(world.state.grid)
