"""Choosing and labelling the lines of a plot, from the series that a run gave."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samebits.base.errors import InputError, error_context, unknown_name
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.plots.chart import Axis, Chart, Label, Line
from samebits.drawing.plots.layout import LEAST_EMS
from samebits.drawing.plots.renderer import PlotRenderer, PlotSize
from samebits.drawing.sizes import DEFAULT_SIDE, POINTS_PER_INCH
from samebits.scenes import registry
from samebits.scenes.figure_keys import Figure, Plot
from samebits.scenes.figures.plot_labels import as_text, panel_label, with_maths
from samebits.scenes.keys import Scene
from samebits.scenes.reading.labels import fill_label
from samebits.scenes.results import Series

MAX_LABELS = 16
_LONGEST_LABEL = 80
_LEAST_PIXELS = 200
_USUAL_INCHES, _USUAL_POINTS = 7.5, 11.25
"""Without `print`, a plot has this width and text size: 20 pixels at a `width` of 960."""


class Group(NamedTuple):
    """The lines of one panel, or of one combination of a sweep's other keys."""

    name: str
    """As in `Line`."""
    label: Label


def plot_over_time(scene: Scene, series: list[Series], x_label: str) -> PlotRenderer:
    """A plot with lines for each panel of a scene, or for the scene itself if it has none."""
    groups = []
    for i, (label, panel) in enumerate(scene.panels or [("", scene)]):
        end = panel.last_generation
        last = {each.measure: each.y[-1] for each in series if (each.group, each.x[-1]) == (i, end)}
        name = fill_label(label, end, last)
        groups.append(Group(name, Label(panel_label(name, panel), f"figure.panels[{i}].label")))
    return plot(scene, series, groups, x_label)


def plot(
    scene: Scene,
    series: list[Series],
    groups: Sequence[Group],
    x_label: str,
    x_names: Sequence[str] = (),
) -> PlotRenderer:
    """A plot of the measures that the scene asks for. `x_names` are as `names` in `Chart`."""
    figure, keys = scene.figure, scene.figure.plot
    assert keys is not None
    usual = registry.table_source(scene).usual_measures
    measures = _choose_measures(keys, series, usual)
    lines = _with_legend(list(_lines(keys, series, groups, measures)), figure)
    y_label = measures[0] if len(measures) == 1 else ""
    if usual and not keys.measures:  # a name of ours, and not the user's
        y_label = y_label.capitalize()
    x = Axis(_axis_label("x", keys.x_label, x_label), keys.x_scale == "log", keys.x_range)
    y = Axis(_axis_label("y", keys.y_label, y_label), keys.y_scale == "log", keys.y_range)
    names = [Label(as_text(name), "sweep.vary[0]") for name in x_names]
    chart = Chart(lines, x, y, bool(scene.sweep), names, keys.error_style)
    _check_axes(chart)
    return PlotRenderer(chart, resolve_palette(figure), _size(figure), figure.font == "sans")


def _choose_measures(keys: Plot, series: list[Series], usual: Sequence[str]) -> Sequence[str]:
    measured, errors = list(dict.fromkeys(each.measure for each in series)), keys.errors or {}
    if not measured:
        raise InputError("figure.plot.measures: the model gives no measures")
    for key, names in (("measures", keys.measures), ("errors", [*errors, *errors.values()])):
        if strays := [name for name in names if name not in measured]:
            raise InputError(f"figure.plot.{key}: {unknown_name('measure', strays[0], measured)}")
    others = [name for name in measured if name in errors or name not in errors.values()]
    chosen = keys.measures or usual or others
    if strays := [name for name in errors if name not in chosen]:
        raise InputError(f"figure.plot.errors: {strays[0]} is not plotted. Add it to `measures`")
    return chosen


def _lines(
    keys: Plot, series: list[Series], groups: Sequence[Group], measures: Sequence[str]
) -> Iterator[Line]:
    found = {(each.group, each.measure): each for each in series}
    for i, group in enumerate(groups):
        for each in (found[i, name] for name in measures if (i, name) in found):
            if each.error:
                raise InputError(each.error)
            measure = each.measure * (len(measures) > 1)
            name = ", ".join(filter(None, (group.name, measure)))
            text = ", ".join(filter(None, (group.label.text, as_text(measure))))
            label = Label(text, group.label.key if group.name else "figure.plot.measures")
            line = Line(each.measure, name, each.x, each.y, each.low, each.high, label)
            if error := (keys.errors or {}).get(each.measure):
                with error_context("figure.plot.errors"):
                    line = _with_errors(line, found.get((i, error), Series(error, i)))
            yield line


def _with_errors(line: Line, given: Series) -> Line:
    """The line with intervals that reach as far each way as another measure's values."""
    if given.error:
        raise InputError(given.error)
    if (least := min(given.y, default=0)) < 0:
        raise InputError(f"{given.measure} falls to {least:g}, and an error cannot be negative")
    by_x = dict(zip(given.x, given.y, strict=True))
    errors = [by_x.get(x, 0) for x in line.x]
    low = [y - error for y, error in zip(line.y, errors, strict=True)]
    high = [y + error for y, error in zip(line.y, errors, strict=True)]
    return line._replace(low=low, high=high, error_measure=given.measure, errors=errors)


def _with_legend(lines: list[Line], figure: Figure) -> list[Line]:
    """The lines with the labels of `legend`, if that is a list."""
    if isinstance(figure.legend, tuple):
        if len(figure.legend) != len(lines):
            advice = f"give a label for each of the plot's lines, of which there are {len(lines)}"
            raise InputError(f"figure.legend: {advice}, not {len(figure.legend)}")
        labels = (Label(with_maths(t), f"figure.legend[{i}]") for i, t in enumerate(figure.legend))
        lines = [line._replace(label=label) for line, label in zip(lines, labels, strict=True)]
    texts = [line.label.text for line in lines if line.label.text]
    if len(texts) > MAX_LABELS or any(len(text) > _LONGEST_LABEL for text in texts):
        limit = f"{MAX_LABELS} labels of up to {_LONGEST_LABEL} characters"
        raise InputError(f"figure.plot: it takes {limit}")
    return lines


def _axis_label(axis: str, written: str, name: str) -> Label:
    return Label(with_maths(written) if written else as_text(name), f"figure.plot.{axis}_label")


def _check_axes(chart: Chart) -> None:
    """Refuse axes on which there would be nothing to see."""
    if chart.names and (chart.x.is_log or chart.x.range or chart.error_style == "band"):
        key = "x_scale" if chart.x.is_log else "x_range" if chart.x.range else "error_style"
        problem = "the sweep's first key has names for values, and not numbers"
        raise InputError(f"figure.plot.{key}: {problem}. Leave it out")
    for key, axis in (("x", chart.x), ("y", chart.y)):
        values = [value for line in chart.lines for value in getattr(line, key)]
        least, most = min(values, default=1), max(values, default=1)
        problem = f"it would show no point, as the values run from {least:g} to {most:g}"
        if axis.is_log and most <= 0:
            raise InputError(f'figure.plot.{key}_scale: {problem}. Use "linear"')
        if axis.range and (axis.range[1] < least or most < axis.range[0]):
            raise InputError(f"figure.plot.{key}_range: {problem}")
    if 0 < chart.count_unplaced(chart.x, chart.y) == sum(len(line.x) for line in chart.lines):
        raise InputError('figure.plot: no point is above 0 on both log axes. Make one "linear"')


def _size(figure: Figure) -> PlotSize:
    if paper := figure.print:
        size, key = PlotSize(paper.pixels, paper.inches, paper.text_size), "print"
    else:
        pixels, key = figure.width or DEFAULT_SIDE, "text_size"
        points = (figure.text_size or 0) * POINTS_PER_INCH * _USUAL_INCHES / pixels
        size = PlotSize(pixels, _USUAL_INCHES, points or _USUAL_POINTS)
    if size.pixels < _LEAST_PIXELS:
        problem = f"a plot needs at least {_LEAST_PIXELS} pixels, not {size.pixels}"
        raise InputError(f"figure.{'print' if paper else 'width'}: {problem}")
    if size.ems < LEAST_EMS:
        problem = f"a plot must be {LEAST_EMS} times as wide as its text size, not {size.ems:.1f}"
        raise InputError(f"figure.{key}: {problem}. Raise `width`, or lower `text_size`")
    return size
