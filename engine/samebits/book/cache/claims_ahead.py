"""Testing claims in a second process while figures render. Nothing waits for it.

Threads cannot share this work, since most of it is compiling, which holds one lock.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from samebits.base import installation
from samebits.book.book import Book, BookScene
from samebits.book.cache import runs
from samebits.sandbox import workers
from samebits.scenes import isolation


def check_claims(root: str, backend: str, ids: list[str]) -> None:
    """Test some figures' claims, for another process to find the verdicts in the cache."""
    for figure in Book(Path(root), backend).scenes(ids):
        if not isolation.needs_sandbox(figure.scene):
            runs.check_claims(figure)


@contextmanager
def in_background(book: Book, figures: list[BookScene]) -> Iterator[None]:
    """Have a worker test claims from the end of a list, until the block ends."""
    ids = [each.id for each in reversed(figures) if not isolation.needs_sandbox(each.scene)]
    with ExitStack() as stack:
        if ids and installation.cores() > 1:
            keywords = {"root": str(book.root), "backend": book.backend, "ids": ids}
            stack.enter_context(workers.run_in_background(workers.Task(check_claims, keywords)))
        yield
