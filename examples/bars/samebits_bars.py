"""A source of figures for samebits: a bar for each count in a text file."""

from pathlib import Path

import numpy as np

from samebits import InputError
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.renderers import PixelRenderer
from samebits.scenes.context import Context
from samebits.scenes.key_types import Table
from samebits.scenes.keys import Scene
from samebits.scenes.results import Result
from samebits.scenes.source import Source


class Bars(Table, frozen=True):
    """A bar chart."""

    file: str
    """A file of counts, one on each line, named from the book's root."""


class BarsScene(Scene, frozen=True, kw_only=True):
    table = "bars"

    bars: Bars
    """A bar chart, in place of automata."""


class BarsSource(Source[BarsScene]):
    scene_type = BarsScene

    def inputs(self, scene: BarsScene) -> list[str]:
        return [scene.bars.file]

    def run(self, scene: BarsScene, context: Context) -> Result:
        words = Path(scene.bars.file).read_text("utf-8-sig").split()
        if not words or not all(map(str.isdecimal, words)):
            raise InputError(f"{scene.bars.file}: give one whole number on each line")
        counts = [int(word) for word in words]
        return Result.of({"total": sum(counts)}, data=counts)

    def draw(self, scene: BarsScene, result: Result) -> PixelRenderer:
        palette, width = resolve_palette(scene.figure), scene.figure.width or 480
        counts, height = result.data, (width + 1) // 2
        pixels = np.full((height, width, 3), list(palette.background.to_bytes(3)), np.uint8)
        for i, count in enumerate(counts):
            left, right = i * width // len(counts), (i + 1) * width // len(counts)
            top = height - height * count // max(*counts, 1)
            pixels[top:, left + 2 : right - 2] = list(palette.inks[0].to_bytes(3))
        return PixelRenderer(pixels)
