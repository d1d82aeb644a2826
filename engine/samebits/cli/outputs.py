"""The options that name files to write, and a result as lines."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from samebits.base.errors import InputError, located

if TYPE_CHECKING:
    from samebits.scenes.stepping.world import Subject

KINDS = {
    "png": ("png", "Write a picture that carries its scene."),
    "svg": ("svg", "The same as SVG, for print."),
    "webp": ("webp", "Write the figure's animation from here on, as lossless WebP."),
    "gif": ("gif", "The same as GIF, without smoothing."),
    "apng": ("apng", "The same as APNG."),
    "save": ("json", "Write the scene with its log and its hash, as JSON."),
    "cells": ("npy", "Write the first field as a numpy array."),
    "rle": ("rle", "Write the first field as an RLE pattern."),
    "mc": ("mc", "The same as a macrocell file, which holds a world of any size."),
    "geojson": ("geojson", "Write each cell's polygon, state and neighbours."),
    "log": ("jsonl", "Write a model's decision log, a line of JSON for each step."),
    "csv": ("csv", "Write a row for each run of a sweep."),
}
_ALSO_ENDS = {"apng": "png", "geojson": "json"}
FILE = click.Path(dir_okay=False, path_type=Path)
Command = Callable[..., None]


def options(*names: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = click.option(f"--{name}", type=FILE, help=KINDS[name][1])(command)
        return command

    return decorate


def wanted(paths: Mapping[str, Path | None]) -> dict[str, Path]:
    """The files that the options name, by kind."""
    found = {KINDS[name][0]: path for name, path in paths.items() if path}
    known = {"toml", "py", *(kind for kind, _ in KINDS.values())}
    for kind, path in found.items():
        if path.suffix.lower()[1:] in known - {kind, _ALSO_ENDS.get(kind)}:
            raise InputError(f"{path}: this would be a {kind} file, so end its name in .{kind}")
    return found


def write(world: "Subject", paths: Mapping[str, str]) -> None:
    from samebits.scenes.stepping import saving

    for kind, path in paths.items():
        with located(path):
            saving.write(world, Path(path), kind)


def lines(result: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in result.items():
        if not isinstance(value, Mapping):
            yield f"{indent}{key}: {'none' if value is None else value}"
        elif value:
            yield f"{indent}{key}:"
            yield from lines(value, f"{indent}  ")
