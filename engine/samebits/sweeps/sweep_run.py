"""A sweep: its runs, and each arm's means with their intervals."""

import copy
import hashlib
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.simulation import Progress
from samebits.automata.scene.claim_keys import Claims
from samebits.base.errors import InputError
from samebits.base.version import VERSION
from samebits.exact import canonical
from samebits.exact.intervals import Estimate, estimates
from samebits.models.discovery import Library
from samebits.models.keys import Measures
from samebits.models.model_run import outcome_of
from samebits.scenes.keys import Record, Scene
from samebits.scenes.panels import label_of
from samebits.scenes.resolve import stepped
from samebits.sweeps import grid
from samebits.sweeps.single_runs import Row, rows_of


class Arm(NamedTuple):
    values: dict[str, Any]
    rows: Sequence[Row]
    estimates: dict[str, Estimate]


class Swept:
    """It answers as a world does. Its measures have names such as wait.4 and wait.4.low."""

    backend = "cpu"

    def __init__(self, scene: Scene, hardware: Hardware, library: Library) -> None:
        self.scene, self.hardware, self.library = replace(scene, record=None), hardware, library
        self.arms: list[Arm] = []
        self.step_seconds = 0.0

    @property
    def generation(self) -> int:
        return self.scene.generation + self.scene.steps

    def replay(self, scene: Scene, progress: Progress | None = None, insist: bool = False) -> None:
        """With `insist`, its threads become worker processes however short the runs are."""
        assert scene.sweep is not None
        began, threads = time.perf_counter(), self.hardware.threads
        runs, processes = range(scene.sweep.runs), threads * (threads > 1)
        self.take(scene, rows_of(scene, self.library, runs, processes, progress, insist))
        self.step_seconds += time.perf_counter() - began

    def step(self, generations: int, progress: Progress | None = None) -> None:
        if generations < 0:
            raise InputError(f"a world cannot step backwards, by {generations}")
        if generations:
            self.replay(replace(stepped(self.scene, generations), claims=Claims()), progress)

    def take(self, scene: Scene, rows: Sequence[Row]) -> None:
        """Take all the scene's runs, in order."""
        assert scene.sweep is not None
        count, found = scene.sweep.replications, []
        for i, values in enumerate(grid.combinations(scene.sweep.vary)):
            own = rows[i * count : (i + 1) * count]
            # A mean of only the runs that give a measure would be biased.
            names = [name for name in own[0].measures if all(name in r.measures for r in own)]
            samples = [[row.measures[name] for row in own] for name in names]
            means = estimates(samples, scene.seed, scene.sweep.interval_method)
            found.append(Arm(values, own, dict(zip(names, means, strict=True))))
        self.scene, self.arms = replace(scene, record=None), found

    def fork(self) -> "Swept":
        return copy.copy(self)

    @property
    def measures(self) -> Measures:
        found: Measures = {}
        for arm in self.arms:
            place = "".join(f".{label_of(value)}" for value in arm.values.values())
            for name, estimate in arm.estimates.items():
                ends = zip(("", ".low", ".high"), estimate, strict=True)
                found.update((name + place + end, n) for end, n in ends if n is not None)
        return found

    @property
    def hash(self) -> str:
        return self.record().hash

    def record(self) -> Record:
        rows = [row for arm in self.arms for row in arm.rows]
        states, measures = canonical.state_hash([row.hash for row in rows]), self.measures
        log = hashlib.sha256("".join(row.log_hash or "" for row in rows).encode()).hexdigest()
        outcome = outcome_of(self.scene, self.library, any(r.sealed for r in rows), log, measures)
        whole = canonical.state_hash((states, measures))
        return Record(VERSION, self.generation, whole, states, outcome=outcome)
