"""Boxes that between them hold all that can change in some steps, and little emptiness."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from samebits.automata.kernels.unbounded.tree_statistics import Box
from samebits.base.arrays import Ints


class Piece(NamedTuple):
    """What is read, and the part of that which is right afterwards."""

    read: Box
    write: Box


def around(points: Ints, margin: int) -> Box:
    return Box(*points.min(0).tolist(), *(points.max(0) + 1).tolist()).wider(margin)


def inside(points: Ints, box: Box) -> Ints:
    return np.flatnonzero(((points >= box[:2]) & (points < box[2:])).all(1))


def cut(points: Ints, write: Box, margin: int, least: int) -> list[Piece]:
    """Halve a box for as long as that pays, if each piece costs `least` more than its area."""
    if not len(points := points[inside(points, write.wider(margin))]):
        return []
    near = around(points, margin)
    write = Box(*map(max, write[:2], near[:2]), *map(min, write[2:], near[2:]))
    whole = Piece(write if write == near else write.wider(margin), write)
    area = whole.read.width * whole.read.height
    if area <= 2 * max(least, len(points)) or max(write.width, write.height) <= 4 * margin:
        return [whole]
    axis = int(write.height > write.width)
    # A cut through a gap leaves what has settled with the same piece from one time to the next.
    places = np.unique(points[:, axis].clip(write[axis], write[axis + 2] - 1))
    middle, gaps = (
        (write[axis] + write[axis + 2]) // 2,
        np.flatnonzero(np.diff(places) > 2 * margin),
    )
    if len(gaps):
        middle = int(places[gaps[len(gaps) // 2]]) + margin + 1
    if axis:
        halves = write._replace(bottom=middle), write._replace(top=middle)
    else:
        halves = write._replace(right=middle), write._replace(left=middle)
    parts = [piece for half in halves for piece in cut(points, half, margin, least)]
    return parts if sum(p.read.width * p.read.height + least for p in parts) < area else [whole]


def apart(points: Ints, margin: int) -> Iterator[Box]:
    """Boxes that do not overlap, each with a margin around its points."""
    for axis in (0, 1):
        points = points[np.argsort(points[:, axis])]
        if len(gaps := np.flatnonzero(np.diff(points[:, axis]) > 2 * margin)):
            for group in np.split(points, gaps + 1):
                yield from apart(group, margin)
            return
    yield around(points, margin)
