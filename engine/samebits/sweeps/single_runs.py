"""The single runs of a sweep. Run i depends on the scene and on i alone."""

import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Progress, Simulation
from samebits.base import heartbeat
from samebits.base.errors import InputError, located
from samebits.models.discovery import Code, Library
from samebits.models.keys import Measures
from samebits.models.model_run import Run, single_runs
from samebits.sandbox import workers
from samebits.scenes.keys import Scene
from samebits.sweeps import grid

_TRIAL_SECONDS = 0.3
_SECONDS_TO_SHARE = 3.0
"""A worker takes most of a second to start, so it gets about so much work at least."""
_MOST_TASKS_EACH = 8
NO_REPEAT = (
    "the model does not repeat: two runs in one process differ. "
    "`samebits audit` on this scene looks for the cause"
)


class Row(msgspec.Struct, frozen=True):
    """What a run gave. Runs are numbered arm by arm."""

    run: int
    seed: int
    hash: str
    log_hash: str | None
    sealed: bool
    measures: Measures


def scene_of(scene: Scene, run: int) -> Scene:
    assert scene.sweep is not None
    arm, replication = divmod(run, scene.sweep.replications)
    return replace(scene.sweep.arms[arm], seed=scene.sweep.arms[arm].seed + replication)


def _end(scene: Scene, library: Library) -> tuple[str, str, bool, Measures]:
    (run := Run(scene, Hardware(1), library)).replay(scene)
    return _ending(run)


def _ending(run: Run) -> tuple[str, str, bool, Measures]:
    with run.instance() as end:
        return end.hashes()[0], end.log_hash, end.sealed, end.measures()


def insist_on_repeating(run: Run, library: Library) -> None:
    """`run` has replayed its scene."""
    for panel, own in single_runs(run.scene):
        is_done = not panel and own.steps == run.scene.steps
        first = _ending(run) if is_done else _end(own, library)
        if first != _end(own, library):
            raise InputError(NO_REPEAT)


def _row(scene: Scene, library: Library, run: int) -> Row:
    assert scene.sweep is not None
    own = scene_of(scene, run)
    heartbeat.beat()
    try:
        if own.model is None:
            (world := Simulation(own, Hardware(1))).replay(own)
            return Row(run, own.seed, world.hash, None, False, world.measures)
        end = _end(own, library)
        if run % scene.sweep.replications == 0 and _end(own, library) != end:
            raise InputError(NO_REPEAT)
        return Row(run, own.seed, *end)
    except InputError:
        values = list(grid.combinations(scene.sweep.vary))[run // scene.sweep.replications]
        with located(f"the run with {grid.described(values | {'seed': own.seed})}"):
            raise


def rows_in_worker(codes: dict[str, Code], scene: Scene, runs: list[int]) -> list[Row]:
    library = Library(None, codes)
    return [_row(scene, library, run) for run in runs]


def rows_of(
    scene: Scene,
    library: Library,
    runs: Sequence[int],
    processes: int,
    progress: Progress | None = None,
    insist: bool = False,
) -> list[Row]:
    """They run here until it is clear that worker processes would pay, unless told to `insist`."""
    rows: list[Row] = []

    def keep(row: Row) -> None:
        rows.append(row)
        if progress:
            progress(scene_of(scene, row.run).steps)

    keep(_row(scene, library, runs[0]))  # it may compile, so it is not timed
    began, left = time.monotonic(), 0.0
    while len(rows) < len(runs) and not insist and (not processes or left < _SECONDS_TO_SHARE):
        keep(_row(scene, library, runs[len(rows)]))
        if (spent := time.monotonic() - began) > _TRIAL_SECONDS:
            left = spent / (len(rows) - 1) * (len(runs) - len(rows))
    if rest := list(runs[len(rows) :]):
        each = min(max(int(left / _SECONDS_TO_SHARE / 2 / processes), 1), _MOST_TASKS_EACH)
        count = min(each * processes, len(rest))
        codes = library.codes(scene.model_names)
        tasks = (
            workers.Task(rows_in_worker, {"codes": codes, "scene": scene, "runs": rest[i::count]})
            for i in range(count)
        )
        for reply in workers.replies(tasks, processes):
            for row in reply.value:
                keep(row)
    if scene.model_names and _end(scene_of(scene, runs[0]), library)[0] != rows[0].hash:
        raise InputError(NO_REPEAT)
    return sorted(rows, key=lambda row: row.run)
