"""A figure's pin: its recorded hashes, layer by layer, so that a failure can say where it began."""

import tomllib
from pathlib import Path
from typing import Literal

import msgspec

from samebits import files
from samebits.errors import InputError


class Pin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`states` maps generations to state hashes, and `pictures` file endings to picture hashes."""

    format: Literal[1]
    kind: Literal["pixels"]
    config: str
    geometry: str
    states: dict[str, str]
    pictures: dict[str, str]


def read_pin(path: Path) -> Pin | None:
    if not path.exists():
        return None
    try:
        return msgspec.convert(tomllib.loads(files.read(path).decode("utf-8-sig")), Pin)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"its pin cannot be read: {error}") from None


def write_pin(path: Path, pin: Pin) -> None:
    files.write(path, msgspec.toml.encode(pin))


def drift(pinned: Pin, now: Pin) -> str | None:
    """The first layer that differs, in words."""
    if pinned.config != now.config:
        same = pinned.pictures == now.pictures
        return "the scene or a file that it names has changed" + ", to the same picture" * same
    if pinned.geometry != now.geometry:
        return "the scene is the same, but the tiling's geometry has moved"
    agreed = None
    for generation, state in now.states.items():
        if pinned.states.get(generation) != state:
            when = f"between generations {agreed} and {generation}" if agreed else "at the start"
            return f"the scene is the same, but its state moved {when}"
        agreed = generation
    if pinned != now:
        return "the scene and its states are the same, but the pixels have moved"
    return None
