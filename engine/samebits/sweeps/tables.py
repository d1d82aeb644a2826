"""A sweep's results as tables."""

from typing import Any

from samebits.sweeps.sweep_run import SweepRun

Rows = list[list[Any]]


def runs_table(sweep: SweepRun) -> Rows:
    """A heading, and a row for each run."""
    names, outcome = sweep.measure_names, sweep.record().outcome
    assert outcome is not None
    table: Rows = [[*sweep.arms[0].values, "replication", "seed", *names, "hash", "config"]]
    for arm in sweep.arms:
        for i, row in enumerate(arm.rows):
            measures = map(row.measures.get, names)
            table.append([*arm.values.values(), i, row.seed, *measures, row.hash, outcome.config])
    return table


def summary_table(sweep: SweepRun) -> Rows:
    """A heading, and a row for each mean of each arm, or combination of the varied values."""
    table: Rows = [[*sweep.arms[0].values, "measure", "mean", "low", "high"]]
    for name in sweep.measure_names:
        having = (arm for arm in sweep.arms if name in arm.estimates)
        table += ([*arm.values.values(), name, *arm.estimates[name]] for arm in having)
    return table
