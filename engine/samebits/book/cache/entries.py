"""Entries of the book's cache, and calling the functions whose results they hold.

An entry is valid while its checksum matches and its trace holds. The trace lists the files and
variables that users' code read, with their hashes (see `sandbox.trace`).
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from samebits.base import checksums, installation
from samebits.base.errors import InputError
from samebits.book.book import BookScene, CacheKey
from samebits.sandbox import workers
from samebits.sandbox.trace import Trace
from samebits.scenes import isolation
from samebits.scenes.content.feeds import Feed
from samebits.scenes.keys import Scene

type Traced[Value] = tuple[Value, Trace]
_ATTEMPTS = 3


class Entry[Value](msgspec.Struct):
    """What some work gave, what it is keyed by, and what users' code saw as it did the work."""

    key: CacheKey
    trace: Trace
    value: Value


def load[Value](figure: BookScene, path: Path, kind: type[Value]) -> Entry[Value] | None:
    """The entry at a path, unless it is missing or damaged, or what it read has changed."""
    entry: Entry[Value] | None = checksums.load(path, Entry[kind])  # type: ignore[valid-type]
    is_stale = entry and entry.trace.first_change(figure.book.root, figure.book.build)
    return None if is_stale else entry


def call_each[Value](
    figure: BookScene,
    function: Callable[..., Value],
    scene: Scene,
    calls: Iterable[Mapping[str, Any]],
    feeds: Traced[dict[str, Feed]],
    threads: int | None = None,
) -> Iterator[Traced[Value]]:
    """Call `function(scene, context, **keywords)` for each of `calls`, and give the traces too.

    Users' code runs in sandboxed workers, one for each core, with at most `threads` threads each.
    Any other scene runs in this process, and has an empty trace. `feeds` has the results of the
    upstream scenes, whose trace becomes part of each call's.
    """
    if not isolation.needs_sandbox(figure.scene):
        yield from ((function(scene, figure.context, **keywords), Trace()) for keywords in calls)
        return
    access = figure.book.library.access(figure.scene, figure.book.build)
    context = replace(figure.context, threads=threads, feeds=feeds[0])
    tasks = (isolation.task_for(function, scene, context, access, **each) for each in calls)
    with closing(workers.run_tasks(tasks, installation.cores())) as replies:
        yield from ((reply.value, Trace.merge([reply.trace, feeds[1]])) for reply in replies)


def retry_on_edit[Value](figure: BookScene, work: Callable[[], Traced[Value]]) -> Traced[Value]:
    """Call `work`, and call it again if one of the inputs that it read changed while it ran."""
    for _ in range(_ATTEMPTS):
        value, trace = work()
        if not (change := trace.first_change(figure.book.root, figure.book.build)):
            return value, trace
    raise InputError(f"{change} while it ran, {_ATTEMPTS} times. It must not write what it reads")


def failure_trace(figure: BookScene) -> Trace:
    """The trace under which a failure is cached.

    Users' code may fail for a reason that no trace shows, so its failure lasts for this build only.
    """
    once = Trace.for_one_build(figure.book.build, "it failed last time")
    return once if isolation.needs_sandbox(figure.scene) else Trace()
