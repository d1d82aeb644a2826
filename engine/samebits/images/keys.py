"""The keys of a scene that pins a picture which another tool has made."""

from typing import Annotated

from msgspec import Meta

from samebits.scenes.key_types import Table
from samebits.scenes.keys import Scene

ENDINGS = (".png", ".svg")


class Image(Table, frozen=True):
    """A picture that another tool makes, such as a rule of your Snakefile."""

    file: Annotated[str, Meta(max_length=1000)]
    """A PNG or an SVG, named from the book's root."""
    tolerance: Annotated[float, Meta(ge=0, le=0.1)] = 0.0
    """How far a PNG's colours or an SVG's coordinates may differ, as a share of their size."""


class ImageScene(Scene, frozen=True, kw_only=True):
    """A scene of a picture file."""

    table = "image"

    image: Image
    """A picture that another tool makes, in place of a tiling and automata."""
