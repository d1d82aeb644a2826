"""The limits of an axis as they were chosen, whatever a drawing has made of them since.

To keep an aspect, as after `axis("equal")`, matplotlib overwrites the limits with ones that fit the
layout. So a figure must be made and drawn under `remember_limits`.
"""

from contextlib import AbstractContextManager
from functools import wraps
from typing import Any
from unittest.mock import patch
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

from samebits.scenes.artists import private
from samebits.scenes.artists.tick_values import Reach

_SAME_LIMITS = 1e-9
_BEYOND_DATA = 0.0123
"""Added to the margins, so that no round number lies on the edge of a reach."""
_stretched = WeakKeyDictionary[Any, tuple[Any, Any]]()
"""By axis, the limits that were asked for, and those that they were last stretched to."""
_apply_aspect = Axes.apply_aspect


@wraps(_apply_aspect)
def _apply_aspect_and_remember(axes: Any, position: Any = None) -> None:
    is_stretching = axes.get_adjustable() == "datalim" and axes.get_aspect() != "auto"
    asked = {name: _asked_limits(axes, name) for name in "xy" if is_stretching}
    _apply_aspect(axes, position)
    for name, limits in asked.items():
        for each in getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes):
            _stretched[getattr(each, f"{name}axis")] = limits, getattr(axes, f"get_{name}lim")()


def remember_limits() -> AbstractContextManager[object]:
    """A block in which matplotlib's stretching of limits first notes what was asked for."""
    return patch.object(Axes, "apply_aspect", _apply_aspect_and_remember)


def _asked_limits(axes: Any, name: str) -> Any:
    limits = getattr(axes, f"get_{name}lim")()
    asked, stretched = _stretched.get(getattr(axes, f"{name}axis"), (None, None))
    return asked if stretched == limits else limits


def chosen_limits(axes: Any, name: str) -> Any:
    """The limits of the axis "x", "y" or "z", or None if they are automatic.

    Limits at the edges of a mesh are the automatic ones, though `hist2d` sets them before 3.11.
    """
    if getattr(axes, f"get_autoscale{name}_on")():
        return None
    limits = _asked_limits(axes, name)
    if name != "z" and any(isinstance(each, QuadMesh) for each in axes.collections):
        misfit = np.subtract(sorted(limits), getattr(axes.dataLim, f"interval{name}"))
        if abs(misfit).max() <= _SAME_LIMITS * abs(limits[1] - limits[0]):
            return None
    return limits


def reach_of(axes: Any, name: str) -> Reach:
    """A little more than the range that an axis shows, or None if it has none."""
    axis = getattr(axes, f"{name}axis")
    with np.errstate(all="ignore"):
        if hasattr(axes, "set_functions"):  # secondary axes get their limits as they are drawn
            return _secondary_reach(axes, name)
        if limits := chosen_limits(axes, name):
            ends, margin = np.array(limits, float), 0
        else:
            ends, margin = _data_range(axes, name), getattr(axes, f"get_{name}margin")()
        if is_log := axis.get_scale() == "log":
            ends = np.log10(np.where(ends > 0, ends, axis.get_minpos()))
        ends = np.sort(ends) + np.ptp(ends) * (margin + _BEYOND_DATA) * np.array([-1, 1])
        return _as_reach(10**ends if is_log else ends)


def _data_range(axes: Any, name: str) -> Any:
    siblings = [axes]
    if name != "z":
        siblings = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
    ends = np.ravel([getattr(each, f"{name}axis").get_data_interval() for each in siblings])
    ends = ends[np.isfinite(ends)]
    return np.array([ends.min(initial=np.inf), ends.max(initial=-np.inf)])


def _secondary_reach(axes: Any, name: str) -> Reach:
    parent, along = private.secondary_parent(axes)
    if name != along or not (reach := reach_of(parent, name)):
        return None
    try:
        return _as_reach(private.secondary_functions(axes)[0](np.linspace(*reach, 9)))
    except ValueError:  # an interpolation may refuse values that are not on its axis
        return None


def _as_reach(values: Any) -> Reach:
    finite = np.ma.masked_invalid(values).compressed()
    return (float(finite.min()), float(finite.max())) if finite.size > 1 else None
