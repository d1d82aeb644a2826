"""Setting the old and the new picture of a figure side by side, and finding where they differ."""

import base64
import io
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from PIL import Image

from samebits.base.arrays import Bytes
from samebits.book.pages import exhibits
from samebits.book.review.history import Kept
from samebits.drawing.encoders import reading
from samebits.drawing.encoders.raster import decode
from samebits.drawing.palettes import VERMILION

type Files = dict[str, bytes]
"""The still of one figure and any animation, by file ending."""
type Mask = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]

_THUMBNAIL_SIDE = 320
_LEAST_ZOOM_SIDE = 24
_PLACES_ACROSS = 16
"""Differences count as one place if they lie within this part of the picture's longer side."""
_MOST_PLACES = 6
_MOST_ZOOMED_SHARE = 0.01
"""A larger share of differing pixels can be seen as it is."""
_GREYS = 64
_DIFFERENCE_PALETTE = bytes(191 + i for i in range(_GREYS) for _ in "rgb") + VERMILION.to_bytes(3)


class Shown(NamedTuple):
    """A picture as a data URL. An SVG has a size of 0."""

    address: str
    width: int = 0
    height: int = 0


class Zoom(NamedTuple):
    """A small part of a picture in which pixels differ."""

    x: int
    y: int
    width: int
    height: int
    stills: dict[str, Shown]


@dataclass
class Comparison:
    """The pictures of one figure. `label` is empty unless its scene labels its figures."""

    label: str
    notes: list[str] = field(default_factory=list)
    stills: dict[str, Shown] = field(default_factory=dict)
    """By "Old", "New" and "Difference", or by "Unchanged"."""
    zooms: list[Zoom] = field(default_factory=list)
    animations: dict[str, Shown] = field(default_factory=dict)

    @property
    def is_unchanged(self) -> bool:
        """Whether the old and the new have the same pixels."""
        return "Unchanged" in self.stills


def compare_renders(old: Kept | None, new: Kept | None) -> list[Comparison]:
    """Compare the figures of two renders by their labels."""
    was, now = (_files_by_label(kept) if kept else {} for kept in (old, new))
    if len(was) == len(now) == 1:  # a scene's only figure is the same one, whatever its label
        was = dict(zip(now, was.values(), strict=True))
    comparisons = [_compare(label, was.get(label, {}), now.get(label, {})) for label in now | was]
    for each in comparisons:
        if old and new and (each.label in was) != (each.label in now):
            each.notes.append("it is gone" if each.label in was else "it is new")
    return comparisons


def _files_by_label(kept: Kept) -> dict[str, Files]:
    found = {}
    for figure in exhibits.figures_of(kept.render):
        keys = {ending: figure.file(ending) for ending in (figure.still(kept.render), "webp")}
        found[figure.name] = {k: kept.files[key] for k, key in keys.items() if key in kept.files}
    return found


def _compare(label: str, old: Files, new: Files) -> Comparison:
    """Show the first frames that differ, or else the stills, with their difference."""
    comparison = Comparison(label)
    given = {name: files for name, files in (("Old", old), ("New", new)) if files}
    if len(given) < 2 or "svg" in (*old, *new):
        comparison.stills = {name: _still(files) for name, files in given.items()}
        if "svg" in old and "svg" in new and _svg_hash(old) == _svg_hash(new):
            comparison.stills = {"Unchanged": comparison.stills["New"]}
    else:
        _compare_pixels(comparison, old, new)
    if not comparison.is_unchanged:
        moving = {name: files["webp"] for name, files in given.items() if "webp" in files}
        comparison.animations = {name: Shown(_url(data, "webp")) for name, data in moving.items()}
    return comparison


def _svg_hash(files: Files) -> str | None:
    return reading.hashes("svg", files["svg"])[0]


def _pixels(files: Files) -> Bytes:
    return next(decode(next(iter(files.values())))).pixels


def _still(files: Files) -> Shown:
    if "svg" in files:
        return Shown(_url(files["svg"], "svg+xml"))
    return _png(Image.fromarray(_pixels(files)))


def _first_differing_frames(old: bytes, new: bytes) -> tuple[Bytes, Bytes, str] | None:
    """Two frames and a note on them. The shorter animation stays on its last frame."""
    timing = ""
    for index, (old_frame, new_frame) in enumerate(zip_longest(decode(old), decode(new))):
        if old_frame:
            was = old_frame
        if new_frame:
            now = new_frame
        if not np.array_equal(was.pixels, now.pixels):
            return was.pixels, now.pixels, f" in frame {index}, the first that differs"
        if not timing and was.ms != now.ms:
            timing = f", but frame {index} lasted {was.ms} ms and lasts {now.ms} ms"
    return (was.pixels, now.pixels, timing) if timing else None


def _compare_pixels(comparison: Comparison, old_files: Files, new_files: Files) -> None:
    """Add the two pictures and their difference. The smaller is padded, at its right and below."""
    old, new, where = _pixels(old_files), _pixels(new_files), ""
    if ("webp" in old_files) != ("webp" in new_files):
        where = f", and it is {'no longer' if 'webp' in old_files else 'now'} an animation"
    elif "webp" in old_files and old_files["webp"] != new_files["webp"]:
        found = _first_differing_frames(old_files["webp"], new_files["webp"])
        if found and (not np.array_equal(*found[:2]) or np.array_equal(old, new)):
            old, new, where = found
    if not where and np.array_equal(old, new):
        (thumbnail := Image.fromarray(new)).thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
        comparison.stills = {"Unchanged": _png(thumbnail.quantize())}
        return
    shape = np.maximum(old.shape, new.shape)
    a, b = (np.pad(each, [(0, extra) for extra in shape - each.shape]) for each in (old, new))
    differs = np.any(a != b, axis=2)
    pale = np.where(b[..., 3] == 0, _GREYS - 1, b[..., 1] // 4)
    marked = Image.fromarray(np.where(differs, _GREYS, pale).astype(np.uint8))
    marked.putpalette(_DIFFERENCE_PALETTE)
    images = {"Old": Image.fromarray(old), "New": Image.fromarray(new), "Difference": marked}
    comparison.stills = {name: _png(image) for name, image in images.items()}
    count = int(np.count_nonzero(differs))
    if old.shape != new.shape:
        sizes = ("{} by {}".format(*images[name].size) for name in ("Old", "New"))
        comparison.notes.append("it was {} pixels, and is {}".format(*sizes))
    elif 0 < count <= _MOST_ZOOMED_SHARE * differs.size:
        _add_zooms(comparison, differs, images)
    comparison.notes.insert(0, f"{count:,} of {differs.size:,} pixels differ{where}")


def _add_zooms(comparison: Comparison, differs: Mask, images: dict[str, Image.Image]) -> None:
    """Cut out the first few places where pixels differ, from the top, with a margin around each."""
    height, width = differs.shape
    reach = max(_LEAST_ZOOM_SIDE, max(height, width) // _PLACES_ACROSS)
    ys, xs = np.nonzero(differs)
    while len(ys) and len(comparison.zooms) < _MOST_PLACES:
        near = (ys < ys[0] + reach) & (abs(xs - xs[0]) < reach)
        side = max(_LEAST_ZOOM_SIDE, 2 * int(max(np.ptp(xs[near]), np.ptp(ys[near]))) + 2)
        across, down = min(side, width), min(side, height)
        x = int(np.clip((xs[near].min() + xs[near].max() + 1 - across) // 2, 0, width - across))
        y = int(np.clip((ys[near].min() + ys[near].max() + 1 - down) // 2, 0, height - down))
        box = x, y, x + across, y + down
        stills = {name: _png(image.crop(box)) for name, image in images.items()}
        comparison.zooms.append(Zoom(x, y, across, down, stills))
        outside = (xs < x) | (xs >= box[2]) | (ys < y) | (ys >= box[3])
        ys, xs = ys[outside], xs[outside]
    if len(ys):
        comparison.notes.append(f"only the first {_MOST_PLACES} places are marked")


def _png(image: Image.Image) -> Shown:
    file = io.BytesIO()
    image.save(file, "PNG")
    return Shown(_url(file.getvalue(), "png"), *image.size)


def _url(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
