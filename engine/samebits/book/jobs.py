"""What the Snakemake rules do, kept out of the .smk file so that it is typed and tested."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from snakemake_interface_common.exceptions import WorkflowError

from samebits import files
from samebits.book import checking, gate, publishing
from samebits.book.book import Book, Source
from samebits.errors import InputError, MismatchError

RULES = Path(__file__).with_name("rules.smk")
"""The rules, for a Snakefile to include."""


@contextmanager
def _reported() -> Iterator[None]:
    """Snakemake prints its own kind of error without a traceback."""
    try:
        yield
    except (InputError, MismatchError) as error:
        raise WorkflowError(str(error)) from None


@_reported()
def run_gate(stamp: str) -> None:
    gate.pass_gate()
    files.write(Path(stamp), b"passed\n")


@_reported()
def run_render(book: Book, figure: str, key: str) -> None:
    from samebits.book.rendering import render_source

    source = book.source(figure)
    if not isinstance(source, Source) or source.key != key:
        raise InputError(f"{figure}: the scene or the engine is not what the build began with")
    render_source(book, source)


@_reported()
def run_check(book: Book) -> None:
    verdicts = checking.judge(book)
    publishing.publish(book, verdicts)
    checking.insist(verdicts)
