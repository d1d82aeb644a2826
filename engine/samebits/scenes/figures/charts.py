"""Choosing and labelling the lines of a plot, from the series that a run gave."""

from collections.abc import Sequence

from samebits.base.errors import InputError, error_context, unknown_name
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.plots import Chart, Line, PlotRenderer
from samebits.scenes import registry
from samebits.scenes.keys import Scene
from samebits.scenes.reading.labels import fill_label
from samebits.scenes.results import Series

MAX_LABELS = 16
_LONGEST_LABEL = 40


def plot_over_time(scene: Scene, series: list[Series], x_label: str) -> PlotRenderer:
    """A plot with lines for each panel of a scene, or for the scene itself if it has none."""
    _check_labels([label for label, _ in scene.panels])
    labels = []
    for i, (label, panel) in enumerate(scene.panels or [("", scene)]):
        end = panel.last_generation
        last = {each.measure: each.y[-1] for each in series if (each.group, each.x[-1]) == (i, end)}
        labels.append(fill_label(label, end, last))
    return plot(scene, series, labels, Chart([], x_label))


def plot(scene: Scene, series: list[Series], labels: Sequence[str], axes: Chart) -> PlotRenderer:
    """A plot of the measures that the scene asks for, on `axes` that have no lines yet.

    `labels` has one for each group of series: each panel, or combination of a sweep's other keys.
    """
    usual_measures = registry.table_source(scene).usual_measures
    keys, measured = scene.figure.plot, list(dict.fromkeys(each.measure for each in series))
    assert keys is not None
    with error_context("figure.plot.measures"):
        if not measured:
            raise InputError("the model gives no measures")
        for name in keys.measures:
            if name not in measured:
                raise unknown_name("measure", name, measured)
    names, lines = keys.measures or usual_measures or measured, []
    found = {(each.group, each.measure): each for each in series}
    for group, group_label in enumerate(labels):
        for each in (found[group, name] for name in names if (group, name) in found):
            if each.error:
                raise InputError(each.error)
            label = ", ".join(filter(None, (group_label, each.measure * (len(names) > 1))))
            lines.append(Line(each.measure, label, each.x, each.y, each.low, each.high))
    if axes.is_sweep or not usual_measures:
        _check_labels([line.label for line in lines])
    y_label = names[0][0].upper() + names[0][1:].replace("_", " ") if len(names) == 1 else ""
    x_label = keys.x_label or axes.x_label
    chart = axes._replace(lines=lines, x_label=x_label, y_label=keys.y_label or y_label)
    return PlotRenderer(chart, resolve_palette(scene.figure), scene.figure.width)


def _check_labels(labels: list[str]) -> None:
    if sum(map(bool, labels)) > MAX_LABELS or any(len(text) > _LONGEST_LABEL for text in labels):
        limit = f"{MAX_LABELS} labels of up to {_LONGEST_LABEL} characters"
        raise InputError(f"figure.plot: it takes {limit}")
