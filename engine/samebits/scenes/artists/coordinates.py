"""Reading positions in the coordinates that they were given in, which no layout changes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import transforms

from samebits.scenes.artists import private
from samebits.scenes.artists.styles import describe
from samebits.scenes.content.sketching import Part, Plotted, Scale

_DATA = "data"
_PROBE_POINTS = [(0.3, 0.7), (1.1, 0.2), (2.3, 3.1)]


def figure_systems(figure: Any) -> dict[int, str]:
    """Names for the coordinate systems of a figure and its axes, by the ids of their transforms."""
    names = {id(figure.dpi_scale_trans): "inches", id(figure.transFigure): "figure"}
    for i, axes in enumerate(figure.axes):
        names |= {id(axes.transData): f"data of axes {i}", id(axes.transAxes): f"axes {i}"}
    return names


class Coordinates:
    """The coordinate systems that the artists of one axes, or of a figure itself, may use."""

    def __init__(
        self, systems: dict[int, str], axes: Any = None, scales: dict[str, Scale] | None = None
    ) -> None:
        self.systems, self._own = systems, {}
        self._scales = scales or {}
        self._other_scales: dict[str, Scale] = {}
        self.is_3d = "z" in self._scales
        if axes is not None:
            self._own = {
                id(axes.get_xaxis_transform()): (_DATA, "axes"),
                id(axes.get_yaxis_transform()): ("axes", _DATA),
                id(axes.transAxes): ("axes", "axes"),
                id(axes.transData): (_DATA, _DATA),
            }

    def points(self, place: str, xy: Any, transform: Any) -> Iterator[Part]:
        """Yield x and y of points of shape (..., 2), and their system unless it is the data's."""
        xy = np.asanyarray(xy, float)
        before, systems = self._split(transform)
        for step in before:
            xy = step.transform(xy.reshape(-1, 2)).reshape(xy.shape)
        yield from self.named_points(place, xy, systems)

    def named_points(self, place: str, xy: Any, systems: tuple[str, str]) -> Iterator[Part]:
        """As `points`, given the names of the systems of x and y."""
        if systems != (_DATA, _DATA):
            yield f"{place}, coordinates", " and ".join(dict.fromkeys(systems))
        for i, (name, system) in enumerate(zip("xy", systems, strict=True)):
            scale = self._scales.get(name) if system.startswith(_DATA) else None
            scale = scale or self._other_scales.setdefault(system, Scale(span=1))
            yield f"{place}, {name}", Plotted(xy[..., i], scale)

    def points_3d(self, place: str, columns: Any) -> Iterator[Part]:
        """Yield the x, y and z of points in 3-D axes."""
        for name, column in zip("xyz", columns, strict=True):
            yield f"{place}, {name}", Plotted(np.asanyarray(column, float), self._scales[name])

    def name(self, transform: Any) -> str:
        """A transform as text."""
        before, systems = self._split(transform)
        return " then ".join([*map(_describe_step, before), " and ".join(dict.fromkeys(systems))])

    def _split(self, transform: Any) -> tuple[list[Any], tuple[str, str]]:
        """The user's own first steps of a transform, and names for the rest, for x and for y."""
        if own := self._own.get(id(transform)):
            return [], own
        steps, before = list(self._steps(transform)), []
        while steps and not self._is_system(steps[0]) and not _follows_layout(steps[0]):
            before.append(steps.pop(0))
        x, y = (" then ".join(self._name_step(step, i) for step in steps) for i in (0, 1))
        return before, (x or "pixels", y or "pixels")

    def _is_system(self, transform: Any) -> bool:
        return id(transform) in self._own or id(transform) in self.systems

    def _steps(self, transform: Any) -> Iterator[Any]:
        if not self._is_system(transform) and (steps := private.transform_steps(transform)):
            for step in steps:
                yield from self._steps(step)
        elif not isinstance(transform, transforms.IdentityTransform):
            yield transform

    def _name_step(self, step: Any, dimension: int) -> str:
        if own := self._own.get(id(step)):
            return own[dimension]
        if name := self.systems.get(id(step)):
            return name
        if halves := private.blended_halves(step):
            before, systems = self._split(halves[dimension])
            return " then ".join([*map(_describe_step, before), systems[dimension]])
        return _describe_step(step)


def _follows_layout(step: Any) -> bool:
    """Whether a step's numbers depend on the size or the resolution of the figure."""
    return bool(private.blended_halves(step)) or isinstance(
        step,
        transforms.ScaledTranslation
        | transforms.AffineDeltaTransform
        | transforms.BboxTransform
        | transforms.BboxTransformTo
        | transforms.BboxTransformFrom,
    )


def _describe_step(step: Any) -> str:
    if isinstance(step, transforms.ScaledTranslation):
        return f"shifted {describe(private.translation(step))}"
    if _follows_layout(step):
        return type(step).__name__
    return f"mapped {describe(step.transform(_PROBE_POINTS))}"
