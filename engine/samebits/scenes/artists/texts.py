"""Texts, annotations, legends and tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import collections, lines, patches, text, transforms
from matplotlib.artist import Artist

from samebits.scenes.artists import private
from samebits.scenes.artists.collections import collection_style
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.styles import (
    describe,
    describe_style,
    effects,
    join,
    line_style,
    patch_style,
    settings,
    text_style,
    unreadable,
)
from samebits.scenes.content.sketching import Part, Plotted, Scale

_ROUGH_SIZE = 0.1
"""The height of a cell depends on the layout at the time when its table was made."""


def label_parts(
    place: str, label: Any, *, is_placed: bool = True, at: Any = None
) -> Iterator[Part]:
    """Yield a title or a label. Its position is up to matplotlib, unless it is given as `at`."""
    if label is not None and label.get_visible() and label.get_text():
        yield place, label.get_text()
        yield f"{place}, style", join(text_style(label, is_placed=is_placed), settings(at=at))


def text_parts(place: str, label: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the words of a text or an annotation, and where they are."""
    yield f"{place}, words", label.get_text()
    if isinstance(label, text.Annotation):
        yield from pointing_parts(place, label, label.anncoords, where)
    elif hasattr(label, "get_position_3d"):
        yield from where.points_3d(place, label.get_position_3d())
    else:
        yield from where.points(place, label.get_unitless_position(), label.get_transform())


def pointing_parts(place: str, note: Any, own_system: Any, where: Coordinates) -> Iterator[Part]:
    """Yield the two ends and the arrow of an Annotation or an AnnotationBbox."""
    for name, (x, y), system in (
        ("target", note.xy, note.xycoords),
        ("at", note.xyann, own_system),
    ):
        pair = system if isinstance(system, tuple) else (system, system)
        systems = _name_system(pair[0], where), _name_system(pair[1], where)
        x = note.convert_xunits(x) if systems[0] == "data" else x
        y = note.convert_yunits(y) if systems[1] == "data" else y
        xy = np.array([np.ravel(x)[0], np.ravel(y)[0]], float)
        yield from where.named_points(f"{place}, {name}", xy, systems)
    if note.arrow_patch is not None and note.arrow_patch.get_visible():
        given = {
            name: describe_style(value) if hasattr(value, "__dict__") and callable(value) else value
            for name, value in note.arrowprops.items()
        }
        yield f"{place}, arrow", join(patch_style(note.arrow_patch), describe(given))


def _name_system(system: Any, where: Coordinates) -> str:
    if isinstance(system, transforms.Transform):
        return where.name(system)
    if isinstance(system, Artist):
        return "another artist"
    return describe(system)


def legend_parts(place: str, legend: Any, where: Coordinates) -> Iterator[Part]:
    """Yield a legend's entries, and where it was asked to be."""
    location, columns, mode = private.legend_layout(legend)
    frame, labels = legend.get_frame(), legend.get_texts()
    layout = settings(
        location=location,
        anchor=private.anchor_of(legend),
        columns=columns,
        mode=mode,
        keys=(legend.handlelength, legend.handleheight, legend.numpoints, legend.scatterpoints),
        frame=frame.get_visible() and patch_style(frame),
        shadow=bool(legend.shadow),
    )
    yield f"{place}, layout", layout
    yield from label_parts(f"{place}, title", legend.get_title(), is_placed=False)
    styles = dict.fromkeys(text_style(label, is_placed=False) for label in labels)
    yield f"{place}, font", join(*styles)
    for i, (label, handle) in enumerate(zip(labels, legend.legend_handles, strict=False)):
        style = list(styles).index(text_style(label, is_placed=False)) if len(styles) > 1 else None
        entry = join(label.get_text(), _handle_style(handle), settings(font=style))
        yield f"{place}, entry {i}", entry
    # seaborn.objects moves the boxes of further legends into the first.
    listed = set(map(id, [legend.get_title(), *labels]))
    if others := [t.get_text() for t in legend.findobj(text.Text) if id(t) not in listed]:
        yield f"{place}, other texts", join(*others)


def _handle_style(handle: Any) -> str:
    if handle is None or not handle.get_visible():
        return ""
    if isinstance(handle, lines.Line2D):
        return line_style(handle)
    if isinstance(handle, patches.Patch):
        return patch_style(handle)
    if isinstance(handle, collections.PathCollection):
        outline = handle.get_paths()[:1]
        return join(collection_style(handle), settings(marker=outline))
    if isinstance(handle, collections.Collection):
        return collection_style(handle)
    if isinstance(handle, text.Text):
        return join(handle.get_text(), text_style(handle))
    raise unreadable(handle, "it is an unknown kind of key in a legend")


def table_parts(place: str, table: Any, where: Coordinates) -> Iterator[Part]:
    """Yield a table's cells. Drawing fits their type, and some of their sizes, to the room."""
    location, box = private.table_layout(table)
    box = box.bounds if isinstance(box, transforms.BboxBase) else box
    yield f"{place}, layout", join(settings(location=location, box=box), effects(table))
    cells = table.get_celld()
    if cells and box is None:
        fitted = private.fitted_columns(table)
        widths = [cell.get_width() for (_, column), cell in cells.items() if column not in fitted]
        heights = [cell.get_height() for cell in cells.values()]
        for name, sizes in (("width", widths), ("height", heights)):
            mean = sum(sizes) / max(len(sizes), 1)
            yield f"{place}, {name} of a cell", Plotted(mean, Scale(least_tolerance=_ROUGH_SIZE))
    for (row, column), cell in sorted(cells.items()):
        label = cell.get_text()
        style = join(patch_style(cell), text_style(label, has_size=False), cell.visible_edges)
        shown = join(label.get_text(), style) if cell.get_visible() else ""
        yield f"{place}, row {row}, column {column}", shown
