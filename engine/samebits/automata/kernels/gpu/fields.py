"""Fields in a GPU's memory: that of one world, or those of a batch that steps together.

A cell takes 1, 8 or 32 bits, and each line is padded with zeros to a multiple of 32 cells:

    world 0, row 0, tile 0  | cells | padding |
    world 0, row 0, tile 1  | cells | padding |
    ...
    world 1, row 0, tile 0  | cells | padding |
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samebits.automata.kernels.gpu.device import Buffer, Gpu
from samebits.automata.tilings.domain import Domain
from samebits.base.arrays import Bytes, Cells, UInts32


@dataclass(frozen=True)
class Packing:
    """How the cells of a batch of `worlds` lie in 32-bit words, at `bits` bits each."""

    domain: Domain
    bits: int
    worlds: int

    @property
    def pitch(self) -> int:
        """The cells in a padded line."""
        return -(-self.domain.shape[2] // 32) * 32

    @property
    def lines(self) -> int:
        """The lines of all the worlds."""
        return self.worlds * self.domain.shape[0] * self.domain.shape[1]

    @property
    def words(self) -> int:
        """The size of a buffer for all the worlds."""
        return self.lines * self.pitch * self.bits // 32

    @property
    def ages(self) -> Packing:
        """The packing of the same cells' ages."""
        return replace(self, bits=8)

    def pack(self, fields: Sequence[Cells]) -> UInts32:
        """Pack a flat array of cells for each world into words."""
        width = self.domain.shape[2]
        lines = (fields[0] if len(fields) == 1 else np.concatenate(fields)).reshape(-1, width)
        if width < self.pitch:
            lines = np.pad(lines, [(0, 0), (0, self.pitch - width)])
        packed = np.packbits(lines, bitorder="little") if self.bits == 1 else lines.ravel()
        return packed.view(np.uint32)

    def unpack(self, words: UInts32) -> list[Cells]:
        """Unpack words into a flat array of cells for each world."""
        lines: Cells = words if self.bits == 32 else words.view(np.uint8)
        if self.bits == 1:
            lines = np.unpackbits(words.view(np.uint8), bitorder="little")
        worlds = lines.reshape(self.worlds, -1, self.pitch)[..., : self.domain.shape[2]]
        return [world.flatten() for world in worlds]


def bits_for(states: int) -> int:
    """Give the bits that a cell with `states` states takes on the GPU."""
    return 1 if states <= 2 else 8 if states <= 256 else 32


@dataclass
class DeviceField:
    """The buffers of a field's cells and ages."""

    gpu: Gpu
    packing: Packing
    cells: Buffer
    ages: Buffer

    def copy(self) -> DeviceField:
        """Copy both buffers within the device."""
        with self.gpu.working():
            return replace(self, cells=self.gpu.copy(self.cells), ages=self.gpu.copy(self.ages))

    def fetch(self) -> list[tuple[Cells, Bytes]]:
        """Download the cells and the ages of each world."""
        with self.gpu.working():
            cells, ages = self.gpu.read(self.cells), self.gpu.read(self.ages)
        return list(zip(self.packing.unpack(cells), self.packing.ages.unpack(ages), strict=True))
