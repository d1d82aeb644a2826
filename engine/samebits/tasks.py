"""What the jobs of rules.smk run: python -m samebits.tasks.

A task first passes the gate, which checks the engine against its pinned hashes. On a cluster, a
part is a share of a sweep's runs, and a shard is a share of a search.
"""

import argparse
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FrameType

from samebits.base.errors import InputError, MismatchError, format_error
from samebits.base.layout import SCENES, SEARCHES
lazy from samebits.book import checking, last_build, publishing, terminal
lazy from samebits.book.book import Book
lazy from samebits.book.cache import runs
lazy from samebits.book.cancellation import run_all
lazy from samebits.book.checking import Verdict
lazy from samebits.book.pages import site
lazy from samebits.book.pages.number_files import writing as number_files
lazy from samebits.book.pins import gate
lazy from samebits.scenes import registry
lazy from samebits.search import book_searches


def _say(line: str) -> None:
    sys.stderr.write(f"{line}\n")


def _check(book: Book, ids: list[str] | None = None) -> list[Verdict]:
    """Check some figures. If the gate or a listed scene fails, the numbers are withdrawn."""
    try:
        gate.pass_gate(book, ids, say=_say)
    except MismatchError:
        number_files.withdraw(book)
        raise
    verdicts = checking.check_figures(book, ids, _say, shows_progress=True)
    if {verdict.id for verdict in verdicts if verdict.errors} & set(number_files.listed_ids(book)):
        number_files.withdraw(book)
    return verdicts


def _figures(book: Book) -> None:
    if not last_build.repeat(book, number_files.plan(book)):
        publishing.publish(book, verdicts := _check(book))
        numbers = number_files.publish_all(book, verdicts)
        checking.raise_on_failure(verdicts)
        last_build.remember(book, verdicts, number_files.plan(book), numbers)
    _say(f"{len(book.ids):,} of {len(book.ids):,} figures match their pins, and are in figures/")


def _site(book: Book) -> None:
    _figures(book)
    site.build(book)


def _figure(book: Book, figure: str, kind: str) -> None:
    checking.raise_on_failure(verdicts := _check(book, [figure]))
    publishing.publish_file(book, verdicts[0], kind)


def _numbers(book: Book, kind: str) -> None:
    checking.raise_on_failure(verdicts := _check(book, number_files.listed_ids(book)))
    number_files.publish(book, verdicts, [kind])


def _part(book: Book, figure: str, number: str) -> None:
    gate.pass_gate(book, [figure], say=_say)
    for scene in book.scenes([figure]):
        runs.run_part(scene, int(number))


def _gate(book: Book) -> None:
    gate.pass_gate(book, say=_say)
    if (book.root / SEARCHES).is_dir():
        _gate_searches()


def _gate_searches() -> None:
    gate.check_sources([registry.source_named("automata")], say=_say)


def shards_to_run(root: Path) -> list[str]:
    """The ids of the shards of a book's searches that still have to run."""
    return book_searches.pending_shards(root)


def _shard(book: Book, name: str) -> None:
    _gate_searches()
    book_searches.run_shard(book.root, book.backend, name)


def _searches(book: Book) -> None:
    def run(name: str) -> None:
        _say(f"search: {name}")
        _shard(book, name)

    _gate_searches()
    run_all([partial(run, name) for name in shards_to_run(book.root)])
    book_searches.merge(book.root)


_TASKS: dict[str, Callable[..., object]] = {
    "gate": _gate,
    "figures": _figures,
    "site": _site,
    "figure": _figure,
    "numbers": _numbers,
    "render": lambda book, figure: _check(book, [figure]),
    "part": _part,
    "shard": _shard,
    "searches": _searches,
}


def _interrupt_once(number: int, _: FrameType | None) -> None:
    """Raise KeyboardInterrupt, and ignore the second Ctrl-C, which Snakemake forwards."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _open_book(options: argparse.Namespace) -> Book:
    """Limit the threads, and only then import the engine and open the book in the current folder.

    On a cluster, `--build` makes every node use the planner's build name and processor key.
    """
    if options.refuse:
        raise InputError(options.refuse)
    if options.threads:
        thread_limit = os.environ.get("NUMBA_NUM_THREADS", "").strip()
        if not (thread_limit.isdecimal() and int(thread_limit) < options.threads):
            os.environ["NUMBA_NUM_THREADS"] = str(options.threads)

    book = Book(Path.cwd(), options.backend, options.thaw)
    if not (book.root / SCENES).is_dir() and options.task not in ("searches", "shard", "gate"):
        raise InputError(
            f"there is no book in Snakemake's working folder, {book.root}: it has no {SCENES}/. "
            "Run Snakemake in the book's folder, or give that as --directory"
        )
    book.build, _, processor = (options.build or book.build).partition("-")
    book.processor = processor or book.processor
    return book


def main() -> int:
    """Do the task that the arguments name, and give the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--thaw", action="store_true", help="use no frozen result")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--build", help="the build's name, a dash, and its planner's processor")
    parser.add_argument("--refuse", help="why the workflow cannot be used")
    parser.add_argument("task", choices=_TASKS)
    parser.add_argument("arguments", nargs="*")
    options = parser.parse_args()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
    try:
        _TASKS[options.task](_open_book(options), *options.arguments)
    except (InputError, MismatchError, OSError, MemoryError) as error:
        terminal.report_failure(f"samebits: {format_error(error)}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
