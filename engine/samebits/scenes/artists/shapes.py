"""Lines, patches and images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import image, lines, patches
from matplotlib.artist import Artist
from matplotlib.path import Path

from samebits.base.installation import digest
from samebits.scenes.artists import private
from samebits.scenes.artists.colour_maps import mapped_parts
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.styles import describe_style, effects, join, settings
from samebits.scenes.content.sketching import Part, Plotted, Scale

PIE_TOLERANCE = 1e-6
"""matplotlib 3.9 works out a pie in float32."""
_MEASURES = (
    (patches.Wedge, "center", ("r", "width", "theta1", "theta2")),
    (patches.Arc, "center", ("width", "height", "angle", "theta1", "theta2")),
    (patches.Ellipse, "center", ("width", "height", "angle")),
    (patches.Annulus, "center", ("a", "b", "width", "angle")),
)
"""Curved patches are read by their measures, as noise can change how many Bezier arcs they have."""


def is_pie(axes: Any) -> bool:
    """Whether some axes hold a pie chart."""
    has_no_frame = axes.name == "rectilinear" and not axes.get_frame_on()
    return has_no_frame and any(isinstance(patch, patches.Wedge) for patch in axes.patches)


def line_parts(place: str, line: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the points of a Line2D."""
    if hasattr(line, "get_data_3d"):
        yield from where.points_3d(place, line.get_data_3d())
    elif isinstance(line, lines.AxLine):
        ends = [xy for xy in (line.get_xy1(), line.get_xy2()) if xy is not None]
        yield from where.points(place, ends, Artist.get_transform(line))
        if line.get_slope() is not None:
            yield f"{place}, slope", np.array(line.get_slope(), float)
    else:
        yield from where.points(place, line.get_xydata(), line.get_transform())


def path_parts(place: str, paths: Any, transform: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the vertices of some paths, and how they are joined."""
    vertices, codes = join_paths(paths)
    yield from where.points(place, vertices, transform)
    yield f"{place}, joins", digest(codes.tobytes())


def join_paths(paths: Any) -> tuple[Any, Any]:
    """The vertices and codes of some paths. A closing vertex, which is unused, gets its start."""
    paths = [path for path in paths if len(path.vertices)]
    if not paths:
        return np.empty((0, 2)), np.empty(0, np.uint8)
    vertices = np.concatenate([path.vertices for path in paths])
    codes, start = np.full(len(vertices), Path.LINETO, np.uint8), 0
    for path in paths:
        if path.codes is not None:
            codes[start : start + len(path.codes)] = path.codes
        codes[start] = Path.MOVETO
        start += len(path.vertices)
    starts = np.maximum.accumulate(np.where(codes == Path.MOVETO, np.arange(len(codes)), 0))
    closing = codes == Path.CLOSEPOLY
    vertices[closing] = vertices[starts[closing]]
    return vertices, codes


def is_plain_rectangle(artist: Any) -> bool:
    """Whether an artist can be read with its neighbours as one set of bars."""
    return type(artist) is patches.Rectangle and not artist.get_angle()


def rectangle_parts(place: str, rectangles: list[Any], where: Coordinates) -> Iterator[Part]:
    """Yield two corners of each of some rectangles that have one transform."""
    corners = np.array([private.rectangle_corners(each) for each in rectangles], float)
    yield from where.points(place, corners.reshape(-1, 2, 2), rectangles[0].get_data_transform())


def patch_parts(place: str, patch: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the shape of a patch."""
    transform = Artist.get_transform(patch)
    if hasattr(patch, "do_3d_projection") and not isinstance(patch, patches.FancyArrowPatch):
        yield from where.points_3d(place, np.reshape(private.patch_3d(patch), (-1, 3)).T)
    elif isinstance(patch, patches.FancyArrowPatch):
        yield from _arrow_parts(place, patch, where)
    elif isinstance(patch, patches.Shadow):
        yield f"{place}, shape", settings(shadow=private.shadow_offset(patch))
        yield from patch_parts(f"{place}, cast by", patch.patch, where)
    elif type(patch).__module__.endswith("axes_grid1.inset_locator"):  # it follows other axes
        corners = {name: value for name, value in vars(patch).items() if name.startswith("loc")}
        yield f"{place}, shape", settings(kind=type(patch).__name__, **corners)
    elif found := next((each for each in _MEASURES if isinstance(patch, each[0])), None):
        kind, centre, names = found
        xy = getattr(patch, centre)
        xy = patch.convert_xunits(xy[0]), patch.convert_yunits(xy[1])
        yield from where.points(f"{place}, {kind.__name__.lower()}", xy, transform)
        measures = [getattr(patch, name) or 0 for name in names]
        scale = Scale(least_tolerance=PIE_TOLERANCE if kind is patches.Wedge else 0)
        yield f"{place}, {' '.join(names)}", Plotted(np.array(measures, float), scale)
    else:
        path = patch.get_patch_transform().transform_path(patch.get_path())
        yield from path_parts(place, [path], transform, where)


def _arrow_parts(place: str, arrow: Any, where: Coordinates) -> Iterator[Part]:
    """An arrow's path depends on the layout, so it is read by its ends."""
    shape = settings(
        arrow=describe_style(arrow.get_arrowstyle()),
        course=describe_style(arrow.get_connectionstyle()),
        size=arrow.get_mutation_scale(),
        shrink=(arrow.shrinkA, arrow.shrinkB),
    )
    yield f"{place}, shape", shape
    ends, path = private.arrow_course(arrow)
    if isinstance(arrow, patches.ConnectionPatch):
        link: Any = arrow
        for name, xy, system, axes in (
            ("start", link.xy1, link.coords1, link.axesA),
            ("end", link.xy2, link.coords2, link.axesB),
        ):
            of = f" in {where.name(axes.transAxes)}" if axes else ""
            system = (system if isinstance(system, str) else where.name(system)) + of
            xy = _without_units(axes or arrow, xy)
            yield from where.named_points(f"{place}, {name}", xy, (system, system))
    elif ends is None:
        yield from path_parts(place, [path], Artist.get_transform(arrow), where)
    else:
        ends = [_without_units(arrow, xy) for xy in ends]
        yield from where.points(place, ends, Artist.get_transform(arrow))


def _without_units(artist: Any, xy: Any) -> Any:
    return np.array([artist.convert_xunits(xy[0]), artist.convert_yunits(xy[1])], float).ravel()


def image_style(picture: Any) -> str:
    """The look of an image. The default interpolation has had two names."""
    alpha, interpolation = picture.get_alpha(), picture.get_interpolation()
    own = settings(
        origin=picture.origin,
        interpolation=interpolation not in ("antialiased", "auto") and interpolation,
        alpha=None if np.ndim(alpha) else alpha,
    )
    return join(own, effects(picture))


def image_parts(place: str, picture: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the values of an image, and where it is."""
    if (values := picture.get_array()) is None:
        return
    if values.ndim == 3:
        yield f"{place}, colours", Plotted(values, Scale())
    else:
        yield from mapped_parts(place, picture)
    if np.ndim(picture.get_alpha()):
        yield f"{place}, alpha", Plotted(picture.get_alpha(), Scale())
    if isinstance(picture, image.NonUniformImage | image.PcolorImage):
        for name, edges in zip("xy", private.image_grid(picture), strict=True):
            yield f"{place}, {name}", Plotted(edges, Scale())
    elif isinstance(picture, image.AxesImage):
        corners = np.reshape(picture.get_extent(), (2, 2)).T
        yield from where.points(f"{place}, extent", corners, picture.get_transform())
    elif isinstance(picture, image.FigureImage):
        yield f"{place}, corner", np.array([picture.ox, picture.oy], float)
