"""Fields on the device: those of one world, or of a batch that steps together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samebits.automata.kernels.gpu.device import Buffer, Gpu
from samebits.automata.tilings.domain import Land
from samebits.base.arrays import Bytes, Cells, Words32


@dataclass(frozen=True)
class Packing:
    """How cells lie in words, as common.wgsl describes."""

    land: Land
    bits: int
    worlds: int

    @property
    def pitch(self) -> int:
        return -(-self.land.shape[2] // 32) * 32

    @property
    def lines(self) -> int:
        return self.worlds * self.land.shape[0] * self.land.shape[1]

    @property
    def words(self) -> int:
        return self.lines * self.pitch * self.bits // 32

    def pack(self, fields: Sequence[Cells]) -> Words32:
        width = self.land.shape[2]
        lines = (fields[0] if len(fields) == 1 else np.concatenate(fields)).reshape(-1, width)
        if width < self.pitch:
            lines = np.pad(lines, [(0, 0), (0, self.pitch - width)])
        packed = np.packbits(lines, bitorder="little") if self.bits == 1 else lines.ravel()
        return packed.view(np.uint32)

    def unpack(self, words: Words32) -> list[Cells]:
        lines: Cells = words if self.bits == 32 else words.view(np.uint8)
        if self.bits == 1:
            lines = np.unpackbits(words.view(np.uint8), bitorder="little")
        own = lines.reshape(self.worlds, -1, self.pitch)[..., : self.land.shape[2]]
        return [world.flatten() for world in own]


def bits_for(states: int) -> int:
    return 1 if states <= 2 else 8 if states <= 256 else 32


@dataclass
class Resident:
    gpu: Gpu
    packing: Packing
    cells: Buffer
    ages: Buffer

    @classmethod
    def of(cls, gpu: Gpu, packing: Packing, fields: Sequence[tuple[Cells, Bytes]]) -> "Resident":
        cells, ages = zip(*fields, strict=True)
        as_bytes = replace(packing, bits=8)
        return cls(gpu, packing, gpu.holding(packing.pack(cells)), gpu.holding(as_bytes.pack(ages)))

    def copied(self) -> "Resident":
        with self.gpu.working():
            return replace(self, cells=self.gpu.copy(self.cells), ages=self.gpu.copy(self.ages))

    def fetch(self) -> list[tuple[Cells, Bytes]]:
        """The cells and the ages of each world."""
        with self.gpu.working():
            cells, ages = self.gpu.read(self.cells), self.gpu.read(self.ages)
        as_bytes = replace(self.packing, bits=8)
        return list(zip(self.packing.unpack(cells), as_bytes.unpack(ages), strict=True))
