"""The frames of a stepping world, or of labelled panels of several."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Any

from msgspec.structs import replace

from samebits.base.errors import InputError, error_context
from samebits.base.heartbeat import Progress
from samebits.drawing.canvas import Canvas, Drawable
from samebits.drawing.frames import Frame
from samebits.drawing.legends import Entry, Swatch, merge
from samebits.drawing.palettes import resolve_palette
from samebits.drawing.panel_layout import PanelLayout, Style
from samebits.drawing.renderers import FigureRenderer, PanelRenderer
from samebits.drawing.sizes import MAX_VECTOR_CELLS, POINTS_PER_INCH
from samebits.drawing.text.lettering import USUAL_SIZE, Lettering
from samebits.scenes import registry
from samebits.scenes.figure_keys import Animation, Figure
from samebits.scenes.figures.marks import MarkedPanel
from samebits.scenes.reading.labels import fill_label
from samebits.scenes.stepping_world import SteppingWorld

_Framer = Callable[[Sequence[Any], Animation | None], list[Figure]]
_NewPanel = Callable[[Any, Figure, int], PanelRenderer]


def lettering_of(figure: Figure) -> Lettering:
    """The font of a figure's text, and its size in pixels."""
    if size := figure.print:
        return Lettering(figure.font, size.text_size * size.dpi / POINTS_PER_INCH)
    return Lettering(figure.font, figure.text_size or USUAL_SIZE)


class WorldRenderer(FigureRenderer):
    """Draws a world, or its panels side by side, and steps them from one frame to the next.

    `frame` and `new_panel` are the methods `frame` and `panel_renderer` of the world's source.
    """

    is_flat = True

    def __init__(self, world: SteppingWorld[Any], frame: _Framer, new_panel: _NewPanel) -> None:
        figure = world.scene.figure
        if figure.print:
            self.inches = figure.print.inches
            figure = replace(figure, width=figure.print.pixels, zoom=None)
        self._figure, self._new_panel = figure, new_panel
        self._worlds = world.panel_worlds() or [world]
        self._palette, lettering = resolve_palette(figure), lettering_of(figure)
        style = Style(self._palette, lettering, figure.columns, figure.width, figure.arrows)
        self._layout = PanelLayout(style, len(figure.panels))
        views = frame(self._worlds, figure.animation)
        self._panels = self._make_panels(views, figure.zoom)
        if figure.same_scale and figure.panels:
            self._panels = self._make_panels(views, min(panel.scale for panel in self._panels))
        pictures = self._for_each_panel(self._with_marks, self._panels, views)
        self.size = self._layout.arrange(pictures, self._labels(), self._legend())

    def _for_each_panel[T](self, make: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
        """Call `make` with each world and its arguments, and name the panel in any error."""
        if not self._figure.panels:
            return list(map(make, self._worlds, *arguments, strict=True))
        made = []
        for i, each in enumerate(zip(self._worlds, *arguments, strict=True)):
            with error_context(f"figure.panels[{i}]"):
                made.append(make(*each))
        return made

    def _make_panels(self, views: list[Figure], zoom: float | None) -> list[PanelRenderer]:
        figure = self._figure
        keys = {key: getattr(figure, key) for key in ("font", "text_size", "print")}
        keys |= {"zoom": zoom, "width": None if figure.panels else figure.width}
        styles = [replace(view, smooth=view.smooth and figure.smooth, **keys) for view in views]
        return self._for_each_panel(self._new_panel, styles, [self._layout.room] * len(views))

    def _with_marks(self, world: Any, panel: PanelRenderer, view: Figure) -> Drawable:
        if not (view.marks or panel.inset()):
            return panel
        lettering, smooth = lettering_of(self._figure), self._figure.smooth
        return MarkedPanel(panel, view.marks, lettering, partial(_fill_in, world), smooth)

    def _labels(self) -> list[str]:
        panels = self._figure.panels
        texts = self._for_each_panel(_fill_in, [panel.label for panel in panels]) if panels else []
        if self._figure.letters:
            return [f"({_letters(i)}) {text}".rstrip() for i, text in enumerate(texts)]
        return texts

    def _legend(self) -> list[list[Entry]]:
        """One legend if it explains every panel, or else each different one after its label."""
        if not (legend := self._figure.legend):
            return []
        with error_context("figure.legend"):
            each = [panel.legend(() if legend is True else legend) for panel in self._panels]
        if (merged := merge(each)) is not None:
            return [merged] if merged else []
        labels: dict[tuple[Entry, ...], list[str]] = {}
        for i, (entries, panel) in enumerate(zip(each, self._figure.panels, strict=True)):
            name = f"({_letters(i)})" if self._figure.letters else panel.label
            if not name or "{" in name or "\n" in name:
                name = f"panel {i + 1}"
            labels.setdefault(tuple(entries), []).append(name)
        return [[Swatch(None, ", ".join(names)), *entries] for entries, names in labels.items()]

    def frames(self, progress: Progress | None = None) -> Iterator[Frame]:
        """Yield the frames. This steps the worlds, so it can be called only once.

        Only the first world reports to `progress`.
        """
        animation = self._figure.animation or Animation(frames=1)
        for index in range(animation.frames):
            for i, panel in enumerate(self._panels):
                panel.step(animation.every if index else 0, None if i else progress)
            yield Frame(self._layout.draw(self._labels(), self._figure.smooth), animation.ms)

    def check_vector(self) -> None:
        """Refuse worlds that show too many cells between them."""
        if (count := sum(panel.count_cells() for panel in self._panels)) > MAX_VECTOR_CELLS:
            limit = f"an SVG or a PDF shows at most {MAX_VECTOR_CELLS:,} cells"
            raise InputError(f"{limit}, not {count:,}: crop it")

    def canvas(self) -> Canvas:
        """The present state as shapes."""
        shapes = list(self._layout.items(self._labels()))
        return Canvas(self.size, self._palette.background, shapes, self.inches)

    def values(self) -> dict[str, list[float]]:
        """The present measures of each world, under names such as wait.0."""
        by_world = enumerate(world.measures.items() for world in self._worlds)
        return {f"{name}.{i}": [value] for i, measures in by_world for name, value in measures}


def _fill_in(world: SteppingWorld[Any], text: str) -> str:
    """The text with a world's present numbers in it, and its scene's seed and rule."""
    if "{" not in text:
        return text
    scene = world.scene
    variables = registry.source_of(scene).variables(scene.without_metadata())
    texts = {name: str(value) for name, value in variables.items() if value is not None}
    return fill_label(text, world.generation, {"seed": str(scene.seed), **texts, **world.numbers})


def _letters(index: int) -> str:
    """a to z, and then aa, ab and so on."""
    lap, letter = divmod(index, len(ascii_lowercase))
    return (_letters(lap - 1) if lap else "") + ascii_lowercase[letter]
