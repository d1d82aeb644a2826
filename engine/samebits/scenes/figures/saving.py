"""Saving what a world has reached, in any of the output formats."""

from pathlib import Path
from typing import Any

from samebits.base import files
from samebits.base.errors import InputError, unknown_name
from samebits.scenes import registry
from samebits.scenes.formats import FORMATS, PICTURES
from samebits.scenes.serialise import to_json
from samebits.scenes.world import World
lazy from samebits.scenes.figures.figure_files import FigureFile


def check_format(world: World[Any], kind: str) -> None:
    """Refuse a file ending that is unknown, or that the world's source cannot write."""
    if kind not in FORMATS:
        raise unknown_name("file ending", f".{kind}", (f".{each}" for each in FORMATS))
    if FORMATS[kind].only_for and kind not in registry.source_of(world.scene).writers():
        raise InputError(f"a .{kind} file is only for {FORMATS[kind].only_for}")


def write(world: World[Any], path: Path, kind: str) -> None:
    """Save a world in the format with the ending `kind`. The world stays as it is."""
    check_format(world, kind)
    with files.open_atomic(path) as file:
        if kind in PICTURES:
            file.write(FigureFile(world, kind).encode().data)
        elif kind == "json":
            file.write(to_json(world.as_scene(), world.record()).encode() + b"\n")
        else:
            registry.source_of(world.scene).writers()[kind](world, file)
