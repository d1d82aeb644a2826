"""Contours, read by integrals along them.

Where a level passes through a grid point, noise changes how many vertices a contour has and where
it starts, though not what it looks like. An integral along the contour is blind to both.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.path import Path

from samebits.scenes.artists import private
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.shapes import join_paths
from samebits.scenes.artists.styles import settings, text_style
from samebits.scenes.content.sketching import Part, Plotted, Scale

_NO_LENGTH = 1.2345e-7
"""A segment that is shorter than this share of the contours' extent is a repeated vertex."""
_CENTRES = np.array([(0.13, 0.29, 0.71), (0.83, 0.41, 0.19), (0.37, 0.97, 0.53)])


def contour_parts(place: str, contours: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the levels of a ContourSet, the course of each, and its labels."""
    yield f"{place}, levels", Plotted(contours.levels, Scale())
    labels = sorted(
        {(text.get_text(), text_style(text, is_placed=False)) for text in contours.labelTexts}
    )
    hatches = list(contours.hatches) if any(contours.hatches) else None
    yield f"{place}, kind", settings(filled=contours.filled, hatches=hatches, labels=labels or None)
    if hasattr(contours, "do_3d_projection"):
        outlines = [_outline_3d(*each) for each in private.contours_3d(contours)]
    else:
        paths = private.uncut_contours(contours) if labels else contours.get_paths()
        outlines = [join_paths([path]) for path in paths]
    segments = [
        np.stack([vertices[:-1], vertices[1:]], axis=1)[codes[1:] != Path.MOVETO]
        for vertices, codes in outlines
    ]
    if not sum(map(len, segments)):
        return
    every = np.concatenate(segments)
    extent = np.ptp(every, axis=(0, 1))
    is_long = (abs(every[:, 1] - every[:, 0]) > _NO_LENGTH * extent).any(axis=1)
    every = every[is_long] if is_long.any() else every
    low, high = every.min(axis=(0, 1)), every.max(axis=(0, 1))
    if len(low) == 3:
        yield from where.points_3d(f"{place}, extent", np.array([low, high]).T)
    else:
        yield from where.points(f"{place}, extent", [low, high], contours.get_transform())
    span = np.where(high - low > _NO_LENGTH**2 * abs(high), high - low, 1)
    integrals = np.array([_integrals((each - low) / span) for each in segments])
    yield f"{place}, course as a share of the extent", Plotted(integrals, Scale(span=1))


def _outline_3d(vertices: Any, codes: Any) -> tuple[Any, Any]:
    vertices = np.reshape(vertices, (-1, 3))
    return vertices, np.full(len(vertices), Path.LINETO) if codes is None else codes


def _integrals(segments: Any) -> Any:
    """Integrate a smooth bump at each centre along segments of shape (n, 2, dimensions)."""
    middles, steps = segments.mean(axis=1), segments[:, 1] - segments[:, 0]
    offsets = middles - _CENTRES[:, None, : segments.shape[2]]
    heights = 1 / (1 + 4 * (offsets * offsets).sum(axis=2))
    return (heights[:, :, None] * steps).sum(axis=1).ravel()
