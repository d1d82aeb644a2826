"""The frames of a stepping world, or of labelled panels of several."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from samebits.base.errors import error_context
from samebits.base.heartbeat import Progress
from samebits.drawing import svg_shapes
from samebits.drawing.frames import Frame
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.panel_layout import PanelLayout
from samebits.drawing.renderers import FigureRenderer, PanelRenderer
from samebits.scenes.figure_keys import Animation, Figure
from samebits.scenes.placeholders import fill_label
from samebits.scenes.stepping_world import SteppingWorld

_Framer = Callable[[Sequence[Any], Animation | None], list[Figure]]
_NewPanel = Callable[[Any, Figure, int], PanelRenderer]


class WorldRenderer(FigureRenderer):
    """Draws a world, or its panels side by side, and steps them from one frame to the next.

    `frame` and `new_panel` are the methods `frame` and `panel_renderer` of the world's source.
    """

    is_flat = True

    def __init__(self, world: SteppingWorld[Any], frame: _Framer, new_panel: _NewPanel) -> None:
        figure = world.scene.figure
        self._animation = figure.animation or Animation(frames=1)
        self._worlds = world.panel_worlds() or [world]
        self._labels = [label for label, _ in world.scene.panels]
        palette = resolve_palette(figure)
        self._layout = PanelLayout(palette, len(self._labels), figure.columns, figure.width)
        renderers = []
        for i, view in enumerate(frame(self._worlds, figure.animation)):
            if not figure.panels:
                renderers.append(new_panel(world, view, self._layout.room))
                continue
            style = replace(view, zoom=figure.zoom, smooth=view.smooth and figure.smooth)
            with error_context(f"figure.panels[{i}]"):
                renderers.append(new_panel(self._worlds[i], style, self._layout.room))
        self.size = self._layout.arrange(renderers, self._label_texts())

    def _label_texts(self) -> list[str]:
        return [
            fill_label(label, world.generation, world.measures) if "{" in label else label
            for label, world in zip(self._labels, self._worlds, strict=False)
        ]

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """Yield the frames. This steps the worlds, so it can be called only once.

        Only the first world reports to `progress`.
        """
        for index in range(self._animation.frames):
            for i, place in enumerate(self._layout.places):
                place.renderer.step(self._animation.every if index else 0, None if i else progress)
            yield Frame(self._layout.draw(self._label_texts()), self._animation.ms)

    def check_svg(self) -> None:
        """Refuse worlds that have no shapes, or too many."""
        svg_shapes.check_size(self._layout)

    def svg(self) -> str:
        """The present state as an SVG document."""
        return svg_shapes.as_svg(self._layout, self._label_texts())

    def values(self) -> dict[str, list[float]]:
        """The present measures of each world, under names such as wait.0."""
        by_world = enumerate(world.measures.items() for world in self._worlds)
        return {f"{name}.{i}": [value] for i, measures in by_world for name, value in measures}
