"""The source for pictures that another tool has made."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from msgspec.structs import replace

from samebits.base import installation
from samebits.base.errors import InputError, error_context
from samebits.base.layout import SCENES
from samebits.images.keys import ENDINGS, ImageScene
from samebits.scenes.context import Code, Context
from samebits.scenes.formats import PICTURES, STILLS, kind_of
from samebits.scenes.key_types import plain
from samebits.scenes.reading.declared_inputs import is_inside_book, normalise_path
from samebits.scenes.results import Result
from samebits.scenes.source import Source, Writer
from samebits.scenes.tolerances import Tolerances
from samebits.scenes.world import World
lazy from samebits.drawing.renderers import FigureRenderer
lazy from samebits.images import reading
lazy from samebits.scenes.figures.stored_pictures import write_stored

_FIGURE_KEYS = ("alt", "caption", "credit", "width", "formats", "print", "svg")


class ImageSource(Source[ImageScene]):
    """Scenes with an [image] table. `Source` documents each method."""

    scene_type = ImageScene

    def normalise(self, scene: ImageScene, folder: Path | None) -> ImageScene:
        """Check the keys, without looking at the file, which a rule may have yet to make."""
        if strays := [key for key in plain(scene.figure) if key not in _FIGURE_KEYS]:
            raise InputError(
                f"figure.{strays[0]} is not for an image, which another tool draws. "
                f"Valid: {', '.join(_FIGURE_KEYS)}"
            )
        with error_context("image.file"):
            file = normalise_path(scene.image.file, "results/map.png")
            if not file.lower().endswith(ENDINGS) or not is_inside_book(file):
                raise InputError(f"give a .png or .svg file inside the book, not {file!r}")
        if "pdf" in scene.figure.formats and kind_of(Path(file)) == "svg":
            raise InputError(
                "figure.formats: samebits does not convert an SVG to PDF. Have the tool make a "
                "PNG, or take figures/ID.svg as the input of a rule that converts it"
            )
        return super().normalise(replace(scene, image=replace(scene.image, file=file)), folder)

    def style_keys(self, scene: ImageScene) -> Sequence[str]:
        """Those that it may have. An SVG is not converted, so it takes no formats."""
        is_svg = scene.image.file.strip().lower().endswith(".svg")
        return [key for key in _FIGURE_KEYS if not (is_svg and key == "formats")]

    def named_file(self, key: str, text: str, folder: Path) -> Path | None:
        """The picture."""
        return Path(text) if key == "file" and text.lower().endswith(ENDINGS) else None

    def code_names(self, scene: ImageScene) -> Sequence[str]:
        """The picture's file, so that `read_code` can tell the run where the book is."""
        return [scene.image.file]

    def read_code(self, name: str, root: Path, with_data: bool) -> Code:
        """Where the picture lies. Its bytes are left to the trace, as those of any input are."""
        top, _, figure = name.rpartition(".")[0].partition("/")
        if top == "figures" and (root / SCENES / f"{figure}.toml").exists():
            raise InputError(
                f"image.file: the build publishes the scene {figure} as {name}. "
                "Make the picture in another folder, or rename that scene"
            )
        folder = os.path.realpath(root)
        return Code(name, name, folder, {}, None, "", (str(Path(folder, name)),))

    def inputs(self, scene: ImageScene) -> Sequence[str]:
        """The picture."""
        return [scene.image.file]

    def code_key(self, drawing: bool) -> str:
        """The run writes the published file, so it always uses the code that draws."""
        return installation.code_key(("images/", "drawing/", "scenes/figures/"))

    def run_keys(self, scene: ImageScene) -> ImageScene:
        """The published file carries the figure's keys, so they belong to the run."""
        return scene.without_metadata()

    def tolerances(self, scene: ImageScene, context: Context) -> Tolerances:
        """An image has no measures, and its content has its tolerance with it."""
        return {}

    def run(self, scene: ImageScene, context: Context) -> Result:
        """Read the picture."""
        with error_context(file := scene.image.file):
            return reading.read_image(scene, Path(context.codes[file].folder, file))

    def draw(self, scene: ImageScene, result: Result) -> FigureRenderer:
        """The picture."""
        return reading.ImageRenderer(scene, result)

    def writers(self) -> Mapping[str, Writer]:
        """The picture is copied, as encoding it again would lose transparency and depth."""
        return {kind: partial(self._write_picture, kind) for kind in PICTURES}

    def with_formats(self, scene: ImageScene, kinds: Collection[str]) -> ImageScene:
        """The run writes the files, so it must know of a PDF or an SVG of a PNG."""
        is_png = kind_of(Path(scene.image.file)) == "png"
        return scene.with_formats({"pdf", "svg"} & {*kinds}) if is_png else scene

    def check_writable(self, world: Any, kind: str) -> None:
        """Refuse an animation, and any other format for an SVG."""
        own = kind_of(Path(world.scene.image.file))
        if kind in PICTURES and kind not in (valid := STILLS if own == "png" else [own]):
            endings = " or ".join(f".{each}" for each in valid)
            raise InputError(f"this [image] is not converted to .{kind}: save it as {endings}")

    def _write_picture(self, kind: str, world: World[ImageScene], file: BinaryIO) -> None:
        self.check_writable(world, kind)
        write_stored(kind, world, file)
