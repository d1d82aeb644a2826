"""What the Snakemake rules do, kept out of the .smk file so that it is typed and tested."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from snakemake.logging import logger
from snakemake_interface_common.exceptions import WorkflowError

from samebits import files
from samebits.book import checking, gate, publishing, results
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


def wanted(book: Book) -> list[str]:
    """The outputs of every render and every check of claims."""
    sources = book.sources()
    claims = [source.claims_path for source in sources if source.claims_need_running]
    return [*(source.result_path for source in sources), *claims]


def why(book: Book, figure: str) -> str:
    source = book.source(figure)
    return results.why_missing(book, source) if isinstance(source, Source) else str(source)


@_reported()
def run_scene(book: Book, figure: str, output: str) -> None:
    """Render a scene or check its claims, whichever gives this output."""
    from samebits.book.rendering import check_claims, render_source

    path, source = Path(output), book.source(figure)
    if isinstance(source, Source):
        # A cluster's node may have another processor than the one that planned the job.
        gate.pass_gate()
        source = replace(source, engine=source.engine._replace(processor=path.stem.split("-")[-1]))
        if path == Path(source.result_path):
            return render_source(book, source)
        if path == Path(source.claims_path):
            return check_claims(book, source)
    raise InputError(f"{figure}: the scene or the engine is not what the build began with")


@_reported()
def run_check(book: Book, site: bool) -> None:
    verdicts = checking.judge(book, say=logger.info)
    publishing.publish(book, verdicts)
    checking.insist(verdicts)
    if site:
        publishing.build_site(book)
