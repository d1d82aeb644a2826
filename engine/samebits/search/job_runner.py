"""Running jobs in steps, and merging their shards."""

import re
import time
from collections.abc import Callable, Iterable
from itertools import chain

from msgspec.structs import replace

from samebits.automata.runtime.backends.bounded import Hardware
from samebits.base import heartbeat
from samebits.base.errors import InputError
from samebits.search.catalogue import Catalogue
from samebits.search.interface import Search
from samebits.search.job_specs import Job, Pins, Task, search_for
from samebits.search.records import Find

STEP_SECONDS = 2.0
_MOST_GROWTH = 8
Whole = tuple[Task, list[Find], float]


def run(
    catalogue: Catalogue,
    search: Search,
    task: Task,
    batch: int | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> Job:
    """Run a job to its end, from wherever it is. `batch` fixes the items of a step."""
    with catalogue.owning(task) as (owner, done, checkpoint):
        size, reported = batch or search.hardware.threads, task.first
        while done < task.last:
            began, items = time.perf_counter(), range(done, min(done + size, task.last))
            step = search.step(items, checkpoint)
            catalogue.write(task.id, owner, step, seconds := time.perf_counter() - began)
            progress(step.done - reported)
            heartbeat.beat()
            done, reported, checkpoint = step.done, step.done, step.checkpoint
            wanted = int(len(items) * min(STEP_SECONDS / max(seconds, 1e-3), _MOST_GROWTH))
            size = batch or max(wanted, search.hardware.threads)
    return catalogue.job(task.id)


def resumed(task: Task, hardware: Hardware) -> Search:
    search = search_for(task.settings, hardware)
    if Pins.of(search) != task.pins:
        raise InputError(
            f"{task.id} began with another version of its tiling, its rule or the search itself, "
            "so it cannot go on. Start the search again"
        )
    return search


def joined(sources: Iterable[Catalogue]) -> tuple[list[Whole], list[str]]:
    """The jobs whose shards are all done in these catalogues, and what each of the others lacks."""
    shards: dict[tuple[str, int], dict[int, tuple[Job, Catalogue]]] = {}
    for source in sources:
        for job in (own for own in source.jobs() if own.task.is_shard):
            name, number, count = re.split(r"\.|of(?=\d+$)", job.task.id)
            own = shards.setdefault((name, int(count)), {})
            own |= {int(number): (job, source)} if job.state == "done" else {}
    wholes, faults = [], []
    for (name, size), own in shards.items():
        if missing := [f"{n}of{size}" for n in range(1, size + 1) if n not in own]:
            faults.append(f"{name} lacks the finished shards {', '.join(missing[:20])}")
            continue
        parts = [own[n] for n in range(1, size + 1)]
        finds = list(chain.from_iterable(source.finds(job.task.id) for job, source in parts))
        seconds = sum(job.seconds for job, _ in parts)
        wholes.append((replace(parts[-1][0].task, id=name, first=0), finds, seconds))
    return wholes, faults
