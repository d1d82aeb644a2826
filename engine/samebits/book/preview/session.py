"""A preview, from the start of `mkdocs serve` to its end."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from samebits.base.errors import InputError
from samebits.base.layout import MODELS, SCENES
from samebits.book.book import Book
from samebits.book.named_files import named_files
from samebits.sandbox.trace import literal_prefix, matching_files
from samebits.scenes import registry
from samebits.scenes.isolation import needs_of


class Preview:
    """Gives each rebuild its figures, and watches the files that decide them."""

    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say
        self._server: LiveReloadServer | None = None
        self._watched = set[Path]()

    def watch(self, book: Book) -> None:
        """Watch the files that a rebuild has read."""
        self._book = book
        self._watch_inputs()

    def attach(self, server: LiveReloadServer) -> None:
        """Watch the scenes, pins, models and scripts, and the files that they name."""
        book = self._book
        for folder in (book.root / SCENES, book.root / "pins"):
            folder.mkdir(exist_ok=True)
            server.watch(str(folder))
        if (book.root / MODELS).is_dir():
            server.watch(str(book.root / MODELS))
        threading.Thread(target=_preload, args=[book], daemon=True).start()
        self._server = server
        self._watch_inputs()

    def close(self) -> None:
        """Forget the server."""
        self._server = None

    def _watch_inputs(self) -> None:
        book = self._book
        if self._server:
            declared = (book.root / name for name in (*_declared_inputs(book), *_scripts(book)))
            for path in {path.resolve() for path in (*book.files_read, *declared)} - self._watched:
                if path.exists() and not path.is_relative_to((book.root / SCENES).resolve()):
                    self._server.watch(str(path))
                    self._watched.add(path)


def _declared_inputs(book: Book) -> Iterator[str]:
    """Yield each scene's inputs up to the first wildcard, so that new matches are noticed too.

    The root cannot be watched, so a pattern that starts with a wildcard yields today's matches.
    """
    for figure in book.scenes():
        for pattern in needs_of(figure.scene).inputs:
            fixed = literal_prefix(pattern)
            yield from matching_files(pattern, book.root) if fixed == "." else [fixed]


def _scripts(book: Book) -> Iterator[str]:
    """Yield the folders or files that hold the book's scripts and the modules beside them.

    A scene whose script is missing cannot be read. Its script's folder is watched all the same.
    """
    for figure in book.ids:
        if isinstance(found := book.scene(figure), InputError):
            scripts = (name for name in named_files(book, figure) if name.endswith(".py"))
            folders = (name.rpartition("/")[0] for name in scripts)
            yield from (folder for folder in folders if folder and not folder.startswith(".."))
        else:
            codes = found.context.codes.values()
            yield from (path for code in codes for path in code.script_paths)


def _preload(book: Book) -> None:
    """Load the book's sources now, so that the first saved scene need not wait for them."""
    for source in {registry.table_source(figure.scene) for figure in book.scenes()}:
        source.preload()
