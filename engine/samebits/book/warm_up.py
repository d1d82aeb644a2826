"""Work that another process does ahead, on a spare core. Nothing waits for it or depends on it.

Threads cannot share this work, since most of it is compiling, which holds one lock.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from samebits.base import installation
from samebits.book.book import Book, BookScene
from samebits.sandbox import workers
from samebits.scenes import isolation, registry
from samebits.scenes.context import Context
from samebits.scenes.keys import Scene


def do_nothing(scene: Scene, context: Context) -> None:
    """A task for a worker, whose only effect is that the server which forks it is started."""


def preload(source: str) -> None:
    """Compile what a source's renders need, for other processes to find on disk."""
    registry.source_named(source).preload()


def _task_for(figure: BookScene) -> workers.Task | None:
    if not isolation.needs_sandbox(figure.scene):
        return workers.Task(preload, {"source": figure.scene.table})
    if registry.table_source(figure.scene).golden_tables:
        return None  # the gate is compiling its tools, and a fork server cannot be stopped in that
    access = figure.book.library.access(figure.scene, figure.book.build)
    return isolation.task_for(do_nothing, figure.scene, figure.context, access)


@contextmanager
def in_background(book: Book, ids: list[str]) -> Iterator[None]:
    """Start a worker for each kind of scene. None is awaited: each is stopped with the block."""
    kinds = {figure.scene.table: figure for figure in book.scenes(ids)}
    tasks = map(_task_for, kinds.values()) if installation.cores() > 1 else ()
    with ExitStack() as stack:
        for task in filter(None, tasks):
            stack.enter_context(workers.run_in_background(task))
        yield
