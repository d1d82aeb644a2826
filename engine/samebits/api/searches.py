"""Running a search from Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from samebits.api.conversion import to_builtins
lazy from samebits.search import interface, job_runner, job_specs, settings
lazy from samebits.search.catalogue import Catalogue
lazy from samebits.search.results import reports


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
    if isinstance(search, Mapping):
        chosen = settings.from_data(to_builtins(search))
    else:
        chosen, _ = settings.read(Path(search))
    prepared = interface.create_search(chosen, backend, threads)
    database = Catalogue(Path(catalogue), create=True)
    job = job_runner.run(database, prepared, job_specs.make_spec(prepared))
    return reports.finds_as_data(job, database.finds(job.spec.id))
