"""The parts of a whole figure."""

from collections.abc import Iterator
from typing import Any

from samebits.scenes.artists import private
from samebits.scenes.artists.axes import axes_parts, describe_cell
from samebits.scenes.artists.children import children_parts
from samebits.scenes.artists.coordinates import Coordinates, figure_systems
from samebits.scenes.artists.styles import colour, effects, join, settings
from samebits.scenes.artists.texts import label_parts
from samebits.scenes.content.sketching import Part


def figure_parts(figure: Any) -> Iterator[Part]:
    """Yield all that a figure shows. It is not drawn or changed, and may have been drawn or not.

    An artist that cannot be read raises `InputError`.
    """
    yield from _panel_parts("", figure, figure)
    width, height = figure.get_size_inches()
    # seaborn widens a figure by the width of its legend, which depends on the font.
    yield "size in inches", settings(width=not figure.legends and width, height=height)


def _panel_parts(prefix: str, panel: Any, figure: Any) -> Iterator[Part]:
    """Yield a figure or a subfigure. Axes have their numbers in the whole figure."""
    systems = {id(panel.transSubfigure): "subfigure"} | figure_systems(figure)
    titles = dict(zip(("title", "x label", "y label"), private.figure_titles(panel), strict=True))
    children = panel.get_children()
    inside = set(map(id, children))
    for i, axes in enumerate(figure.axes):
        if id(axes) in inside:
            yield from axes_parts(f"{prefix}axes {i}", axes, systems)
    known = set(map(id, [panel.patch, *figure.axes, *panel.subfigs, *titles.values()]))
    others = [child for child in children if id(child) not in known]
    yield from children_parts(prefix, others, Coordinates(systems))
    for name, title in titles.items():
        at = title and private.chosen_position(title, 0 if name == "y label" else 1)
        yield from label_parts(prefix + name, title, at=at)
    background = panel.patch.get_visible() and colour(panel.patch.get_facecolor())
    yield f"{prefix}background", join(settings(colour=background), effects(panel))
    for i, subfigure in enumerate(panel.subfigs):
        if subfigure.get_visible():
            yield f"{prefix}subfigure {i}, cell", describe_cell(private.subfigure_cell(subfigure))
            yield from _panel_parts(f"{prefix}subfigure {i}, ", subfigure, figure)
