"""Pictures and animations of a world, as files that carry all it takes to make them again."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from samebits.automata.runtime.simulation import Progress, Simulation, panel_worlds
from samebits.automata.view.viewport import crops
from samebits.base.errors import InputError
from samebits.drawing import plots, svg_shapes
from samebits.drawing.encoders import raster, svg
from samebits.drawing.frames import Frame
from samebits.drawing.panel_layout import Stage
from samebits.drawing.sketch_kernels import PixelSketch
from samebits.scenes.keys import Animation, Panel, Scene, wordless
from samebits.scenes.scene_files import STILL_KINDS, to_json
from samebits.scenes.stepping import series
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.world import Subject
from samebits.sweeps.sweep_run import Swept

MAX_ANIMATION_PIXELS = 1 << 30
MAX_ANIMATION_MS = 600_000  # GIF cannot hold a frame for much longer


class Shot:
    """A world's figure as one kind of file, from the present state on. The world stays as it is.

    Making one refuses what cannot be drawn, before any long work.
    """

    def __init__(self, world: Subject, kind: str) -> None:
        figure = world.scene.figure
        animation = None if kind in STILL_KINDS else figure.animation or Animation()
        figure = replace(figure, animation=animation, smooth=figure.smooth and kind != "gif")
        self.kind, self.world = kind, world.fork()
        self.world.scene = self._scene = wordless(replace(world.scene, figure=figure))
        own = self.world
        self._stage = None if figure.plot or isinstance(own, Swept) else Stage(own, figure)
        self.size = self._stage.size if self._stage else plots.size_of(self._scene)
        self.sketch: str | None = None
        """Once it is encoded, what stands for the pixels of a model with tolerances."""
        if animation:
            self._check_animation(animation)
        if kind == "svg" and self._stage:
            svg_shapes.check_size(self._stage)

    def _check_animation(self, animation: Animation) -> None:
        if self._stage is None:
            raise InputError("a plot is a still: write it as PNG or SVG")
        if self.size[0] * self.size[1] * animation.frames > MAX_ANIMATION_PIXELS:
            raise InputError(
                f"figure.animation: {animation.frames} frames of {self.size[0]} by {self.size[1]} "
                f"are past the limit of {MAX_ANIMATION_PIXELS:,} pixels in all"
            )
        if animation.frames * animation.ms > MAX_ANIMATION_MS:
            raise InputError(f"figure.animation: it may last {MAX_ANIMATION_MS // 1000} s at most")
        if self.kind == "gif" and animation.ms % 10:
            raise InputError(
                f"figure.animation.ms: a GIF needs a multiple of 10, not {animation.ms}"
            )

    @cached_property
    def _chart(self) -> series.Chart:
        return series.chart_of(self.world)

    def values(self) -> dict[str, list[float]]:
        """The numbers that stand for what it shows now, where pixels and hashes cannot."""
        if self._stage is None:
            return self._chart.values()
        worlds = enumerate(place.painter.world for place in self._stage.places)
        return {f"{name}.{i}": [n] for i, own in worlds for name, n in own.measures.items()}

    @property
    def data_hash(self) -> str | None:
        """The hash of a plot's numbers."""
        return None if self._stage else self._chart.data_hash()

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """The frames, once: `self.world` steps as they are taken."""
        if self._stage is None:
            yield Frame(plots.as_pixels(self._chart, self._scene.figure, self.size))
            return
        animation = self._scene.figure.animation or Animation(frames=1)
        for index in range(animation.frames):
            self._stage.step(animation.every if index else 0, progress)
            yield Frame(self._stage.draw(), animation.ms)

    def vectors(self) -> str:
        if self._stage is None:
            return plots.as_svg(self._chart, self._scene.figure, self.size)
        return svg_shapes.as_svg(self._stage)

    def encode(self, watch: Callable[[Iterable[Frame]], Iterable[Frame]] = iter) -> raster.Picture:
        """The file. Its frames pass through `watch`."""
        values = None if subjects.tolerances(self.world) is None else self.values()
        record = replace(self.world.record(), data=self.data_hash, values=values)
        sketch = PixelSketch() if values is not None and self._stage else None
        frames = sketch.watch(self.frames()) if sketch else self.frames()

        def describe(digest: str) -> str:
            if sketch:
                deque(frames, 0)  # an SVG has taken none
                self.sketch = str(sketch)
            whole = replace(record, picture=digest, sketch=self.sketch)
            return to_json(replace(self._scene, record=whole))

        if self.kind == "svg":
            return svg.encode(self.vectors(), describe)
        return raster.encode(self.kind, watch(frames), describe, self.world.hardware.threads)


def _as_in_animation(world: Simulation) -> Scene:
    """Its scene with the crops that its animation takes on the open plane, for the still."""
    scene, figure = world.scene, world.scene.figure
    shown = panel_worlds(world) or [("", world)]
    pairs = zip(shown, crops([own for _, own in shown], figure.animation), strict=True)
    cropped = [
        Panel(
            label,
            replace(
                own.scene, figure=replace(own.scene.figure, crop=crop or own.scene.figure.crop)
            ),
        )
        for (label, own), crop in pairs
    ]
    if figure.panels:
        return replace(scene, figure=replace(figure, panels=tuple(cropped)))
    assert isinstance(cropped[0].scene, Scene)
    return cropped[0].scene


def at_poster(world: Subject) -> Subject:
    """A copy of the world, at the frame that stands for its animation."""
    later, animation = world.fork(), world.scene.figure.animation
    if (
        animation
        and isinstance(later, Simulation)
        and any(
            s.tiling and s.tiling.is_open
            for s in (later.scene, *(own for _, own in later.scene.panels))
        )
    ):
        later.scene = _as_in_animation(later)
    later.step(animation.poster * animation.every if animation else 0)
    return later
