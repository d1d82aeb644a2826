"""Converting frames to indexed colour exactly. Pillow's quantisers may alter colours.

The colours seen so far are kept in a hash table with linear probing, as two parallel arrays:

    colours   | RGBA | 0 (empty) | RGBA | ...
    indices   |  1   |           |  0   | ...     each colour's position in the palette
"""

import numpy as np

from samebits.base.arrays import Bytes, UInts32
from samebits.base.jit import kernel

_MAX_COLOURS, _SLOT_BITS = 256, 12
_HASH_MULTIPLIER = 2654435761
"""Knuth's multiplicative hash: a prime near 2^32 divided by the golden ratio."""


@kernel
def _index(pixels: UInts32, out: Bytes, colours: UInts32, indices: Bytes, count: int) -> int:
    """Write each pixel's index to `out`. Return the new number of colours, or -1 if too many."""
    for i in range(pixels.size):
        slot = np.uint32(pixels[i] * np.uint32(_HASH_MULTIPLIER)) >> np.uint32(32 - _SLOT_BITS)
        while colours[slot] != pixels[i]:
            if colours[slot]:  # an opaque colour is never 0
                slot = (slot + np.uint32(1)) & np.uint32(colours.size - 1)
            elif count == _MAX_COLOURS:
                return -1
            else:
                colours[slot], indices[slot] = pixels[i], count
                count += 1
        out[i] = indices[slot]
    return count


def index_colours(frames: list[Bytes]) -> tuple[list[Bytes], bytes] | None:
    """Convert opaque RGBA frames to arrays of indices, of shape (height, width), and a palette.

    The palette has three bytes for each colour. Returns None if there are more than 256 colours.
    """
    colours, indices = np.zeros(1 << _SLOT_BITS, np.uint32), np.zeros(1 << _SLOT_BITS, np.uint8)
    images, count = [], 0
    for frame in frames:
        images.append(np.empty(frame.shape[:2], np.uint8))
        count = _index(frame.view(np.uint32).ravel(), images[-1].ravel(), colours, indices, count)
        if count < 0:
            return None
    palette = np.empty(count, np.uint32)
    palette[indices[colours != 0]] = colours[colours != 0]
    return images, palette.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
