"""What the Snakemake rules do, kept out of the .smk file so that it is typed and tested."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_common.exceptions import WorkflowError

from samebits import files, heartbeat
from samebits.book import checking, gate, publishing, results
from samebits.book.book import SHARD, Book, Source
from samebits.book.patience import patiently
from samebits.errors import InputError, MismatchError, worded

RULES = Path(__file__).with_name("rules.smk")
"""The rules, for a Snakefile to include."""
_INTERRUPTED = threading.Event()


def on_start(scheduler: Any) -> None:
    """Mend two things that a profile cannot."""
    # With any limit on jobs, however high, Snakemake waits for a one-second timer before it exits.
    if scheduler.job_rate_limiter and scheduler.job_rate_limiter.max_jobs >= 1_000_000:
        scheduler.job_rate_limiter = None

    # After Ctrl-C it waits for the jobs on its threads, however long they take.
    def interrupt(*_: object) -> None:
        _INTERRUPTED.set()
        raise KeyboardInterrupt

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, interrupt)


@contextmanager
def _reported() -> Iterator[None]:
    """Snakemake prints its own kind of error without a traceback."""
    try:
        yield
    except (InputError, MismatchError, OSError, MemoryError) as error:
        raise WorkflowError(worded(error)) from None


@_reported()
def open_book(root: Path, config: Mapping[str, Any]) -> Book:
    """The book, on the back end that `--config backend=` names. It is refused now if at all."""
    book = Book(root, str(config.get("backend", "auto")).strip().lower())
    _ = book.engine
    return book


@_reported()
def run_gate(book: Book, stamp: str) -> None:
    gate.pass_gate(book)
    files.write(Path(stamp), b"passed\n")


def wanted(book: Book) -> list[str]:
    """The outputs of every render and every check of claims."""
    sources = book.sources()
    claims = [source.claims_path for source in sources if source.claims_need_running]
    return [*(source.result_path for source in sources), *claims]


def parts_unless_done(book: Book, result: str, figure: str) -> list[str]:
    """The parts of a sweep, under the key of the render that needs them."""
    source, key = book.source(figure), Path(result).stem
    if Path(result).exists() or not isinstance(source, Source):
        return []
    return [path.replace(source.key, key) for path in source.part_paths]


def why(book: Book, figure: str) -> str:
    source = book.source(figure)
    return results.why_missing(book, source) if isinstance(source, Source) else str(source)


@_reported()
def run_scene(book: Book, figure: str, output: str) -> None:
    """Render a scene, run a part of it or check its claims, whichever gives this output."""
    from samebits.book.parts import run_part
    from samebits.book.rendering import check_claims, render_source

    path, source = Path(output), book.source(figure)
    if isinstance(source, Source):
        # A cluster's node may have another processor than the one that planned the job.
        gate.pass_gate(book)
        processor = path.name.partition(".")[0].split("-")[-1]
        source = replace(source, engine=source.engine._replace(processor=processor))
        tasks: dict[Path, Callable[[Book, Source], None]] = {
            Path(source.result_path): render_source,
            Path(source.claims_path): check_claims,
            **{Path(own): partial(run_part, part=i) for i, own in enumerate(source.part_paths)},
        }
        if path in tasks:
            patiently(tasks[path], book, source, _INTERRUPTED, logger.info)
            if path.exists():
                return
    raise InputError(
        f"{figure}: the build was stopped, or the scene, its model or the engine changed during it"
    )


def shards_wanted(book: Book) -> list[str]:
    """None if a search is at fault. The merge says why, as Snakemake would add a traceback here."""
    from samebits.book import searches

    try:
        return [SHARD.format(job=name) for name in searches.wanted(book.root)]
    except InputError:
        return []


@_reported()
def run_shard(book: Book, name: str, output: str) -> None:
    from samebits.book import searches

    def listen() -> None:
        if _INTERRUPTED.is_set():
            raise InputError(f"{name}: the build was stopped. The next goes on from here")

    gate.pass_gate(book)
    with heartbeat.listening(listen):
        searches.run_shard(book.root, book.backend, name, Path(output))


@_reported()
def run_merge(book: Book, outputs: Iterable[str]) -> None:
    from samebits.book import searches

    searches.merge(book.root, list(map(Path, outputs)))


@_reported()
def run_check(book: Book, site: bool) -> None:
    verdicts = checking.judge(book, say=logger.info)
    publishing.publish(book, verdicts)
    checking.insist(verdicts)
    if site:
        publishing.build_site(book)
