"""The Python interface."""

import copy
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from samebits.automata.runtime import batches, exports
from samebits.automata.runtime.hardware import choose_hardware
from samebits.automata.runtime.periods import find_period
from samebits.automata.runtime.simulation import Simulation
from samebits.automata.runtime.unbounded_state import OpenState
from samebits.base.arrays import Cells
from samebits.base.errors import InputError, located
from samebits.models.discovery import Library
from samebits.models.model_run import Run
from samebits.models.normalise import all_used
from samebits.scenes import checks, parsing
from samebits.scenes.panels import restyled
from samebits.scenes.resolve import resolve
from samebits.scenes.scene_files import read_scene
from samebits.scenes.stepping import saving
from samebits.scenes.stepping import world as subjects
from samebits.scenes.stepping.world import Subject
from samebits.sweeps.sweep_run import Swept

if TYPE_CHECKING:
    from PIL.Image import Image


class World:
    """A running scene: automata, a model or a sweep. Get one from `samebits.load`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    @property
    def _world(self) -> Simulation:
        if not isinstance(self._subject, Simulation):
            raise InputError("only automata have cells: a model or a sweep has `measures`")
        return self._subject

    @property
    def _run(self) -> Run:
        if not isinstance(self._subject, Run):
            raise InputError("only the single run of a [model] has actions, a state and a log")
        return self._subject

    def step(self, n: int = 1) -> Self:
        """Run `n` generations. If that is interrupted, the world stays as it was."""
        self._subject.step(operator.index(n))
        return self

    def act(self, action: Any) -> Self:
        """Run one step of a model with this action, and log it. Any thread may call this."""
        self._run.act(_builtins({"action": action})["action"])
        return self

    @property
    def measures(self) -> dict[str, float]:
        """A model's measures, the means and intervals of a sweep, or those of automata."""
        return dict(self._subject.measures)

    @property
    def state(self) -> Any:
        """A copy of a model's state."""
        with self._run.instance() as instance:
            return copy.deepcopy(instance.state())

    def log(self) -> Iterator[dict[str, Any]]:
        """A model's decision log: the action, the decision and the hashes of each step."""
        return self._run.log()

    @property
    def result(self) -> dict[str, Any]:
        """What it has reached, without a clock. The grader takes this as a claim."""
        return subjects.result(self._subject)

    def paint(self, **keys: Any) -> Self:
        """Set cells, as in `paint(cells=[[3, 4]])`. The keys are those of a scene's `paint`."""
        return self._do(paint=keys)

    def paste(self, **keys: Any) -> Self:
        """Put another start on a field, as in `paste(pattern="gun.rle", at=[3, 4])`."""
        return self._do(paste=keys)

    def add(self, **automaton: Any) -> Self:
        """Add an automaton, as in `add(rule="Ant RL", steps_per_gen=100)`."""
        return self._do(add=automaton)

    def change(self, **keys: Any) -> Self:
        """Change an automaton, as in `change(rule="HighLife")` or `change(enabled=False)`."""
        return self._do(change=keys)

    def remove(self, automaton: int | str = 0) -> Self:
        """Remove an automaton, by its number or name. Its cells stay."""
        return self._do(remove=automaton)

    def _do(self, **command: Any) -> Self:
        self._world.do(parsing.from_data(_builtins({"commands": [command]})).commands[0], Path())
        return self

    def period(self, within: int = 10_000) -> tuple[int, int] | None:
        """The generation from which the world repeats, from now on, and its period.

        None if it does not repeat within so many generations. The world stays as it is.
        """
        return find_period(self._world, operator.index(within))

    @property
    def generation(self) -> int:
        """How many generations have run."""
        return self._subject.generation

    @property
    def cells(self) -> NDArray[Any]:
        """The first field's states: shape (height, width) on squares, in cell order elsewhere.

        Lenia's are float64 from 0 to 1, a sandpile's are uint32, and others are bytes. The array
        is read-only, and later steps leave it as it is. On the open plane it holds `bounds`.
        """
        state = self._world.state.bounded()
        return exports.values_of(state.fields[0], state.grid)

    @property
    def bounds(self) -> tuple[int, int, int, int] | None:
        """On the open plane, the x, y, width and height of the non-zero cells. Otherwise None."""
        state = self._world.state
        box = state.bounds() if isinstance(state, OpenState) else None
        return box and (box.left, box.top, box.width, box.height)

    @property
    def fields(self) -> list[NDArray[Any]]:
        """The states of every field, each shaped like `cells`."""
        state = self._world.state.bounded()
        return [exports.values_of(field, state.grid) for field in state.fields]

    @property
    def ages(self) -> Cells:
        """For how many generations each of `cells` has had its non-zero state, up to 255."""
        state = self._world.state.bounded()
        return exports.shaped(state.fields[0].ages, state.grid)

    @property
    def population(self) -> int:
        """The count of non-zero cells in all fields."""
        return self._world.state.population

    @property
    def backend(self) -> str:
        """What has done its stepping. It starts with "cpu" or "gpu"."""
        return self._subject.backend

    @property
    def lost(self) -> int:
        """The grains that its sandpiles have lost over the rim."""
        return self._world.state.lost

    @property
    def hash(self) -> str:
        """16 hex digits for everything that decides what happens next, and the ages."""
        return self._subject.hash

    @property
    def cells_hash(self) -> str:
        """16 hex digits for the cell states alone, or for a model's state."""
        return self._subject.record().cells_hash

    def picture(self, **figure: Any) -> "Image":
        """The present state as a Pillow image. Keywords replace keys of the scene's `[figure]`."""
        from PIL import Image

        from samebits.scenes.stepping.figure_renderer import Shot

        return Image.fromarray(next(Shot(self._with_figure(figure), "png").frames()).pixels)

    def save(self, path: str | os.PathLike[str], **figure: Any) -> None:
        """Write the kind of file that the ending names.

        `.json` is the scene with its log. `.png` and `.svg` are stills; `.webp`, `.gif` and
        `.apng` are the figure's animation from here on. `.rle`, `.mc`, `.npy` and `.geojson` hold
        the first field, `.jsonl` a model's log and `.csv` a sweep's runs. Keywords replace keys
        of the scene's `[figure]`.
        """
        target = Path(path)
        with located(target):
            saving.write(self._with_figure(figure), target, target.suffix.lower()[1:])

    def _with_figure(self, keys: Mapping[str, Any]) -> Subject:
        world = self._subject.fork()
        if not keys:
            return world
        scene = resolve(restyled(world.scene, _builtins(keys)), None)
        if isinstance(world, Swept) or (
            scene.starts_like(world.scene) and scene.commands == world.scene.commands
        ):
            world.scene = scene
        else:  # a sheet has put its first panel in this world's place
            world = world.another(scene)
            world.replay(scene)
        return world

    def _repr_png_(self) -> bytes:
        from samebits.scenes.stepping.figure_renderer import Shot

        return Shot(self._subject, "png").encode().data

    def __repr__(self) -> str:
        if not isinstance(self._subject, Simulation):
            what = "a sweep" if (scene := self._subject.scene).sweep else scene.model_names[0]
            return f"<World of {what}, generation {self.generation}, hash {self.hash}>"
        state = self._world.state
        size = "without end" if isinstance(state, OpenState) else f"of {state.grid.count} cells"
        return (
            f"<World {state.grid.family} {size}, "
            f"generation {self.generation}, population {self.population}, hash {self.hash}>"
        )


def _builtins(keys: Mapping[str, Any]) -> Any:
    """The keys, with numpy's numbers and arrays as Python's, and paths as text."""

    def convert(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise InputError(f"a scene cannot hold a {type(value).__name__}")

    return msgspec.to_builtins(dict(keys), enc_hook=convert)


def load(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    threads: int | None = None,
    backend: str = "auto",
    check: bool = True,
) -> World:
    """Replay a scene file, a pattern file, a picture, or a dict with a scene's keys.

    Raises InputError for bad input. Unless `check` is false, raises MismatchError if a claim or a
    recorded hash does not hold. `threads` is an upper limit. `backend` is "cpu", "gpu", or "auto"
    for a hardware GPU where it pays. Neither changes any result.
    """
    if isinstance(source, Mapping):
        scene = all_used(resolve(parsing.from_data(_builtins(source)), Path()))
        library = Library.for_file()
    else:
        scene, library = read_scene(Path(source)), Library.for_file(Path(source))
    with located("scene" if isinstance(source, Mapping) else source):
        world = subjects.start(scene, choose_hardware(backend, threads), library)
        world.replay(scene)
        if check:
            checks.insist(subjects.faults(scene, world))
    return World(world)


def run_search(
    search: str | os.PathLike[str] | Mapping[str, Any],
    catalogue: str | os.PathLike[str] = "catalogue.sqlite",
    *,
    threads: int | None = None,
    backend: str = "cpu",
) -> list[dict[str, Any]]:
    """Run or resume the search in a file or a dict, as in `{"kind": "hunt", "soups": 500}`.

    Gives its finds, the commonest first. `samebits.load` takes the `"scene"` of each.
    """
    from samebits.search import jobs, reports, runner, settings
    from samebits.search.catalogue import Catalogue

    chosen = (
        settings.from_data(_builtins(search))
        if isinstance(search, Mapping)
        else settings.read(Path(search))[0]
    )
    own = jobs.search_for(chosen, choose_hardware(backend, threads))
    job = runner.run(file := Catalogue(Path(catalogue), create=True), own, jobs.task_of(own))
    return [reports.as_data(find) for find in reports.ranked(list(file.finds(job.task.id)))]


def step_together(worlds: Iterable[World], n: int = 1) -> None:
    """Run `n` generations of each world.

    Those loaded with `backend="gpu"` go as one batch if their tilings and kinds of rule match.
    """
    batches.step_together([world._world for world in dict.fromkeys(worlds)], operator.index(n))
