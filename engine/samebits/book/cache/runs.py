"""Running a scene and testing its claims, or taking the outcome of either from the cache.

A scene of many independent runs, such as a sweep, is cached in parts, each of which can be a
cluster's job. Of n parts, part i holds the runs i, i + n, i + 2n and so on.
"""

import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from samebits.base import checksums, files, heartbeat, installation
from samebits.base.errors import InputError, error_context
from samebits.base.layout import WORK
from samebits.book.book import BookScene
from samebits.book.cache import entries, frozen
from samebits.book.cache.entries import Entry, Traced
from samebits.book.pins.pin import read_pin
from samebits.sandbox.trace import Trace
from samebits.scenes import registry
from samebits.scenes.content.comparing import Content, content_difference
from samebits.scenes.content.feeds import Feed
from samebits.scenes.context import Context
from samebits.scenes.isolation import needs_sandbox
from samebits.scenes.keys import Scene
from samebits.scenes.results import Result

_RUNS_IN_A_PART = 64
_MOST_PARTS = 128
_LOCKS: dict[Path, threading.Lock] = {}


def result_path(figure: BookScene) -> Path:
    """Where the result of a figure's run is cached."""
    return figure.cache_path("runs", figure.run_key)


def claims_path(figure: BookScene) -> Path:
    """Where the verdict on a figure's claims is cached."""
    return figure.cache_path("claims", figure.claims_key)


def part_paths(figure: BookScene) -> list[Path]:
    """Where the parts are cached, if there are enough runs for more than one."""
    runs = figure.source.count_runs(figure.scene)
    count = min(-(-runs // _RUNS_IN_A_PART), _MOST_PARTS) if runs > _RUNS_IN_A_PART else 0
    return [figure.cache_path("parts", figure.run_key, f".{part}") for part in range(count)]


def result_of(figure: BookScene) -> Traced[Result]:
    """The result of a scene. It is run only if it is neither frozen nor cached.

    Several scenes may want one result at once, so all but the first thread wait for it.
    """
    if kept := frozen.load_run(figure):
        return kept.result, kept.trace
    lock = _LOCKS.setdefault(path := result_path(figure), threading.Lock())
    heartbeat.acquire(lock)
    try:
        if (entry := entries.load(figure, path, Result)) is None:
            result, trace = entries.retry_on_edit(figure, partial(_run_now, figure))
            checksums.store(path, entry := Entry(figure.run_key, trace, result))
            if result.log or log_path(figure).exists():
                files.write(log_path(figure), result.log.encode())
    finally:
        lock.release()
    return entry.value, entry.trace


def log_path(figure: BookScene) -> Path:
    """The file that holds what a scene printed when it last ran."""
    return figure.book.root / WORK / "logs" / f"{figure.id}.log"


def feeds_of(figure: BookScene) -> Traced[dict[str, Feed]]:
    """The results of the scenes among a scene's inputs, and all that those runs read."""
    feeds, traces = {}, []
    for upstream in figure.upstream:
        with error_context(f"its input scene:{upstream.id}"):
            result, trace = result_of(upstream)
        feeds[upstream.id] = result.as_feed()
        traces.append(trace)
    return feeds, Trace.merge(traces)


def _run_now(figure: BookScene) -> tuple[Result, Trace]:
    """Run a scene, whole or by doing its missing parts and joining them with the cached parts.

    Users' code is split among a worker for each core even if it has too few runs to cache parts.
    """
    scene, parts, feeds = figure.run_scene, {}, feeds_of(figure)
    if runs := figure.source.count_runs(scene):
        workers = min(installation.cores(), runs) if needs_sandbox(scene) else 1
        count, parts = len(part_paths(figure)) or workers, _cached_parts(figure)
        parts |= _run_parts(figure, [i for i in range(count) if i not in parts], count, feeds)
    keywords = {"parts": [part.value for part in parts.values()]}
    [(result, trace)] = entries.call_each(figure, _run_or_join, scene, [keywords], feeds)
    traces = [trace, *(part.trace for part in parts.values())]
    if figure.source.runs_twice and not _is_pinned(figure, result):
        again = {"first": result.record.content}
        traces += (t for _, t in entries.call_each(figure, _run_again, scene, [again], feeds))
    return result, Trace.merge(traces)


def _is_pinned(figure: BookScene, result: Result) -> bool:
    """Whether a result agrees with the figure's pin, and so has repeated an earlier run."""
    with suppress(InputError):
        if pin := read_pin(figure.book.pin_path(figure.id)):
            return not content_difference(pin.content, result.record.content or {})
    return False


def _run_again(scene: Scene, context: Context, first: Content) -> None:
    registry.source_of(scene).run_again(scene, context, first)


def _run_or_join(scene: Scene, context: Context, parts: list[str]) -> Result:
    source = registry.source_of(scene)
    return source.join_parts(scene, context, parts) if parts else source.run(scene, context)


def _cached_parts(figure: BookScene) -> dict[int, Entry[str]]:
    found = (entries.load(figure, path, str) for path in part_paths(figure))
    return {number: part for number, part in enumerate(found) if part}


def missing_parts(figure: BookScene) -> list[int]:
    """The numbers of the parts that are not cached. There are none once the whole result is."""
    count = len(part_paths(figure))
    if not count or frozen.load_run(figure) or entries.load(figure, result_path(figure), Result):
        return []
    return sorted(range(count) - _cached_parts(figure).keys())


def run_part(figure: BookScene, number: int) -> None:
    """Run one part into the cache. A failure is left for the render to meet and report."""
    with suppress(InputError):
        _run_parts(figure, [number], len(part_paths(figure)), feeds_of(figure))


def _run_parts(
    figure: BookScene, numbers: list[int], count: int, feeds: Traced[dict[str, Feed]]
) -> dict[int, Entry[str]]:
    """Run the parts with these numbers, out of `count`, and cache them if there are part paths."""
    paths, parts = part_paths(figure), {}
    calls = ({"number": number, "count": count} for number in numbers)
    answers = entries.call_each(figure, _run_part, figure.run_scene, calls, feeds, 1)
    for number, (rows, trace) in zip(numbers, answers, strict=True):
        parts[number] = Entry(figure.run_key, trace, rows)
        if paths:
            checksums.store(paths[number], parts[number])
    return parts


def _run_part(scene: Scene, context: Context, number: int, count: int) -> str:
    source = registry.source_of(scene)
    return source.run_part(scene, context, range(number, source.count_runs(scene), count))


def cached_claims(figure: BookScene) -> list[str] | None:
    """A sentence for each false claim among those that need a run to test. None if untested."""
    if not figure.source.claims_need_running(figure.scene):
        return []
    if (kept := frozen.load_run(figure)) and kept.claims == frozen.claims_digest(figure):
        return []
    entry = entries.load(figure, claims_path(figure), list[str])
    return entry.value if entry else None


def check_claims(figure: BookScene) -> None:
    """Test the claims that need running, and cache the verdict, unless it is there by now."""
    if cached_claims(figure) is not None:
        return
    try:
        feeds = feeds_of(figure)
        [(errors, trace)] = entries.call_each(figure, _false_claims, figure.scene, [{}], feeds)
    except InputError as error:
        errors, trace = [f"its claims cannot be checked: {error}"], entries.failure_trace(figure)
    checksums.store(claims_path(figure), Entry(figure.claims_key, trace, errors))


def _false_claims(scene: Scene, context: Context) -> list[str]:
    """Replay a scene and test its claims. These take many single steps, too slow to force a GPU."""
    backend = "auto" if context.backend == "auto" else "cpu"
    source = registry.source_of(scene)
    (world := source.start(scene, replace(context, backend=backend))).replay()
    return list(source.check_claims(world))
