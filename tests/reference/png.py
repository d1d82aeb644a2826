"""A PNG writer for every colour type and depth, straight from the specification."""

import struct
import zlib

import numpy as np

ADAM7 = (
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
)
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def row_bytes(row, depth):
    """A row under the filter Sub, which depends on the number of bytes in a pixel."""
    bits = "".join(f"{int(sample):0{depth}b}" for sample in row.flat)
    data = [int(bits[i : i + 8].ljust(8, "0"), 2) for i in range(0, len(bits), 8)]
    before = [0] * max(row.shape[1] * depth // 8, 1) + data
    return bytes([1, *((byte - left) % 256 for byte, left in zip(data, before, strict=False))])


def encode(samples, kind, depth=8, interlaced=False, level=6, **chunks):
    """The file for samples of shape (height, width, channels), with further chunks by name."""
    samples = np.atleast_3d(samples)
    passes = [samples[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [samples]
    rows = zlib.compress(b"".join(row_bytes(r, depth) for p in passes if p.size for r in p), level)
    header = struct.pack(">IIBBxxB", samples.shape[1], samples.shape[0], depth, kind, interlaced)
    extra = [(name.encode(), body) for name, body in chunks.items()]
    every = (b"IHDR", header), *extra, (b"IDAT", rows[:9]), (b"IDAT", rows[9:]), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in every)
