"""The single runs of a sweep. Run i depends on the scene and on i alone."""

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
"""For so long, runs are timed in this process to estimate the rest."""
_SECONDS_TO_SHARE = 3.0
"""A worker takes most of a second to start, so it gets about so much work at least."""
_MOST_TASKS_EACH = 8


class Row(msgspec.Struct, frozen=True):
    """What a run gave. Runs are numbered arm by arm."""

    run: int
    seed: int
    hash: str
    log_hash: str | None
    sealed: bool
    measures: Measures


def _scene_of(scene: Scene, run: int) -> Scene:
    sweep = grid.sweep_of(scene)
    arm: Scene = sweep.arms[run // sweep.replications]
    return replace(arm, seed=arm.seed + run % sweep.replications)


def _run_to_end(scene: Scene, context: Context) -> Ending:
    return registry.source_of(scene).run_to_end(scene, Context("cpu", 1, context.codes))


def _row(scene: Scene, context: Context, run: int) -> Row:
    """Do one run. Users' code does the first of each arm twice, to show that it repeats."""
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


def _rows_in_worker(scene: Scene, context: Context, runs: list[int]) -> list[Row]:
    return [_row(scene, context, run) for run in runs]


def run_rows(
    scene: Scene,
    context: Context,
    runs: Sequence[int],
    progress: Progress | None = None,
    always_share: bool = False,
) -> list[Row]:
    """Do the runs with these numbers, in as many processes as the context has threads.

    They stay in this process until it is clear that workers would pay, unless `always_share`.
    """
    rows: list[Row] = []
    processes = context.thread_count

    def keep(row: Row) -> None:
        rows.append(row)
        if progress:
            progress(_scene_of(scene, row.run).steps)

    keep(_row(scene, context, runs[0]))  # it may compile, so it is not timed
    began, seconds_left = time.monotonic(), 0.0
    while len(rows) < len(runs):
        if processes > 1 and (always_share or seconds_left >= _SECONDS_TO_SHARE):
            break
        keep(_row(scene, context, runs[len(rows)]))
        if (spent := time.monotonic() - began) > _TRIAL_SECONDS:
            seconds_left = spent / (len(rows) - 1) * (len(runs) - len(rows))
    rest = list(runs[len(rows) :])
    each = min(max(int(seconds_left / _SECONDS_TO_SHARE / 2 / processes), 1), _MOST_TASKS_EACH)
    count = min(each * processes, len(rest))
    tasks = (
        isolation.task_for(_rows_in_worker, scene, context, None, runs=rest[i::count])
        for i in range(count)
    )
    for reply in workers.run_tasks(tasks, processes):
        for row in reply.value:
            keep(row)
    if context.codes and _run_to_end(_scene_of(scene, runs[0]), context).hash != rows[0].hash:
        raise InputError(DOES_NOT_REPEAT)
    return sorted(rows, key=lambda row: row.run)
