"""A sweep's runs. A big one is cached in parts, each of which can be a job of its own."""

from contextlib import closing

import msgspec

from samebits.base import checksums, installation
from samebits.base.errors import InputError
from samebits.book.book import Book, Source
from samebits.models.discovery import Code, Library
from samebits.sandbox import workers
from samebits.sandbox.trace import Trace
from samebits.scenes.keys import Scene


class _Part(msgspec.Struct):
    rows: str
    """As JSON, so that only the process which draws them loads the engine."""
    trace: Trace


def _stored(book: Book, path: str) -> _Part | None:
    part: _Part | None = checksums.load(book.root / path, _Part)
    return None if part is None or part.trace.first_change(book.root, book.build) else part


def missing(book: Book, source: Source) -> list[int]:
    """The numbers of the parts that have to be run."""
    return [i for i, path in enumerate(source.part_paths) if _stored(book, path) is None]


def run_part(book: Book, source: Source, number: int) -> None:
    """A failure is left for the render to meet, and to report."""
    try:
        _run(book, source, [number], len(source.part_paths))
    except InputError:
        return


def gathered(book: Book, source: Source) -> tuple[list[str], Trace]:
    """The rows of all the parts. Those that the cache lacks are run now."""
    assert source.scene.sweep is not None
    count = len(source.part_paths) or (
        min(installation.cores(), source.scene.sweep.runs) if source.scene.model else 1
    )
    found = {i: p for i, path in enumerate(source.part_paths) if (p := _stored(book, path))}
    found |= _run(book, source, [i for i in range(count) if i not in found], count)
    return [part.rows for part in found.values()], Trace.joined(p.trace for p in found.values())


def _run(book: Book, source: Source, numbers: list[int], count: int) -> dict[int, _Part]:
    found = {}

    def keep(number: int, part: _Part) -> None:
        found[number] = part
        if source.part_paths:
            checksums.store(book.root / source.part_paths[number], part)

    if not source.scene.model:
        for number in numbers:
            rows = _rows(source.scene, {}, number, count, installation.cores())
            keep(number, _Part(rows, Trace()))
        return found
    tasks = (book.task(_rows, source, number=n, count=count, processes=0) for n in numbers)
    with closing(workers.replies(tasks, installation.cores())) as replies:
        for number, reply in zip(numbers, replies, strict=True):
            keep(number, _Part(reply.value, reply.trace))
    return found


def _rows(scene: Scene, codes: dict[str, Code], number: int, count: int, processes: int) -> str:
    from samebits.sweeps.single_runs import rows_of

    assert scene.sweep is not None
    runs = range(number, scene.sweep.runs, count)
    return msgspec.json.encode(rows_of(scene, Library(None, codes), runs, processes)).decode()
