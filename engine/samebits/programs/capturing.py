"""Taking the matplotlib figures that a script saves, shows or leaves open.

A figure is read and drawn at the moment when it is saved or shown, since a script may then clear it
and use it again. One that is met again unchanged, such as one saved in two formats, counts once.
"""

import itertools
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import matplotlib as mpl
from matplotlib import pyplot
from matplotlib.animation import AbstractMovieWriter, Animation
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from samebits.base import heartbeat
from samebits.base.errors import InputError
from samebits.drawing.frames import Frame
from samebits.programs.keys import ProgramScene
from samebits.scenes.artists.figure_drawing import FigureDrawer
from samebits.scenes.artists.figures import figure_parts
from samebits.scenes.artists.limits import remember_limits
from samebits.scenes.content.sketching import Sketch, sketch_parts, with_prefix
from samebits.scenes.figures.stored_pictures import Drawn
from samebits.scenes.key_types import MAX_FRAMES

MAX_FIGURES = 100
MAX_ANIMATION_PIXELS = 1 << 29
_MIN_MS, _MAX_MS = 20, 60_000
_CROPPING_OPTIONS = ("bbox_inches", "pad_inches", "bbox_extra_artists", "facecolor")
_print_figure = FigureCanvasBase.print_figure
_save_figure = Figure.savefig
_save_animation = Animation.save


class Captured(NamedTuple):
    """One figure or animation. `drawn` has no frames if the run draws nothing."""

    sketches: list[Sketch]
    drawn: Drawn


class Capture:
    """The figures of one run, by label. Without `draws`, they are read but not drawn."""

    def __init__(self, scene: ProgramScene, draws: bool) -> None:
        self._scene, self._draws = scene, draws
        self.figures: dict[str, Captured] = {}
        self.unwritten: set[str] = set()
        """The stems of the files that the script saved figures to, and that were not written."""
        self._waiting: dict[Any, Any] = {}
        """The animations that have not been taken, by their figures."""
        self._animated: set[Any] = set()
        self._last_sketches: dict[Any, list[Sketch]] = {}
        self._is_busy = False
        """Whether a figure that has been taken is now being saved, which is left alone."""

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Take what is saved or shown in the block, and at its end what is left open."""
        capture, start_animation = self, Animation.__init__

        def save_figure(figure: Any, fname: Any, **options: Any) -> None:
            capture._on_save(figure, fname, options, partial(_save_figure, figure, fname))

        def print_figure(canvas: Any, filename: Any, *rest: Any, **options: Any) -> None:
            save = partial(_print_figure, canvas, filename, *rest)
            capture._on_save(canvas.figure, filename, options, save)

        def save_animation(animation: Any, filename: Any, *rest: Any, **options: Any) -> None:
            writer, fps = [*rest, options.get("writer")][0], [*rest[1:], options.get("fps")][0]
            for figure in [f for f, each in capture._waiting.items() if each is animation]:
                capture._take_animation(figure, _stem(filename), fps or getattr(writer, "fps", 0))
            if _is_private(filename):  # as `to_jshtml` does, which then reads the file
                Path(filename).touch()

        def note_animation(animation: Any, fig: Any, *rest: Any, **options: Any) -> None:
            start_animation(animation, fig, *rest, **options)
            capture._waiting[fig] = animation
            is_limited = options.get("save_count") or rest[4:]
            if isinstance(animation.new_frame_seq(), itertools.count) and not is_limited:
                raise InputError("this animation has no end: give FuncAnimation its `frames`")

        with ExitStack() as stack:
            for owner, name, replacement in (
                (Figure, "savefig", save_figure),
                (FigureCanvasBase, "print_figure", print_figure),
                (Animation, "save", save_animation),
                (Animation, "__init__", note_animation),
                (Figure, "show", lambda figure, *_, **__: self._take_shown(figure)),
                (pyplot, "show", self._show),
                (pyplot, "pause", lambda interval: None),
            ):
                stack.enter_context(patch.object(owner, name, replacement))
            stack.enter_context(remember_limits())
            stack.callback(pyplot.close, "all")
            yield
            self._show()

    def _on_save(
        self, figure: Any, target: Any, options: dict[str, Any], save: Callable[..., object]
    ) -> None:
        """Take a figure that the script saves, and write it only if the script may read it back."""
        if self._is_busy:
            save(**options)
            return
        self._take_figure(figure, _stem(target), options)
        self.unwritten.add(_stem(target))
        if _is_private(target):
            with patch.object(self, "_is_busy", True):
                save(**options)

    def _show(self, *_: Any, block: bool | None = None, **__: Any) -> None:
        """Take each open figure. A blocking `show` returns when all windows have been closed."""
        current = pyplot.gcf() if pyplot.get_fignums() else None
        for number in pyplot.get_fignums():
            self._take_shown(pyplot.figure(number))
        if block is False or (block is None and mpl.is_interactive()):
            if current:
                pyplot.figure(current)
        else:
            pyplot.close("all")

    def _take_shown(self, figure: Any) -> None:
        if figure in self._waiting:
            self._take_animation(figure, "", 0)
        elif figure not in self._animated and len(figure.get_children()) > 1:
            self._take_figure(figure, "", {})

    def _take_figure(self, figure: Any, stem: str, options: dict[str, Any]) -> None:
        """Keep a still, unless the figure is as it was when it was last taken."""
        sketches = self._sketch(figure)
        if self._last_sketches.get(figure) == sketches:
            return
        options = {key: options[key] for key in _CROPPING_OPTIONS if options.get(key) is not None}
        drawn = self._drawer(figure, options).still() if self._draws else Drawn([])
        self._last_sketches[figure] = sketches
        shown = {key: options[key] for key in options.keys() - {"bbox_extra_artists"}}
        saving = [("how it is saved", repr(sorted(shown.items())))] if shown else []
        self._keep(figure, stem, Captured(sketches + sketch_parts(saving, 0), drawn))

    def _take_animation(self, figure: Any, stem: str, fps: float) -> None:
        animation, capture = self._waiting.pop(figure), self
        ms = min(
            max(round(1000 / fps if fps else animation.event_source.interval), _MIN_MS), _MAX_MS
        )
        sketches, frames = sketch_parts([("the time of a frame", f"{ms} ms")], 0), []
        drawer, poster = self._drawer(figure, {}), self._scene.figure.poster
        vectors = deque[Drawn](maxlen=min(max(-poster, 1), MAX_FRAMES))  # the first is the poster's

        class Writer(AbstractMovieWriter):
            count = 0

            def setup(self, fig: Any, outfile: Any, dpi: float | None = None) -> None:
                super().setup(fig, outfile, dpi)

            def grab_frame(self, **_: Any) -> None:
                heartbeat.beat()
                if self.count == MAX_FRAMES:
                    raise InputError(f"an animation has at most {MAX_FRAMES} frames: set `frames`")
                sketches.extend(with_prefix(capture._sketch(figure), f"frame {self.count}, "))
                if capture._draws:
                    frames.append(Frame(drawer.pixels(), ms))
                if capture._draws and (poster < 0 or self.count in (0, poster)):
                    vectors.append(drawer.vectors())
                self.count += 1
                if frames and frames[0].pixels[..., 0].size * self.count > MAX_ANIMATION_PIXELS:
                    limit = f"at most {MAX_ANIMATION_PIXELS:,} pixels in all"
                    raise InputError(f"an animation has {limit}: lower `width` in [figure]")

            def finish(self) -> None:
                pass

        with patch.object(figure.canvas, "draw_idle", lambda: None):  # it would draw each twice
            _save_animation(animation, os.devnull, Writer())
        self._animated.add(figure)
        still = vectors[0] if frames else Drawn([])
        self._keep(figure, stem, Captured(sketches, still._replace(frames=frames)))

    def _sketch(self, figure: Any) -> list[Sketch]:
        return sketch_parts(figure_parts(figure), self._scene.program.tolerance)

    def _keep(self, figure: Any, stem: str, captured: Captured) -> None:
        """Add a figure under its label, or else its file's name, or else its number."""
        if len(self.figures) == MAX_FIGURES:
            raise InputError(f"a script gives at most {MAX_FIGURES} figures")
        name = re.sub(r"[^\w-]+", "-", figure.get_label() or stem).strip("-")[:60]
        label = name or str(len(self.figures) + 1)
        taken, repeats = {each.casefold() for each in self.figures}, 1
        while (label if repeats == 1 else f"{label}-{repeats}").casefold() in taken:
            repeats += 1
        self.figures[label if repeats == 1 else f"{label}-{repeats}"] = captured

    def _drawer(self, figure: Any, options: dict[str, Any]) -> FigureDrawer:
        def save(file: Any, **keys: Any) -> None:
            with patch.object(self, "_is_busy", True):
                figure.savefig(file, **keys)

        return FigureDrawer(figure, self._scene.figure, save, options)


def _stem(filename: Any) -> str:
    is_named = isinstance(filename, str | os.PathLike) and not _is_private(filename)
    return Path(filename).stem if is_named else ""


def _is_private(filename: Any) -> bool:
    """Whether a script saves to an open file or a temporary one, which it may want to read."""
    if not isinstance(filename, str | os.PathLike):
        return True
    return Path(filename).absolute().is_relative_to(tempfile.gettempdir())
