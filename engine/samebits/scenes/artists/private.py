"""All that is read through matplotlib's private attributes, for want of a public way.

After a new release, run the gallery's slow tests, which compare its pins with an older one's.
"""

import inspect
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib import dates, ticker, transforms

side_titles = attrgetter("_left_title", "_right_title")
figure_titles = attrgetter("_suptitle", "_supxlabel", "_supylabel")
subfigure_cell = attrgetter("_subplotspec")
secondary_functions = attrgetter("_functions")
spine_position = attrgetter("_position")
dashes = attrgetter("_unscaled_dash_pattern")
text_rotation = attrgetter("_rotation")
given_colours = attrgetter("_original_facecolor", "_original_edgecolor")
stored_colours = attrgetter("_facecolors", "_edgecolors")
arrow_course = attrgetter("_posA_posB", "_path_original")
shadow_offset = attrgetter("_ox", "_oy")
legend_layout = attrgetter("_loc", "_ncols", "_mode")
table_layout = attrgetter("_loc", "_bbox")
image_grid = attrgetter("_Ax", "_Ay")
scatter_3d = attrgetter("_offsets3d", "_sizes3d", "_linewidths3d")
polygon_colours_3d = attrgetter("_facecolor3d", "_edgecolor3d")
segments_3d = attrgetter("_segments3d")
patch_3d = attrgetter("_segment3d")
contours_3d = attrgetter("_3dverts_codes")
ellipse_units = attrgetter("_units")
focal_length = attrgetter("_focal_length")
translation = attrgetter("_t")
shows_axes_3d = attrgetter("_axis3don")
has_grid_3d = attrgetter("_draw_grid")
places_label = attrgetter("_autolabelpos")
fitted_columns = attrgetter("_autoColumns")
secondary_parent = attrgetter("_parent", "_orientation")
polar_origin = attrgetter("_originViewLim.locked_y0")

_SETTINGS = (
    # of locators
    *("_nbins", "_integer", "_symmetric", "_prune", "_base", "_subs", "_offset", "_edge.step"),
    *("ndivs", "numticks", "offset", "rule._construct", "minticks", "base.locs"),
    *("_steps", "_min_n_ticks"),
    # of formatters
    *("fmt", "_scientific", "_powerlimits", "_useOffset", "_useMathText", "labelOnlyBase"),
    *("xmax", "decimals", "_symbol", "unit", "places", "sep", "formats", "show_offset"),
    *("zero_formats", "offset_formats"),
    # of path effects, and of the locators of insets
    *("_gc", "_alpha", "_rho", "_shadow_rgbFace", "_shadow_color", "_spacing", "_angle", "_length"),
    *("_bounds", "loc", "zoom", "x_size._fraction", "y_size._fraction"),
)


def settings_of(helper: Any) -> dict[str, Any]:
    """The arguments that a locator, a formatter or a path effect was made with."""
    found, own = {}, vars(helper)
    for name in _SETTINGS:
        first, _, second = name.partition(".")
        value = getattr(own.get(first), second, None) if second else own.get(first)
        if value is not None and not (isinstance(value, str) and value == "auto"):
            found[name.replace("._", " ").strip("_")] = value
    if isinstance(helper, ticker.Formatter):
        found.pop("offset", None)  # it works that out as it draws
    if isinstance(helper, ticker.EngFormatter):  # it has inherited these since 3.10
        for name in ("scientific", "powerlimits", "useOffset"):
            found.pop(name, None)
    if isinstance(helper, dates.AutoDateFormatter):
        found["formats"] = [form for _, form in sorted(helper.scaled.items())]
    if isinstance(helper, ticker.TickHelper) and own.keys() & {"tz", "_tz"}:
        found["zone"] = _describe_zone(own.get("tz", own.get("_tz")))
    return found


def _describe_zone(zone: Any) -> list[str]:
    """A time zone by its offsets in winter and summer, as its name depends on its library."""
    zone = dates.DateFormatter("", zone).tz  # type: ignore[no-untyped-call]
    days = (datetime(2020, month, 1, tzinfo=UTC) for month in (1, 7))
    return list(dict.fromkeys(f"{day.astimezone(zone):%z}" for day in days))


def places_titles(axes: Any) -> bool:
    """Whether the height of the titles of some axes is left to matplotlib."""
    return axes._autotitlepos is None or bool(axes._autotitlepos)


def chosen_position(label: Any, free: int) -> list[Any]:
    """Where a figure's title or label is. A layout may move it along the dimension `free`."""
    is_free = getattr(label, "_autopos", True)
    return ["auto" if is_free and i == free else x for i, x in enumerate(label.get_position())]


def colorbar_of(axes: Any) -> Any:
    """The colorbar that is drawn in these axes, or None."""
    return getattr(axes, "_colorbar", None)


def colorbar_artists(bar: Any) -> list[Any]:
    """The artists that a colorbar made for itself."""
    return [bar.solids, bar.dividers, *bar.solids_patches, *bar._extend_patches, *bar.lines]


def colorbar_side(axes: Any) -> str | None:
    """Where a colorbar was placed, or None if it was given axes of the user's own."""
    return vars(axes).get("_colorbar_info", {}).get("location")  # type: ignore[no-any-return]


def outer_cell(grid: Any) -> Any:
    """The cell that a nested grid of subplots fills, or None."""
    return getattr(grid, "_subplot_spec", None)


def anchor_of(box: Any) -> Any:
    """The `bbox_to_anchor` of a legend or an anchored box as it was given, or None."""
    anchor = box._bbox_to_anchor
    while isinstance(anchor, transforms.TransformedBbox):
        anchor = anchor._bbox  # type: ignore[attr-defined]
    return None if anchor is None else anchor.get_points()


def clip_shape(clip: Any) -> tuple[Any, Any]:
    """The patch that a clip path follows and None, or else its path and its transform."""
    return (clip._patch, None) if hasattr(clip, "_patch") else (clip._path, clip._transform)


def transform_steps(transform: Any) -> tuple[Any, ...]:
    """The transforms that one is a chain of, or none if it is not a chain."""
    if isinstance(transform, transforms.TransformWrapper):
        return (vars(transform)["_child"],)
    if isinstance(transform, transforms.CompositeGenericTransform | transforms.CompositeAffine2D):
        return vars(transform)["_a"], vars(transform)["_b"]
    return ()


def blended_halves(transform: Any) -> tuple[Any, ...]:
    """The transforms of x and y in a blended transform, or none."""
    if isinstance(transform, transforms.BlendedGenericTransform | transforms.BlendedAffine2D):
        return vars(transform)["_x"], vars(transform)["_y"]
    return ()


def uncut_contours(contours: Any) -> Any:
    """The paths of contours without the gaps for their labels, whose widths depend on the font."""
    fresh = object.__new__(type(contours))
    vars(fresh).update(vars(contours), _paths=None)
    return fresh._make_paths_from_contour_generator()


def polygons_3d(collection: Any) -> tuple[Any, Any]:
    """The corners of all polygons as an (n, 3) array, and how many each has."""
    if not hasattr(collection, "_faces"):  # before 3.11
        return collection._vec[:3].T, [each.stop - each.start for each in collection._segslices]
    valid = ~np.broadcast_to(collection._invalid_vertices, collection._faces.shape[:2])
    return collection._faces[valid], valid.sum(axis=1)


def marker_matrix(line: Any) -> Any:
    """The matrix of the transform that the user gave to a line's marker, or None."""
    transform = line._marker.get_user_transform()
    return None if transform is None else transform.get_matrix()[:2]


def rectangle_corners(rectangle: Any) -> Any:
    """x0, y0, x1 and y1 as plain numbers. The public `get_bbox` takes several times as long."""
    return rectangle._convert_units()


def swarm_line(collection: Any) -> tuple[int, float] | None:
    """For a swarm of seaborn's, the dimension and the centre about which drawing spreads it."""
    draw: Any = vars(collection).get("draw")
    if getattr(draw, "__module__", None) != "seaborn.categorical":
        return None
    function = draw.__func__
    swarm = inspect.getclosurevars(function).nonlocals["beeswarm"]
    return "xy".index(swarm.orient), function.__kwdefaults__["center"]
