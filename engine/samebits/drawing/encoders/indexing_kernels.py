"""Pixels as indices into their exact colours. Pillow's quantisers may alter colours."""

import numpy as np

from samebits.base.arrays import Bytes, Words32
from samebits.base.jit import kernel

_SLOT_BITS = 12


@kernel
def _index(pixels: Words32, out: Bytes, colours: Words32, numbers: Bytes, count: int) -> int:
    """`colours` and `numbers` are a hash table. Gives the count of colours, or -1 past 256."""
    for i in range(pixels.size):
        slot = np.uint32(pixels[i] * np.uint32(2654435761)) >> np.uint32(32 - _SLOT_BITS)
        while colours[slot] != pixels[i]:
            if colours[slot]:  # an opaque colour is never 0
                slot = (slot + np.uint32(1)) & np.uint32(colours.size - 1)
            elif count == 256:
                return -1
            else:
                colours[slot], numbers[slot] = pixels[i], count
                count += 1
        out[i] = numbers[slot]
    return count


def indexed(frames: list[Bytes]) -> tuple[list[Bytes], bytes] | None:
    """Opaque RGBA frames as indices and one RGB palette, if 256 colours are enough."""
    colours, numbers = np.zeros(1 << _SLOT_BITS, np.uint32), np.zeros(1 << _SLOT_BITS, np.uint8)
    images, count = [], 0
    for frame in frames:
        images.append(np.empty(frame.shape[:2], np.uint8))
        count = _index(frame.view(np.uint32).ravel(), images[-1].ravel(), colours, numbers, count)
        if count < 0:
            return None
    palette = np.empty(count, np.uint32)
    palette[numbers[colours != 0]] = colours[colours != 0]
    return images, palette.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
