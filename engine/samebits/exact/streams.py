"""SplitMix64 (Steele, Lea and Flood, 2014), in streams that are told apart by name."""

import hashlib
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from samebits.base.arrays import Bytes, Words32
from samebits.base.jit import inline, kernel


@inline
def draw(key: int, index: int) -> np.uint64:
    """Output number `index`, from 0, of SplitMix64 started in state `key`."""
    # The ufuncs wrap round in silence, where numpy's scalar operators would warn.
    steps = np.add(np.uint64(index), np.uint64(1))
    z = np.add(np.uint64(key), np.multiply(steps, np.uint64(0x9E3779B97F4A7C15)))
    z = np.multiply(z ^ (z >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    z = np.multiply(z ^ (z >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return np.uint64(z ^ (z >> np.uint64(31)))


@kernel
def _flip(key: int, limit: int, out: Bytes) -> None:
    for i in range(out.size):
        out[i] = draw(key, i) >> np.uint64(11) < np.uint64(limit)


def threshold(chance: float, bits: int = 53) -> int:
    """What so many bits of a draw must be below."""
    return int(Fraction(chance) * 2**bits)


@kernel
def _choose(key: int, count: int, out: Words32) -> None:
    for i in range(out.size):
        out[i] = choice(key, i, count)


@inline
def choice(key: int, index: int, count: int) -> int:
    """A number below `count`, from the top 32 bits of a draw."""
    return int(np.int64((draw(key, index) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


@dataclass(frozen=True)
class Stream:
    """A sequence of draws that can be read in any order."""

    key: int

    @classmethod
    def named(cls, seed: int, name: str) -> "Stream":
        """The stream keyed by the first 8 bytes, little-endian, of SHA-256 of "seed:name"."""
        return cls(int.from_bytes(hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8], "little"))

    def draw(self, index: int) -> int:
        """The 64 bits at `index`."""
        return int(draw(self.key, index))

    def flips(self, count: int, chance: float) -> Bytes:
        """For the first `count` draws, 1 where the top 53 bits are below `chance` times 2^53."""
        out = np.empty(count, np.uint8)
        _flip(self.signed, threshold(chance), out)
        return out

    def choices(self, count: int, below: int) -> Words32:
        """For the first `count` draws, the top 32 bits times `below`, over 2^32."""
        out = np.empty(count, np.uint32)
        _choose(self.signed, below, out)
        return out

    def branch(self, index: int) -> "Stream":
        """The stream keyed by a draw of this one. Indices below 0 count back from 2^64."""
        return Stream(self.draw(index % (1 << 64)))

    @property
    def signed(self) -> int:
        """The key as kernels take it: one type for every key, so that there is one compile."""
        return self.key - (self.key >> 63 << 64)
