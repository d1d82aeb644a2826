"""The protocol between the pipeline and whatever makes figures.

Golden rows are the hashes of some fixed runs, kept in pins/. The gate compares them before any
figure is rendered. A lock holds the hashes of the files of some users' code. An arm is one
combination of the values that a sweep varies.

A package adds a source by naming a subclass of `Source` in the entry point group
`samebits.sources`, under the name of the scene table that selects it. The subclass must give
`scene_type`, `run` and `draw`; everything else has a default. A source's module is imported
whenever a book is checked, so it should import what is slow only when it runs or draws.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from samebits.base import installation
from samebits.base.errors import InputError
from samebits.scenes.content.comparing import Content
from samebits.scenes.content.recorded import Recorded
from samebits.scenes.context import Code, Context
from samebits.scenes.key_types import Measures, cleared, plain
from samebits.scenes.keys import METADATA, Scene
from samebits.scenes.results import Pictures, Result, Versions
from samebits.scenes.tolerances import Tolerances, false_measures
from samebits.scenes.world import Ending, FinishedWorld, World
lazy from samebits.drawing.renderers import FigureRenderer

GoldenRows = Mapping[str, tuple[str, ...]]
"""The hashes of fixed runs, by ids such as geometry:hex."""
Topics = frozenset[str]
"""Names, which a source chooses, for the parts of it that some scenes use."""
EVERY_TOPIC: Topics = frozenset({"*"})
Writer = Callable[[Any, BinaryIO], object]
"""A function that writes a world to a file."""


class Source[AnyScene: Scene](ABC):
    """One kind of scene: how to normalise its keys, run it, draw it and check its claims."""

    scene_type: type[AnyScene]
    """A subclass of `Scene` with the source's keys."""
    usual_measures: ClassVar[tuple[str, ...]] = ()
    """What a plot shows by default. Without any, measures may have any name and all are shown."""
    file_endings: ClassVar[tuple[str, ...]] = ()
    """The endings of the files that `read_file` takes, with their dots."""
    golden_tables: ClassVar[Mapping[str, str]] = {}
    """The tables of pins/ that hold its golden rows, each with a line on its columns."""
    gated_by: ClassVar[tuple[str, ...]] = ()
    """Other sources whose golden rows must match before one of its scenes is rendered."""
    notes_its_reads: ClassVar[bool] = False
    """Whether normalising consults the outside only by `files.read`, or else calls
    `contents.note_search`. Then a build with nothing to do need not read its scenes again."""
    runs_twice: ClassVar[bool] = False
    """Whether a result that differs from its pin must be repeated, by `run_again`."""
    animates_itself: ClassVar[bool] = False
    """Whether a run can give an animation though its figure has no `animation`."""
    worker_warm_up: ClassVar[tuple[Callable[[], object], ...]] = ()
    """Functions for the process from which the workers that run users' code are forked."""

    # Keys

    def prepare(self, keys: dict[str, Any]) -> None:
        """Change the keys of a scene as written, before they are converted to `scene_type`."""

    def expand(self, scene: AnyScene, varied: Collection[str]) -> AnyScene:
        """The scene with its shorthand written out, before a panel or an arm sets `varied` keys."""
        return scene

    def normalise(self, scene: AnyScene, folder: Path | None) -> AnyScene:
        """The scene in its one spelling, with the files that it names in `folder` inlined.

        Raises InputError if it cannot run. With no folder it may name no file. Normalising a
        second time must change nothing.
        """
        keys = plain(scene)
        given = [*keys, *keys.get("figure", ())]
        for key in ("generation", "commands", "animation", "panels", "plot"):
            if key in given:
                raise InputError(f"a scene with [{scene.table}] does not step, so it has no {key}")
        return scene

    def style_keys(self, scene: AnyScene) -> Collection[str]:
        """The keys of [figure] that a scene as written takes from the book's samebits.toml."""
        return ()

    def check_unsaved(self, scene: AnyScene) -> None:
        """Refuse what is a mistake in a scene that a user wrote, though a saved one may have it."""

    def upgrade_saved(self, scene: AnyScene, content: Content, version: str | None) -> AnyScene:
        """A scene that was saved or pinned with this content, with keys that give it today.

        `version` is the release of samebits that saved it. A pin does not say.
        """
        return scene

    def read_file(self, path: Path) -> AnyScene | None:
        """The scene for an input that is not a scene file, if it is one of this source's."""
        return None

    def variables(self, scene: AnyScene) -> dict[str, object]:
        """What a page may quote beside the measures, by name."""
        return {}

    # Inputs. The pipeline asks each panel and each arm of a sweep too.

    def named_file(self, key: str, text: str, folder: Path) -> Path | None:
        """The file that a key's text may name in a scene in `folder`, for Snakemake to make."""
        return folder / text if text.lower().endswith(self.file_endings) else None

    def code_names(self, scene: AnyScene) -> Sequence[str]:
        """The users' code that the scene runs."""
        return ()

    def read_code(self, name: str, root: Path, with_data: bool) -> Code:
        """The files of one of `code_names`, in the book at `root`."""
        raise NotImplementedError

    def inputs(self, scene: AnyScene) -> Sequence[str]:
        """The files, folders and globs that a run may read, named from the book's root.

        An entry scene:ID names another scene, whose result the run finds in its context.

        A scene with any of these, `code_names` or `environment` runs in the sandbox, which traces
        what it reads. Any other scene must depend on its keys alone.
        """
        return ()

    def environment(self, scene: AnyScene) -> Sequence[str]:
        """The environment variables that a run may read."""
        return ()

    def code_key(self, drawing: bool) -> str:
        """A digest of the code that running uses, or with `drawing`, running and drawing.

        By default that is all of samebits that can be called, the package that defines the
        source, and the version of every installed distribution.
        """
        package = sys.modules[type(self).__module__.partition(".")[0]]
        return installation.digest(installation.library_key(), installation.package_key(package))

    def device_key(self, backend: str) -> str:
        """A digest of the device that `backend` stands for, if it is not the processor."""
        return ""

    # The gate

    def golden_rows(self) -> GoldenRows:
        """Do the fixed runs behind `golden_tables`."""
        return {}

    def golden_topics(self, scene: AnyScene) -> Topics:
        """What a scene uses of the source. A book is gated by the rows about its scenes' topics."""
        return EVERY_TOPIC

    def golden_rows_about(self, topics: Topics) -> GoldenRows:
        """Do the fixed runs that gate scenes with these topics. More topics never give fewer."""
        return self.golden_rows()

    def check_golden_change(self, pinned: GoldenRows, now: GoldenRows) -> None:
        """Raise MismatchError if the golden rows may not be accepted as they are now."""

    def check_locks(self, root: Path) -> None:
        """Raise MismatchError if some code of the book at `root` differs from its lock."""

    # Running

    def run_keys(self, scene: AnyScene) -> AnyScene | None:
        """The scene without the keys that only drawing reads. Its result is cached under these.

        None means that the figure cannot be drawn from a result, and needs `run_and_draw`.
        """
        return cleared(scene, "figure", *METADATA)

    @abstractmethod
    def run(self, scene: AnyScene, context: Context) -> Result:
        """Run a normalised scene."""

    def run_again(self, scene: AnyScene, context: Context, first: Content) -> None:
        """Run the scene once more, and raise InputError unless it gives the first run's content."""
        raise NotImplementedError

    def start(self, scene: AnyScene, context: Context) -> World[Any]:
        """A world that has yet to `replay` the scene."""
        return FinishedWorld(scene, self.run(scene, context))

    def run_to_end(self, scene: AnyScene, context: Context) -> Ending:
        """Replay the scene, and give only what a sweep keeps of a run."""
        (world := self.start(scene, context)).replay()
        return world.ending()

    def count_runs(self, scene: AnyScene) -> int:
        """Into how many independent runs the work can be split, or 0 if it cannot be."""
        return 0

    def run_part(self, scene: AnyScene, context: Context, runs: Sequence[int]) -> str:
        """Do the runs with these numbers, and give what they reached as JSON."""
        raise NotImplementedError

    def join_parts(self, scene: AnyScene, context: Context, parts: Sequence[str]) -> Result:
        """What `run` would give, from parts that hold every run between them."""
        raise NotImplementedError

    def single_runs(self, scene: AnyScene) -> list[tuple[str, AnyScene]]:
        """The runs that an audit follows, each with a name if there are several."""
        return [("", scene)]

    def versions(self, scene: AnyScene, context: Context) -> Versions:
        """The versions and fingerprints of the users' code that the scene runs."""
        return {}

    def tolerances(self, scene: AnyScene, context: Context) -> Tolerances | None:
        """How far the scene's measures may differ between machines. None if it is exact."""
        return None

    def geometry(self, scene: AnyScene) -> str:
        """A digest of the space in which the scene runs, if that is computed."""
        return ""

    def count_cells(self, scene: AnyScene) -> int:
        """The number of cells in the scene's world, for the grader's limit."""
        return 0

    # Claims

    def false_claims(
        self, scene: AnyScene, measures: Measures, recorded: Recorded, tolerances: Tolerances | None
    ) -> Iterator[str]:
        """A sentence for each claim that the measures of a run show to be false."""
        return false_measures(scene.claims, measures, recorded, tolerances)

    def claims_need_running(self, scene: AnyScene) -> bool:
        """Whether the scene has claims that only `check_claims` can test."""
        return False

    def check_claims(self, world: Any) -> Iterator[str]:
        """A sentence for each false claim, among those that are tested on a replayed world."""
        return iter(())

    # Drawing and saving

    @abstractmethod
    def draw(self, scene: AnyScene, result: Result) -> FigureRenderer:
        """The scene's figure, from the result alone."""

    def draw_world(self, world: World[Any]) -> FigureRenderer:
        """The figure of a world from its present state on. Taking frames may step the world."""
        return self.draw(world.scene, world.result())

    def run_and_draw(self, scene: AnyScene, context: Context) -> tuple[Result, Pictures]:
        """The result and the files of a scene for which `run_keys` gives None."""
        raise NotImplementedError

    def browser_files(self) -> Mapping[str, bytes]:
        """The files that run a figure in a reader's browser, by their names in one folder.

        The first is a JavaScript module. Its `run` is given the figure's element, the URL of its
        `browser_data`, and the `states` and `panels` of its pin.
        """
        return {}

    def writers(self) -> Mapping[str, Writer]:
        """What writes each of the formats that only this source has, by file ending."""
        return {}

    def with_formats(self, scene: AnyScene, kinds: Collection[str]) -> AnyScene:
        """The scene to run so that its world can be saved in these formats."""
        return scene

    def check_writable(self, world: Any, kind: str) -> None:
        """Refuse at the start of a run a format that would be refused at its end."""

    def preload(self) -> None:
        """Load what a first render would wait for. A preview calls this in the background."""
