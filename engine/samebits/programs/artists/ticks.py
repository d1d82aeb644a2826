"""The ticks, tick labels and grid of an axis, as far as they were chosen.

Automatic ticks depend on the layout and on the release, so only their settings are read.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import category, ticker

from samebits.programs.artists.styles import (
    colour,
    describe_helper,
    is_from_matplotlib,
    join,
    line_style,
    settings,
    text_style,
)
from samebits.scenes.content.sketching import Part, Plotted, Scale

SAMPLE_VALUES = (0.0, 0.001, 0.25, 1.0, 2.0, 7.5, 42.0, 1234.0, 2.5e6, 3e9, -3.0)
"""Where a user's function is tried, since the values that it will be given are automatic."""
_LABELLERS = ticker.FuncFormatter | ticker.FixedFormatter | category.StrCategoryFormatter
_PLAIN_NUMBERS = (
    "ScalarFormatter (powerlimits=(-5 6) scientific=True useMathText=False useOffset=True)"
)
"""matplotlib's own defaults, which the pin need not repeat for each axis."""


def tick_parts(place: str, axis: Any, is_flat: bool) -> Iterator[Part]:
    """Yield the major and minor ticks. Axes that are not flat turn their labels as they draw."""
    yield from _level_parts(f"{place}, ticks", axis, False, is_flat)
    if not isinstance(axis.get_minor_locator(), ticker.NullLocator):
        yield from _level_parts(f"{place}, minor ticks", axis, True, is_flat)


def _level_parts(place: str, axis: Any, is_minor: bool, is_flat: bool) -> Iterator[Part]:
    level = axis.minor if is_minor else axis.major
    locator, formatter = level.locator, level.formatter
    if type(locator).__name__ in ("RadialLocator", "ThetaLocator"):
        locator = locator.base
    is_fixed = isinstance(locator, ticker.FixedLocator | category.StrCategoryLocator)
    values = np.asarray(locator.tick_values(None, None), float) if is_fixed else None
    if values is not None:
        yield f"{place}, positions", Plotted(values, Scale())
    if isinstance(formatter, _LABELLERS) or _is_users_own(formatter):
        yield f"{place}, labels", join(*_labels(formatter, values))
    is_default = axis.isDefault_minloc if is_minor else axis.isDefault_majloc
    has_default_format = axis.isDefault_minfmt if is_minor else axis.isDefault_majfmt
    rule = settings(
        placed_by=not (is_fixed or is_default) and describe_helper(locator),
        written_by=_describe_formatter(formatter, has_default_format),
    )
    if rule:
        yield f"{place}, rule", rule
    ticks = axis.minorTicks if is_minor else axis.majorTicks
    yield f"{place}, style", (first := _tick_style(ticks[0], is_flat))
    # Ticks that do not exist yet will be copies of the first.
    for i, tick in enumerate(ticks[1 : 0 if values is None else len(values)], 1):
        if (style := _tick_style(tick, is_flat)) != first:
            yield f"{place}, style of tick {i}", style


def _is_users_own(formatter: Any) -> bool:
    """pandas' formatters of times are left out, as they need the ticks of a drawing."""
    call = type(formatter).__call__
    return not (is_from_matplotlib(call) or call.__module__.startswith("pandas."))


def _labels(formatter: Any, values: Any) -> list[str]:
    if isinstance(formatter, ticker.FixedFormatter):
        return [repr(str(label)) for label in formatter.seq]
    if isinstance(formatter, category.StrCategoryFormatter) and values is not None:
        return list(map(repr, formatter.format_ticks(values)))  # type: ignore[no-untyped-call]
    labels = []
    for i, value in enumerate(SAMPLE_VALUES if values is None else values):
        try:
            labels.append(repr(str(formatter(value, i))))
        except Exception:  # a user's function need not take values that are not on its axis
            labels.append("?")
    return labels


def _describe_formatter(formatter: Any, is_default: bool) -> str:
    """`ticklabel_format` changes the default formatter in place, so its settings count too."""
    if type(formatter) is ticker.ScalarFormatter:
        described = describe_helper(formatter)
        return described * (described != _PLAIN_NUMBERS)
    return "" if is_default or isinstance(formatter, _LABELLERS) else describe_helper(formatter)


def _tick_style(tick: Any, is_flat: bool) -> str:
    mark, grid = tick.tick1line, tick.gridline
    marks = [i for i, each in enumerate((mark, tick.tick2line), 1) if each.get_visible()]
    labels = {i: each for i, each in enumerate((tick.label1, tick.label2), 1) if each.get_visible()}
    own = settings(
        hidden=not tick.get_visible(),
        marks=bool(marks)
        and (*marks, tick.get_tickdir(), mark.get_markersize(), colour(mark.get_markeredgecolor())),
        grid=grid.get_visible() and line_style(grid).replace(";", ""),
        labels=list(labels) or None,
    )
    return join(own, *dict.fromkeys(text_style(t, is_placed=is_flat) for t in labels.values()))
