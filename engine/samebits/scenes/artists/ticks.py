"""The ticks, tick labels and grid of an axis, as far as they were chosen.

Automatic ticks depend on the layout and on the release, so only their settings are read.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib import category, dates, ticker

from samebits.scenes.artists.styles import (
    colour,
    describe_helper,
    is_from_matplotlib,
    join,
    line_style,
    settings,
    text_style,
)
from samebits.scenes.artists.tick_values import Reach, possible_ticks
from samebits.scenes.content.sketching import Part, Plotted, Scale

SAMPLE_VALUES = (0.0, 0.001, 0.25, 1.0, 2.0, 7.5, 42.0, 1234.0, 2.5e6, 3e9, -3.0)
"""Where a user's function is always tried, whatever the range of its axis."""
_LABELLERS = ticker.FuncFormatter | ticker.FixedFormatter | category.StrCategoryFormatter
_PLAIN_NUMBERS = (
    "ScalarFormatter (powerlimits=(-5 6) scientific=True useMathText=False useOffset=True)"
)
"""matplotlib's own defaults, which the pin need not repeat for each axis."""
_PLAIN_LOCATORS = {describe_helper(each) for each in (ticker.AutoLocator(), ticker.LogLocator())}


def tick_parts(place: str, axis: Any, is_flat: bool, reach: Callable[[], Reach]) -> Iterator[Part]:
    """Yield the major and minor ticks. Axes that are not flat turn their labels as they draw.

    `reach` gives the range in which automatic ticks may be.
    """
    yield from _level_parts(f"{place}, ticks", axis, False, is_flat, reach)
    if not isinstance(axis.get_minor_locator(), ticker.NullLocator):
        yield from _level_parts(f"{place}, minor ticks", axis, True, is_flat, reach)
    first = axis.majorTicks[0]
    if not axis.offsetText.get_visible() and (
        first.label1.get_visible() or first.label2.get_visible()
    ):
        yield f"{place}, offset text", "hidden"


def _level_parts(
    place: str, axis: Any, is_minor: bool, is_flat: bool, reach: Callable[[], Reach]
) -> Iterator[Part]:
    level = axis.minor if is_minor else axis.major
    locator, formatter = level.locator, level.formatter
    if type(locator).__name__ in ("RadialLocator", "ThetaLocator"):
        locator = locator.base
    is_fixed = isinstance(locator, ticker.FixedLocator | category.StrCategoryLocator)
    values = np.asarray(locator.tick_values(None, None), float) if is_fixed else None
    if values is not None:
        yield f"{place}, positions", Plotted(values, Scale())
    if isinstance(formatter, _LABELLERS) or _is_users_own(formatter):
        tried = values
        if values is None and not isinstance(formatter, ticker.FixedFormatter):
            tried = np.r_[SAMPLE_VALUES, possible_ticks(locator, axis.get_scale(), reach())]
        yield f"{place}, labels", join(*_labels(formatter, tried))
    is_default = axis.isDefault_minloc if is_minor else axis.isDefault_majloc
    has_default_format = axis.isDefault_minfmt if is_minor else axis.isDefault_majfmt
    rule = settings(
        placed_by=not is_fixed and _describe_locator(locator, is_default),
        written_by=_describe_formatter(formatter, has_default_format),
    )
    if rule:
        yield f"{place}, rule", rule
    ticks = axis.minorTicks if is_minor else axis.majorTicks
    yield f"{place}, style", (first := _tick_style(ticks[0], is_flat))
    # Ticks that do not exist yet will be copies of the first.
    existing = len(ticks) if is_flat and not is_minor else 0
    for i, tick in enumerate(ticks[1 : existing if values is None else len(values)], 1):
        if (style := _tick_style(tick, is_flat)) != first:
            yield f"{place}, style of tick {i}", style


def _is_users_own(formatter: Any) -> bool:
    """pandas' formatters of times are left out, as they need the ticks of a drawing."""
    call = type(formatter).__call__
    return not (is_from_matplotlib(call) or call.__module__.startswith("pandas."))


def _labels(formatter: Any, values: Any) -> list[str]:
    if isinstance(formatter, ticker.FixedFormatter):
        return [repr(str(label)) for label in formatter.seq]
    if isinstance(formatter, category.StrCategoryFormatter):
        return list(map(repr, formatter.format_ticks(values)))  # type: ignore[no-untyped-call]
    labels = []
    for i, value in enumerate(values):
        try:
            labels.append(repr(str(formatter(value, i))))
        except Exception:  # a user's function need not take values that are not on its axis
            labels.append("?")
    return labels


def _describe_locator(locator: Any, is_default: bool) -> str:
    """`locator_params` changes the default locator in place, so its settings count too."""
    if not is_default:
        return describe_helper(locator)
    if type(locator) not in (ticker.AutoLocator, ticker.LogLocator):
        return ""
    return "" if (described := describe_helper(locator)) in _PLAIN_LOCATORS else described


def _describe_formatter(formatter: Any, is_default: bool) -> str:
    """`ticklabel_format` changes the default formatter in place, so its settings count too."""
    if type(formatter) is ticker.ScalarFormatter:
        described = describe_helper(formatter)
        return described * (described != _PLAIN_NUMBERS)
    if isinstance(formatter, dates.AutoDateFormatter | dates.ConciseDateFormatter):
        return describe_helper(formatter).removeprefix("Pandas")  # rcParams and the data set these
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
