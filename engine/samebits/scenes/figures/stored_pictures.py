"""The pictures of a source that draws as it runs, and is pinned by content."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from samebits.base.errors import InputError
from samebits.base.heartbeat import Progress
from samebits.base.installation import digest
from samebits.base.version import VERSION
from samebits.drawing.encoders import raster, svg
from samebits.drawing.flashing import flashes
from samebits.drawing.frames import Frame
from samebits.drawing.renderers import FigureRenderer
from samebits.scenes.content.comparing import Content
from samebits.scenes.keys import Record, Scene
from samebits.scenes.results import Pictures, Result
from samebits.scenes.serialise import sorted_json, to_json


class Drawn(NamedTuple):
    """One figure before it is encoded."""

    frames: list[Frame]
    """One frame, or those of an animation."""
    svg: str = ""


def content_record(content: Content) -> Record:
    """The record of a run that is compared by content. Its hashes may differ between machines."""
    return Record(VERSION, 0, hashed := digest(sorted_json(content)), hashed, content=content)


def encode_pictures(scene: Scene, record: Record, figures: dict[str, Drawn]) -> Pictures:
    """The files of some figures, given by label. Each file carries the scene and the record."""
    pictures, animation = Pictures(), scene.figure.animation

    def describe(picture_hash: str) -> str:
        return to_json(scene.without_metadata(), replace(record, picture=picture_hash))

    for label, (frames, drawing) in figures.items():
        prefix = f"{label}." if pictures.labelled else ""
        poster = frames[(animation.poster if animation else 0) % len(frames)]
        kinds = {"png": [Frame(poster.pixels)]}
        if len(frames) > 1:
            kinds |= dict.fromkeys(("webp", *(animation.also if animation else ())), frames)
            pictures.flashes |= flashes(frames)
        for kind, shown in kinds.items():
            picture = raster.encode(kind, shown, describe, threads=1, indexed=kind == "gif")
            pictures.files[prefix + kind] = picture.data
        if drawing:
            pictures.files[f"{prefix}svg"] = svg.encode(drawing, describe).data
        pictures.labelled[label] = poster.pixels.shape[1], poster.pixels.shape[0]
    pictures.size = next(iter(pictures.labelled.values()), (0, 0))
    return pictures


class StoredRenderer(FigureRenderer):
    """The first figure of a result that holds its pictures."""

    def __init__(self, scene: Scene, result: Result) -> None:
        if not (result.pictures and result.pictures.labelled):
            raise InputError(f"this [{scene.table}] gives no picture")
        self._files, self.size = result.pictures.files, result.pictures.size
        self._is_animated = bool(scene.figure.animation) and "webp" in self._files
        self.data_hash = result.record.hash

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The frames of the animation if the scene asks for one, or else the still."""
        if "png" not in self._files:
            raise InputError("this picture is an SVG, so it has no pixels")
        return raster.decode(self._files["webp" if self._is_animated else "png"])

    def check_vector(self) -> None:
        """Refuse if no SVG was stored."""
        if "svg" not in self._files:
            raise InputError("this figure has no SVG: put svg = true in its [figure]")

    def svg(self) -> str:
        """The stored SVG, without the scene that it carries."""
        return svg.without_text(self._files["svg"])
