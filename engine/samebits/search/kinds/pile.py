"""Settling a large pile of sand on one cell, by doubling.

For each binary digit of the number of grains, the settled pile is doubled, the digit is added, and
it settles again. A step may end in the middle of an avalanche, since the order of topplings does
not change the result (Dhar, 1990).
"""

import zlib

import msgspec
import numpy as np

from samebits.automata.kernels.cpu.sandpile.stabilisation import double_window, topple_window
from samebits.search.interface import Search, StepResult
from samebits.search.records import make_find
from samebits.search.settings import PileSettings


class _Checkpoint(msgspec.Struct):
    shape: tuple[int, int, int]
    heights: bytes
    """A byte for each cell of the window around the pile, compressed."""
    at_rest: bool


class PileSearch(Search[PileSettings]):
    """Each item is a binary digit of the number of grains, the highest first."""

    noun = "digits"

    def __init__(self, settings: PileSettings) -> None:
        self._grid = self.init_rule_space(settings, "Sandpile").open_grid
        self.items = settings.grains.bit_length()

    def step(self, items: range, checkpoint: bytes) -> StepResult:
        """Topple for a while, towards the end of the first of these digits."""
        grid, neighbourhood, grains = self._grid, self.space.neighbourhood, self.settings.grains
        heights, at_rest = np.zeros((1, grid.shape[1], 1), np.uint8), True
        if checkpoint:
            saved = msgspec.msgpack.decode(checkpoint, type=_Checkpoint)
            heights = np.frombuffer(zlib.decompress(saved.heights), np.uint8).reshape(saved.shape)
            at_rest = saved.at_rest
        if at_rest:
            digit = int(f"{grains:b}"[items.start])
            heights = double_window(heights, 0, digit, grid, neighbourhood)
        heights, at_rest = topple_window(heights, grid, neighbourhood)
        if (done := items.start + at_rest) < self.items:
            saved = _Checkpoint(heights.shape, zlib.compress(heights.tobytes(), 1), at_rest)
            return StepResult([], done, msgspec.msgpack.encode(saved))
        counts = np.bincount(heights.ravel())[1:].tolist()
        facts = {"population": sum(counts), "counts": counts}
        scene = self.space.scene({"boundary": "open"}, {"pile": grains}, **facts)
        return StepResult([make_find(0, "pile", f"{grains} grains", scene, **facts)], done)
