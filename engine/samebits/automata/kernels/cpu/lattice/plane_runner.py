"""Stepping a field in planes: how the work is cut up, and who does it."""

from typing import Any, NamedTuple

import numpy as np

from samebits.automata.kernels.cpu.lattice.layout import Layout
from samebits.automata.kernels.cpu.lattice.packing import pack, unpack, unpack_ages
from samebits.automata.kernels.cpu.lattice.temporal_blocking import Work, step_bands
from samebits.automata.kernels.cpu.thread_team import NO_SHARE, Share, in_step
from samebits.automata.kernels.programs import MAX_AGE
from samebits.base.arrays import Bytes

BAND_BYTES = 96 << 10
"""Two bands and their ages fit the second-level cache of current processors."""
DEPTHS = (24, 12, 6, 4, 2, 1)
"""The steps of a pass. A row sleeps if the periods of all that is near it divide that."""
BYTES_FOR_A_THREAD = 4 << 20
"""A thread must step this many bytes in a run, or starting it costs more than it saves."""
_MEETINGS = 64
"""And this part of them between meetings."""


class Coding(NamedTuple):
    """How states lie in planes."""

    bits: int = 0
    """The planes of bits, or 0 for one plane of bytes."""
    flagged: bool = False
    """Whether another plane says which cells have not changed."""
    flipped: int = 0
    """The bits that are stored inverted."""


class Planes:
    def __init__(
        self, layout: Layout, rule: Any, coding: Coding, cycle: int, effort: int = 1
    ) -> None:
        """After `cycle` steps the rule does the same again. It is 0 if it never does."""
        self.layout, self._rule, self._cycle, self._effort = layout, rule, cycle, effort
        self._packed, self._own = coding.bits > 0, max(coding.bits, 1)
        self._flagged, self._flipped = coding.flagged, coding.flipped
        self._buffers: dict[str, Bytes] = {}

    def plan(self, steps: int, threads: int) -> tuple[int, int, int]:
        """The threads worth using, the rows in a band and the steps in a pass."""
        layout = self.layout
        row = layout.tiles * layout.pitch * (self._own + self._flagged)
        tallest = max(BAND_BYTES // row, 32 * layout.reach)
        while True:
            share = -(-layout.height // threads)
            band = -(-share // -(-share // tallest))
            # The rows stepped around a band then add an eighth to its work, at most.
            depth = next(own for own in DEPTHS if own <= max(band // (8 * layout.reach), 1))
            work = share * row * self._effort * min(steps, _MEETINGS * depth)
            if threads == 1 or work >= BYTES_FOR_A_THREAD:
                return min(threads, layout.height), band, max(min(depth, steps), 1)
            threads -= 1 + threads // 8

    def run(
        self, cells: Bytes, ages: Bytes | None, clock: tuple[int, int], steps: int, threads: int
    ) -> None:
        layout, mask, count = self.layout, 1 if self._packed else 0xFF, self._own + self._flagged
        threads, band, depth = self.plan(steps, threads)
        aged = 0 if ages is None else min(steps, MAX_AGE)
        planes = self._buffer("planes", layout.height, 2, count)
        noted = 2 * aged.bit_length() - 1 if self._packed and aged else 1
        notes = self._buffer("ages", layout.height, 1, noted)[0]
        scratch = self._buffer("scratch", band + 2 * depth * layout.reach, 3 * threads, count)
        sleeps = self._cycle and depth % self._cycle == 0
        changed = np.full((2, layout.height if sleeps else 0), -1)
        work = Work(
            self._packed, self._rule, clock, planes, notes, steps, aged, depth, band, changed
        )
        passes = -(-steps // depth)

        def begin(share: Share) -> None:
            rows = share.first, share.last
            self._flip(cells, rows)
            pack(layout, cells, planes[0, : self._own], mask, rows)
            if ages is not None and self._packed:
                start, stop = (layout.margin + y * layout.tiles * layout.pitch for y in rows)
                # Until it is seen to end, a run has lasted all the generations that count.
                for b in range(aged.bit_length()):
                    notes[2 * b, start:stop] = 0xFF * (aged >> b & 1)
                notes[1::2, start:stop] = 0xFF
            elif ages is not None:
                pack(layout, ages, notes, mask, rows)

        def passing(share: Share) -> int:
            return step_bands(layout, work, scratch[3 * share.thread :], share)

        def finish(share: Share) -> None:
            rows = share.first, share.last
            unpack(layout, cells, planes[passes & 1, : self._own], mask, rows)
            self._flip(cells, rows)
            if ages is not None and self._packed:
                counted = aged, int(self._flagged), scratch[3 * share.thread, 0, : layout.span]
                unpack_ages(layout, (cells, ages), notes, counted, rows)
            elif ages is not None:
                unpack(layout, ages, notes, mask, rows)

        in_step(passing, passes, threads, layout.height, (begin, finish))

    def _flip(self, cells: Bytes, rows: tuple[int, int]) -> None:
        if self._flipped:
            cells.reshape(self.layout.height, -1)[slice(*rows)] ^= self._flipped

    def compile(self) -> None:
        """Load the machine code, by running each kernel over no rows."""
        planes, none, cells = (
            self.layout.buffer(1, 2).reshape(2, 1, -1),
            (0, 0),
            np.zeros(0, np.uint8),
        )
        work = Work(
            self._packed,
            self._rule,
            none,
            planes,
            planes[0],
            0,
            0,
            1,
            1,
            np.zeros((2, 0), np.int64),
        )
        step_bands(self.layout, work, planes, NO_SHARE)
        pack(self.layout, cells, planes[0], 1, none)
        unpack(self.layout, cells, planes[0], 1, none)
        if self._packed:
            unpack_ages(self.layout, (cells, cells), planes[0], (0, 0, cells), none)

    def _buffer(self, name: str, rows: int, sets: int, planes: int) -> Bytes:
        """Sets of planes that are kept for the next run, which spares it the page faults."""
        kept, size = self._buffers.get(name), self.layout.plane_bytes(rows)
        if kept is None or len(kept) < sets * planes or kept.shape[1] < size:
            kept = self._buffers[name] = self.layout.buffer(rows, sets * planes)
        return kept[: sets * planes].reshape(sets, planes, -1)
