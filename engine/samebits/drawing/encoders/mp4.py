"""Encoding frames as H.264 video in an MP4 file, in the form that browsers and slides can play."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
lazy import imageio.v3 as iio
lazy from imageio.plugins.pyav import PyAVPlugin

from samebits.base.errors import InputError
from samebits.base.extras import require_video
from samebits.drawing.encoders import mp4_boxes
from samebits.drawing.encoders.raster import Describe, Picture
from samebits.drawing.frames import Frame, Timeline

MAX_SIDE = 4096
"""The most that hardware decoders are sure to take."""
_CONVERSION = "out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd+bitexact"
_OPTIONS = {
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",  # sRGB, so that the video has the colours of the page around it
    "color_range": "tv",
    "preset": "veryfast",
    "qp": "16",  # constant: looking ahead to share out bits would hold many frames in memory
    "threads": "1",  # x264's output depends on their number
    "x264-params": "no-deblock=1:psy=0:bframes=0",  # cells' edges are no artefacts to smooth
}


def check_size(width: int, height: int) -> None:
    """Refuse a video that is too large to play, or that cannot be encoded here."""
    require_video()
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"figure: an MP4 has at most {MAX_SIDE:,} pixels a side, not {width} by {height}. "
            "Give a smaller width"
        )


def encode(frames: Iterable[Frame], describe: Describe) -> Picture:
    """Encode frames that all last equally long. Its hash is that of the frames before encoding.

    An odd width or height is made even by repeating the last column or row.
    """
    file, rest = io.BytesIO(), iter(frames)
    if not (first := next(rest)).ms:
        raise InputError("this figure is a still: write it as PNG, SVG or PDF")
    height, width = first.pixels.shape[:2]
    check_size(width, height)
    padding = (0, height % 2), (0, width % 2), (0, 0)
    with iio.imopen(file, "w", extension=".mp4", plugin=PyAVPlugin, options=_OPTIONS) as video:
        video.init_video_stream("libx264", fps=1000 / first.ms, pixel_format="yuv420p")
        scale = f"w={width + width % 2}:h={height + height % 2}:{_CONVERSION}"
        video.set_video_filter([("scale", scale), ("setsar", "1"), ("format", "yuv420p")])

        def written() -> Iterator[Frame]:
            for frame in chain([first], rest):
                video.write_frame(np.pad(frame.pixels, padding, "edge"), pixel_format="rgba")
                yield frame

        shown = (timeline := Timeline(written())).hash()
    text = describe(shown, mp4_boxes.video_hash(file.getvalue()))
    data = mp4_boxes.with_tags(file.getvalue(), {mp4_boxes.COMMENT: text})
    return Picture(data, shown, timeline.pixels_hash())
