"""The single runs of a sweep. Run i depends on the scene and on i alone.

Runs are numbered arm by arm, where an arm is one combination of the varied keys' values.
"""

import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from samebits.base import heartbeat
from samebits.base.errors import InputError, error_context
from samebits.base.heartbeat import Progress
from samebits.sandbox import workers
from samebits.scenes import isolation, registry
from samebits.scenes.context import Context
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Scene
from samebits.scenes.stepping_source import DOES_NOT_REPEAT
from samebits.scenes.world import Ending
from samebits.sweeps import grid

_TRIAL_SECONDS = 0.3
"""Runs are timed in this process for at least this long, before the rest are estimated."""
_SECONDS_TO_SHARE = 3.0
"""The least remaining work that is worth starting workers for. Each takes most of a second."""
_MOST_TASKS_EACH = 8


class Row(msgspec.Struct, frozen=True):
    """The outcome of one run: its number and seed, and then the fields of an `Ending`."""

    run: int
    seed: int
    hash: str
    log_hash: str | None
    sealed: bool
    measures: Measures


def _scene_of(scene: Scene, run: int) -> Scene:
    """The scene of one run: its arm, with the seed raised by the number of the replication."""
    sweep = grid.sweep_of(scene)
    arm: Scene = sweep.arms[run // sweep.replications]
    return replace(arm, seed=arm.seed + run % sweep.replications)


def _run_to_end(scene: Scene, context: Context) -> Ending:
    return registry.source_of(scene).run_to_end(scene, replace(context, backend="cpu", threads=1))


def _run_one(scene: Scene, context: Context, run: int) -> Row:
    """Do one run. With users' code, each arm's first is done twice, to show that it repeats."""
    sweep, single = grid.sweep_of(scene), _scene_of(scene, run)
    heartbeat.beat()
    try:
        end = _run_to_end(single, context)
        if context.codes and run % sweep.replications == 0 and _run_to_end(single, context) != end:
            raise InputError(DOES_NOT_REPEAT)
        return Row(run, single.seed, *end)
    except InputError:
        values = list(grid.combinations(sweep.vary))[run // sweep.replications]
        with error_context(f"the run with {grid.describe(values | {'seed': single.seed})}"):
            raise


def _run_share(scene: Scene, context: Context, runs: list[int]) -> list[Row]:
    return [_run_one(scene, context, run) for run in runs]


def run_rows(
    scene: Scene,
    context: Context,
    runs: Sequence[int],
    progress: Progress | None = None,
    always_share: bool = False,
) -> list[Row]:
    """Do the runs with these numbers, in up to as many processes as the context has threads.

    Runs stay in this process until their timing shows that workers would pay. With `always_share`,
    only the first stays. Each worker's task is sized at about twice `_SECONDS_TO_SHARE`. With
    users' code the first run is repeated at the end, to catch state that is kept from run to run.
    """
    rows: list[Row] = []
    processes = context.thread_count

    def keep(row: Row) -> None:
        rows.append(row)
        if progress:
            progress(_scene_of(scene, row.run).steps)

    keep(_run_one(scene, context, runs[0]))  # it may compile, so it is not timed
    began, seconds_left = time.monotonic(), 0.0
    while len(rows) < len(runs):
        if processes > 1 and (always_share or seconds_left >= _SECONDS_TO_SHARE):
            break
        keep(_run_one(scene, context, runs[len(rows)]))
        if (spent := time.monotonic() - began) > _TRIAL_SECONDS:
            seconds_left = spent / (len(rows) - 1) * (len(runs) - len(rows))
    rest = list(runs[len(rows) :])
    wanted_tasks = int(seconds_left / _SECONDS_TO_SHARE / 2 / processes)
    count = min(min(max(wanted_tasks, 1), _MOST_TASKS_EACH) * processes, len(rest))
    shares = (rest[i::count] for i in range(count))
    tasks = (isolation.task_for(_run_share, scene, context, None, runs=share) for share in shares)
    for reply in workers.run_tasks(tasks, processes):
        for row in reply.value:
            keep(row)
    if context.codes and _run_to_end(_scene_of(scene, runs[0]), context).hash != rows[0].hash:
        raise InputError(DOES_NOT_REPEAT)
    return sorted(rows, key=lambda row: row.run)
