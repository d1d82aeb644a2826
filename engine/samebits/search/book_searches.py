"""The searches of a book. Each file in searches/ runs in shards, which merge into one catalogue.

Each shard has a catalogue to itself in the book's work folder, with a checksum beside it. Here a
search that is not divided counts as one shard.
"""

from functools import cache
from pathlib import Path

from samebits.base import checksums, files, installation
from samebits.base.errors import InputError, error_context
from samebits.base.layout import SEARCHES, WORK
from samebits.sandbox import workers
from samebits.search import job_runner, settings
from samebits.search.catalogue import Catalogue
from samebits.search.interface import create_search
from samebits.search.job_specs import FinishedJob, Shard, make_spec

CATALOGUE = "catalogue.sqlite"


@cache
def _plan(root: Path) -> dict[str, tuple[str, Shard | None]]:
    """Map the id of each shard to its search's file and its number."""
    plan: dict[str, tuple[str, Shard | None]] = {}
    for path in sorted((root / SEARCHES).rglob("[!.]*.toml")):
        chosen, count = settings.read(path)
        with error_context(path):
            search = create_search(chosen)
            for shard in [(number + 1, count) for number in range(count)] if count > 1 else [None]:
                plan[make_spec(search, shard).id] = str(path), shard
    return plan


def _shard_path(root: Path, name: str) -> Path:
    return root / WORK / "searches" / f"{name}.sqlite"


def _unmerged_shards(root: Path) -> list[Path]:
    """Return the paths for the shards of each search that is not done in the book's catalogue."""
    jobs = Catalogue(root / CATALOGUE).jobs() if (root / CATALOGUE).exists() else []
    done = {job.spec.id for job in jobs if job.state == "done"}
    return [_shard_path(root, name) for name in _plan(root) if name.partition(".")[0] not in done]


def _checksum(path: Path) -> bytes:
    return installation.files_digest([path]).encode()


def _is_intact(path: Path) -> bool:
    return path.exists() and checksums.read(path.with_suffix(".sum")) == _checksum(path)


def pending_shards(root: Path) -> list[str]:
    """Return the ids of the shards that are neither merged nor finished in the work folder."""
    return [path.stem for path in _unmerged_shards(root) if not _is_intact(path)]


def run_shard(root: Path, backend: str, name: str) -> None:
    """Run the shard with this id. It gets a worker process, since searches often hold the GIL."""
    path, shard = _plan(root)[name]
    output = _shard_path(root, name)
    keys = {"path": path, "shard": shard, "backend": backend, "output": str(output)}
    with error_context(path):
        workers.call(workers.Task(run_in_worker, keys))
    checksums.write(output.with_suffix(".sum"), _checksum(output))


def run_in_worker(path: str, shard: Shard | None, backend: str, output: str) -> None:
    """Run a shard on one thread. Unfinished work stays beside `output`, for the next build."""
    search = create_search(settings.read(Path(path))[0], "gpu" if backend == "gpu" else "cpu")
    spec, partial = make_spec(search, shard), Path(f"{output}.partial")
    if spec.id != Path(output).stem:
        raise InputError("this file changed during the build. Build again")
    job_runner.run(Catalogue(partial, create=True), search, spec)
    files.replace(partial, Path(output))


def merge(root: Path) -> None:
    """Merge the shards, which must all have been run, into the book's catalogue."""
    if pending_shards(root):
        raise InputError("a search or the catalogue changed during the build. Build again")
    catalogues, undivided = list(map(Catalogue, _unmerged_shards(root))), []
    for catalogue in catalogues:
        if not (job := catalogue.job()).spec.is_shard:
            undivided.append(FinishedJob(job.spec, catalogue.finds(job.spec.id), job.seconds))
    if finished := undivided + job_runner.merge_shards(catalogues)[0]:
        Catalogue(root / CATALOGUE, create=True).add_finished(finished)
