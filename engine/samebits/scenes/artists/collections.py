"""Collections: scatter plots, sets of lines and polygons, meshes, arrows and contours."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import collections, colors, contour, quiver, transforms
from mpl_toolkits.mplot3d import art3d  # type: ignore[import-untyped]

from samebits.base.installation import digest
from samebits.scenes.artists import private
from samebits.scenes.artists.colour_maps import mapped_parts
from samebits.scenes.artists.contours import contour_parts
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.shapes import join_paths, path_parts
from samebits.scenes.artists.styles import (
    colours,
    describe,
    effects,
    hatch_style,
    join,
    settings,
    unreadable,
)
from samebits.scenes.content.sketching import Part, Plotted, Scale


def collection_style(collection: Any) -> str:
    """The look of a collection, as far as it is not numbers that vary from item to item."""
    face, edge = _face_and_edge(collection)
    widths, alpha = _widths(collection), collection.get_alpha()
    dashes = [describe(pattern) for _, pattern in collection.get_linestyle() if pattern is not None]
    sizes = _sizes(collection)
    own = settings(
        face=face,
        edge=edge,
        width=edge != "none" and len(widths) == 1 and widths[0],
        dashes=" ".join(dashes[:1] if len(set(dashes)) == 1 else dashes),
        dashed=bool(dashes) and _dashed_items(collection),
        size=len(sizes) == 1 and sizes[0],
        alpha=None if np.ndim(alpha) else alpha,
        hatch=not isinstance(collection, contour.ContourSet) and hatch_style(collection),
    )
    return join(own, effects(collection))


def _dashed_items(collection: Any) -> str:
    marks = bytes(pattern is not None for _, pattern in collection.get_linestyle())
    return "" if all(marks) else digest(marks)[:8]


def _face_and_edge(collection: Any) -> tuple[str, str]:
    """Drawing replaces mapped colours, and sorts those in 3-D, so those are read as given."""
    if collection.get_array() is not None:
        face, edge = private.given_colours(collection)
        is_hollow = isinstance(face, str) and face == "none"
        if edge is None or (isinstance(edge, str) and edge == "face"):
            return "none" if is_hollow else "mapped", edge or "default"
        return "none" if is_hollow else "mapped", colours(colors.to_rgba_array(edge))
    if isinstance(collection, art3d.Poly3DCollection):
        face, edge = private.polygon_colours_3d(collection)
        return colours(face), colours(edge)
    face, edge = private.stored_colours(collection)
    return colours(face), "face" if isinstance(edge, str) else colours(edge)


def _widths(collection: Any) -> Any:
    is_sorted = isinstance(collection, art3d.Path3DCollection)
    return np.ravel(private.scatter_3d(collection)[2] if is_sorted else collection.get_linewidth())


def _sizes(collection: Any) -> Any:
    if isinstance(collection, art3d.Path3DCollection):
        return private.scatter_3d(collection)[1]
    return collection.get_sizes() if hasattr(collection, "get_sizes") else ()


def collection_parts(place: str, collection: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the shapes of a collection's items, and the numbers that vary among them."""
    if isinstance(collection, contour.ContourSet):
        yield from contour_parts(place, collection, where)
    elif isinstance(collection, quiver.Quiver):
        yield from _quiver_parts(place, collection, where)
    elif isinstance(collection, collections.QuadMesh):
        yield from where.points(place, collection.get_coordinates(), collection.get_transform())
    elif hasattr(collection, "do_3d_projection"):
        yield from _parts_3d(place, collection, where)
    else:
        yield from _flat_parts(place, collection, where)
    if collection.get_array() is not None:
        yield from mapped_parts(place, collection)
    alpha = np.ravel(collection.get_alpha())
    varying = {"sizes": _sizes(collection), "widths": _widths(collection), "alpha": alpha}
    for name, values in varying.items():
        if len(values) > 1:
            yield f"{place}, {name}", Plotted(values, Scale())


def _flat_parts(place: str, collection: Any, where: Coordinates) -> Iterator[Part]:
    offsets, transform = collection.get_offsets(), collection.get_offset_transform()
    if swarm := private.swarm_line(collection):
        offsets = offsets.copy()
        offsets[:, swarm[0]] = swarm[1]
    if isinstance(transform, transforms.IdentityTransform) and not np.any(offsets):
        yield from path_parts(place, collection.get_paths(), collection.get_transform(), where)
        return
    yield from where.points(place, offsets, transform)
    yield from _marker_parts(place, collection)
    if isinstance(collection, collections.EllipseCollection):
        measures = collection.get_widths(), collection.get_heights(), collection.get_angles()
        yield f"{place}, ellipses", Plotted(np.concatenate(measures), Scale())
        yield f"{place}, units", private.ellipse_units(collection)
    elif isinstance(collection, collections.RegularPolyCollection):
        yield f"{place}, rotation", np.array(collection.get_rotation(), float)
    elif (system := where.name(collection.get_transform())) != "pixels":
        yield f"{place}, marker coordinates", system


def _marker_parts(place: str, collection: Any) -> Iterator[Part]:
    yield f"{place}, marker outline", Plotted(join_paths(collection.get_paths())[0], Scale())


def _quiver_parts(place: str, arrows: Any, where: Coordinates) -> Iterator[Part]:
    yield from where.points(place, arrows.get_offsets(), arrows.get_offset_transform())
    # Drawing fills in an automatic scale and width, which only their type tells from chosen ones.
    scale, width = (None if type(v) is np.float64 else v for v in (arrows.scale, arrows.width))
    lengths = Scale(limits=(-scale, scale) if scale else None)
    for name, values in (("u", arrows.U), ("v", arrows.V)):
        yield f"{place}, {name}", Plotted(np.ma.array(values, mask=arrows.Umask), lengths)
    if not isinstance(arrows.angles, str):
        yield f"{place}, angles", Plotted(arrows.angles, Scale())
    shape = settings(
        scale=scale,
        width=width,
        units=(arrows.units, arrows.scale_units),
        angles=isinstance(arrows.angles, str) and arrows.angles,
        pivot=arrows.pivot,
        head=(arrows.headwidth, arrows.headlength, arrows.headaxislength),
        least=(arrows.minshaft, arrows.minlength),
    )
    yield f"{place}, shape", shape


def _parts_3d(place: str, collection: Any, where: Coordinates) -> Iterator[Part]:
    if isinstance(collection, art3d.Path3DCollection):
        yield from where.points_3d(place, private.scatter_3d(collection)[0])
        yield from _marker_parts(place, collection)
        yield f"{place}, shading", settings(by_depth=bool(collection.get_depthshade()))
        return
    if isinstance(collection, art3d.Poly3DCollection):
        points, counts = private.polygons_3d(collection)
    elif isinstance(collection, art3d.Line3DCollection):
        segments = [np.reshape(each, (-1, 3)) for each in private.segments_3d(collection)]
        points, counts = np.concatenate([np.empty((0, 3)), *segments]), list(map(len, segments))
    else:
        raise unreadable(collection, "it is an unknown kind of 3-D collection")
    yield from where.points_3d(place, points.T)
    yield f"{place}, joins", digest(np.asarray(counts, "<i8").tobytes())
