"""The cache of renders. An entry counts only while its files are as they were written."""

import hashlib
from pathlib import Path

import msgspec

from samebits import files
from samebits.book.book import Book, Source
from samebits.book.pins import Pin


class Result(msgspec.Struct, frozen=True):
    """What a render gave. `pin` is what its pin would say; `files` has each file's SHA-256."""

    pin: Pin
    hash: str
    generation: int
    population: int
    size: tuple[int, int]
    files: dict[str, str] = {}


class Refusal(msgspec.Struct, frozen=True):
    """Why a scene that could be read could not be run."""

    reason: str


class _Entry(msgspec.Struct):
    result: Result | None = None
    refusal: Refusal | None = None


def picture_path(book: Book, source: Source, kind: str) -> Path:
    return (book.root / source.result_path).with_suffix(f".{kind}")


def store(
    book: Book, source: Source, outcome: Result | Refusal, pictures: dict[str, bytes]
) -> None:
    """Write the pictures, and last the description that makes them count."""
    for kind, data in pictures.items():
        files.write(picture_path(book, source, kind), data)
    if isinstance(outcome, Refusal):
        entry = _Entry(refusal=outcome)
    else:
        digests = {kind: hashlib.sha256(data).hexdigest() for kind, data in pictures.items()}
        entry = _Entry(msgspec.structs.replace(outcome, files=digests))
    files.write(book.root / source.result_path, msgspec.json.encode(entry))


def stored(book: Book, source: Source) -> Result | Refusal | None:
    """A scene's render, if it is there and whole."""
    try:
        entry = msgspec.json.decode((book.root / source.result_path).read_bytes(), type=_Entry)
        if entry.result is None:
            return entry.refusal
        whole = entry.result.pin.config == source.config and all(
            hashlib.sha256(picture_path(book, source, kind).read_bytes()).hexdigest() == digest
            for kind, digest in entry.result.files.items()
        )
    except (FileNotFoundError, msgspec.MsgspecError):
        return None
    return entry.result if whole else None
