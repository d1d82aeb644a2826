"""Keeping figures/ to exactly the pictures that passed their check."""

from pathlib import Path

from samebits import files
from samebits.book import checking
from samebits.book.book import WORK, Book
from samebits.errors import InputError
from samebits.world.sources import is_picture, read_scene


def publish(book: Book, verdicts: list[checking.Verdict]) -> None:
    """Copy in what passed, and take out what failed or no longer has a scene."""
    passed = (verdict for verdict in verdicts if not verdict.faults)
    published = checking.copy_pictures(book, passed, book.figures)
    for path in set(book.figures.rglob("*")) - published:
        name = path.relative_to(book.figures)
        if not (path.is_file() and is_picture(path)):
            continue
        if name.with_suffix("").as_posix() in book.ids or _is_ours(path):
            # Not deleted: one that somebody saved here may be their only copy of its scene.
            files.write(book.root / WORK / "withdrawn" / name, path.read_bytes())
            path.unlink(missing_ok=True)


def _is_ours(picture: Path) -> bool:
    try:
        read_scene(picture)
    except InputError:
        return False
    return True
