"""Entries of the book's cache. One counts only while it is whole and its trace holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec.structs import replace

from samebits.base import checksums, installation
from samebits.base.errors import InputError
from samebits.book.book import BookScene, CacheKey
from samebits.sandbox import workers
from samebits.sandbox.trace import Trace
from samebits.scenes import isolation
from samebits.scenes.keys import Scene

Value = TypeVar("Value")
_ATTEMPTS = 3


class Entry(msgspec.Struct, Generic[Value]):
    """What some work gave, what it is keyed by, and what users' code saw as it did the work."""

    key: CacheKey
    trace: Trace
    value: Value


def load(figure: BookScene, path: Path, kind: type[Value]) -> Entry[Value] | None:
    """The entry at a path, unless it is missing or damaged, or what it read has changed."""
    entry: Entry[Value] | None = checksums.load(path, Entry[kind])  # type: ignore[valid-type]
    is_stale = entry and entry.trace.first_change(figure.book.root, figure.book.build)
    return None if is_stale else entry


def call_each(
    figure: BookScene,
    function: Callable[..., Value],
    scene: Scene,
    calls: Iterable[Mapping[str, Any]],
    threads: int | None = None,
) -> Iterator[tuple[Value, Trace]]:
    """Call `function(scene, context, **keywords)` for each of `calls`, and give the traces too.

    Users' code runs in sandboxed workers, one for each core, and with so many `threads` each.
    Anything else runs here, and has an empty trace.
    """
    if not isolation.needs_sandbox(figure.scene):
        yield from ((function(scene, figure.context, **keywords), Trace()) for keywords in calls)
        return
    access = figure.book.library.access(figure.scene, figure.book.build)
    context = replace(figure.context, threads=threads)
    tasks = (isolation.task_for(function, scene, context, access, **each) for each in calls)
    with closing(workers.run_tasks(tasks, installation.cores())) as replies:
        yield from ((reply.value, reply.trace) for reply in replies)


def undisturbed(figure: BookScene, work: Callable[[], tuple[Value, Trace]]) -> tuple[Value, Trace]:
    """Do some work again if one of its inputs was saved while it ran."""
    for _ in range(_ATTEMPTS):
        value, trace = work()
        if not (change := trace.first_change(figure.book.root, figure.book.build)):
            return value, trace
    raise InputError(f"{change} while it ran, {_ATTEMPTS} times. It must not write what it reads")


def failure_trace(figure: BookScene) -> Trace:
    """The trace under which a failure is cached. Users' code may fail for an untraced reason."""
    once = Trace.for_one_build(figure.book.build, "it failed last time")
    return once if isolation.needs_sandbox(figure.scene) else Trace()
