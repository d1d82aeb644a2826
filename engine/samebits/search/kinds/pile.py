"""A pile on one cell: for each binary digit of its grains, double it, add the digit and settle.

A step may end in the middle of an avalanche, since the order of topplings changes nothing (Dhar).
"""

import zlib

import msgspec
import numpy as np

from samebits.automata.kernels.cpu.sandpile import stabilisation
from samebits.search.interface import Search, Step
from samebits.search.records import Find, record
from samebits.search.rule_space import RuleSpace
from samebits.search.settings import Pile


class _Window(msgspec.Struct):
    shape: tuple[int, int, int]
    heights: bytes
    at_rest: bool


class Piling(Search):
    noun = "digits"
    settings: Pile

    def __init__(self, settings: Pile) -> None:
        self._habitat = habitat = RuleSpace.of(settings.tiling, "Sandpile", settings.neighbours)
        self.settings, self.uses = habitat.spelled(settings), habitat.uses
        self._grid, self.items = habitat.endless, settings.grains.bit_length()

    def step(self, items: range, checkpoint: bytes) -> Step:
        grid, kind, grains = self._grid, self._habitat.kind, self.settings.grains
        heights, at_rest = np.zeros((1, grid.shape[1], 1), np.uint8), True
        if checkpoint:
            window = msgspec.msgpack.decode(checkpoint, type=_Window)
            heights = np.frombuffer(zlib.decompress(window.heights), np.uint8).reshape(window.shape)
            at_rest = window.at_rest
        if at_rest:
            heights = stabilisation.double_window(
                heights, 0, int(f"{grains:b}"[items.start]), grid, kind
            )
        heights, at_rest = stabilisation.topple_window(heights, grid, kind)
        if (done := items.start + at_rest) < self.items:
            window = _Window(heights.shape, zlib.compress(heights.tobytes(), 1), at_rest)
            return Step([], done, msgspec.msgpack.encode(window))
        counts = np.bincount(heights.ravel())[1:].tolist()
        facts = {"population": sum(counts), "counts": counts}
        scene = self._habitat.scene({"boundary": "open"}, {"pile": grains}, **facts)
        return Step([Find(record("pile", f"{grains} grains", scene, **facts), 1, 0)], done)


SEARCH = Piling
