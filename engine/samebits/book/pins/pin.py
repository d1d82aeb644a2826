"""A figure's pin: its scene and its hashes, layer by layer, so a failure can say where it began."""

from pathlib import Path
from typing import Literal

import msgspec

from samebits.base import files
from samebits.base.errors import InputError
from samebits.scenes import parsing
from samebits.scenes import tolerances as scopes


class Pin(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True
):
    """A pin of kind "pixels" has `pictures`, "data" has `data`, and "tolerance" has `values`."""

    format: Literal[1]
    kind: Literal["pixels", "data", "tolerance"]
    config: str
    scene: str
    """The text that `config` is the hash of. A review draws the old picture from it."""
    geometry: str = ""
    panels: list[str] = []
    """Each panel's state hash."""
    data: str | None = None
    frames: str | None = None
    """An animation's picture hash without its timing."""
    states: dict[str, str] = {}
    """State hashes, by generation."""
    pictures: dict[str, str] = {}
    """Picture hashes, by file ending."""
    models: dict[str, int] = {}
    """Each model's version."""
    inputs: str = ""
    """A key for the data that the models read. It is not compared: it explains a difference."""
    tolerances: scopes.Tolerances = {}
    values: dict[str, list[float]] = {}
    """Series of numbers, each named after its measure."""
    sketches: dict[str, str] = {}
    """With tolerances, the sketches of the still and the animation, by file ending."""

    @property
    def within(self) -> scopes.Tolerances | None:
        return self.tolerances if self.kind == "tolerance" else None

    def stands_for(self, other: "Pin") -> bool:
        uncompared = {"inputs": self.inputs, "values": self.values, "sketches": self.sketches}
        alike = self == msgspec.structs.replace(other, **uncompared)
        apart = scopes.first_apart(self.values, other.values, self.within)
        return alike and not apart and not self.pictures_apart(other)

    def pictures_apart(self, other: "Pin") -> str | None:
        """A clause if the other's sketches are past the tolerance."""
        for kind, sketch in other.sketches.items():
            if kind not in self.sketches:
                return "its pin does not cover its picture"
            if apart := scopes.pictures_apart(self.sketches[kind], sketch, self.tolerances):
                return apart
        return None


def parse_pin(data: bytes) -> Pin:
    try:
        return msgspec.convert(parsing.decoded(data, json=False), Pin)
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"its pin cannot be read: {error}") from None


def read_pin(path: Path) -> Pin | None:
    return parse_pin(files.read(path)) if path.exists() else None


def write_pin(path: Path, pin: Pin) -> None:
    import tomli_w

    # As a literal string, the scene's JSON needs no escapes and stays readable in a diff.
    text = tomli_w.dumps(msgspec.to_builtins(msgspec.structs.replace(pin, scene="")))
    files.write(path, text.replace('scene = ""', f"scene = '{pin.scene}'", 1).encode())
