"""The searches of a book: each file in searches/ runs in shards, which merge into its catalogue."""

from functools import cache
from pathlib import Path

from samebits.automata.runtime.hardware import choose_hardware
from samebits.base import checksums, installation
from samebits.base.errors import InputError, error_context
from samebits.base.layout import SEARCHES, WORK
from samebits.sandbox import workers
from samebits.search import job_runner, settings
from samebits.search.catalogue import Catalogue
from samebits.search.job_specs import search_for, task_of

CATALOGUE = "catalogue.sqlite"


@cache
def _planned(root: Path) -> dict[str, tuple[str, tuple[int, int] | None]]:
    """The file and the shard, by the id of each shard or of each search that has none."""
    plan: dict[str, tuple[str, tuple[int, int] | None]] = {}
    for path in sorted((root / SEARCHES).rglob("[!.]*.toml")):
        chosen, count = settings.read(path)
        with error_context(path):
            search = search_for(chosen)
            for shard in [(number + 1, count) for number in range(count)] if count > 1 else [None]:
                plan[task_of(search, shard).id] = str(path), shard
    return plan


def _unmerged(root: Path) -> list[str]:
    path = root / CATALOGUE
    jobs = Catalogue(path).jobs() if path.exists() else []
    done = {job.task.id for job in jobs if job.state == "done"}
    return [name for name in _planned(root) if name.partition(".")[0] not in done]


def _shard_path(root: Path, name: str) -> Path:
    return root / WORK / "searches" / f"{name}.sqlite"


def _checksum(path: Path) -> bytes:
    return installation.files_digest([path]).encode()


def to_run(root: Path) -> list[str]:
    """The ids of the shards that neither the catalogue nor the cache has whole."""
    paths = {name: _shard_path(root, name) for name in _unmerged(root)}
    return [
        name
        for name, path in paths.items()
        if not (path.exists() and checksums.read(path.with_suffix(".sum")) == _checksum(path))
    ]


def run_shard(root: Path, backend: str, name: str) -> None:
    """In a process of its own, since much of a search holds Python's lock."""
    path, shard = _planned(root)[name]
    output = _shard_path(root, name)
    keys = {"path": path, "shard": shard, "backend": backend, "output": str(output)}
    with error_context(path):
        workers.call(workers.Task(in_worker, keys))
    checksums.write(output.with_suffix(".sum"), _checksum(output))


def in_worker(path: str, shard: tuple[int, int] | None, backend: str, output: str) -> None:
    """Unfinished work is kept beside the output, for the next build to go on with."""
    hardware = choose_hardware("gpu" if backend == "gpu" else "cpu", 1)
    search, partial = search_for(settings.read(Path(path))[0], hardware), Path(f"{output}.partial")
    task = task_of(search, shard)
    if task.id != Path(output).stem:
        raise InputError("it changed during the build")
    job_runner.run(Catalogue(partial, create=True), search, task)
    partial.replace(output)


def merge(root: Path) -> None:
    if to_run(root):
        raise InputError("a search or the catalogue changed during the build")
    outputs = [_shard_path(root, name) for name in _unmerged(root)]
    sources = list(map(Catalogue, outputs))
    jobs = [(own.job(), own) for own in sources]
    wholes = [
        (j.task, list(own.finds(j.task.id)), j.seconds) for j, own in jobs if not j.task.is_shard
    ]
    if outputs:
        Catalogue(root / CATALOGUE, create=True).take([*wholes, *job_runner.joined(sources)[0]])
