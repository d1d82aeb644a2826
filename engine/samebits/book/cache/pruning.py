"""Pins and cache entries that no scene needs any more."""

from contextlib import suppress
from pathlib import Path

from samebits.base import files
from samebits.base.errors import InputError
from samebits.base.layout import FROZEN, WORK
from samebits.book.book import Book
from samebits.book.cache import renders
from samebits.book.pins.pin import read_pin
from samebits.scenes.code import functions

_FOLDERS = ("renders", "runs", "claims", "parts", "jobs", "logs", functions.CACHE_FOLDER)


def orphans(book: Book) -> list[Path]:
    """Return the pins, frozen results and cached files that can be deleted.

    Each existing scene keeps its pin, its `renders.present_files`, and one render that matches its
    pin, for a review to show.
    """
    cached = (path for name in _FOLDERS for path in (book.root / WORK / name).rglob("*"))
    unused = {*(book.root / "pins" / "figures").rglob("*.toml"), *filter(Path.is_file, cached)}
    for path in (book.root / FROZEN).rglob("result.json"):
        name = path.parent.relative_to(book.root / FROZEN).as_posix()
        if name not in book.ids or any(not each.scene.freeze for each in book.scenes([name])):
            unused.update(filter(Path.is_file, path.parent.iterdir()))
    for figure in book.ids:
        present = [path for scene in book.scenes([figure]) for path in renders.present_files(scene)]
        unused -= {book.pin_path(figure), *present}
        unused -= {use.cache_path for scene in book.scenes([figure]) for use in scene.uses}
        with suppress(InputError):
            if pin := read_pin(book.pin_path(figure)):
                unused -= set(renders.find_pinned(book, figure, pin, next(iter(present), None)))
    return sorted(unused)


def remove(book: Book, paths: list[Path]) -> None:
    """Delete the files, and the folders that this leaves empty, except those at the book's top."""
    for path in paths:
        files.remove(path)
        for folder in path.parents:
            if folder.parent == book.root or any(folder.iterdir()):
                break
            folder.rmdir()
