"""A sweep's results as CSV and JSON."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from samebits.exact.intervals import RESAMPLES
from samebits.scenes.panels import label_of
from samebits.sweeps.sweep_run import Swept

Table = list[list[Any]]


def _names(swept: Swept) -> list[str]:
    return list(
        dict.fromkeys(name for arm in swept.arms for row in arm.rows for name in row.measures)
    )


def runs_table(swept: Swept) -> Table:
    """A heading, and a row for each run."""
    names, outcome = _names(swept), swept.record().outcome
    assert outcome is not None
    table: Table = [[*swept.arms[0].values, "replication", "seed", *names, "hash", "config"]]
    for arm in swept.arms:
        for i, row in enumerate(arm.rows):
            measures = map(row.measures.get, names)
            table.append([*arm.values.values(), i, row.seed, *measures, row.hash, outcome.config])
    return table


def summary_table(swept: Swept) -> Table:
    """A heading, and a row for each measure of each arm."""
    table: Table = [[*swept.arms[0].values, "measure", "mean", "low", "high"]]
    for name in _names(swept):
        having = (arm for arm in swept.arms if name in arm.estimates)
        table += ([*arm.values.values(), name, *arm.estimates[name]] for arm in having)
    return table


def as_csv(table: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in table)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    text = label_of(value)
    # A spreadsheet would take these for formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def arms_as_data(swept: Swept) -> dict[str, Any]:
    assert swept.scene.sweep is not None
    method = swept.scene.sweep.interval_method
    return {
        "interval": method,
        "resamples": RESAMPLES if method == "bootstrap" else 0,
        "arms": [
            {
                "values": arm.values,
                "measures": {name: each._asdict() for name, each in arm.estimates.items()},
                "runs": [
                    {"seed": r.seed, "hash": r.hash, "log_hash": r.log_hash, "measures": r.measures}
                    for r in arm.rows
                ],
            }
            for arm in swept.arms
        ],
    }


def as_text(table: Table) -> str:
    def shown(value: Any) -> str:
        return (
            f"{value:.6g}" if isinstance(value, float) else "" if value is None else label_of(value)
        )

    cells = [list(map(shown, row)) for row in table]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
