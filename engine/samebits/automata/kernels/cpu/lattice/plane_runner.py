"""Running a local rule on planes: choosing threads and bands, packing, stepping and unpacking.

`temporal_blocking` does the stepping. This module holds its three buffers, each a stack of the
planes that `layout` describes:

    grids     (2, planes, bytes)              the whole grid; a turn reads one and writes the other
    ages      (1 or more, bytes)              a byte for each cell, or bit-sliced counters if packed
    scratch   (3 * threads, planes, bytes)    for each thread: a band, its next step, and spare
"""

from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.lattice.layout import Layout
from samebits.automata.kernels.cpu.lattice.packing import pack, unpack, unpack_ages
from samebits.automata.kernels.cpu.lattice.temporal_blocking import SCRATCH_SETS, Work, step_bands
from samebits.automata.kernels.cpu.local.row_arguments import Clock
from samebits.automata.kernels.cpu.runner import Ages
from samebits.automata.kernels.cpu.thread_team import NO_SHARE, Share, run_in_lockstep
from samebits.automata.kernels.programs import MAX_AGE
from samebits.base.arrays import Bytes

BAND_BYTES = 96 << 10
"""The size of a band. Two bands and their ages fit the second-level cache of current processors."""
DEPTHS = (24, 12, 6, 4, 2, 1)
"""The choices of steps in a turn. Oscillators whose periods divide the depth are skipped, so each
choice has many divisors."""
MIN_BYTES_PER_THREAD = 4 << 20
"""A thread must step this many bytes in a run, or starting it costs more than it saves."""
_REPAYING_TURNS = 64
"""A thread must do that much work within this many turns, or the barriers cost too much."""
_MIN_BAND_REACHES = 32
"""However wide the rows, a band may be this many times as tall as the rule's reach."""
_BAND_PER_HALO = 8
"""A band is at least this many times as tall as its halo, whose steps are wasted work."""


class PlaneEncoding(NamedTuple):
    """How the states of cells are stored in planes."""

    bits: int = 0
    """The number of bit planes, or 0 for one plane with a byte for each cell."""
    flagged: bool = False
    """Whether one more plane flags the cells that the last step left unchanged, for ages."""
    flipped: int = 0
    """The bits of a state that are stored inverted."""


class PlaneRunner:
    """Steps one rule on one layout, and keeps its buffers from run to run.

    `rule` is what `Work.rule` takes. It repeats its behaviour every `cycle` steps, or never if that
    is 0. `effort` is the cost of a step, as a multiple of the cost for a `Counts` rule.
    """

    def __init__(
        self, layout: Layout, rule: Any, encoding: PlaneEncoding, cycle: int, effort: int = 1
    ) -> None:
        self.layout, self._rule, self._cycle, self._effort = layout, rule, cycle, effort
        self._encoding = encoding
        self._packed, self._state_planes = encoding.bits > 0, encoding.bits or 1
        self._buffers: dict[str, Bytes] = {}

    def plan(self, steps: int, threads: int) -> tuple[int, int, int]:
        """Choose how many of `threads` to use, the rows in a band, and the steps in a turn.

        The threads are reduced, by about an eighth at a time, until each has enough work.
        """
        layout = self.layout
        row_bytes = layout.tiles * layout.pitch * (self._state_planes + self._encoding.flagged)
        tallest = max(BAND_BYTES // row_bytes, _MIN_BAND_REACHES * layout.reach)
        while True:
            rows = -(-layout.height // threads)
            bands = -(-rows // tallest)
            band = -(-rows // bands)
            deepest = max(band // (_BAND_PER_HALO * layout.reach), 1)
            depth = next(choice for choice in DEPTHS if choice <= deepest)
            work = rows * row_bytes * self._effort * min(steps, _REPAYING_TURNS * depth)
            if threads == 1 or work >= MIN_BYTES_PER_THREAD:
                return min(threads, layout.height), band, max(min(depth, steps), 1)
            threads -= 1 + threads // 8

    def run(self, cells: Bytes, ages: Ages, clock: Clock, steps: int, threads: int) -> None:
        """Advance `cells` in place, and `ages` if given. Both are in cell order."""
        layout, packed, mask = self.layout, self._packed, 1 if self._packed else 0xFF
        threads, band, depth = self.plan(steps, threads)
        turns, aged = -(-steps // depth), 0 if ages is None else min(steps, MAX_AGE)
        planes = self._state_planes + self._encoding.flagged
        grids = self._buffer("grids", layout.height, 2, planes)
        age_planes = 2 * aged.bit_length() - 1 if packed and aged else 1
        counters = self._buffer("ages", layout.height, 1, age_planes)[0]
        band_and_halo = band + 2 * depth * layout.reach
        scratch = self._buffer("scratch", band_and_halo, SCRATCH_SETS * threads, planes)
        may_skip = self._cycle and depth % self._cycle == 0
        changed = np.full((2, layout.height if may_skip else 0), -1)
        work = Work(packed, self._rule, clock, grids, counters, steps, aged, depth, band, changed)

        def pack_rows(share: Share) -> None:
            """Pack the rows. Each counter starts as if its cell never changed in this run."""
            rows = share.first, share.last
            self._flip(cells, rows)
            pack(layout, cells, grids[0, : self._state_planes], mask, rows)
            if ages is not None and packed:
                start, stop = (layout.margin + y * layout.tiles * layout.pitch for y in rows)
                for bit in range(aged.bit_length()):
                    counters[2 * bit, start:stop] = 0xFF * (aged >> bit & 1)
                counters[1::2, start:stop] = 0xFF
            elif ages is not None:
                pack(layout, ages, counters, mask, rows)

        def step_rows(share: Share) -> int:
            return step_bands(layout, work, scratch[SCRATCH_SETS * share.thread :], share)

        def unpack_rows(share: Share) -> None:
            rows = share.first, share.last
            unpack(layout, cells, grids[turns & 1, : self._state_planes], mask, rows)
            self._flip(cells, rows)
            if ages is not None and packed:
                spare = scratch[SCRATCH_SETS * share.thread, 0, : layout.span]
                reading = aged, int(self._encoding.flagged), spare
                unpack_ages(layout, (cells, ages), counters, reading, rows)
            elif ages is not None:
                unpack(layout, ages, counters, mask, rows)

        run_in_lockstep(step_rows, turns, threads, layout.height, (pack_rows, unpack_rows))

    def compile(self) -> None:
        """Load the machine code, by running each kernel over no rows."""
        grids, cells = self.layout.new_planes(1, 2).reshape(2, 1, -1), np.zeros(0, np.uint8)
        no_rows, changed = (0, 0), np.zeros((2, 0), np.int64)
        work = Work(self._packed, self._rule, (0, 0), grids, grids[0], 0, 0, 1, 1, changed)
        step_bands(self.layout, work, grids, NO_SHARE)
        pack(self.layout, cells, grids[0], 1, no_rows)
        unpack(self.layout, cells, grids[0], 1, no_rows)
        if self._packed:
            unpack_ages(self.layout, (cells, cells), grids[0], (0, 0, cells), no_rows)

    def _flip(self, cells: Bytes, rows: tuple[int, int]) -> None:
        """Invert the `flipped` bits of the cells in a range of rows. A second call undoes that."""
        if self._encoding.flipped:
            cells.reshape(self.layout.height, -1)[slice(*rows)] ^= self._encoding.flipped

    def _buffer(self, name: str, rows: int, sets: int, planes: int) -> Bytes:
        """An array of shape (sets, planes, bytes). Reusing it spares the next run page faults."""
        kept, size = self._buffers.get(name), self.layout.plane_bytes(rows)
        if kept is None or len(kept) < sets * planes or kept.shape[1] < size:
            kept = self._buffers[name] = self.layout.new_planes(rows, sets * planes)
        return kept[: sets * planes].reshape(sets, planes, -1)
