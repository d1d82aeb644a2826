"""A running scene, as Python callers have it."""

import io
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image
lazy from scipy.sparse import csr_array

from samebits.api.conversion import to_builtins
from samebits.automata.scene.claim_keys import OBJECT_PERIOD, SETTLING, WITHIN
from samebits.base.arrays import Cells, Floats
from samebits.base.errors import InputError, error_context, unknown_name
from samebits.models import live_classes
from samebits.scenes import formats, registry, world
from samebits.scenes.context import Context
from samebits.scenes.figures import saving
from samebits.scenes.isolation import Library, needs_of
from samebits.scenes.key_types import plain
from samebits.scenes.reading import parsing
from samebits.scenes.reading.normalise import normalise
from samebits.scenes.reading.panels import restyle
lazy from samebits.automata.objects.facts import Census, Identity
lazy from samebits.automata.runtime import batches, identification
lazy from samebits.automata.runtime.periods import find_period
lazy from samebits.automata.runtime.simulation import Simulation
lazy from samebits.automata.tilings.adjacency import adjacency
lazy from samebits.models.model_run import ModelRun
lazy from samebits.player.notebook import Clip
lazy from samebits.scenes.figures.figure_files import FigureFile


class World:
    """A running scene: automata, a model or a sweep. Get one from `samebits.load`."""

    def __init__(self, running: world.World[Any], library: Library, context: Context) -> None:
        self._running, self._library, self._context = running, library, context

    @property
    def _simulation(self) -> Simulation:
        if not isinstance(self._running, Simulation):
            raise InputError("only automata have cells: a model or a sweep has `measures`")
        return self._running

    @property
    def _model_run(self) -> ModelRun:
        if not isinstance(self._running, ModelRun):
            raise InputError("only the single run of a [model] has actions, a state and a log")
        return self._running

    def step(self, n: int = 1) -> Self:
        """Run `n` generations. If that is interrupted, the world stays as it was."""
        self._running.step(operator.index(n))
        return self

    def copy(self) -> Self:
        """An independent world in the same state, with the same log."""
        return type(self)(self._running.fork(), self._library, self._context)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def act(self, action: Any) -> Self:
        """Run one step of a model with this action, and log it. Any thread may call this."""
        self._model_run.act(to_builtins({"action": action})["action"])
        return self

    @property
    def measures(self) -> dict[str, float]:
        """The named numbers of the present state. A sweep's are its means and their intervals."""
        return dict(self._running.measures)

    @property
    def state(self) -> Any:
        """A copy of a model's state."""
        with self._model_run.instance() as instance:
            return deepcopy(instance.state())

    def log(self) -> Iterator[dict[str, Any]]:
        """A model's decision log: the action, the decision and the hashes of each step."""
        return self._model_run.log()

    @property
    def result(self) -> dict[str, Any]:
        """The generation, hashes and measures, without timings, as a claim for the grader."""
        return self._running.summary()

    def paint(self, **keys: Any) -> Self:
        """Set cells, as in `paint(cells=[[3, 4]])`. The keys are those of a scene's `paint`."""
        return self._do(paint=keys)

    def paste(self, pattern: Any = None, **keys: Any) -> Self:
        """Put another start on a field, as in `paste("gun.rle", at=[3, 4], rotate=90)`.

        `pattern` may be an array that is shaped like `cells`, or on squares a smaller one. Its
        zeros leave the field as it is. Lenia's fractions are rounded to 255 levels.
        """
        if not (pattern is None or isinstance(pattern, str | os.PathLike)):
            pattern, count = np.asarray(pattern), self._simulation.state.grid.count
            if pattern.ndim == 1 and len(pattern) != count:
                problem = f"the array has {len(pattern):,} values, for {count:,} cells"
                raise InputError(f"{problem}. Give one for each, or list `cells`")
        return self._do(paste=keys if pattern is None else keys | {"pattern": pattern})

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
        """Check one command as if it stood in a scene, then apply it and log it."""
        keys, simulation = to_builtins({"commands": [command]}), self._simulation
        simulation.do(parsing.converted(keys, type(simulation.scene)).commands[0], Path())
        return self

    def period(self, within: int = 10_000) -> tuple[int, int] | None:
        """The generation from which the world repeats, from now on, and its period.

        None if it does not repeat in `within` generations. On the open plane, a ship repeats when
        it comes back in another place. The world stays as it is.
        """
        found = find_period(self._simulation, operator.index(within))
        return found and (found.repeats_from, found.period)

    def identify(self, within: int = WITHIN) -> Identity:
        """What the cells are: their kind, apgcode, period, heat, range of rules and so on.

        The kind is "other" unless they come back, perhaps moved, in `within` generations. `dict()`
        of the result is what `samebits identify --json` prints. The world stays as it is.
        """
        return identification.identify(self._simulation, operator.index(within))

    def census(self, generations: int = SETTLING, period: int = OBJECT_PERIOD) -> Census:
        """What the cells settle into, within `generations`: `objects` counts each apgcode.

        `period` is the longest that an object may have. `dict()` of the result is what
        `samebits census --json` prints. The world stays as it is.
        """
        return identification.census(self._simulation, *map(operator.index, (generations, period)))

    @property
    def generation(self) -> int:
        """The number of the present generation."""
        return self._running.generation

    @property
    def cells(self) -> NDArray[Any]:
        """The first field's states: shape (height, width) on squares, in cell order elsewhere.

        Lenia's are float64 from 0 to 1, a sandpile's are uint32, and others are bytes. The array
        is read-only, and later steps leave it as it is. On the open plane it holds `bounds`.
        """
        return next(self._simulation.field_values())

    @property
    def bounds(self) -> tuple[int, int, int, int] | None:
        """On the open plane, the x, y, width and height of the non-zero cells. Otherwise None."""
        return self._simulation.bounds()

    @property
    def centres(self) -> Floats:
        """The x and y of each cell of `cells.ravel()`, with y down: shape (cells, 2)."""
        return self._simulation.state.centres()

    def adjacency(self, kind: str | None = None) -> csr_array:
        """The neighbour graph of `cells.ravel()`, as a scipy sparse array, for samebits[sparse].

        `kind` is "edge" or "touch", and by default the first automaton's. So `adjacency() @
        cells.ravel()` sums each cell's neighbours, without any that lie past the boundary.
        """
        state = self._simulation.state.bounded()
        kind = kind or next((automaton.neighbours for automaton in state.automata), "touch")
        if kind not in ("edge", "touch"):
            raise unknown_name("kind of neighbours", str(kind), ("edge", "touch"))
        return adjacency(state.grid, "edge" if kind == "edge" else "touch")

    @property
    def fields(self) -> list[NDArray[Any]]:
        """The states of every field, each shaped like `cells`."""
        return list(self._simulation.field_values())

    @property
    def ages(self) -> Cells:
        """For how many generations each of `cells` has had its non-zero state, up to 255."""
        return self._simulation.ages()

    @property
    def population(self) -> int:
        """The count of non-zero cells in all fields."""
        return self._simulation.state.population

    @property
    def backend(self) -> str:
        """The back end that has stepped this world. Its name starts with "cpu" or "gpu"."""
        return self._running.backend

    @property
    def lost(self) -> int:
        """The grains that its sandpiles have lost over the rim."""
        return self._simulation.state.lost

    @property
    def hash(self) -> str:
        """16 hex digits for everything that decides what happens next, and the ages."""
        return self._running.hash

    @property
    def cells_hash(self) -> str:
        """16 hex digits for the cell states alone, or for a model's state."""
        return self._running.record().cells_hash

    def picture(self, **figure: Any) -> Image.Image:
        """The present state as a Pillow image. Keywords replace keys of the scene's `[figure]`."""
        renderer = FigureFile(self._with_figure(figure), "png").renderer
        return Image.fromarray(next(renderer.frames()).pixels)

    def play(
        self,
        frames: int | None = None,
        every: int | None = None,
        ms: int | None = None,
        **figure: Any,
    ) -> Clip:
        """An animation from here on, which a notebook shows in a player. The world stays as it is.

        `frames`, `every` and `ms` replace keys of the figure's `animation`, and other keywords
        those of `[figure]`. A world that steps needs no animation in its scene.
        """
        timing = {"frames": frames, "every": every, "ms": ms}
        if given := {key: value for key, value in timing.items() if value is not None}:
            kept = plain(self._running.scene.figure).get("animation", {}) | {"poster": 0}
            figure["animation"] = figure.get("animation", kept) | given
        return Clip(self._with_figure(figure, "webp"))

    def save(self, path: str | os.PathLike[str], **figure: Any) -> None:
        """Write a file, in the format that the extension names.

        `.toml` is the scene with its log, for a book, and `.json` has its hash as well. `.png`,
        `.svg` and `.pdf` are stills; `.webp`, `.gif`, `.apng` and `.mp4` are the figure's animation
        from here on. `.rle`, `.mc`, `.npy` and `.geojson` hold the first field, `.jsonl` a model's
        log and `.csv` a sweep's runs. Keywords replace keys of the scene's `[figure]`.
        """
        target = Path(path)
        with error_context(target):
            present = self._with_figure(figure, kind := formats.kind_of(target))
            if kind in ("toml", "json"):
                live_classes.require_files(needs_of(present.scene).code_names, "Saving its scene")
            saving.write(present, target, kind)

    def _with_figure(self, keys: Mapping[str, Any], kind: str = "png") -> world.World[Any]:
        """Return a copy of the running world with these keys of its figure replaced.

        The new keys may change what is run: a contact sheet puts its first panel in this world's
        place, and a panel may name other code. Then the new scene is replayed from its start.
        """
        present = self._running.fork()  # another thread may step a model meanwhile
        before = present.as_scene()
        scene = normalise(restyle(before, to_builtins(keys)), None) if keys else before
        if (scene := registry.source_of(scene).with_formats(scene, [kind])) is before:
            return present
        context = self._library.context(scene, self._context.backend, self._context.threads)
        is_same_run = scene.starts_like(before) and scene.commands == before.commands
        is_same_run &= not isinstance(present, world.FinishedWorld)  # it may have drawn as it ran
        if is_same_run and context.codes.keys() <= self._context.codes.keys():
            return present.fork(scene)
        (other := registry.source_of(scene).start(scene, context)).replay()
        return other

    def _stored_svg(self) -> bytes | None:
        """The picture of a world that has it only as SVG."""
        is_finished = isinstance(self._running, world.FinishedWorld)
        pictures = self._running.result().pictures if is_finished else None
        return pictures.files.get("svg") if pictures and "png" not in pictures.files else None

    def _repr_html_(self) -> str | None:
        clip = Clip.if_small(self._with_figure({}))
        return clip._repr_html_() if clip else None

    def _repr_png_(self) -> bytes | None:
        if self._stored_svg():
            return None
        saving.write_to(self._with_figure({}), file := io.BytesIO(), "png")
        return file.getvalue()

    def _repr_svg_(self) -> str | None:
        return drawing.decode() if (drawing := self._stored_svg()) else None

    def __repr__(self) -> str:
        return f"<World {self._running.describe()}, hash {self.hash}>"


def step_together(worlds: Iterable[World], n: int = 1) -> None:
    """Run `n` generations of each world.

    Those loaded with `backend="gpu"` go as one batch if their tilings and kinds of rule match.
    """
    batches.step_together([each._simulation for each in dict.fromkeys(worlds)], operator.index(n))
