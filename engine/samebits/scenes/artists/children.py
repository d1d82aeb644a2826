"""Reading the artists in a figure or an axes, each by its base class.

Subclasses come and go between releases, so they are not told apart.
"""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib import (
    collections,
    contour,
    image,
    legend,
    lines,
    offsetbox,
    patches,
    quiver,
    table,
    text,
)
from matplotlib.artist import Artist

from samebits.base.errors import error_context
from samebits.scenes.artists import private, shapes, styles, texts
from samebits.scenes.artists.collections import collection_parts, collection_style
from samebits.scenes.artists.coordinates import Coordinates
from samebits.scenes.artists.styles import effects, join, settings
from samebits.scenes.content.sketching import Part

_BARS = "bars"
_INSET_CONNECTORS = 4


class _Reader(NamedTuple):
    base: Any
    name: str
    style: Callable[[Any], str]
    parts: Callable[[str, Any, Coordinates], Iterator[Part]]


def children_parts(prefix: str, artists: Iterable[Any], where: Coordinates) -> Iterator[Part]:
    """Yield some artists under names such as "line 2", and the order that they are drawn in."""
    counts, order = Counter[str](), []
    for key, run in groupby(_as_in_every_release(list(artists)), _bars_key):
        for group in [list(run)] if key else ([artist] for artist in run):
            reader = _reader_of(group[0])
            kind = _BARS if key else reader.name if reader else "artist"
            place = f"{prefix}{kind} {counts[kind]}"
            counts[kind] += 1
            if not group[0].get_visible():
                continue
            order.append((0 if where.is_3d else group[0].get_zorder(), kind))
            with error_context(place):
                if reader is None:
                    effects(group[0])
                    raise styles.unreadable(group[0], "it is an unknown kind of artist")
                if key:
                    yield from _bars_parts(place, group, where)
                else:
                    yield from reader.parts(place, group[0], where)
                    yield f"{place}, style", join(reader.style(group[0]), _layer(group[0], where))
                yield from _clip_parts(place, group[0], where)
    runs = [(kind, len(list(run))) for (_, kind), run in groupby(sorted(order, key=lambda e: e[0]))]
    if len(counts) > 1:
        yield f"{prefix}drawing order", ", ".join(f"{count} {kind}" for kind, count in runs)


def _as_in_every_release(artists: list[Any]) -> Iterator[Any]:
    """Leave out what is placed by the layout: contours' labels, and the lines to an inset."""
    sets = (each for each in artists if isinstance(each, contour.ContourSet))
    labels = {id(label) for each in sets for label in each.labelTexts}
    connectors = 0
    for artist in artists:
        if connectors and isinstance(artist, patches.ConnectionPatch):
            connectors -= 1
        elif type(artist).__name__ == "InsetIndicator" and artist.get_visible():  # since 3.10
            rectangle = copy.copy(artist.rectangle)
            rectangle.zorder = artist.get_zorder()
            rectangle.set_clip_on(True)
            yield rectangle
        elif id(artist) not in labels and not _is_empty_text(artist):
            connectors = _INSET_CONNECTORS * (artist.get_label() == "_indicate_inset")
            yield artist


def _is_empty_text(artist: Any) -> bool:
    return type(artist) is text.Text and not artist.get_text()


def _bars_key(artist: Any) -> tuple[Any, ...]:
    """Equal for neighbouring rectangles that can be read together, and empty for other artists."""
    if not (shapes.is_plain_rectangle(artist) and artist.get_visible()):
        return ()
    clip = artist.get_clip_path()
    clip = clip and id(private.clip_shape(clip)[0])
    return id(artist.get_data_transform()), artist.get_zorder(), artist.get_clip_on(), clip


def _bars_parts(place: str, bars: list[Any], where: Coordinates) -> Iterator[Part]:
    yield from shapes.rectangle_parts(place, bars, where)
    known: dict[Any, str] = {}
    looks = []
    for bar in bars:
        key = (bar.get_facecolor(), bar.get_edgecolor(), bar.get_linewidth())
        key_with_effects = key, str(bar.get_linestyle()), styles.hatch_style(bar), effects(bar)
        if key_with_effects not in known:
            known[key_with_effects] = styles.patch_style(bar)
        looks.append(known[key_with_effects])
    runs = [f"{len(list(run))} with {look}" for look, run in groupby(looks)]
    yield f"{place}, style", join(*runs, _layer(bars[0], where))


def _layer(artist: Any, where: Coordinates) -> str:
    """3-D axes set the z-order of their artists as they draw."""
    is_clipped = artist.get_clip_on() or isinstance(artist, text.Text)
    return settings(z=not where.is_3d and float(artist.get_zorder()), unclipped=not is_clipped)


def _clip_parts(place: str, artist: Any, where: Coordinates) -> Iterator[Part]:
    if (clip := artist.get_clip_path()) is None:
        return
    shape, transform = private.clip_shape(clip)
    if transform is not None:
        yield from shapes.path_parts(f"{place}, clip", [shape], transform, where)
    elif shape is not getattr(artist.axes, "patch", None):
        yield from shapes.patch_parts(f"{place}, clip", shape, where)


def _free_text_style(label: Any) -> str:
    """A pie aligns a label by the sign of its x, which at the top and the bottom is noise."""
    is_free = type(label) is text.Text and label.axes and not label.get_clip_on()
    if is_free and shapes.is_pie(label.axes):
        return styles.text_style(label, is_placed=False)
    return styles.text_style(label)


def _reader_of(artist: Any) -> _Reader | None:
    return next((reader for reader in _READERS if isinstance(artist, reader.base)), None)


def _box_parts(place: str, box: Any, where: Coordinates) -> Iterator[Part]:
    """Yield what is in an offset box. Where it is in the box depends on the sizes of texts."""
    if isinstance(box, offsetbox.AnnotationBbox):
        yield from texts.pointing_parts(place, box, box.boxcoords, where)
    if isinstance(box, offsetbox.AnchoredOffsetbox):
        yield f"{place}, layout", settings(location=box.loc, anchor=private.anchor_of(box))
    if isinstance(box, offsetbox.OffsetImage):
        yield f"{place}, zoom", np.array(box.get_zoom(), float)
    frame = getattr(box, "patch", None)
    if frame is not None and frame.get_visible():
        yield f"{place}, frame", styles.patch_style(frame)
    own = (frame, getattr(box, "arrow_patch", None))
    inside = [child for child in box.get_children() if child not in own]
    systems = where.systems
    if isinstance(box, offsetbox.DrawingArea | offsetbox.AuxTransformBox | offsetbox.TextArea):
        systems = systems | {id(Artist.get_transform(child)): "box" for child in inside}
    yield from children_parts(f"{place}, ", inside, Coordinates(systems))


def _key_parts(place: str, key: Any, where: Coordinates) -> Iterator[Part]:
    yield f"{place}, words", key.label
    yield f"{place}, x y length angle", np.array([key.X, key.Y, key.U, key.angle], float)
    colour = None if key.color is None else styles.colour(key.color)
    yield f"{place}, layout", settings(coordinates=key.coord, label=key.labelpos, colour=colour)


_IMAGES = image.AxesImage | image.FigureImage | image.BboxImage
_READERS = (
    _Reader(lines.Line2D, "line", styles.line_style, shapes.line_parts),
    _Reader(patches.Patch, "patch", styles.patch_style, shapes.patch_parts),
    _Reader(text.Text, "text", _free_text_style, texts.text_parts),
    _Reader(collections.Collection, "collection", collection_style, collection_parts),
    _Reader(_IMAGES, "image", shapes.image_style, shapes.image_parts),
    _Reader(legend.Legend, "legend", effects, texts.legend_parts),
    _Reader(table.Table, "table", effects, texts.table_parts),
    _Reader(offsetbox.OffsetBox | offsetbox.AnnotationBbox, "box", effects, _box_parts),
    _Reader(quiver.QuiverKey, "arrow key", effects, _key_parts),
)
