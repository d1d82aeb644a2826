"""A sweep as a world: its runs, and the means and intervals of each arm.

An arm is one combination of the varied keys' values.
"""

import hashlib
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from samebits.base.heartbeat import Progress
from samebits.base.version import VERSION
from samebits.exact import canonical
from samebits.exact.intervals import RESAMPLES, Estimate, estimate_means
from samebits.scenes import registry
from samebits.scenes.command_log import add_steps
from samebits.scenes.content.recorded import Cell, Columns, Recorded
from samebits.scenes.context import Context
from samebits.scenes.key_types import Measures
from samebits.scenes.keys import Record, Scene
from samebits.scenes.reading.panels import label_of
from samebits.scenes.results import Result, Series, make_outcome
from samebits.scenes.tolerances import Tolerances
from samebits.scenes.world import World
from samebits.sweeps import grid
from samebits.sweeps.single_runs import Row, run_rows


class Arm(NamedTuple):
    """One combination of values, its runs, and the mean of each measure that they all give."""

    values: dict[str, Any]
    rows: Sequence[Row]
    estimates: dict[str, Estimate]


class SweepRun(World[Scene]):
    """A sweep's runs and their statistics. `arms` is empty until it has been replayed.

    Its measures have names such as wait.4 and wait.4.low, for `wait` in the arm with the value 4.
    With `always_share`, it uses a worker process for each thread, however short the runs are.
    """

    def __init__(self, scene: Scene, context: Context, always_share: bool = False) -> None:
        super().__init__(scene)
        self._context, self._always_share = context, always_share
        self._generation, self._source = scene.last_generation, registry.table_source(scene)
        self.arms: list[Arm] = []

    @property
    def generation(self) -> int:
        """The generation in which the runs of its first arm end."""
        return self._generation

    def step(self, generations: int, progress: Progress | None = None) -> None:
        """Do every run again from its start, with `generations` more steps."""
        if generations or not self.arms:
            began, scene = time.perf_counter(), add_steps(self.as_scene(), generations)
            runs = range(grid.sweep_of(scene).runs)
            self.take_rows(run_rows(scene, self._context, runs, progress, self._always_share))
            self._generation += generations
            self.step_seconds += time.perf_counter() - began

    def take_rows(self, rows: Sequence[Row]) -> None:
        """Work out the arms from the rows of all runs, which must be in order.

        A measure that some of an arm's runs lack gets no mean, since that would be biased.
        """
        sweep, arms = grid.sweep_of(self.scene), []
        for i, values in enumerate(grid.combinations(sweep.vary)):
            runs = rows[i * sweep.replications : (i + 1) * sweep.replications]
            names = [name for name in runs[0].measures if all(name in r.measures for r in runs)]
            samples = [[row.measures[name] for row in runs] for name in names]
            means = estimate_means(samples, self.scene.seed, sweep.interval_method)
            arms.append(Arm(values, runs, dict(zip(names, means, strict=True))))
        self.arms = arms

    @property
    def measure_names(self) -> list[str]:
        """The measures that any run gives."""
        rows = (row for arm in self.arms for row in arm.rows)
        return list(dict.fromkeys(name for row in rows for name in row.measures))

    @property
    def measures(self) -> Measures:
        """The mean of each measure in each arm, and the ends of its interval."""
        found: Measures = {}
        for arm in self.arms:
            suffix = "".join(f".{label_of(value)}" for value in arm.values.values())
            for name, estimate in arm.estimates.items():
                ends = zip(("", ".low", ".high"), estimate, strict=True)
                found.update((name + suffix + end, n) for end, n in ends if n is not None)
        return found

    @property
    def tolerances(self) -> Tolerances | None:
        """The loosest tolerances of its runs."""
        return self._source.tolerances(self.scene, self._context)

    def record(self) -> Record:
        """Hashes over the hashes of all runs, with the means as the measures."""
        rows, scene = [row for arm in self.arms for row in arm.rows], self.as_scene()
        states, measures = canonical.state_hash([row.hash for row in rows]), self.measures
        log = hashlib.sha256("".join(row.log_hash or "" for row in rows).encode()).hexdigest()
        versions, sealed = self._source.versions(scene, self._context), any(r.sealed for r in rows)
        outcome = make_outcome(scene, versions, self.tolerances, sealed, log, measures)
        whole = canonical.state_hash((states, measures))
        return Record(VERSION, self.generation, whole, states, outcome=outcome)

    def result(self) -> Result:
        """The record, and a series over the first key for each measure and each other value."""
        record, geometry = self.record(), self._source.geometry(self.scene)
        checkpoints, series = {self.generation: record}, list(self._series())
        result = Result(record, self.measures, checkpoints, self.tolerances, geometry, [], series)
        return replace(result, recorded=self.recorded, raw_tables={"runs": self._runs_table()})

    @property
    def recorded(self) -> Recorded:
        """The table `means`: a row for each arm, with each measure's mean and interval."""
        table = self._varied_columns(self.arms)
        for name in self.measure_names:
            estimates = [arm.estimates.get(name, (None, None, None)) for arm in self.arms]
            for i, ending in enumerate(("", ".low", ".high")):
                if any(estimate[i] is not None for estimate in estimates):
                    table.setdefault(name + ending, [estimate[i] for estimate in estimates])
        return Recorded(tables={"means": table})

    def _runs_table(self) -> Columns:
        rows = [row for arm in self.arms for row in arm.rows]
        table = self._varied_columns([arm for arm in self.arms for _ in arm.rows])
        table.setdefault("seed", [row.seed for row in rows])
        for name in self.measure_names:
            table.setdefault(name, [row.measures.get(name) for row in rows])
        return table

    def _varied_columns(self, arms: list[Arm]) -> Columns:
        """A column for each varied key, with its value in each of these arms."""
        return {key: [_as_cell(arm.values[key]) for arm in arms] for key in self.arms[0].values}

    def _series(self) -> Iterator[Series]:
        """Yield each measure over the first key, for each group: a combination of the other keys.

        The first key varies slowest among the arms, so a group's arms lie `groups` apart.
        """
        x_values, _ = grid.horizontal_axis(grid.sweep_of(self.scene))
        names, groups = self.measure_names, len(self.arms) // len(x_values)
        for group in range(groups):
            arms = sorted(zip(x_values, self.arms[group::groups], strict=True), key=lambda p: p[0])
            for name in names:
                means = [arm.estimates[name] for _, arm in arms if name in arm.estimates]
                x = [position for position, arm in arms if name in arm.estimates]
                low = [mean.low for mean in means if mean.low is not None]
                high = [mean.high for mean in means if mean.high is not None]
                error = next(filter(None, (_why_no_mean(arm, name) for _, arm in arms)), "")
                yield Series(name, group, x, [each.mean for each in means], low, high, error)

    def details(self) -> dict[str, Any]:
        """The method of the intervals, and each arm with its means and its runs."""
        method = grid.sweep_of(self.scene).interval_method
        keys = "seed", "hash", "log_hash", "measures"
        arms = []
        for arm in self.arms:
            means = {name: estimate._asdict() for name, estimate in arm.estimates.items()}
            runs = [{key: getattr(row, key) for key in keys} for row in arm.rows]
            arms.append({"values": arm.values, "measures": means, "runs": runs})
        return {"interval": method, "resamples": RESAMPLES * (method == "bootstrap"), "arms": arms}


def _why_no_mean(arm: Arm, name: str) -> str:
    """A sentence if some of an arm's runs give a measure and others do not."""
    lacking = [row.seed for row in arm.rows if name not in row.measures]
    if not 0 < len(lacking) < len(arm.rows):
        return ""
    run = grid.describe(arm.values | {"seed": lacking[0]})
    return f"the run with {run} gives no {name}, so it has no mean to plot"


def _as_cell(value: object) -> Cell:
    return value if isinstance(value, int | float) else label_of(value)
