"""What a figure that is a plot may say."""

from collections.abc import Collection

from samebits.base.errors import InputError
from samebits.scenes.figure_keys import PLOT_STYLE, Figure
from samebits.scenes.key_types import plain

_PLOT_KEYS = ("alt", "caption", "credit", "plot", "legend", *PLOT_STYLE, "svg")
"""The keys of [figure] that every plot acts on."""
_VIEW_KEYS = "zoom smooth columns crop window colour outline trail ants highlight"
"""Keys that a plot over time ignores. Saved plots hold them, as the view of their world."""


def check_plot(figure: Figure, is_sweep: bool) -> None:
    """Refuse the keys that mean nothing on a plot, and ranges that no axis can have."""
    valid = _PLOT_KEYS if is_sweep else (*_PLOT_KEYS, "panels", "sheet")
    ignored: Collection[str] = () if is_sweep else _VIEW_KEYS.split()
    if strays := [key for key in plain(figure) if key not in valid and key not in ignored]:
        subject = "a sweep is shown as a plot, which" if is_sweep else "a plot"
        raise InputError(f"{subject} has no {strays[0]}. Valid: {', '.join(valid)}")
    for axis in "xy" if figure.plot else "":
        if ends := getattr(figure.plot, f"{axis}_range"):
            place = f"plot.{axis}_range: [{ends[0]:g}, {ends[1]:g}]"
            if ends[0] >= ends[1]:
                raise InputError(f"{place} must rise")
            if ends[0] <= 0 and getattr(figure.plot, f"{axis}_scale") == "log":
                raise InputError(f"{place} must start above 0 on a log axis")
