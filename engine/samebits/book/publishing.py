"""Publishing: of the pictures that samebits makes, figures/ holds those that passed their check."""

import json
import re
from contextlib import AbstractContextManager
from pathlib import Path

from samebits.base import checksums, files, layout
from samebits.base.errors import InputError
from samebits.base.layout import SCENES, USER_FIGURE_PATTERNS, WORK
from samebits.base.locks import lock_if_possible
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.pins import gate
from samebits.scenes.formats import ANIMATIONS, PICTURES, kind_of
from samebits.scenes.reading.scene_files import read_scene

_PUBLISHED = f"{WORK}/published.json"
"""The names that the last build put in figures/. A CSV has no other mark of where it came from."""
_PARTIAL = ".*.partial"
_OFTEN_CONVERTED = ("pdf", "mp4")
"""A user may have made these from a figure, under its name. Those of samebits carry a scene."""


def publish(book: Book, verdicts: list[checking.Verdict]) -> None:
    """Copy the figures that passed to figures/, and withdraw those that failed or have no scene.

    A withdrawn picture is moved and not deleted, since one that somebody saved there may be their
    only copy of its scene. The user's other files stay.
    """
    passed = [verdict for verdict in verdicts if not verdict.errors]
    with _lock(book) as is_alone:
        checking.copy_pictures(passed, book.figures)
        names = {f"{each.id}.{kind}" for each in passed for kind in each.pictures}
        _withdraw_others(book, names, is_alone)


def keep_only(book: Book, published: set[str]) -> None:
    """Do as `publish` does, when the files with these names are in figures/ already."""
    before = checksums.load(book.root / _PUBLISHED, set[str])
    if before != published or _strays(book, published, published):
        with _lock(book) as is_alone:
            _withdraw_others(book, published, is_alone)


def _lock(book: Book) -> AbstractContextManager[bool]:
    (book.root / WORK).mkdir(exist_ok=True)
    return lock_if_possible(book.root / WORK / "figures.lock")


def _withdraw_others(book: Book, published: set[str], is_alone: bool) -> None:
    before = checksums.load(book.root / _PUBLISHED, set[str]) or set()
    for name in _strays(book, published, before):
        if (path := book.figures / name).match(_PARTIAL):
            if is_alone:  # then it was left by a build that was killed
                files.remove(path)
        else:
            files.write(book.root / WORK / "withdrawn" / name, path.read_bytes())
            files.remove(path)
    checksums.store(book.root / _PUBLISHED, sorted(published))


def _strays(book: Book, published: set[str], before: set[str]) -> list[Path]:
    """Return the names of the files that samebits wrote in figures/ and no longer publishes."""
    return [
        name
        for name in map(Path, set(layout.names_under(book.figures)) - published)
        if name.match(_PARTIAL)
        or ((book.figures / name).is_file() and _is_from_samebits(book, name, before))
    ]


def _is_from_samebits(book: Book, name: Path, published_before: set[str]) -> bool:
    """Return whether a file in figures/ is a published figure, and not one of the user's files."""
    is_picture, stem = kind_of(name) in PICTURES, name.with_suffix("").as_posix()
    if is_picture and stem in book.ids and kind_of(name) not in _OFTEN_CONVERTED:
        return True
    if is_made_by_user(book, f"figures/{name.as_posix()}"):
        return False
    if not is_picture:
        is_table = kind_of(name) == "csv" and stem.rpartition(".")[0] in book.ids
        return is_table or name.as_posix() in published_before
    if kind_of(name) in _OFTEN_CONVERTED and name.as_posix() in published_before:
        return True
    try:
        read_scene(book.figures / name)
    except InputError:
        return False
    return True


def is_made_by_user(book: Book, path: str) -> bool:
    """Return whether a file in figures/ matched a rule of the user's, when Snakemake last ran."""
    patterns = checksums.load(book.root / USER_FIGURE_PATTERNS, list[str]) or ()
    return any(re.match(pattern, path) for pattern in patterns)


def publish_file(book: Book, verdict: checking.Verdict, kind: str) -> None:
    """Copy one file of a figure that has passed to figures/."""
    if kind not in verdict.pictures:
        valid = ", ".join(verdict.pictures)
        advice = _advice_on_format(verdict, kind)
        raise InputError(f"{verdict.id} has no .{kind} file. Its [figure] gives: {valid}{advice}")
    files.write(book.figures / f"{verdict.id}.{kind}", verdict.pictures[kind].read_bytes())


def _advice_on_format(verdict: checking.Verdict, kind: str) -> str:
    """The line that would give a figure the file that it lacks, or "" if no format would."""
    label, dot, ending = kind.rpartition(".")
    has_it = f"{label}{dot}{'webp' if ending in ANIMATIONS else 'png'}" in verdict.pictures
    if not (has_it and verdict.figure and ending in PICTURES):
        return ". That format is for an animation" if ending in ANIMATIONS and not label else ""
    line = f"formats = {json.dumps(sorted({*verdict.figure.scene.figure.formats, ending}))}"
    return f". Put this in [figure] in {SCENES}/{verdict.id}.toml: {line}"


def is_published(book: Book, figure: str, kind: str) -> bool:
    """Return whether the cache shows that figures/ has this file as a build would write it."""
    path = book.figures / f"{figure}.{kind}"
    if not (path.is_file() and gate.is_passed(book, [figure])):
        return False
    verdict = checking.cached_verdict(book, figure)
    cached = None if verdict.errors else verdict.pictures.get(kind)
    return cached is not None and cached.read_bytes() == path.read_bytes()
