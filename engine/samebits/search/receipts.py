"""Running a pack's records again, and the receipt that says what was checked."""

import datetime
import platform
import secrets
from collections.abc import Callable

import msgspec
from llvmlite import binding

from samebits.base.errors import InputError, MismatchError, error_context
from samebits.base.version import VERSION
from samebits.exact.streams import Stream
from samebits.scenes.key_types import Table
from samebits.search.interface import Independent, Search
from samebits.search.job_specs import Pins, Task, id_of, search_for, task_of
from samebits.search.packs import Pack
from samebits.search.records import Find, Record

FORMAT = 1
SAMPLE = 3000
"""If so many pass, fewer than 0.1% of all are wrong, with 95% confidence."""


class Receipt(Table, frozen=True):
    format: int
    manifest: str
    mode: str
    sample_seed: int
    records: int
    checked: int
    passed: int
    failed: list[str]
    """The ids of those records."""
    version: str
    pins: dict[str, Pins]
    """This engine's, for each job."""
    system: str
    processor: str
    date: str
    name: str


def _search(task: Task) -> Search:
    with error_context(task.id):
        own = task_of(search := search_for(task.settings))
        named = task.id.startswith(id_of(task.settings, task.pins))
        named &= task.pins.geometry == own.pins.geometry
        if not named or (task.first, task.last, task.noun) != (0, own.last, own.noun):
            raise MismatchError("its id, pins or count of items does not go with its settings")
    return search


def _unversioned(record: Record) -> bytes:
    """A record of an earlier version of its family stays flagged, but it may still be true."""
    return msgspec.structs.replace(record, version=0).text


def _checker(search: Search) -> Callable[[Find], bool]:
    def again(find: Find) -> set[bytes]:
        try:
            return set(map(_unversioned, search.again(find)))
        except InputError:
            return set()

    last: dict[int, set[bytes]] = {}

    def holds(find: Find) -> bool:
        if not (isinstance(search, Independent) and find.first in last):
            last.clear()
            last[find.first] = again(find)
        return _unversioned(find.record) in last[find.first]

    return holds


def sample(count: int, size: int, seed: int) -> list[int]:
    """So many numbers below `count`, none twice, in order (Floyd)."""
    chosen, stream = set[int](), Stream.named(seed, "sample")
    for top in range(max(count - size, 0), count):
        drawn = stream.draw(top) % (top + 1)
        chosen.add(top if drawn in chosen else drawn)
    return sorted(chosen)


def check(
    pack: Pack, every: bool, seed: int | None, name: str, progress: Callable[[int], None]
) -> Receipt:
    """With no seed one is drawn here, so that the pack's maker cannot know the sample."""
    seed = secrets.randbits(53) if seed is None else seed
    searches = {task.id: _search(task) for task, _ in pack.jobs}
    checkers = {job: _checker(search) for job, search in searches.items()}
    finds, failed = [(task.id, find) for task, own in pack.jobs for find in own], []
    chosen = range(len(finds)) if every else sample(len(finds), SAMPLE, seed)
    for job, find in map(finds.__getitem__, chosen):
        if not checkers[job](find):
            failed.append(find.record.id)
        progress(1)
    return Receipt(
        *(FORMAT, pack.hash, "all" if every else "sample", seed),
        *(len(finds), len(chosen), len(chosen) - len(failed), failed),
        version=VERSION,
        pins={job: Pins.of(search) for job, search in searches.items()},
        system=f"{platform.system()} {platform.release()}",
        processor=f"{platform.machine()} {binding.get_host_cpu_name()}",
        date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        name=name,
    )
