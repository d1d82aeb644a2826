"""Whether some frames flash, without loading numba for those that plainly cannot."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from samebits.drawing.flashing_limits import BLOCK, SAFE_BLOCKS, SECOND_MS, UNSAFE_CHANGES
from samebits.drawing.frames import Frame
lazy from samebits.drawing import flashing_kernels


def _may_flash(frames: Sequence[Frame]) -> bool:
    """Whether, within some second of the loop, enough blocks change at all in enough frames."""
    window = SECOND_MS // min(frame.ms for frame in frames) + 1
    rows, columns = (side // BLOCK for side in frames[0].pixels.shape[:2])
    recent: deque[np.ndarray] = deque(maxlen=window)
    for i in range(len(frames) + window):
        now, before = (frames[j % len(frames)].pixels.view(np.uint32) for j in (i, i - 1))
        changed = (now != before)[: rows * BLOCK, : columns * BLOCK]
        recent.append(changed.reshape(rows, BLOCK, columns, BLOCK).any(axis=(1, 3)))
        if (np.sum(recent, axis=0) >= UNSAFE_CHANGES).sum() > SAFE_BLOCKS:
            return True
    return False


def flashes(frames: Sequence[Frame]) -> bool:
    """Whether an animation flashes when it is played in a loop."""
    if not _may_flash(frames):
        return False
    meter = flashing_kernels.FlashMeter()
    deque(meter.watch(frames), maxlen=0)
    return meter.flashes()
