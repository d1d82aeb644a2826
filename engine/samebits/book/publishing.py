"""Keeping figures/ to exactly the pictures that passed their check."""

from pathlib import Path

from samebits.book import checking
from samebits.book.book import Book
from samebits.errors import InputError
from samebits.world.sources import is_picture, read_scene


def publish(book: Book, verdicts: list[checking.Verdict]) -> None:
    """Copy in what passed, and take out what failed or no longer has a scene."""
    passed = (verdict for verdict in verdicts if not verdict.faults)
    published = checking.copy_pictures(book, passed, book.figures)
    ids = set(book.ids)
    for path in set(book.figures.rglob("*")) - published:
        if path.is_file() and is_picture(path):
            if path.relative_to(book.figures).with_suffix("").as_posix() in ids or _is_ours(path):
                path.unlink(missing_ok=True)


def _is_ours(picture: Path) -> bool:
    """A picture that someone made by other means may be their only copy."""
    try:
        read_scene(picture)
    except InputError:
        return False
    return True
