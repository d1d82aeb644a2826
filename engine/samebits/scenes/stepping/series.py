"""The numbers of a plot: measures over time, or over a sweep's first key."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from samebits.automata.runtime.simulation import Simulation
from samebits.base.errors import InputError, located, unknown
from samebits.drawing.panel_layout import filled
from samebits.models.model_run import Run
from samebits.scenes.keys import Plot, Scene
from samebits.scenes.panels import label_of
from samebits.scenes.stepping.world import Subject
from samebits.sweeps.grid import described
from samebits.sweeps.sweep_run import Arm, Swept

MAX_POINTS = 1_000_000
MAX_LABELS = 16
_LONGEST_LABEL = 40


class Line(NamedTuple):
    """`low` and `high` are empty, or the ends of an interval for each point."""

    measure: str
    label: str
    x: list[float]
    y: list[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


class Chart(NamedTuple):
    lines: list[Line]
    x_label: str
    y_label: str
    swept: bool = False
    names: Sequence[str] = ()
    """What x = 0, 1 and so on stand for, if the values are not numbers."""

    def data_hash(self) -> str:
        data = [line[1:] if line.low else line[1:4] for line in self.lines]
        return hashlib.sha256(json.dumps(data, separators=(",", ":")).encode()).hexdigest()

    def values(self) -> dict[str, list[float]]:
        return {
            f"{line.measure}.line{i}": [*line.y, *line.low, *line.high]
            for i, line in enumerate(self.lines)
        }


def _scenes(scene: Scene) -> list[tuple[str, Scene]]:
    return scene.panels or [("", scene)]


def check(scene: Scene) -> None:
    """Refuse a plot, as far as that can be done before it is run."""
    assert scene.figure.plot is not None
    if scene.sweep:
        return
    points = sum(own.steps // scene.figure.plot.every for _, own in _scenes(scene))
    if points > MAX_POINTS:
        raise InputError(f"figure.plot: it has at most {MAX_POINTS:,} points. Raise `every`")
    if not any(own.steps for _, own in _scenes(scene)):
        raise InputError(
            "figure.plot: it shows the generations that are run, so it needs a command"
        )
    _check_labels([label for label, _ in scene.panels])


def _check_labels(labels: list[str]) -> None:
    if sum(map(bool, labels)) > MAX_LABELS or any(len(text) > _LONGEST_LABEL for text in labels):
        raise InputError(
            f"figure.plot: it takes {MAX_LABELS} labels of up to {_LONGEST_LABEL} characters"
        )


def chart_of(subject: Subject) -> Chart:
    plot = subject.scene.figure.plot
    assert plot is not None
    chart = _of_sweep(subject, plot) if isinstance(subject, Swept) else _over_time(subject, plot)
    if subject.scene.model or chart.swept:
        _check_labels([line.label for line in chart.lines])
    return chart._replace(
        x_label=plot.x_label or chart.x_label, y_label=plot.y_label or chart.y_label
    )


def _chosen(plot: Plot, scene: Scene, known: Collection[str]) -> Sequence[str]:
    with located("figure.plot.measures"):
        if not known:
            raise InputError("the model gives no measures")
        for name in plot.measures:
            if name not in known:
                raise unknown("measure", name, known)
    return plot.measures or (list(known) if scene.model else ["population"])


def _label(measure: str, measures: Sequence[str], *others: str) -> str:
    return ", ".join(filter(None, (*others, measure * (len(measures) > 1))))


def _y_label(measures: Sequence[str]) -> str:
    return measures[0][0].upper() + measures[0][1:].replace("_", " ") if len(measures) == 1 else ""


def _over_time(subject: Simulation | Run, plot: Plot) -> Chart:
    traces = []
    for label, own in _scenes(subject.scene):
        world = subject.another(own)
        points: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for steps in (*range(0, own.steps, plot.every), own.steps):
            world.step(own.generation + steps - world.generation)
            for name in (measures := world.measures):
                points[name][0].append(world.generation)
                points[name][1].append(measures[name])
        traces.append((filled(label, world), points))
    names = _chosen(plot, subject.scene, {name: 0 for _, points in traces for name in points})
    lines = [
        Line(name, _label(name, names, label), *points[name])
        for label, points in traces
        for name in names
        if name in points
    ]
    return Chart(lines, "Step" if subject.scene.model else "Generation", _y_label(names))


def _of_sweep(swept: Swept, plot: Plot) -> Chart:
    assert swept.scene.sweep is not None
    vary = swept.scene.sweep.vary
    names = _chosen(
        plot,
        swept.scene,
        {name: 0 for arm in swept.arms for row in arm.rows for name in row.measures},
    )
    values = list(vary[0].values or ()) if vary else [""]
    numeric = all(type(value) in (int, float) for value in values)
    places: list[Any] = values if numeric else list(range(len(values)))
    lines: list[Line] = []
    for rest in range(stride := len(swept.arms) // len(values)):
        arms = sorted(zip(places, swept.arms[rest::stride], strict=True), key=lambda pair: pair[0])
        others = [_setting(*pair) for pair in list(arms[0][1].values.items())[1:]]
        lines += (_arm_line(name, _label(name, names, *others), arms) for name in names)
    x_label = _last_word(vary[0].key).capitalize() if vary else ""
    return Chart(lines, x_label, _y_label(names), True, () if numeric else [*map(label_of, values)])


def _last_word(key: str) -> str:
    return key.rpartition(".")[2].replace("_", " ")


def _setting(key: str, value: object) -> str:
    return value if isinstance(value, str) else f"{_last_word(key)} = {label_of(value)}"


def _arm_line(name: str, label: str, arms: list[tuple[float, Arm]]) -> Line:
    for arm in (arm for _, arm in arms if name not in arm.estimates):
        if (
            0
            < len(lacking := [row.seed for row in arm.rows if name not in row.measures])
            < len(arm.rows)
        ):
            raise InputError(
                f"the run with {described(arm.values | {'seed': lacking[0]})} gives no {name}, "
                "so it has no mean to plot"
            )
    points = [(x, arm.estimates[name]) for x, arm in arms if name in arm.estimates]
    low = [own.low for _, own in points if own.low is not None]
    high = [own.high for _, own in points if own.high is not None]
    return Line(name, label, [x for x, _ in points], [own.mean for _, own in points], low, high)
