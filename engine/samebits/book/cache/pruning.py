"""Pins and cache entries that no scene needs any more."""

from pathlib import Path

from samebits.base.errors import InputError
from samebits.base.layout import WORK
from samebits.book.book import Book, Source
from samebits.book.cache import entries
from samebits.book.pins.pin import read_pin


def orphans(book: Book) -> list[Path]:
    pins = set((book.root / "pins" / "figures").rglob("*.toml"))
    cached = (
        p
        for name in ("renders", "claims", "parts", "jobs")
        for p in (book.root / WORK / name).rglob("*")
    )
    needed = set()
    for figure in book.ids:
        needed.add(book.pin_path(figure))
        needed.update(_needed_entries(book, figure))
    return sorted({*pins, *(path for path in cached if path.is_file())} - needed)


def _needed_entries(book: Book, figure: str) -> list[Path]:
    """The present render, and one of the pinned picture, which a review will show."""
    source, stems = book.source(figure), set()
    try:
        pin = read_pin(book.pin_path(figure))
    except InputError:
        pin = None
    if isinstance(source, Source):
        stems.add(source.key)
    if pin and (old := entries.matching(book, figure, pin, stems)):
        stems.add(old.stem)
    renders = [book.renders(figure) / f"{stem}.json" for stem in stems]
    for result in filter(None, [entries.result_at(path) for path in renders]):
        renders += entries.pictures_of(book.renders(figure), result).values()
    return [*renders, book.root / source.claims_path] if isinstance(source, Source) else renders


def remove(book: Book, paths: list[Path]) -> None:
    """Delete the files, and the folders that this leaves empty."""
    for path in paths:
        path.unlink(missing_ok=True)
        for folder in path.parents:
            if folder.parent == book.root or any(folder.iterdir()):
                break
            folder.rmdir()
