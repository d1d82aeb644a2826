"""The 64-bit FNV-1a hash (Fowler, Noll and Vo). It is not cryptographic."""

import numpy as np

from samebits.base.arrays import Bytes, Integers
from samebits.base.jit import inline, kernel

BASIS = 0xCBF29CE484222325
PRIME = 0x100000001B3


@inline
def fold(state: np.uint64, data: Bytes) -> np.uint64:
    """Continue a hash from `state` over `data`. This is for numba code; Python calls `fnv1a`."""
    for i in range(data.size):
        state = np.multiply(state ^ np.uint64(data[i]), np.uint64(PRIME))
    return state


@kernel
def _fold(state: np.uint64, data: Bytes) -> np.uint64:
    return fold(state, data)


def little_endian(integers: Integers) -> Bytes:
    """Return an integer array's bytes, flat and little-endian on every processor."""
    return integers.astype(integers.dtype.newbyteorder("<"), copy=False).ravel().view(np.uint8)


def fnv1a(*parts: bytes | Bytes) -> int:
    """Return the hash of the parts, concatenated."""
    state = BASIS
    for part in parts:
        view = np.frombuffer(part, np.uint8)
        view.flags.writeable = False  # one type for bytes and arrays, so one compile
        state = int(_fold(np.uint64(state), view))
    return state
