"""Checking a pack by running its records again, and the receipt that says what was checked."""

import datetime
import platform
import secrets
from collections.abc import Callable
from typing import Any

import msgspec
from llvmlite import binding

from samebits.base.errors import InputError, MismatchError, error_context
from samebits.base.version import VERSION
from samebits.exact.streams import Stream
from samebits.search.interface import AnySearch, ShardableSearch, create_search
from samebits.search.job_specs import JobSpec, Versions, job_id, make_spec
from samebits.search.records import Find, SearchRecord
from samebits.search.sharing.packs import Pack

FORMAT = 1
SAMPLE_SIZE = 3000
"""If this many records pass, fewer than 0.1% of all are wrong, with 95% confidence."""


def _create_checked_search(spec: JobSpec) -> AnySearch:
    """Make the search of a pack's job, and check that the job is what its settings give."""
    with error_context(spec.id):
        search = create_search(spec.settings, threads=None, methods=spec.pins.methods)
        ours = make_spec(search)
        agrees = spec.id.startswith(job_id(spec.settings, spec.pins))
        agrees &= spec.pins.geometry == ours.pins.geometry
        if not agrees or (spec.first, spec.last, spec.noun) != (0, ours.last, ours.noun):
            raise MismatchError("its id, pins or count of items does not go with its settings")
    return search


def _without_version(record: SearchRecord) -> bytes:
    """A record from an earlier version of its family stays flagged, but it may still be true."""
    return msgspec.structs.replace(record, version=0).json


def _rerun(search: AnySearch, find: Find) -> set[bytes]:
    """Return the records that a fresh run gives, or none if the find cannot even be run."""
    try:
        return set(map(_without_version, search.rerun(find)))
    except InputError:
        return set()


def sample(count: int, size: int, seed: int) -> list[int]:
    """Draw up to `size` distinct numbers below `count`, by Floyd's algorithm, and sort them."""
    chosen, stream = set[int](), Stream.named(seed, "sample")
    for top in range(max(count - size, 0), count):
        drawn = stream.draw(top) % (top + 1)
        chosen.add(top if drawn in chosen else drawn)
    return sorted(chosen)


def check(
    pack: Pack, every: bool, seed: int | None, name: str, progress: Callable[[int], None]
) -> dict[str, Any]:
    """Run a sample of a pack's records again, or with `every` all, and return the receipt.

    With no seed, one is drawn here, so that the pack's maker cannot know the sample. `name` says
    who checked. In the receipt, `failed` has the ids of the false records, and `pins` has this
    engine's versions for each job, with the version of the methods that it was checked by.
    """
    seed = secrets.randbits(53) if seed is None else seed
    searches = {job.spec.id: _create_checked_search(job.spec) for job in pack.jobs}
    finds = [(searches[job.spec.id], find) for job in pack.jobs for find in job.finds]
    chosen = finds if every else [finds[i] for i in sample(len(finds), SAMPLE_SIZE, seed)]
    failed, last_item, true_records = [], None, set[bytes]()
    for search, find in chosen:
        # Finds are in the order of their items, so one run often serves for several.
        if (search, find.first) != last_item or not isinstance(search, ShardableSearch):
            last_item, true_records = (search, find.first), _rerun(search, find)
        if _without_version(find.record) not in true_records:
            failed.append(find.record.id)
        progress(1)
    return {
        "format": FORMAT,
        "manifest": pack.hash,
        "mode": "all" if every else "sample",
        "sample_seed": seed,
        "records": len(finds),
        "checked": len(chosen),
        "passed": len(chosen) - len(failed),
        "failed": failed,
        "version": VERSION,
        "pins": {job: Versions.of(search) for job, search in searches.items()},
        "system": f"{platform.system()} {platform.release()}",
        "processor": f"{platform.machine()} {binding.get_host_cpu_name()}",
        "date": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "name": name,
    }
