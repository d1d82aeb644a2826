"""A figure's pin: the file in pins/figures/ that holds its scene and its accepted hashes.

There are hashes for the geometry, the states and the pictures, so a failure can say where it began.
"""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace
lazy import tomli_w

from samebits.base import files
from samebits.base.errors import InputError
from samebits.scenes.content.comparing import Content, content_difference
from samebits.scenes.keys import Scene
from samebits.scenes.reading import parsing
from samebits.scenes.results import Pictures, Result
from samebits.scenes.serialise import config_hash, config_text
from samebits.scenes.tolerances import Tolerances, first_difference, sketch_difference


class Pin(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True
):
    """A pin of kind "pixels" has `pictures`, "data" has `data`, and "tolerance" has `values`.

    One of kind "content", for a program or an image, has only `content`. A model whose picture is
    a matplotlib figure has `content` in place of `pictures` or `sketches`.
    """

    format: Literal[1]
    kind: Literal["pixels", "data", "tolerance", "content"]
    config: str
    scene: str
    """The text that `config` is the hash of. A review draws the old picture from it."""
    geometry: str = ""
    panels: list[str] = []
    """Each panel's state hash."""
    data: str | None = None
    """The hash of a plot's numbers."""
    frames: str | None = None
    """An animation's picture hash without its timing."""
    states: dict[str, str] = {}
    """State hashes, by generation."""
    pictures: dict[str, str] = {}
    """Picture hashes, by file ending."""
    models: dict[str, int] = {}
    """Each model's version."""
    inputs: str = ""
    """A key for the data that users' code read. It is not compared: it explains a difference."""
    script: str = ""
    """A key for a program's code. It too only explains a difference."""
    tolerances: Tolerances = {}
    values: dict[str, list[float]] = {}
    """Series of numbers, each named after its measure."""
    sketches: dict[str, str] = {}
    """With tolerances, the sketches of the still and the animation, by file ending."""
    content: Content = {}

    @property
    def within(self) -> Tolerances | None:
        """The pin's tolerances, or None if it is exact."""
        return self.tolerances if self.kind in ("tolerance", "content") else None

    @property
    def covers_frames(self) -> bool:
        """Whether it holds the frames of an animation, by their hash or by their content."""
        return bool(self.frames) or any(place.startswith("frame ") for place in self.content)

    def stands_for(self, other: Pin) -> bool:
        """Whether a render whose pin would be `other` passes this pin.

        `values`, `sketches` and `content` must agree within their tolerances. `inputs` and `script`
        are ignored, as are models that this pin does not list. All other fields must be equal.
        """
        masked = replace(other, inputs=self.inputs, values=self.values, sketches=self.sketches)
        models = self.models if self.has_versions_of(other) else other.models
        masked = replace(masked, models=models, script=self.script, content=self.content)
        difference = first_difference(self.values, other.values, self.within)
        difference = difference or content_difference(self.content, other.content)
        return self == masked and not difference and not self.sketch_difference(other)

    def has_versions_of(self, other: Pin) -> bool:
        """Whether each model that this pin lists has the same version in the other."""
        return self.models.items() <= other.models.items()

    def sketch_difference(self, other: Pin) -> str | None:
        """A clause if one of the other pin's sketches is missing here, or is past the tolerance."""
        for kind, sketch in other.sketches.items():
            if kind not in self.sketches:
                return "its pin does not cover its picture"
            if difference := sketch_difference(self.sketches[kind], sketch, self.tolerances):
                return difference
        return None


def make_pin(scene: Scene, result: Result, pictures: Pictures, inputs: str) -> Pin:
    """What the pin of a figure that was just run and drawn would say."""
    outcome, last = result.record.outcome, pictures.last_record
    records = result.checkpoints | ({last.generation: last} if last else {})
    models = {name: int(m["version"]) for name, m in outcome.models.items()} if outcome else {}
    config, text = config_hash(scene), config_text(scene)
    pin = Pin(format=1, kind="tolerance", config=config, scene=text, models=models, inputs=inputs)
    if result.record.content is not None:
        return replace(pin, kind="content", content=result.record.content)
    pin = replace(pin, content=pictures.content)
    if result.tolerances is not None:
        values = {name: list(series) for name, series in pictures.values.items()}
        for record in records.values():
            for name, value in record.outcome.measures.items() if record.outcome else ():
                values.setdefault(name, []).append(value)
        sketches = dict(sorted(pictures.sketches.items()))
        return replace(pin, tolerances=result.tolerances, values=values, sketches=sketches)
    is_by_pixels = not (pictures.data_hash or pictures.content)
    return replace(
        pin,
        kind="pixels" if is_by_pixels else "data",
        geometry=result.geometry,
        panels=result.panels,
        data=pictures.data_hash,
        frames=pictures.frames_hash if is_by_pixels else None,
        states={str(generation): record.hash for generation, record in records.items()},
        pictures=dict(sorted(pictures.hashes.items())) if is_by_pixels else {},
    )


def parse_pin(data: bytes) -> Pin:
    """The pin in the bytes of a TOML file."""
    try:
        return msgspec.convert(parsing.decoded(data, json=False), Pin)
    except (InputError, msgspec.ValidationError) as error:
        if files.has_merge_markers(data):
            advice = (
                "Finish merging its scene, code and data, accept the figure, and `git add` its pin"
            )
            raise InputError(
                f"its pin cannot be read, as it has git's merge markers. {advice}"
            ) from None
        raise InputError(f"its pin cannot be read: {error}") from None


def read_pin(path: Path) -> Pin | None:
    """The pin in a file, or None if there is no such file."""
    return parse_pin(files.read(path)) if path.exists() else None


def write_pin(path: Path, pin: Pin) -> None:
    """Write a pin as TOML.

    The scene's JSON goes in as a literal string, which needs no escapes and is readable in a diff.
    """
    text = tomli_w.dumps(msgspec.to_builtins(replace(pin, scene="")))
    files.write(path, text.replace('scene = ""', f"scene = '{pin.scene}'", 1).encode())
