"""The cache of renders. An entry counts only while it is whole and its trace holds."""

import glob
import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from samebits.base import checksums, files
from samebits.base.errors import InputError
from samebits.book.book import Book, Source
from samebits.book.pins import pin as pins
from samebits.book.pins.pin import Pin
from samebits.models.keys import Measures
from samebits.sandbox.trace import Trace


class Numbers(msgspec.Struct, frozen=True):
    """Of the world where the commands end."""

    generation: int
    hash: str
    cells_hash: str
    population: int | None = None
    cells: int | None = None
    log_hash: str | None = None
    measures: Measures = {}
    sealed: bool = False


class Result(msgspec.Struct, frozen=True):
    """What a render gave. `pin` is what its pin would say; `files` has each file's SHA-256."""

    pin: Pin
    numbers: Numbers
    size: tuple[int, int]
    flashes: bool
    files: dict[str, str]


class Refusal(msgspec.Struct, frozen=True):
    """Why a scene that could be read could not be run."""

    reason: str


class _Entry(msgspec.Struct):
    trace: Trace
    result: Result | None = None
    refusal: Refusal | None = None


def pictures_of(folder: Path, result: Result) -> dict[str, Path]:
    """By file ending. They are named by their contents, so no other build can replace one."""
    return {kind: folder / f"{digest[:24]}.{kind}" for kind, digest in result.files.items()}


def store(
    book: Book, source: Source, outcome: Result | Refusal, pictures: dict[str, bytes], trace: Trace
) -> None:
    """Write the pictures, and last the description that makes them count."""
    path = book.root / source.result_path
    if trace.observations:
        _keep_if_pinned(book, source)
    if isinstance(outcome, Refusal):
        checksums.store(path, _Entry(trace, refusal=outcome))
        return
    for kind, picture in pictures_of(path.parent, outcome).items():
        files.write(picture, pictures[kind])
    checksums.store(path, _Entry(trace, outcome))


def _keep_if_pinned(book: Book, source: Source) -> None:
    """A render with new data has the key of the old one, which a review will want to show."""
    entry = _whole(path := book.root / source.result_path)
    with suppress(InputError):
        pin = pins.read_pin(book.pin_path(source.id))
        if entry and entry.result and pin and pin.stands_for(entry.result.pin):
            checksums.store(path.with_stem(f"{source.config[:20]}-pinned"), entry)


def _whole(path: Path) -> _Entry | None:
    entry: _Entry | None = checksums.load(path, _Entry)
    if entry is None or entry.result is None:
        return entry
    for kind, picture in pictures_of(path.parent, entry.result).items():
        try:
            if hashlib.sha256(picture.read_bytes()).hexdigest() != entry.result.files[kind]:
                return None
        except FileNotFoundError:
            return None
    return entry


def stored(book: Book, source: Source) -> Result | Refusal | None:
    """A scene's render, if it is there and whole, and all that it read is as it was."""
    entry = _whole(book.root / source.result_path)
    if entry is None or entry.trace.first_change(book.root, book.build):
        return None
    return entry.result or entry.refusal


def forget(book: Book) -> None:
    """Have every scene run again."""
    for source in book.sources():
        for path in (source.result_path, source.claims_path, *source.part_paths):
            (book.root / path).unlink(missing_ok=True)


def result_at(path: Path) -> Result | None:
    """The render that a file describes, whether or not it is still true."""
    entry = _whole(path)
    return entry.result if entry else None


def matching(book: Book, figure: str, pin: Pin, preferred: Collection[str] = ()) -> Path | None:
    """The description of some render that is what this pin stands for."""
    paths = book.renders(figure).glob(f"{glob.escape(pin.config[:20])}-*.json")
    for path in sorted(paths, key=lambda path: path.stem not in preferred):
        if (found := result_at(path)) and pin.stands_for(found.pin):
            return path
    return None


def why_missing(book: Book, source: Source) -> str:
    """Why a scene needs rendering, by its trace or by how its key differs from the last one's."""
    others = sorted(book.renders(source.id).glob("*-*-*-*.json"), key=os.path.getmtime)
    if not others:
        return "it has not been rendered here before"
    if (path := book.root / source.result_path) in others:
        entry = _whole(path)
        changed = entry.trace.first_change(book.root, book.build) if entry else None
        return changed or "its cached render is damaged"
    code = "the model or the engine's source" if source.scene.model else "the engine's source"
    parts = ("the scene", code, "a library's version", "the processor or back end")
    keys = zip(parts, others[-1].stem.split("-"), source.key.split("-"), strict=False)
    return " and ".join(part for part, was, now in keys if was != now) + " changed"


def store_claims(book: Book, source: Source, false: list[str]) -> None:
    checksums.store(book.root / source.claims_path, false)


def stored_claims(book: Book, source: Source) -> list[str] | None:
    """The sentences on a scene's false claims, if they have been checked."""
    if not source.claims_need_running:
        return []
    found: list[str] | None = checksums.load(book.root / source.claims_path, list[str])
    return found
