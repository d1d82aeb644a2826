"""Saving what a world has reached, in any of the output formats."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from samebits.base import files
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.base.toml_text import as_toml
from samebits.scenes import registry
from samebits.scenes.content.csv_files import columns_as_csv
from samebits.scenes.formats import FORMATS, PICTURES
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene
from samebits.scenes.reading import parsing, scene_files
from samebits.scenes.results import Pictures
from samebits.scenes.serialise import config_text, to_json
from samebits.scenes.world import World
lazy from samebits.scenes.figures.figure_files import FigureFile

_LAST_TABLES = ("commands", "sweep", "claims", "figure", "outputs")
"""In a scene file these follow the source's tables, as they do in the manual."""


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
        write_to(world, file, kind)


def write_to(world: World[Any], file: BinaryIO, kind: str) -> None:
    """Write a world to an open file. A source's writer comes before the usual one."""
    if writer := registry.source_of(world.scene).writers().get(kind):
        writer(world, file)
    elif kind in PICTURES:
        file.write(FigureFile(world, kind).encode().data)
    elif kind == "toml":
        file.write(scene_text(world.as_scene()).encode())
    else:
        file.write(to_json(world.as_scene(), world.record()).encode() + b"\n")


def named_file(world: World[Any], name: str, kind: str) -> bytes:
    """The file with the ending `kind` of a run's recorded table, or of a figure with a label."""
    result = world.result()
    if kind == "csv":
        if name not in (tables := result.recorded.tables):
            raise unknown_name("table", name, tables)
        return columns_as_csv(tables[name])
    pictures = result.pictures or Pictures()
    if name not in (labels := list(pictures.labelled)):
        raise unknown_name("figure", name, labels)
    if (key := kind if name == labels[0] else f"{name}.{kind}") not in pictures.files:
        raise InputError(f"the figure {name} has no .{kind} file")
    return pictures.files[key]


def scene_text(scene: Scene) -> str:
    """A normalised scene as TOML, in the shortest spelling that reads back as the same scene."""
    keys = plain(scene)
    keys |= {key: keys.pop(key) for key in _LAST_TABLES if key in keys}
    for shorter in _shorter_spellings(keys):
        with suppress(InputError):
            if config_text(_read_back(text := as_toml(shorter))) == config_text(scene):
                return text
    text = as_toml(keys)
    with error_context("a book would refuse this scene"):
        _read_back(text)
    return text


def _shorter_spellings(keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the keys without a sweep's arms, which normalising lists again."""
    if sweep := keys.get("sweep"):
        rest = {key: value for key, value in sweep.items() if key != "arms"}
        interval = rest.pop("interval", "bootstrap")
        yield keys | {"sweep": rest}
        yield keys | {"sweep": rest | {"interval": interval}}


def _read_back(text: str) -> Scene:
    return scene_files.from_keys(parsing.decoded(text.encode(), json=False), None).scene
