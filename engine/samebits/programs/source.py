"""The source for scripts."""

import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from samebits.base import files, installation
from samebits.base.errors import InputError, error_context, suggest
from samebits.base.layout import SCENES
from samebits.programs.keys import ProgramScene
from samebits.sandbox.permissions import importable_paths
from samebits.scenes import isolation
from samebits.scenes.content import feeds
from samebits.scenes.content.comparing import Content
from samebits.scenes.context import Code, Context
from samebits.scenes.key_types import plain
from samebits.scenes.keys import Scene
from samebits.scenes.reading.declared_inputs import (
    is_inside_book,
    normalise_declarations,
    normalise_path,
)
from samebits.scenes.results import Result
from samebits.scenes.source import Source, Writer
from samebits.scenes.tolerances import Tolerances
from samebits.scenes.world import Ending, FinishedWorld, World
lazy from samebits.drawing.renderers import FigureRenderer
lazy from samebits.programs import running
lazy from samebits.scenes.figures.stored_pictures import StoredRenderer, write_stored

_FIGURE_KEYS = ("alt", "caption", "credit", "width", "formats", "print", "svg", "animation")
_MADE_BY_THE_RUN = ("svg", "pdf", "mp4", "gif")
_ANIMATION_KEYS = ("poster", "also")
_FRAME_PLACE = re.compile(r"(figure [^,]*, )?[^,]*\bframe ([0-9]{1,5})(?:,|$)")
"""A place in some content that is a frame, is in one, or is a range that ends in one."""


def load_tools() -> None:
    """Load matplotlib and draw once, before workers are forked, to fill its caches."""
    running.warm_up()


def _run_in_worker(scene: Scene, context: Context) -> Result:
    assert isinstance(scene, ProgramScene)
    return running.run(scene, context.codes[scene.program.file])


class ProgramSource(Source[ProgramScene]):
    """Scenes with a [program] table. `Source` documents each method."""

    scene_type = ProgramScene
    runs_twice = True
    animates_itself = True
    worker_warm_up = (load_tools,)

    def normalise(self, scene: ProgramScene, folder: Path | None) -> ProgramScene:
        """Sort and check the keys, without looking at the script."""
        figure = plain(scene.figure)
        if strays := [key for key in ("generation", "commands") if getattr(scene, key)]:
            raise InputError(f"a scene with [program] does not step, so it has no {strays[0]}")
        strays = [key for key in figure if key not in _FIGURE_KEYS]
        strays += [
            f"animation.{k}" for k in figure.get("animation", ()) if k not in _ANIMATION_KEYS
        ]
        if strays:
            raise InputError(
                f"figure.{strays[0]} is not for a program, whose script does the drawing. "
                f"Valid: {', '.join(_FIGURE_KEYS[:-1])}, animation.poster, animation.also"
            )
        with error_context("program"):
            program = normalise_declarations(scene.program)
            file = normalise_path(program.file, "scripts/fit.py")
            if not file.lower().endswith(".py") or not is_inside_book(file):
                raise InputError(f"file: give a .py file inside the book, not {file!r}")
            start = normalise_path(program.folder, "scripts")
            if not is_inside_book(start):
                raise InputError(f"folder: give a folder inside the book, not {start!r}")
        return replace(scene, program=replace(program, file=file, folder=start))

    def upgrade_saved(
        self, scene: ProgramScene, content: Content, version: str | None
    ) -> ProgramScene:
        """A poster past the end once counted on from the start, and -1 was saved as 59."""
        counts: dict[str, int] = {}
        for place in content:
            if found := _FRAME_PLACE.match(place):
                figure, last = found.groups("")
                counts[figure] = max(counts.get(figure, 0), int(last) + 1)
        frames = min((count for count in counts.values() if count > 1), default=0)
        if not (animation := scene.figure.animation) or not 0 < frames <= animation.poster:
            return scene
        return scene.with_figure(animation=replace(animation, poster=animation.poster % frames))

    def style_keys(self, scene: ProgramScene) -> Sequence[str]:
        """Those that it may have. Its script chooses the type and the colours."""
        return _FIGURE_KEYS

    def named_file(self, key: str, text: str, folder: Path) -> Path | None:
        """The script."""
        return Path(text) if key == "file" and text.lower().endswith(".py") else None

    def code_names(self, scene: ProgramScene) -> Sequence[str]:
        """The script's file."""
        return [scene.program.file]

    def read_code(self, name: str, root: Path, with_data: bool) -> Code:
        """The script. It may read its folder, but of one that the book shares only the modules.

        It may also read a matplotlibrc in the root, as `python FILE` would.
        """
        path = Path(os.path.realpath(root), name)
        if not path.is_file():
            scripts = (p.relative_to(root).as_posix() for p in root.glob(f"*/{path.name[:1]}*.py"))
            raise InputError(
                f"there is no {name} in the book's root.{suggest(name, list(scripts))}"
            )
        is_shared = Path(name).parent.as_posix() in (".", SCENES, "docs")
        beside = importable_paths(str(path.parent)) if is_shared else [str(path.parent)]
        text = files.read_python(path)
        style = Path(os.path.realpath(root), "matplotlibrc")
        paths = tuple(sorted({*beside, *[str(style)] * style.is_file()}))
        return Code(name, name, os.path.realpath(root), {name: text}, None, "", paths)

    def inputs(self, scene: ProgramScene) -> Sequence[str]:
        """The `inputs` of its [program]."""
        return scene.program.inputs

    def environment(self, scene: ProgramScene) -> Sequence[str]:
        """The `environment` of its [program]."""
        return scene.program.environment

    def code_key(self, drawing: bool) -> str:
        """A script may call any part of samebits. The sandbox traces what else it imports."""
        return installation.library_key()

    def run_keys(self, scene: ProgramScene) -> ProgramScene:
        """A script draws as it runs, so the figure's keys belong to the run."""
        return scene.without_metadata()

    def tolerances(self, scene: ProgramScene, context: Context) -> Tolerances:
        """The defaults, for claims and sweeps. A script's numbers are never taken to be exact."""
        return {}

    def run(self, scene: ProgramScene, context: Context) -> Result:
        """Run the script, in a worker unless this is one. It would disturb the caller's pyplot."""
        if feeds.received is not None:
            return _run_in_worker(scene, context)
        library = isolation.Library(Path(context.codes[scene.program.file].folder))
        result: Result = isolation.call(_run_in_worker, scene, context, library.access(scene))
        return result

    def run_again(self, scene: ProgramScene, context: Context, first: Content) -> None:
        """Run the script without drawing, and compare what it would show."""
        running.check_repeats(scene, context.codes[scene.program.file], first)

    def start(self, scene: ProgramScene, context: Context) -> World[Scene]:
        """Run the script, and pass on what it printed."""
        result = self.run(scene, context)
        sys.stderr.write(result.log)
        return FinishedWorld(scene, result)

    def run_to_end(self, scene: ProgramScene, context: Context) -> Ending:
        """One run of a sweep, which keeps only the recorded numbers."""
        return FinishedWorld(scene, self.run(scene, context)).ending()

    def draw(self, scene: ProgramScene, result: Result) -> FigureRenderer:
        """The script's first figure."""
        return StoredRenderer(scene, result)

    def with_formats(self, scene: ProgramScene, kinds: Collection[str]) -> ProgramScene:
        """A script draws as it runs, and these formats cannot be made from its WebP or PNG."""
        return scene.with_formats({*_MADE_BY_THE_RUN} & {*kinds})

    def writers(self) -> Mapping[str, Writer]:
        """The files that the run made are copied."""
        return {kind: partial(write_stored, kind) for kind in _MADE_BY_THE_RUN}
