"""A render, and its files.

The files are named by their contents, so a build that runs at the same time cannot replace one.
"""

import hashlib
from pathlib import Path

import msgspec

from samebits.book.pins.pin import Pin
from samebits.scenes.content.recorded import Recorded
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Record


class Render(msgspec.Struct, frozen=True, tag=True):
    """What checking and showing a figure need. Its pictures lie beside its entry."""

    pin: Pin
    """The pin that accepting this render would write."""
    record: Record
    measures: Measures
    size: tuple[int, int]
    flashes: bool
    """Whether its animation flashes."""
    files: dict[str, str]
    """The SHA-256 of each file, by what follows the figure's id in its name: png, or fit.csv."""
    recorded: Recorded = Recorded()
    labelled: dict[str, tuple[int, int]] = {}
    """As in `Pictures`."""
    is_frozen: bool = False
    """Whether it was read from pins/frozen/, where its files then lie."""
    in_pages: dict[str, tuple[int, int]] = {}
    """As in `Pictures`."""


def paths_in(folder: Path, render: Render) -> dict[str, Path]:
    """The paths of a render's files, with the same keys as `Render.files`."""
    return {kind: folder / f"{digest[:24]}.{kind}" for kind, digest in render.files.items()}


def are_intact(folder: Path, render: Render) -> bool:
    """Whether a folder has all of a render's files, undamaged."""
    return all(
        path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == render.files[kind]
        for kind, path in paths_in(folder, render).items()
    )
