"""The searches of a book: each file in searches/ runs in shards, which merge into its catalogue."""

from functools import cache
from pathlib import Path

from samebits.errors import InputError, located
from samebits.models import workers
from samebits.search import runner, settings
from samebits.search.catalogue import Catalogue
from samebits.search.jobs import search_for, task_of
from samebits.world.backends import Hardware

FOLDER, CATALOGUE = "searches", "catalogue.sqlite"


@cache
def _planned(root: Path) -> dict[str, tuple[str, tuple[int, int] | None]]:
    """The file and the shard, by the id of each shard or of each search that has none."""
    plan: dict[str, tuple[str, tuple[int, int] | None]] = {}
    for path in sorted((root / FOLDER).rglob("[!.]*.toml")):
        chosen, count = settings.read(path)
        with located(path):
            search = search_for(chosen)
            for shard in [(number + 1, count) for number in range(count)] if count > 1 else [None]:
                plan[task_of(search, shard).id] = str(path), shard
    return plan


def wanted(root: Path) -> list[str]:
    """The ids of all that is still to run, or to be merged."""
    path = root / CATALOGUE
    jobs = Catalogue(path).jobs() if path.exists() else []
    done = {job.task.id for job in jobs if job.state == "done"}
    return [name for name in _planned(root) if name.partition(".")[0] not in done]


def run_shard(root: Path, backend: str, name: str, output: Path) -> None:
    """In a process of its own, since a build's jobs are threads that share one interpreter."""
    path, shard = _planned(root)[name]
    keys = {"path": path, "shard": shard, "backend": backend, "output": str(output.absolute())}
    with located(path), workers.aside(workers.Task(in_worker, {}, keys)) as done:
        done()


def in_worker(_: object, path: str, shard: list[int] | None, backend: str, output: str) -> None:
    """Snakemake removes the output of a job that fails, so the work is kept beside it."""
    hardware = Hardware.named("gpu" if backend == "gpu" else "cpu", 1)
    search, partial = search_for(settings.read(Path(path))[0], hardware), Path(f"{output}.partial")
    task = task_of(search, (shard[0], shard[1]) if shard else None)
    if task.id != Path(output).stem:
        raise InputError("it changed during the build")
    runner.run(Catalogue(partial, create=True), search, task)
    partial.replace(output)


def merge(root: Path, outputs: list[Path]) -> None:
    if wanted(root) and not outputs:
        raise InputError("a search or the catalogue changed during the build")
    sources = list(map(Catalogue, outputs))
    jobs = [(own.job(), own) for own in sources]
    wholes = [
        (j.task, list(own.finds(j.task.id)), j.seconds) for j, own in jobs if not j.task.is_shard
    ]
    if outputs:
        Catalogue(root / CATALOGUE, create=True).take([*wholes, *runner.joined(sources)[0]])
