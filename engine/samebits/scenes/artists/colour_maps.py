"""Values that are shown as colours.

The values, the norm and the colour map are read apart. The colours that they give are not, since
noise can move a value into the next step of the map.
"""

import copy
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import colors

from samebits.scenes.artists.styles import colours, is_from_matplotlib, settings, unreadable
from samebits.scenes.content.sketching import Part, Plotted, Scale

_NORM_SAMPLES = np.linspace(0, 1, 5)


def mapped_parts(place: str, mappable: Any) -> Iterator[Part]:
    """Yield the values of an image or a collection, and how they become colours."""
    values = mappable.get_array()
    norm = _scaled_norm(mappable)
    scale = _scale_of(norm)
    yield f"{place}, values", Plotted(values, scale)
    yield from _mapping_parts(place, mappable, norm, scale)


def colour_map_parts(place: str, mappable: Any) -> Iterator[Part]:
    """Yield a colour map and its norm."""
    norm = _scaled_norm(mappable)
    yield from _mapping_parts(place, mappable, norm, _scale_of(norm))


def _scaled_norm(mappable: Any) -> Any:
    """The norm, with the limits that it will have when it is drawn."""
    norm, values = mappable.norm, mappable.get_array()
    if not isinstance(norm, colors.Normalize):
        raise unreadable(mappable, "it maps several variables to one colour")
    if not norm.scaled() and values is not None:
        norm = copy.deepcopy(norm)
        norm.autoscale_None(values)
    return norm


def _scale_of(norm: Any) -> Scale:
    has_limits = norm.scaled() and not isinstance(norm, colors.NoNorm)
    low, high = sorted(map(float, (norm.vmin, norm.vmax))) if has_limits else (0, 0)
    if isinstance(norm, colors.LogNorm):
        return Scale(transform=np.log10, is_log10=True)
    if isinstance(norm, colors.SymLogNorm | colors.AsinhNorm | colors.FuncNorm) and norm.scaled():
        return Scale(transform=lambda v: np.ma.filled(norm(v), np.nan), limits=(low, high))
    return Scale(limits=(low, high))


def _mapping_parts(place: str, mappable: Any, norm: Any, scale: Scale) -> Iterator[Part]:
    cmap = mappable.get_cmap()
    described = settings(
        name=cmap.name in mpl.colormaps and cmap.name,
        table=colours(cmap(np.arange(-1, cmap.N + 1))),
        missing=colours(cmap.get_bad()),
        norm=type(norm).__name__,
        clipped=bool(norm.clip),
    )
    yield f"{place}, colour map", described
    if isinstance(norm, colors.BoundaryNorm):
        yield f"{place}, colour limits", Plotted(norm.boundaries, scale)
    elif norm.scaled() and not isinstance(norm, colors.NoNorm):
        yield f"{place}, colour limits", Plotted(np.array([norm.vmin, norm.vmax], float), scale)
        if type(norm) not in (colors.Normalize, colors.LogNorm) and norm.vmin < norm.vmax:
            yield f"{place}, norm", Plotted(_sample(norm), Scale())


def _sample(norm: Any) -> Any:
    """Some numbers that tell a norm's curve. A user's own norm may have no inverse."""
    if is_from_matplotlib(type(norm)):
        return norm.inverse(_NORM_SAMPLES)
    return norm(np.linspace(norm.vmin, norm.vmax, 33))
