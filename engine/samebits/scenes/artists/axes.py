"""One axes: its place, scales, limits, labels and frame, and all that is in it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.projections.polar import PolarAxes
from matplotlib.text import Text

from samebits.base.errors import error_context
from samebits.scenes.artists import private
from samebits.scenes.artists.children import children_parts
from samebits.scenes.artists.colour_maps import colour_map_parts
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.limits import chosen_limits, reach_of
from samebits.scenes.artists.shapes import PIE_TOLERANCE, is_pie
from samebits.scenes.artists.styles import (
    colour,
    describe,
    describe_helper,
    effects,
    join,
    settings,
    six_digits,
)
from samebits.scenes.artists.texts import label_parts
from samebits.scenes.artists.ticks import SAMPLE_VALUES, tick_parts
from samebits.scenes.content.sketching import Part, Plotted, Scale

_SCALE_SETTINGS = ("base", "linthresh", "linscale", "linear_width")
_DEFAULT_MARGIN = 0.05
_ROUGH_POSITION = 0.01
"""A position is often worked out from a layout, which moves a little with the font."""


def axes_parts(place: str, axes: Any, systems: dict[int, str]) -> Iterator[Part]:
    """Yield all that an axes shows. `systems` names the coordinate systems of its figure."""
    if not axes.get_visible():
        return
    with error_context(place):
        style = effects(axes)
    bar, is_secondary = private.colorbar_of(axes), hasattr(axes, "set_functions")
    each_axis = {
        name: getattr(axes, f"{name}axis") for name in "xyz" if hasattr(axes, f"{name}axis")
    }
    scales = {name: _scale_of(axes, name) for name in each_axis}
    titles = dict(zip(("title", "left title", "right title"), _titles(axes), strict=True))
    inner = [*axes.child_axes, *getattr(axes, "parasites", ())]
    own = [axes.patch, *axes.spines.values(), *each_axis.values(), *titles.values(), *inner]
    known = set(map(id, own + (private.colorbar_artists(bar) if bar else [])))
    children = [child for child in axes.get_children() if id(child) not in known]
    if is_pie(axes):  # releases make its labels in different orders
        children.sort(key=lambda child: (1, child.get_text()) if isinstance(child, Text) else (0,))
    yield from children_parts(f"{place}, ", children, Coordinates(systems, axes, scales))
    for name, title in titles.items():
        at = None if private.places_titles(axes) else title.get_position()
        yield from label_parts(f"{place}, {name}", title, at=at)
    if bar:
        yield from _colorbar_parts(f"{place}, colorbar", bar)
    else:
        yield f"{place}, layout", join(_position(axes), _projection(axes), style)
        yield f"{place}, frame", _frame(axes)
        yield from _moved_parts(place, axes)
    if is_secondary:
        yield f"{place}, function", _try_function(private.secondary_functions(axes)[0])
    for name, axis in each_axis.items():
        if not (bar or is_secondary):
            yield from _range_parts(f"{place}, {name} axis", axes, name, scales[name])
        if axis.get_visible() and _shows_axis(axes):
            is_flat = axes.name not in ("polar", "3d")
            at = None if private.places_label(axis) else axis.label.get_position()
            yield from label_parts(
                f"{place}, {name} axis, label", axis.label, is_placed=is_flat, at=at
            )
            reach = partial(reach_of, axes, name)
            yield from tick_parts(f"{place}, {name} axis", axis, is_flat, reach)
    for i, child in enumerate(inner):
        yield from axes_parts(f"{place}, inner axes {i}", child, systems)


def _titles(axes: Any) -> tuple[Any, ...]:
    return axes.title, *private.side_titles(axes)


def _shows_axis(axes: Any) -> bool:
    return bool(private.shows_axes_3d(axes) if axes.name == "3d" else axes.axison)


def _scale_of(axes: Any, name: str) -> Scale:
    axis = getattr(axes, f"{name}axis")
    low, high = sorted(map(float, chosen_limits(axes, name) or (0, 0)))
    span, limits = high - low, (low, high)
    if axis.get_scale() == "linear":
        return Scale(span, least_tolerance=PIE_TOLERANCE if is_pie(axes) else 0, limits=limits)
    if axis.get_scale() == "log":
        return Scale(span, np.log10, is_log10=True)
    return Scale(span, axis.get_transform().transform, limits=limits)


def _range_parts(place: str, axes: Any, name: str, scale: Scale) -> Iterator[Part]:
    """Yield an axis's scale and direction, and its limits if they were chosen."""
    axis, limits = getattr(axes, f"{name}axis"), chosen_limits(axes, name)
    transform, margin = axis.get_transform(), getattr(axes, f"get_{name}margin")()
    is_function = axis.get_scale().startswith("function")
    described = settings(
        scale=axis.get_scale(),
        **{key: getattr(transform, key, None) for key in _SCALE_SETTINGS},
        function=is_function and _try_function(transform.transform),
        inverted=bool(axis.get_inverted()),
        margin=not limits and axes.name != "3d" and margin != _DEFAULT_MARGIN and margin,
        not_sticky=not limits and not axes.use_sticky_edges,
        rounded=not limits and rcParams["axes.autolimit_mode"] == "round_numbers",
        label_side=axis.get_label_position() in ("top", "right") and axis.get_label_position(),
    )
    yield f"{place}, scale", described
    if limits:
        yield f"{place}, limits", Plotted(np.array(limits, float), scale)


def _try_function(function: Any) -> str:
    with np.errstate(all="ignore"):
        try:
            return " ".join(
                map(six_digits, np.ma.filled(function(np.array(SAMPLE_VALUES)), np.nan))
            )
        except ValueError:  # an interpolation may refuse values that are not on its axis
            return "?"


def describe_cell(cell: Any) -> str:
    """The rows and columns that a subplot takes in its grid, and in the grids around that."""
    grid, (rows, columns, first, last) = cell.get_gridspec(), cell.get_geometry()
    ratios = grid.get_height_ratios(), grid.get_width_ratios()
    uneven = f" {describe(ratios)}" * any(len(set(each)) > 1 for each in ratios)
    outer = private.outer_cell(grid)
    own = f"{first}{f'-{last}' * bool(last != first)} of {rows}x{columns}{uneven}"
    return own + (f" in {describe_cell(outer)}" if outer else "")


def _position(axes: Any) -> str:
    """Layouts move subplots, so they are placed by their cells."""
    if locator := axes.get_axes_locator():
        return settings(placed_by=describe_helper(locator))
    if cell := axes.get_subplotspec():
        return settings(cell=describe_cell(cell))
    return settings(at=axes.get_position(original=True).bounds)


def _moved_parts(place: str, axes: Any) -> Iterator[Part]:
    """Yield where a subplot is if `set_position` took it out of the layout, and out of its cell."""
    if axes.get_in_layout() or axes.get_axes_locator() or not (cell := axes.get_subplotspec()):
        return
    bounds = np.array(axes.get_position(original=True).bounds)
    if not np.allclose(bounds, cell.get_position(axes.figure).bounds):
        yield f"{place}, position", Plotted(bounds, Scale(1, least_tolerance=_ROUGH_POSITION))


def _projection(axes: Any) -> str:
    aspect = axes.get_aspect()
    own = settings(
        projection=axes.name != "rectilinear" and axes.name,
        aspect=aspect != "auto" and aspect,
        z=axes.get_zorder() or None,
    )
    if isinstance(axes, PolarAxes):
        polar = settings(
            zero=float(axes.get_theta_offset()),
            direction=float(axes.get_theta_direction()),
            origin=private.polar_origin(axes),
            labels_at=float(axes.get_rlabel_position()),
        )
        return join(own, polar)
    box = axes.get_box_aspect()
    if axes.name == "3d":
        view = axes.elev, axes.azim, axes.roll, private.focal_length(axes)
        return join(own, settings(view=view, box=box))
    return join(own, settings(box=box))


def _frame(axes: Any) -> str:
    """The background and the spines. Spines that look alike are listed together."""
    if axes.name == "3d":
        panes = [axis.pane for axis in (axes.xaxis, axes.yaxis, axes.zaxis)]
        faces = [colour(pane.get_facecolor()) for pane in panes if pane.get_visible()]
        return settings(panes=faces, grid=private.has_grid_3d(axes), shown=_shows_axis(axes))
    if not (axes.axison and axes.get_frame_on()):
        return "none"
    sides: dict[str, list[str]] = {}
    for side, spine in axes.spines.items():
        # Polar axes decide as they draw which of their other spines to show.
        if spine.get_visible() and (axes.name != "polar" or side == "polar"):
            position = private.spine_position(spine)
            moved = position not in (None, ("outward", 0)) and position
            look = (colour(spine.get_edgecolor()), spine.get_linewidth(), spine.get_linestyle())
            more = settings(at=moved, bounds=spine.get_bounds())
            sides.setdefault(f"{describe(look)} {join(more, effects(spine))}", []).append(side)
    own = settings(
        background=axes.patch.get_visible() and colour(axes.patch.get_facecolor()),
        grid_below=axes.get_axisbelow() != "line" and str(axes.get_axisbelow()),
    )
    return join(own, *(f"{' '.join(names)} {look}".strip() for look, names in sides.items()))


def _colorbar_parts(place: str, bar: Any) -> Iterator[Part]:
    side = private.colorbar_side(bar.ax)
    cell = bar.ax.get_subplotspec()
    layout = settings(
        orientation=bar.orientation,
        side=side,
        cell=not side and cell and describe_cell(cell),
        extend=bar.extend,
        spacing=bar.spacing,
        edges=bar.drawedges,
        outline=bar.outline.get_visible(),
        alpha=bar.alpha,
        inverted=bool(bar.ax.xaxis_inverted() or bar.ax.yaxis_inverted()),
    )
    yield f"{place}, layout", layout
    yield from colour_map_parts(place, bar.mappable)
    if bar.boundaries is not None:
        yield f"{place}, boundaries", Plotted(bar.boundaries, Scale())
