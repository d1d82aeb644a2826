"""Writing what a scene has reached as each kind of file."""

import json
from collections.abc import Collection
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from samebits.automata.patterns import geojson
from samebits.automata.runtime import exports
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.state import State
from samebits.base import files
from samebits.base.errors import InputError, unknown
from samebits.models.model_run import Run
from samebits.scenes.scene_files import PICTURE_KINDS, to_json
from samebits.scenes.stepping.world import Subject
from samebits.sweeps import tables
from samebits.sweeps.sweep_run import Swept

_ONLY_FOR = {
    **dict.fromkeys(("rle", "mc", "npy", "geojson"), (Simulation, "automata")),
    "jsonl": (Run, "a model's decision log"),
    "csv": (Swept, "a sweep"),
}
FILE_KINDS = ("json", *PICTURE_KINDS, *_ONLY_FOR)


def _check_kind(world: Subject, kind: str) -> None:
    if kind not in FILE_KINDS:
        raise unknown("file ending", f".{kind}", (f".{each}" for each in FILE_KINDS))
    if kind in _ONLY_FOR and not isinstance(world, _ONLY_FOR[kind][0]):
        raise InputError(f"a .{kind} file is only for {_ONLY_FOR[kind][1]}")


def write(world: Subject, path: Path, kind: str) -> None:
    """Save a world as one of FILE_KINDS. The world stays as it is."""
    _check_kind(world, kind)
    with files.replacing(path) as file:
        if kind in PICTURE_KINDS:
            from samebits.scenes.stepping.figure_renderer import Shot

            file.write(Shot(world, kind).encode().data)
        elif kind == "json":
            file.write(to_json(replace(world.scene, record=world.record())).encode() + b"\n")
        elif isinstance(world, Run):
            file.writelines(json.dumps(entry).encode() + b"\n" for entry in world.log())
        elif isinstance(world, Swept):
            file.write(tables.as_csv(tables.runs_table(world)))
        elif kind in ("rle", "mc"):
            as_text = exports.to_rle if kind == "rle" else exports.to_macrocell
            file.write(as_text(world.state, world.scene.figure.credit).encode())
        else:
            state = world.state.bounded()
            values = exports.values_of(state.fields[0], state.grid)
            if kind == "npy":
                np.save(file, values)
            else:
                geojson.write(file, state.grid, values.ravel())


def check_writable(world: Subject, kinds: Collection[str], pictures_too: bool) -> None:
    """Refuse now what `write` would refuse after a long run."""
    for kind in kinds:
        _check_kind(world, kind)
        if isinstance(world, Simulation) and kind in ("rle", "mc"):
            exports.check_squares(world.state)
        elif isinstance(world, Simulation) and kind == "geojson" and type(world.state) is State:
            geojson.check_size(world.state.grid)
        elif kind in PICTURE_KINDS and pictures_too and not isinstance(world, Run):
            from samebits.scenes.stepping.figure_renderer import Shot

            Shot(world, kind)
