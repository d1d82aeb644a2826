"""The searches of a book: each file in searches/ runs in shards, which merge into its catalogue."""

from functools import cache
from pathlib import Path

from samebits.errors import located
from samebits.search import runner, settings
from samebits.search.catalogue import Catalogue
from samebits.search.jobs import Task, search_for, task_of
from samebits.search.strategy import Search
from samebits.world.backends import Hardware

FOLDER, CATALOGUE = "searches", "catalogue.sqlite"


@cache
def _planned(root: Path, backend: str) -> dict[str, tuple[Path, Search, Task]]:
    """By the id of each shard, or of each search that has none."""
    hardware = Hardware.named("gpu" if backend == "gpu" else "cpu", 1)
    plan: dict[str, tuple[Path, Search, Task]] = {}
    for path in sorted((root / FOLDER).rglob("[!.]*.toml")):
        chosen, count = settings.read(path)
        with located(path):
            search = search_for(chosen, hardware)
            shards = [(number + 1, count) for number in range(count)] if count > 1 else [None]
            plan |= {
                task.id: (path, search, task) for task in (task_of(search, own) for own in shards)
            }
    return plan


def wanted(root: Path, backend: str) -> list[str]:
    """The ids of all that is still to run, or to be merged."""
    path = root / CATALOGUE
    jobs = Catalogue(path).jobs() if path.exists() else []
    done = {job.task.id for job in jobs if job.state == "done"}
    return [name for name in _planned(root, backend) if name.partition(".")[0] not in done]


def run_shard(root: Path, backend: str, name: str, output: Path) -> None:
    """Snakemake removes the output of a job that fails, so the work is kept beside it."""
    path, search, task = _planned(root, backend)[name]
    with located(path):
        runner.run(Catalogue(partial := output.with_suffix(".partial"), create=True), search, task)
    partial.replace(output)


def merge(root: Path, outputs: list[Path]) -> None:
    sources = list(map(Catalogue, outputs))
    jobs = [(own.job(), own) for own in sources]
    wholes = [
        (j.task, list(own.finds(j.task.id)), j.seconds) for j, own in jobs if not j.task.is_shard
    ]
    if outputs:
        Catalogue(root / CATALOGUE, create=True).take([*wholes, *runner.joined(sources)[0]])
