"""A sweep's results as tables."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from samebits.scenes.reading.panels import label_of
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


def as_csv(table: Iterable[Iterable[Any]]) -> bytes:
    """A table as CSV in UTF-8."""
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in table)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    """Return a value for CSV. Text that a spreadsheet would take for a formula is escaped."""
    if value is None or type(value) in (int, float):
        return value
    text = label_of(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
